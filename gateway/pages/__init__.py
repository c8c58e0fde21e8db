"""What people open in a browser: the front page, sign-up, the OAuth picker and stored files."""
