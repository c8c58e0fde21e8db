"""What a customer's words, and a model's, say about an order."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from brain.llm.answers import schema_of, text_of
from brain.orders.draft import OrderLine
from brain.orders.quantities import AskedQuantity, read_quantity
from brain.text.cues import order_phrases
from brain.text.phrases import clauses

MAX_LINES = 10  # a longer order is left to staff

TERMS = "\n\nThe shop's shipping fees and promotions today, which overrule any in <knowledge> or earlier messages\n"
INSTRUCTIONS = """

Orders
This shop takes orders in the chat. A program prices them, asks for whatever is missing, reads them back and places \
them, so do none of that yourself and do not set needs_staff for it. Add "order" to the JSON: null unless the new \
messages order something, or go on with the draft order in <customer>. Otherwise an object:
- step: "change" if they decide to buy, or give or change any item or detail; "confirm" if they agree to the order \
just read back, as it stands; "cancel" if they give up the whole draft; else "none". Asking about a product is not \
ordering it, and changing the last_order of their profile is for staff.
- items: every item of the order as it now stands, each with product and variant in the catalogue's own words, and \
quantity as the customer says it, with any unit and without free ones ("2", "3 chai", "nửa ký"). \
The variant is null until the customer has chosen one.
- phone: the recipient's, if the new messages give one; else null."""

_TEXT_OR_NULL = {"type": ["string", "null"]}
_ITEM = schema_of(product={"type": "string"}, variant=_TEXT_OR_NULL, quantity={"type": "string"})
ITEMS = {"type": "array", "items": _ITEM}
_STEPS = ("none", "change", "confirm", "cancel")
MEMBER = schema_of(step={"type": "string", "enum": list(_STEPS)}, items=ITEMS, phone=_TEXT_OR_NULL) | {
    "type": ["object", "null"]
}

_DENIAL = re.compile(r"\b(?:không|khong|ko|k|hông|chưa) (?=(?:l[ấa]y|mua|[đd][ặa]t|c[ầa]n|ph[ảa]i|[đd][úu]ng)\b)", re.I)
_QUESTION = re.compile(
    r"\?|\b(?:không|khong|ko|k|chưa|hông|nhiêu|nhieu|bn|bao lâu|bao lau|mấy|may ngay|khi nào|sao|how|when|what)\b", re.I
)


@dataclass(slots=True)
class OrderIntent:
    """A model's reading of the new messages. It names products and quantities, never prices."""

    step: str
    lines: list[OrderLine]
    phone: str


def read_intent(given: Any) -> OrderIntent:
    if not isinstance(given, dict) or given.get("step") not in _STEPS[1:]:
        return OrderIntent("none", [], "")
    lines = []
    for item in given["items"][: MAX_LINES + 1] if isinstance(given.get("items"), list) else ():
        item = item if isinstance(item, dict) else {}
        name, variant = text_of(item.get("product"))[:200], text_of(item.get("variant"))[:100]
        asked = read_quantity(str(item.get("quantity"))[:60])
        if not asked or asked.number:
            # An item that cannot be read stays in, with no quantity, so that no order is read back without it.
            number, unit = asked or AskedQuantity(Decimal(0))
            lines.append(OrderLine(name=name, variant=variant or None, quantity=number, unit=unit))
    return OrderIntent(given["step"], lines, text_of(given.get("phone")))


def _labels(section: str, text: str) -> set[str]:
    """Those of the phrases in the text, and "other" if it has more words."""
    labels: set[str] = set()
    for part in clauses(text):
        found = order_phrases(section).scan(part)
        labels.update(label for phrase in found for label in phrase.labels)
        if sum(phrase.end - phrase.start for phrase in found) < len(part.words):
            labels.add("other")
    return labels


def assent(text: str) -> Literal["plain", "with_more"] | None:
    """Whether it says yes, with no question and no sign of doubt."""
    labels = _labels("assent", text)
    if "yes" not in labels or "doubt" in labels or "?" in text:
        return None
    return "with_more" if "other" in labels else "plain"


def has_doubt(text: str) -> bool:
    return "doubt" in _labels("assent", text)


def terms_labels(text: str) -> set[str]:
    """What it says of fees and promotions, and "other" if it says more."""
    return _labels("terms", text)


def terms_asked(text: str) -> tuple[Literal["shipping", "promotion"] | None, bool]:
    """Which of the two it asks about, and whether that is all that it asks."""
    labels = terms_labels(text)
    if "free_shipping" in labels or {"shipping", "fee"} <= labels:
        return "shipping", not labels & {"other", "promotion"}
    return "promotion" if "promotion" in labels else None, not labels & {"other", "shipping"}


def status_asked(text: str) -> set[str]:
    """What a message asks of a placed order, as the lists in the lexicon's `status` name it, and "other" for more."""
    return _labels("status", text)


def is_a_question(clause: str) -> bool:
    """The "không" of "không lấy nữa" asks nothing."""
    return asks_something(_DENIAL.sub("", clause))


def asks_something(text: str) -> bool:
    return bool(_QUESTION.search(text))
