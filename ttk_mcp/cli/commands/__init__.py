"""A module for each subcommand: `add_flags` defines its flags, and `run` makes one call of the API."""

from ttk_mcp.reply import Reply

Outcome = tuple[Reply, int]
"""What to print, and the exit status."""
