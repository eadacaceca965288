from ttk_mcp.cli import main

main()
