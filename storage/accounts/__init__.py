"""Shops, their people, and what those sign in with."""
