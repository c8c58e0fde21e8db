"""What an assistant knows: its knowledge bases, their documents, and what was read from those."""
