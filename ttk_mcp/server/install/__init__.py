"""`ttk-mcp install`: sets up a project for Claude Code and OpenCode."""
