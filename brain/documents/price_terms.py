"""What a catalogue row says about its price, beyond the number."""

import re
from decimal import Decimal

from brain.documents.columns import PRICES, Role, role_of
from brain.text.money import find_amounts, header_unit, parse_price
from config.folding import fold, fold_label

_IN_LABEL = re.compile(
    r"\S/(?!price)\w| / (?:k?g|m|l)\b|\b\d+ ?(?:k?g|ml|l|lít)\b|\b(?:kg|m2|vat|thuế|thuê|mỗi|từ|per|tax|from)\b",
    re.IGNORECASE,
)
_UNIT = re.compile(r"dvt|don vi(?: tinh)?|unit")
_CURRENCY = re.compile(r"(?:don vi |loai )?tien(?: te)?|currency")
_PROMOTION = re.compile(
    r"(?:% |muc )?(?:giam(?: gia)?|khuyen mai|km|uu dai|chiet khau|ck|sale|discount|promotion)(?: (?:%|vnd|d))?"
)
_SOME = re.compile(r"[1-9]|nửa|half", re.IGNORECASE)
_TAX = r"(?:thue )?(?:vat|gtgt|thue|tax)"
_TAX_COLUMN = re.compile(rf"(?:% |muc )?{_TAX}(?: suat| rate)?(?: %)?")
_TAX_INCLUDED = re.compile(rf"(?<!chua )(?<!khong )(?<!bao )(?<!not )\b(?:(?:bao )?gom|co|sau|incl\w*\.?) {_TAX}\b")
_IN_NOTE = re.compile(
    r"(?:\b(?:chua|khong)(?: bao)?(?: gom| co| tinh)?|\bexcl\w*\.?|\bplus|\+) ?(?:\d+ ?% )?(?:vat|gtgt|thue|tax)\b"
    r"|\b(?:giam(?: gia| them| ngay)?|sale|phu thu) -?\d+(?:[.,]\d+)? ?(?:%|k\b|d\b)|\d ?% off\b|\bmua \d+ tang \d"
)
# One of these is one of the product, so a quantity needs no converting.
_PIECE = r"(?:1 ?)?(?:cai|chiec|doi|bo|cuon|quyen|ly|phan|suat|sp|san pham|pcs?|piece|item|pair|each)"
_PER_PIECE = re.compile(rf"(?:/ ?|\bmoi |\bper ){_PIECE}\b")


class PriceTerms:
    def __init__(self, price: Decimal, row: str) -> None:
        self._cells = [(label, value) for label, _, value in (line.partition(": ") for line in row.splitlines())]
        self._priced = priced = [cell for cell in self._cells if role_of(cell[0]) in PRICES]
        self.label, self._value = next(
            (cell for cell in priced if any(amount.value == price for amount in find_amounts(cell[1]))),
            priced[0] if len(priced) == 1 else ("", ""),
        )

    @property
    def currency(self) -> str | None:
        """The currency, read only from cells about money: a dress that is "đỏ đô" is not priced in dollars."""
        units = [
            cell for cell in self._cells if _UNIT.fullmatch(name := fold_label(cell[0])) or _CURRENCY.fullmatch(name)
        ]
        cells = [(self.label, self._value), *self._priced, *units] if self._priced else self._cells
        return header_unit("\n".join(map(": ".join, cells)))[1]

    @property
    def is_in_label(self) -> bool:
        """Whether the price's header qualifies it, as in "Giá (100g)" or "Giá chưa VAT"."""
        return bool(_IN_LABEL.search(self.label))

    @property
    def unit(self) -> str:
        units = (text for name, text in self._cells if _UNIT.fullmatch(fold_label(name)))
        stated = next((text for text in units if header_unit(text) == header_unit("")), "")
        return self._value.partition("/")[2].partition(" (=")[0].strip(" .") or stated

    @property
    def offers(self) -> list[str]:
        """Discounts that the price does not include, in the shop's words."""
        if any(role_of(label) is Role.SALE and parse_price(value, label) for label, value in self._cells):
            return []
        return self._stated_under(_PROMOTION)

    def unsettled(self) -> list[str]:
        """The words because of which the price times a quantity may not be what the customer owes."""
        label = fold(self.label)
        rest = _PER_PIECE.sub("", _TAX_INCLUDED.sub("", label))
        found = [self.label] if self.is_in_label and (rest == label or _IN_LABEL.search(rest)) else []
        if self.unit and not re.fullmatch(_PIECE, fold(self.unit)):
            found.append(f"/{self.unit}")
        if not _TAX_INCLUDED.search(label):
            found += self._stated_under(_TAX_COLUMN)
        notes = (text for name, text in self._cells if not _PROMOTION.fullmatch(fold_label(name)))
        return found + self.offers + [text[:100] for text in notes if _IN_NOTE.search(fold(text))]

    def _stated_under(self, header: re.Pattern[str]) -> list[str]:
        return [
            f"{name}: {text}" for name, text in self._cells if header.fullmatch(fold_label(name)) and _SOME.search(text)
        ]
