"""A shop's mailbox: read over IMAP, answered over SMTP."""

from adapters.email.adapter import Email

__all__ = ["Email"]
