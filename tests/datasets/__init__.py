"""Model-labelled messages and replies, which tests and benchmarks both read."""

from pathlib import Path

DATA = Path(__file__).parent
