"""E2E mode: a Python API, called through its framework."""
