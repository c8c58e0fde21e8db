"""A product's free text: made plain, cleared of prices, and kept short on the variant."""

import re
from dataclasses import replace
from functools import lru_cache

from brain.documents.content import Chunk
from brain.documents.document import clean
from brain.documents.limits import ReadBudget
from brain.documents.splitting import split
from brain.text.money import find_amounts
from brain.text.tokens import count_tokens

MAX_ATTRIBUTE = 500  # characters
MAX_ATTRIBUTES = 2000  # of one variant, with their headers
_EXCERPT = 200
_MARKUP = re.compile(r"</[a-z]\w*>|<(?:br|p|img|div|meta|hr)\b[^<>]*>|&(?:[a-z]{2,8}|#\d+);", re.IGNORECASE)
_LINE_TAG = re.compile(r"</?(?:br|p|div|li|tr|h[1-6]|ul|ol|table)\b", re.IGNORECASE)
_CELL_TAG = re.compile(r"</t[dh]>\s*(?=<t[dh])", re.IGNORECASE)
_OTHER_PRICE_WORDS = "price|costs?|wholesale|sỉ|buôn|vốn|ctv|nh[ậa]p|gốc|lãi"
_BEFORE_NUMBER = r"\b(?=[^\d\n]{0,25}\d)"
_PRICE_WORD = re.compile(
    rf"\b(?:(?<!trị )(?<!giảm )(?<!đánh )gi[áa](?! trị)|{_OTHER_PRICE_WORDS}){_BEFORE_NUMBER}", re.IGNORECASE
)
_MAY_NAME_PRICE = re.compile(rf"(?:gi[áa]|{_OTHER_PRICE_WORDS}){_BEFORE_NUMBER}")  # a quick first look, in lower case
_PRIVATE = re.compile(r"\b(?:sỉ|vốn|gi[áa] (?:nh[ậa]p|von|si|buôn)|cost|wholesale)\b:? ?\d{2,}(?![\d ]*[^\W\d])", re.I)
_SENTENCE = re.compile(r"(?<=[.!?;] )|(?<=\n)")


@lru_cache(maxsize=256)  # a product's variants repeat its description
def plain(text: str) -> str:
    """Without markup, and without the sentences that name a price: only the price columns may give one."""
    if ("<" in text or "&" in text) and _MARKUP.search(text):
        text = _without_markup(text)
    if not (_MAY_NAME_PRICE.search(text.lower()) and _PRICE_WORD.search(text)):
        return text
    return "".join(sentence for sentence in _SENTENCE.split(text) if not _names_price(sentence)).strip()


def _names_price(sentence: str) -> bool:
    word = _PRICE_WORD.search(sentence)
    return bool(word and (any(find_amounts(sentence[word.start() :])) or _PRIVATE.search(sentence)))


def _without_markup(text: str) -> str:
    from lxml import etree

    text = _LINE_TAG.sub(r"\n\g<0>", _CELL_TAG.sub(r"\g<0> | ", text))
    root = etree.HTML(f"<div>{text}</div>")
    etree.strip_elements(root, "script", "style", "del", "s", "strike", with_tail=False)
    lines = clean(etree.tostring(root, method="text", encoding="unicode")).split("\n")
    return "\n".join(filter(None, lines))


def bounded(attributes: dict[str, str]) -> tuple[dict[str, str], str]:
    """What a variant keeps, and the whole text of the attributes that did not fit."""
    kept, rest, room = {}, [], MAX_ATTRIBUTES
    for label, text in attributes.items():
        short = text if len(text) <= MAX_ATTRIBUTE else text[:_EXCERPT].rsplit(" ", 1)[0] + "…"
        room -= len(label) + len(short)
        if room >= 0:
            kept[label] = short
        if room < 0 or short is not text:
            rest.append(f"{label}: {text}")
    return kept, "\n".join(rest)


class LongTexts:
    """Makes passages of what did not fit on a variant, once for each product."""

    def __init__(self, size: int, budget: ReadBudget) -> None:
        self._size, self._budget = size, budget
        self._seen: set[tuple[str, str]] = set()

    def chunks(self, of: Chunk, text: str) -> list[Chunk]:
        product = of.product
        if not text or product is None or product.is_withdrawn or (product.name, text) in self._seen:
            return []
        self._seen.add((product.name, text))
        name = product.name[:200]
        room = max(self._size - count_tokens(name) - 1, self._size // 2)
        texts = [f"{name}\n{text[start:end]}" for start, end in split(text, room)]
        self._budget.spend(characters=sum(map(len, texts)))
        return [replace(of, text=text, kind="row", product=None, describes=product.name) for text in texts]
