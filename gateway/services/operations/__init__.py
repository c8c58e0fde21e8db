"""Work on the whole install, from the command line."""
