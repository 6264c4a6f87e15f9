"""Keeps submissions, results and the instructor's adjustments, and derives marks from them."""

from grader.gradebook.book import Gradebook
from grader.gradebook.records import Mark

__all__ = ["Gradebook", "Mark"]
