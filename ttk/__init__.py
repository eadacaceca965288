"""The names that TTK users import: `python -m ttk` and `ttk.utilities`."""
