"""A Facebook Page: Messenger, its linked Instagram account's messages, and comments on its posts."""

from adapters.facebook.adapter import Facebook

__all__ = ["Facebook"]
