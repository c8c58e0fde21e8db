"""The demo's sample history: a month of invented chats and orders, so that every page has something to show."""

from gateway.cli.demo.filling import add_history

__all__ = ["add_history"]
