"""Helpers that any platform may use: HTTP calls, reading JSON, and fitting text."""
