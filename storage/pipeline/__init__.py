"""The writes and reads on the way of a message."""
