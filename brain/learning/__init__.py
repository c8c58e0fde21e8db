"""Learning from what staff chose and what customers bought."""
