"""Signing in, the team, the shop and its operator."""
