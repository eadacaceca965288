"""The pipeline, its workers and the run store."""
