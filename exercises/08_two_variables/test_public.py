"""Worked checks."""
