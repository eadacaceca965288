"""Finding and calling users' goldens and hooks."""
