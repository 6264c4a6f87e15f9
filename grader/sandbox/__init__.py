"""Runs a submission in a process of its own, which holds nothing secret and can reach nothing."""

from grader.sandbox.confinement import Confinement, confinement_for_class, confinement_for_own_work

__all__ = ["Confinement", "confinement_for_class", "confinement_for_own_work"]
