"""Answering without a model API."""

from brain.matching.answer import Draft, answer_keyless
from brain.text.signals import INTENTS, Signals, read_signals

__all__ = ["INTENTS", "Draft", "Signals", "answer_keyless", "read_signals"]
