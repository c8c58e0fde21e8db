"""One answer as the messages of one request: a reply token works once, and a push is billed by the request."""

import re
from itertools import accumulate, pairwise

from adapters.common.text import shortened, split_text
from adapters.events import Json
from adapters.outgoing import Card, CardRules, Outgoing, Rules

MAX_BUBBLES = 5
BUBBLE_UNITS = 5000
NOTIFICATION_UNITS = 400
MAX_PREVIEW_BYTES = 10**6  # the image serves as its own preview

# Cut only when full, any two bubbles in a row hold more than one bubble's worth: so three bubbles' worth fits in five.
RULES = Rules(
    text_limit=3 * BUBBLE_UNITS,
    caption_limit=BUBBLE_UNITS,
    media=frozenset({"image"}),
    choices=13,
    choice_limit=20,
    cards=CardRules(10, buttons="with_text", pictures="with_text", https_only=True, text_limit=BUBBLE_UNITS),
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
    if message.cards:  # a Flex carousel: in the template kind, all must have a picture and a button, or none
        carousel = {"type": "carousel", "contents": list(map(_card, message.cards))}
        bubbles.append({"type": "flex", "altText": shortened(message.text, NOTIFICATION_UNITS), "contents": carousel})
    if bubbles and message.choices:
        actions = ({"type": "message", "label": choice, "text": choice} for choice in message.choices)
        bubbles[-1]["quickReply"] = {"items": [{"type": "action", "action": action} for action in actions]}
    return bubbles


def _card(card: Card) -> Json:
    texts = [{"type": "text", "text": card.title, "weight": "bold", "wrap": True}]
    texts += [{"type": "text", "text": card.price, "wrap": True}] if card.price else []
    bubble: Json = {"type": "bubble", "size": "kilo", "body": {"type": "box", "layout": "vertical", "contents": texts}}
    if card.image_url:
        bubble["hero"] = {"type": "image", "url": card.image_url, "size": "full", "aspectMode": "cover"}
    if card.tap:
        action = {"type": "message", "label": card.label, "text": card.tap}
        button = {"type": "button", "style": "primary", "action": action}
        bubble["footer"] = {"type": "box", "layout": "vertical", "contents": [button]}
    return bubble


def _split(text: str) -> list[str]:
    parts = split_text(text, BUBBLE_UNITS)
    if len(parts) <= MAX_BUBBLES:
        return parts
    # The sentence ends fell badly. With them hidden, the splitter fills each bubble.
    ends = accumulate(map(len, split_text(re.sub(r"[\s。！？]", "_", text), BUBBLE_UNITS)), initial=0)
    return [part for start, end in pairwise(ends) if (part := text[start:end].strip())]
