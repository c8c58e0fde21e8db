"""One folder for each platform, behind one contract."""
