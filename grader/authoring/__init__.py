"""Writing a course, proving its suites, and handing it out."""
