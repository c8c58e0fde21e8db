"""Decides what to say. Knows no platform and sends nothing."""
