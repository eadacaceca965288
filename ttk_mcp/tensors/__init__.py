"""Dtypes, formats, views and input data."""
