"""Comparison methods, their thresholds and verdicts."""
