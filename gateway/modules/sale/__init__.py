"""Orders: making, correcting and moving them, and telling other systems of them."""
