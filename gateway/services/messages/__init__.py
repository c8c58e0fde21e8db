"""A message's parts and files, whoever sends it."""
