"""How strong a suite is, and which rows would make it stronger."""
