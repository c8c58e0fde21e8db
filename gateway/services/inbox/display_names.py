"""Naming customers and conversations in a chat with staff."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID


def short_name(conversation_id: UUID) -> str:
    """What staff type to name a conversation in a chat command."""
    return conversation_id.hex[:8]


def customer_name(contact: Mapping[str, Any]) -> str:
    return one_line(contact["name"] or contact["phone"] or contact["external_id"], 40)


def one_line(text: str, limit: int) -> str:
    """A customer's words stay on their own line, where they cannot pass for ours."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
