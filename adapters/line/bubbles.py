"""One answer as the messages of one request: a reply token works once, and a push is billed by the request."""

import re
from itertools import accumulate, pairwise

from adapters.common.text import split_text
from adapters.events import Json
from adapters.outgoing import Outgoing, Rules

MAX_BUBBLES = 5
BUBBLE_UNITS = 5000
MAX_PREVIEW_BYTES = 10**6  # the image serves as its own preview

# Cut only when full, any two bubbles in a row hold more than one bubble's worth: so three bubbles' worth fits in five.
RULES = Rules(
    text_limit=3 * BUBBLE_UNITS,
    caption_limit=BUBBLE_UNITS,
    media=frozenset({"image"}),
    choices=13,
    choice_limit=20,
    idempotent=True,
)


def bubbles_of(message: Outgoing) -> list[Json]:
    bubbles: list[Json] = []
    image = message.attachment
    if image and image.url and image.mime_type in ("image/jpeg", "image/png") and image.size <= MAX_PREVIEW_BYTES:
        bubbles.append({"type": "image", "originalContentUrl": image.url, "previewImageUrl": image.url})
    else:
        message = message.with_link()
    bubbles += ({"type": "text", "text": part} for part in _split(message.text))
    if bubbles and message.choices:
        actions = ({"type": "message", "label": choice, "text": choice} for choice in message.choices)
        bubbles[-1]["quickReply"] = {"items": [{"type": "action", "action": action} for action in actions]}
    return bubbles


def _split(text: str) -> list[str]:
    parts = split_text(text, BUBBLE_UNITS)
    if len(parts) <= MAX_BUBBLES:
        return parts
    # The sentence ends fell badly. With them hidden, the splitter fills each bubble.
    ends = accumulate(map(len, split_text(re.sub(r"[\s。！？]", "_", text), BUBBLE_UNITS)), initial=0)
    return [part for start, end in pairwise(ends) if (part := text[start:end].strip())]
