"""The check in code on a reply: its amounts, stock, payment and order claims, numbers and links."""
