"""Zalo Official Accounts. Zalo Bot is another product, with another API."""

from adapters.zalo.adapter import Zalo

__all__ = ["Zalo"]
