"""Describing operators, and generalization suites."""
