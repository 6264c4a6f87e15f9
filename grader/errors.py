"""The two ways in which the grader itself says no."""


class UserError(Exception):
    """Bad input. The command line prints the message as one line and exits with status 2."""


class GraderFault(Exception):
    """The grader or a suite is at fault, so the submission gets no score, rather than a zero."""
