"""Conversations, contacts and alerts, as staff see them."""
