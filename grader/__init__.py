"""Learn and teach gradient descent, with an autograder that names the mistake."""

__version__ = "0.1.0"
