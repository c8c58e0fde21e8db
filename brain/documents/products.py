"""Reads a variant from a row of an ordinary table."""

import re
from functools import cached_property, lru_cache
from typing import Literal, cast

from brain.catalogue.variant import Component, Variant
from brain.documents import descriptions, terms
from brain.documents.cells import components_in, count_in, first_url, flag, grams_in, states_count, weight_unit_in
from brain.documents.columns import Detail, Meaning, Role
from brain.documents.prices import PriceReader
from brain.documents.row_notes import RowNotes
from brain.documents.table_columns import Columns
from config.folding import fold, fold_label

State = Literal["withdrawn", "sold_out", "in_stock"]

# Each as it may stand under any header, and then the shorter words that only a status or stock column may use.
_STATES: dict[State, tuple[str, str]] = {
    "withdrawn": (
        r"(?:tam |da )?(?:ngung|dung|khong|thoi) (?:ban|kinh doanh|kd|san xuat)|discontinued",
        r"(?:da |tam )?(?:an|ngung)|nhap|draft|archived|inactive|hidden",
    ),
    "sold_out": (r"(?:tam |da )?het hang|tam het|out of stock|sold out", r"(?:da )?het|chay hang"),
    "in_stock": (
        r"con hang|(?:hang )?co san|san hang|in ?stock",
        r"con (?:nhieu|it)|(?:sap|gan) het(?: hang)?|low stock|con|co|san|nhieu|available|dang ban|unlimited",
    ),
}
_ANY_STATE = re.compile("|".join(f"(?P<{state}>{full})" for state, (full, _) in _STATES.items()))
_STATUS = re.compile("|".join(f"(?P<{state}>{full}|{short})" for state, (full, short) in _STATES.items()))
_STATE_WITH_REMARK = re.compile(r"[^,(]{2,24}(?=,| \()")
_NO = frozenset({"0", "khong", "ko", "no", "false", "n"})
_YES = frozenset({"1", "co", "yes", "true", "y", "x"})
_COMBO = re.compile(r"\b(?:combo|set|bộ|bundle|kit)\b", re.IGNORECASE)
_LISTS_PARTS = re.compile(r"(?:(?:combo|set|bộ) )?(?:(?:bao )?g[ồo]m(?: có)?|includes?|contains)\b:? *", re.IGNORECASE)
_CODE = re.compile(r"[A-Z]{2,}[-_]?\d[\w-]*")
_LEFT = re.compile(
    r"(?:ch[ỉi] )?c[òo]n(?: l[ạa]i)? (\d{1,4})(?: (?!ng[àa]y|th[áa]ng|tu[ầa]n|size|m[àa]u)[^\W\d]+)?", re.I
)
_SENTENCE_END = re.compile(r"[.!;] +|\n|[.!]$")
_MAY_OFFER = re.compile(r"t[ặa]ng|g[ồo]m|buy|gift|free|includ|contain")


class ProductReader:
    def __init__(self, columns: Columns, notes: RowNotes) -> None:
        self._columns, self._row_notes = columns, notes
        self._prices = PriceReader(columns, notes)
        self._width = len(columns.labels)
        self._sku, self._stock, self._unit, self._category = (
            next(iter(columns.of(meaning)), self._width)
            for meaning in (Role.SKU, Role.STOCK, Detail.UNIT, Detail.CATEGORY)
        )
        self._options, self._images = columns.of(Role.VARIANT), columns.of(Role.IMAGE)
        self._offers = self._places(Detail.PROMOTION, Detail.GIFT)
        self._statuses = self._places(Detail.STATUS, Role.STOCK, Detail.IN_STOCK)
        self._flags = [(at, meaning) for meaning in (Detail.ON_SALE, Detail.IN_STOCK) for at in columns.of(meaning)]
        self._weights = [(at, weight_unit_in(columns.labels[at])) for at in columns.of(Detail.WEIGHT)]
        self._notes = set(columns.of(Detail.NOTE))
        self._lists = self._places(Detail.PARTS, Detail.INGREDIENTS)
        spare = [at for meaning in (Role.NAME, Role.SKU, Detail.CATEGORY) for at in columns.of(meaning)[1:]]
        told = (None, Detail.NOTE, Detail.STATUS, Detail.WEIGHT, Detail.PERIOD, Role.QUESTION, Role.ANSWER)
        self._attributes = sorted(self._places(*told) + self._lists + spare)
        self._may_state = sorted({*self._attributes, *self._statuses, *self._offers, *self._places(Role.PRICE)})

    def _places(self, *meanings: Meaning | None) -> list[int]:
        return [at for meaning in meanings for at in self._columns.of(meaning)]

    def read(self, name: str, cells: list[str], number: int, section: str | None) -> tuple[Variant, str]:
        """The variant, and the text that is too long to keep on it."""
        names = self._columns.names
        cells = cells[: self._width] + [""] * max(self._width + 1 - len(cells), 1)  # the last is for absent columns
        product = Variant(name.replace("\n", " "), cells[self._sku].removeprefix("'") or None)  # it may be wrapped
        if self._options:
            product.options = {names[at]: cells[at].replace("\n", " ") for at in self._options if cells[at]}
            product.variant = " / ".join(product.options.values()) or None
        if self._images:
            product.image_url = first_url(" ".join(cells[at] for at in self._images))
        product.category = cells[self._category] or section
        product.unit = terms.unit_named(cells[self._unit])
        has_sale = self._prices.read(product, cells, number)
        for at, unit in self._weights:
            product.weight_grams = grams_in(cells[at], unit) or product.weight_grams
        self._read_stock(product, cells)
        if product.stock is None and states_count(cells[self._stock]):
            self._row_notes.uncounted.append(number)
        for at in self._offers:
            self._read_promotion(product, at, cells, has_sale)
        attributes = {}
        for at in self._attributes:
            if cells[at] and (text := self._read_attribute(product, at, cells[at])):
                attributes[names[at]] = text
        product.attributes, rest = descriptions.bounded(product.attributes | attributes)
        return product, rest

    def _read_stock(self, product: Variant, cells: list[str]) -> None:
        """Empties the cells that it has understood."""
        states = set[State]()
        for at in self._may_state:
            if 0 < len(cells[at]) < 25 and (state := _state(cells[at], at in self._statuses)):
                states.add(state)
                cells[at] = ""
            elif (
                at in self._statuses
                and (lead := _STATE_WITH_REMARK.match(cells[at]))
                and (state := _state(lead[0], True))
            ):
                states.add(state)  # "Tạm hết, sắp về"
            if at in self._statuses and at != self._stock and (left := _LEFT.fullmatch(cells[at])):
                cells[self._stock], cells[at] = cells[self._stock] or left[1], ""
        for at, meaning in self._flags:
            if flag(cells[at]) in _NO:
                states.add("withdrawn" if meaning is Detail.ON_SALE else "sold_out")
            elif meaning is Detail.IN_STOCK and flag(cells[at]) in _YES:
                states.add("in_stock")
            elif meaning is Detail.IN_STOCK:
                cells[self._stock] = cells[self._stock] or cells[at]
            elif _state(cells[at], True) == "withdrawn":
                states.add("withdrawn")
        product.is_withdrawn = "withdrawn" in states
        product.stock = 0 if "sold_out" in states else count_in(cells[self._stock], product.unit)
        product.always_in_stock = product.stock is None and "in_stock" in states

    def _read_promotion(self, product: Variant, at: int, cells: list[str], has_sale: bool) -> None:
        if not cells[at].strip("-–—") or fold(cells[at]) in _NO:
            return
        is_gift, label = at in self._columns.of(Detail.GIFT), self._columns.names[at]
        is_clear = not self._columns.texts(Role.SALE_DATE, cells) and fold(cells[at]) not in _YES
        rest = self._take_offers(product, cells[at], is_gift) if is_clear else cells[at]
        if not terms.states_some(rest):
            product.attributes |= {label: rest} if any(map(str.isalpha, rest.strip("đ"))) else {}
        elif is_gift or not has_sale or "tang" in fold(rest):  # a sale price has its discount in it
            product.terms.append(f"{label}: {rest[:100]}")

    def _read_attribute(self, product: Variant, at: int, cell: str) -> str:
        """Returns what is left of the cell once its offers and parts have been taken."""
        text = descriptions.plain(cell)
        if at in self._lists and (parts := self._parts(product, text, at)):
            product.parts = parts
            return ""
        if _may_offer(text):
            text = self._take_offers(product, text, None if at not in self._notes else False)
        if product.price and (term := terms.term_in(text) or (text != cell and terms.tax_in(cell))):
            product.terms.append(term)
        return text

    def _take_offers(self, product: Variant, text: str, is_gift_column: bool | None) -> str:
        """With None it looks for no gift: in a description, "tặng mẹ" is none."""
        sentences = list(filter(None, _SENTENCE_END.split(text)))
        is_single = len(re.findall(r"\b(?:mua|buy) \d", text, re.IGNORECASE)) == 1
        rest = []
        for sentence in sentences:
            listed = _LISTS_PARTS.match(sentence)
            if is_single and (offer := terms.buy_get_in(sentence, product.unit)):
                product.buy_get = offer
            elif listed and not product.parts and (parts := self._parts(product, sentence[listed.end() :], None)):
                product.parts = parts
            elif is_gift_column is not None and (gifts := terms.gifts_in(sentence, is_gift_column=is_gift_column)):
                product.gifts += gifts
            else:
                rest.append(sentence)
        return text if len(rest) == len(sentences) else ". ".join(rest)

    def _parts(self, product: Variant, text: str, at: int | None) -> list[Component]:
        """The other products that a text lists. What a dish is made of, or what is in the box, is no such list."""
        parts = components_in(text)
        own = {fold_label(product.name), fold_label(product.sku or "")}
        if not parts or any(fold_label(part.name) in own for part in parts):
            return []
        is_combo = _COMBO.search(f"{product.name} {product.category} {'' if at is None else self._columns.labels[at]}")
        is_known = [
            fold_label(part.name) in self._skus or (is_combo and fold_label(part.name) in self._names) for part in parts
        ]
        if at in self._columns.of(Detail.INGREDIENTS):
            return parts if all(is_known) else []
        is_coded = all(_CODE.fullmatch(part.name) for part in parts)
        return parts if all(is_known) or is_coded or (is_combo and (at is not None or any(is_known))) else []

    @cached_property
    def _skus(self) -> set[str]:
        return {fold_label(cell) for at in self._columns.of(Role.SKU) for cell in self._columns.cells(at)}

    @cached_property
    def _names(self) -> set[str]:
        return set(map(fold_label, self._columns.cells(self._columns.of(Role.NAME)[0])))


@lru_cache(maxsize=256)
def _may_offer(text: str) -> bool:
    return bool(_MAY_OFFER.search(text.lower()))  # several times quicker than IGNORECASE


@lru_cache(maxsize=4096)
def _state(cell: str, is_status: bool) -> State | None:
    found = (_STATUS if is_status else _ANY_STATE).fullmatch(fold(cell).strip(".! "))
    return cast(State, found.lastgroup) if found else None
