"""Viber bots."""

from adapters.viber.adapter import Viber

__all__ = ["Viber"]
