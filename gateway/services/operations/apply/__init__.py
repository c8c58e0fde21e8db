"""`scapbot apply`: shops, assistants, platforms and documents from one file."""
