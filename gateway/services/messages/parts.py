"""Cutting a reply into messages that its platform can take."""

import unicodedata
from collections.abc import Sequence
from uuid import uuid4

from adapters.common.text import split_text
from adapters.events import Json
from adapters.outgoing import Rules, with_listed_choices
from brain.text.tokens import count_tokens
from storage.pipeline.outbox import ReplyPart


def compose(rules: Rules, text: str, file: Json | None = None, choices: Sequence[str] = ()) -> list[ReplyPart]:
    """The parts in the order in which they go. Quick replies come with the last."""
    if len(choices) > rules.choices or any(rules.measure(choice) > rules.choice_limit for choice in choices):
        text, choices = with_listed_choices(text, choices), ()
    texts = split_text(unicodedata.normalize("NFC", text), rules.text_limit, rules.measure)
    parts = [_part("text", piece) for piece in texts]
    if choices and parts:
        parts[-1]["metadata"] = {"choices": list(choices)}
    if file:
        fits_as_caption = len(texts) == 1 and not choices and rules.measure(texts[0]) <= rules.caption_limit
        caption = parts.pop()["content"] if fits_as_caption and file["kind"] in rules.media else ""
        parts.insert(0 if choices else len(parts), _part(file["kind"], caption) | {"attachments": [file]})
    return parts


def _part(content_type: str, content: str) -> ReplyPart:
    return {"id": uuid4(), "content_type": content_type, "content": content, "token_count": count_tokens(content)}
