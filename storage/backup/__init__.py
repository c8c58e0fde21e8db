"""The database and the files in one archive, and back."""
