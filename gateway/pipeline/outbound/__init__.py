"""Step three: send what is stored."""
