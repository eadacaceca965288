"""What can run a case: torch backends, CANN and the emulator."""
