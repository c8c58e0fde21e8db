"""LINE Official Accounts, through the Messaging API."""

from adapters.line.adapter import Line

__all__ = ["Line"]
