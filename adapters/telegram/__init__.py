"""Telegram bots, by webhook or by polling."""

from adapters.telegram.adapter import Telegram

__all__ = ["Telegram"]
