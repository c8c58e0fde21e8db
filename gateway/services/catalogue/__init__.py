"""The catalogue, as staff see and change it."""
