"""Reading a shop's files, and finding answers in them."""
