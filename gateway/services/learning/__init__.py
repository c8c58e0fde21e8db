"""What staff, owners and the operator do with learning, whether through the API or the console."""
