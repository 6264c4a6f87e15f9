"""Grades a submission to an exercise folder, whose tests are pytest suites."""
