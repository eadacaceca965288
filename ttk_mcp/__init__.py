"""Batch tests for tensor operators: CSV cases in, verdicts and diagnoses out."""
