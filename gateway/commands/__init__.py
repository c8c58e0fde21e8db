"""Chat commands, written once for every chat platform."""
