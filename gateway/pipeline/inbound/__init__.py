"""Step one: verify, parse and store what platforms deliver."""
