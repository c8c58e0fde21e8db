"""`scapbot demo`: a sample shop, with a month of invented chats and orders so that every page has something to show."""
