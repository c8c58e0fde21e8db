"""Connected accounts: connecting them, and keeping their adapters running."""
