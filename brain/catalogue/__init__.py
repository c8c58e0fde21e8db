"""A shop's products."""
