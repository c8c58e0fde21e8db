"""The check that no figure in a reply is invented."""
