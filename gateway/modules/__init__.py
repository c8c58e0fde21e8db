"""What a shop switches on for an assistant. Each is one folder, and one line in `registry`."""
