"""The checks that a learner calls from a running notebook or script."""
