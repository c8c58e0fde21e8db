"""The check in code on a model's reply. What it means beyond its figures and states is a second call's to judge."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from brain.documents.content import Chunk
from brain.grounding.facts import Claim, Facts
from brain.grounding.figures import Figure, figures_in, may_hold_figures
from brain.grounding.money import MoneyCheck
from brain.grounding.order_claims import unsupported_order_claims
from brain.grounding.reading import ReadText
from brain.grounding.stock import unsupported_stock
from brain.grounding.variants import TooManyNames
from config.folding import fold

LONGEST_REPLY = 4000  # characters
MOST_FIGURES = 60
_TOO_MUCH = "The reply is too long to check; say less, and name fewer products."
# A reply with no figure and none of these claims nothing that code checks, unless it is a yes to such a question.
_CLAIMING = re.compile(
    r"\b(?:con|het|san|du|co|don|hang|tien|khoan|ck|coc|huy|kho|cuoc|phi|mien|free\w*|ship\w*|gui|giao|roi|xong|dang|vua"
    r"|tren duong|sap|stock|\w*available|sold|have|out|order|payment|money|transfer|deposit|refund|deliver\w*|postage"
    r"|dispatched|way|transit|courier|carrier|cancell?ed)\b"
)
_ASKING = re.compile(
    r"\b(?:con|san|chua|ck|chuyen|momo|thanh toan|co .* (?:khong|ko|k)|\w*ship\w*|stock|available|have"
    r"|pa(?:id|yment))\b"
)
_YES = re.compile(r"\b(?:co|du|duoc|roi|da nhan|da thay|ok\w*|yes|sure|ready|received|got)\b")


@dataclass
class Sources(Facts):
    def unsupported_claims(self, reply: str) -> list[Claim]:
        if len(reply) <= LONGEST_REPLY and not self._may_claim(reply):
            return []
        try:
            return list(dict.fromkeys(self._claims(reply)))
        except TooManyNames:
            return [Claim(f"{reply[:40]}…", _TOO_MUCH)]

    def _may_claim(self, reply: str) -> bool:
        if _CLAIMING.search(folded := fold(reply)) or may_hold_figures(reply):
            return True
        return bool(_YES.search(folded) and _ASKING.search(fold(self.question[:300])))

    def _claims(self, text: str) -> Iterator[Claim]:
        if " " in (house := " ".join(self.details.get("address", "").split()[:2])):  # "12K Nguyễn" is no price
            text = re.sub(rf"(?i)(?<![\w.,]){re.escape(house)}", " ", text)
        if len(text) > LONGEST_REPLY:
            raise TooManyNames
        reply = ReadText(text, self.variants, self.mentioned)
        if len(reply.figures) > MOST_FIGURES:
            raise TooManyNames
        yield from MoneyCheck(self, reply).unsupported()
        yield from unsupported_stock(self, reply)
        yield from unsupported_order_claims(self, reply)
        for figure in reply.figures:
            if figure.kind in ("number", "link") and not self.has_contact(figure):
                yield Claim(figure.text, f'"{figure.text}" is no {figure.kind} that the shop has given.')

    def has_contact(self, figure: Figure) -> bool:
        """Whether a phone or account number, an address of a site or an email is the shop's, or the customer's own."""
        texts = [text for chunk in self.chunks for text in (chunk.text, image_of(chunk), chunk.url) if text]
        order = [self.last_order.code, self.last_order.tracking_number or ""] if self.last_order else []
        known = [one for text in (*texts, *self.shop_words, *order) for one in figures_in(text)]
        if figure.kind == "link":
            own = [one for one in self.customer_figures if "@" in one.key and "/" not in one.key]
            return any(one.kind == "link" and figure.key in (one.key, one.key.partition("/")[0]) for one in known + own)
        own = [] if figure.role == "shop" else self.customer_figures
        return any(one.kind == "number" and one.key == figure.key for one in known + own)


def image_of(chunk: Chunk) -> str | None:
    return chunk.image_url or (chunk.product.image_url if chunk.product else None)
