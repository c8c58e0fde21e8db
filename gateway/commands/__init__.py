"""Chat commands, written once for every chat platform."""

from gateway.commands.dispatch import recognise, run

__all__ = ["recognise", "run"]
