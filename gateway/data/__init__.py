"""A shop's data as a whole: erasing, ageing out and deleting it, and sending again what failed."""
