"""Answering without a model API."""

from brain.reply.keyless.answer import Draft, answer_keyless
from brain.reply.keyless.signals import INTENTS, Signals, read_signals

__all__ = ["INTENTS", "Draft", "Signals", "answer_keyless", "read_signals"]
