"""The Case model, and reading, writing and selecting case files."""
