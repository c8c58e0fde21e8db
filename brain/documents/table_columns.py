"""What each column of one table is taken for, and the questions that only its owner can answer."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from itertools import islice

from brain.documents.cells import is_vietnamese
from brain.documents.columns import GOODS, PRICES, Detail, Meaning, Role, kind_of, meaning_of, role_of
from brain.documents.report import ColumnQuestion, ColumnUse, QuestionKind
from brain.documents.tables import Part
from brain.text.money import find_amounts, header_unit, parse_price
from config.folding import fold_label

NO_PRICE = re.compile(r"[-–—x]?|0+(?:[.,]0+)? ?(?:đ|₫|vn[dđ])?|n/?a|không|none|null", re.IGNORECASE)
BARE_NUMBER = re.compile(r"[\d.,]+(?: \d{3})*")
# The first that a row fills is its price.
RETAIL: tuple[Meaning, ...] = (Role.SALE, Detail.COMBO_PRICE, Role.PRICE, Role.LIST)

_LOWEST = re.compile(r"gia (?:chi )?tu|price from")
_NAMED = re.compile(rf"ten(?: (?:{GOODS}))*|.*name")
_ENGLISH_PRICE = re.compile("price|cost|retail|rrp|msrp", re.IGNORECASE)
_FEE = re.compile(r"(?:phi|cuoc|fee)\b")
# Sums of money that are no price of goods, and measures that look like such sums.
_NOT_A_PRICE = re.compile(
    r"\b(?:phi|cuoc|fees?|ship|shipping|delivery|van chuyen|giao|coc|deposit|phu thu|cod|giam|voucher|discount"
    r"|toi thieu|toi da|minimum|chi tieu|han muc|luong|gia tri|don (?:hang|tu)|orders?|diem"
    r"|mah|btu|km|w|ml|rpm|cong suat|pin)\b"
)
_PRIVATE = re.compile(r"\b(?:ctv|cong tac vien|dai ly|npp|nhap|von|si|buon|lai|hoa hong|dealer|commission)\b")
_NAMES_GOODS = re.compile(rf"(?:ten )?(?:{GOODS})(?: name)?")
_STOCK = re.compile(r"\b(?:ton|kho|con|san|hien co|thuc te|on hand|left|remaining|available|stock)\b")
_NOT_STOCK = re.compile(
    r"\b(?:toi (?:thieu|da)|min|max|dinh muc|nho nhat|lon nhat|dau|nhap|xuat|da ban|dat|vi tri|ma|ke|han|ngay|thang"
    r"|gia|tien|pin|san (?:pham|xuat)|value|days?)\b"
)
_DRY_OR_WIDTH = re.compile("kh[ôổ]|tôn|tổn|côn|sàn", re.IGNORECASE)  # they fold to the same words
_SOLD_OUT = re.compile(r"(?:tam )?het(?: hang)?|sold out|out of stock")
_SAMPLED, _SAMPLED_COUNTS = 50, 1000
_USES: dict[Meaning, ColumnUse] = {
    Role.NAME: "name", Role.SKU: "sku", Role.VARIANT: "variant", Role.STOCK: "stock", Role.IMAGE: "image",
    Role.SALE: "sale_price", Role.SALE_DATE: "sale_dates", Role.PRICE: "price", Role.LIST: "former_price",
    Role.COST: "withheld", Role.WHOLESALE: "withheld", Detail.COMBO_PRICE: "price", Detail.UNIT: "unit",
    Detail.CURRENCY: "unit", Detail.CATEGORY: "category", Detail.STATUS: "status", Detail.ON_SALE: "status",
    Detail.IN_STOCK: "stock", Detail.WEIGHT: "weight", Detail.PARTS: "parts", Detail.GIFT: "gift",
    Detail.FIGURE: "ignored", Detail.OTHER_PRICE: "ignored", Detail.UNDECIDED: "undecided",
}  # fmt: skip


class Columns:
    def __init__(self, part: Part, answers: Mapping[str, str]) -> None:
        self._part, self._answers = part, answers
        self.labels = [" ".join(name.split()).rstrip(":") for name in part.header]
        self.names = _distinct(self.labels)
        self.questions: list[ColumnQuestion] = []
        self.kind = kind_of(part.header)
        self.is_vietnamese = is_vietnamese(
            " ".join(cells) for cells in (part.header, *(r.cells for r in part.rows[:20]))
        )
        self._meanings = [meaning_of(name) if name else None for name in part.header]
        self._index()
        self._units = [self._unit_of(at) for at in range(len(self.labels))]
        self._least: dict[int, int] = {}  # by column: a number below it that has no unit may mean thousands
        self.unscaled: set[int] = set()  # their numbers wait for the answer on thousands
        self._settle_base_price()
        money = self._other_money() if self.kind != "faq" else []
        is_priced = any(map(self.of, RETAIL))
        self.looks_like_products = self.kind == "catalogue" or (self.kind is None and self._has_signs(is_priced, money))
        if self.looks_like_products:
            self._settle(money)
        self.withheld = self.of(Role.COST) + self.of(Role.WHOLESALE)
        self.left_out = {*self.withheld, *self.of(Detail.UNDECIDED), *self.of(Detail.OTHER_PRICE)}
        self.scaled = {at for at, unit in enumerate(self._units) if header_unit(unit)[0] > 1}
        self.amount = cache(self._amount)

    def of(self, meaning: Meaning | None) -> list[int]:
        return self._places.get(meaning, [])

    def texts(self, meaning: Meaning, cells: list[str]) -> list[str]:
        return [cells[at] for at in self.of(meaning) if at < len(cells) and cells[at]]

    def first(self, meaning: Meaning, cells: list[str]) -> str | None:
        for at in self.of(meaning):
            if at < len(cells) and cells[at]:
                return cells[at]
        return None

    def cells(self, at: int, most: int | None = None) -> list[str]:
        return list(islice((row.cells[at] for row in self._part.rows if at < len(row.cells) and row.cells[at]), most))

    def currency(self, at: int) -> str | None:
        return header_unit(self._units[at])[1]

    def is_lowest(self, at: int) -> bool:
        """Whether the column says "from", so that its amounts are no prices."""
        return bool(_LOWEST.fullmatch(fold_label(self.labels[at].partition("(")[0])))

    def uses(self) -> list[tuple[str, ColumnUse]]:
        uses = {at: use for meaning, use in _USES.items() for at in self.of(meaning)}
        uses |= dict.fromkeys(self.of(Role.NAME)[1:], "attribute")
        uses |= dict.fromkeys(self.of(Role.STOCK)[1:], "ignored")
        if self.of(Detail.COMBO_PRICE):
            uses |= dict.fromkeys(self.of(Role.PRICE), "former_price")
        elif not self.of(Role.PRICE):
            uses |= dict.fromkeys(self.of(Role.LIST), "price")
        uses |= dict.fromkeys(self.unscaled, "undecided")
        shown = (at for at, label in enumerate(self.labels) if label or self.cells(at, 1))
        return [(self.names[at], uses.get(at, "attribute")) for at in shown]

    def _amount(self, at: int, cell: str) -> Decimal | None:
        price = parse_price(cell, self._units[at])
        if price and (at in self.unscaled or price < self._least.get(at, 0)) and BARE_NUMBER.fullmatch(cell):
            return None
        return price

    def _index(self) -> None:
        self._places: dict[Meaning | None, list[int]] = {}
        for at, meaning in enumerate(self._meanings):
            self._places.setdefault(meaning, []).append(at)
        # "Tên hàng" names a product better than "Tiêu đề" beside it, and "Tồn kho" counts better than "Số lượng".
        self.of(Role.NAME).sort(key=lambda at: not _NAMED.fullmatch(fold_label(self.labels[at])))
        self.of(Role.STOCK).sort(key=lambda at: fold_label(self.labels[at]) in ("so luong", "sl", "quantity", "kho"))

    def _take(self, places: list[int], meaning: Meaning | None) -> None:
        for at in places:
            self._meanings[at] = meaning
        self._index()

    def _unit_of(self, at: int) -> str:
        name = self.labels[at]
        is_money = self._meanings[at] in (*PRICES, Detail.COMBO_PRICE) or _FEE.match(fold_label(name))
        return self._part.unit if is_money and self._part.unit and header_unit(name)[0] == 1 else name

    def _pairs(self, one: int, other: int) -> set[tuple[Decimal, Decimal]]:
        """The amounts of two columns, in the rows that have both."""
        cells = {(row.cells[one], row.cells[other]) for row in self._part.rows if len(row.cells) > max(one, other)}
        parse = cache(parse_price)
        amounts = ((parse(left, self._units[one]), parse(right, self._units[other])) for left, right in cells)
        return {(left, right) for left, right in amounts if left and right}

    def _settle_base_price(self) -> None:
        """Beside a selling price, "giá gốc" is taken for what the shop paid, unless it is plainly the higher one."""
        selling = self.of(Role.PRICE) or self.of(Role.LIST) or self.of(Detail.COMBO_PRICE)
        for at in self.of(Role.BASE):
            others = selling or self.of(Role.SALE)
            if not others and self.kind == "catalogue":  # alone, it may be either
                chosen = self._choose("which_price", [at])
                self._take([at], Detail.UNDECIDED if chosen is None else Role.LIST if chosen else Role.COST)
                continue
            is_lower = {base < price for other in others for base, price in self._pairs(at, other)}
            is_cost = True in is_lower or bool(selling and (not is_lower or "cost" in self.labels[at].lower()))
            self._take([at], Role.COST if is_cost else Role.LIST)

    def _other_money(self) -> list[int]:
        """The columns of money under a header that we do not know. Those that sound private are withheld."""
        money = [at for at in self.of(None) if is_money(self.cells(at, _SAMPLED), self.labels[at])]
        self._take([at for at in money if _PRIVATE.search(fold_label(self.labels[at]))], Role.WHOLESALE)
        return [at for at in money if at in self.of(None) and not _NOT_A_PRICE.search(fold_label(self.labels[at]))]

    def _has_signs(self, is_priced: bool, money: list[int]) -> bool:
        if names := self.of(Role.NAME):
            goods = (Role.SKU, Role.STOCK, Role.VARIANT, Role.COST)
            is_goods = _NAMES_GOODS.fullmatch(fold_label(self.labels[names[0]])) and any(map(self.of, goods))
            return bool(money or is_goods)
        # A table that goes by region or weight lists fees.
        keys = (at for at, label in enumerate(self.labels) if label and self._meanings[at] is not Detail.FIGURE)
        key = next(keys, None)
        is_fees = (
            key is not None and role_of(self.labels[key]) is Role.OTHER and self._meanings[key] in (None, Detail.WEIGHT)
        )
        return bool(is_priced or money) and not is_fees

    def _settle(self, money: list[int]) -> None:
        priced = [at for meaning in RETAIL for at in self.of(meaning)]
        if not self.of(Role.NAME):
            texts = [at for at in range(len(self.labels)) if at not in priced + money and self._could_name(at)]
            if not texts:
                return
            chosen = self._choose("which_name", texts)
            if chosen is None:
                self._take(priced or money, Detail.UNDECIDED)
                self._take(money if priced else [], Detail.OTHER_PRICE)
            if not chosen:
                return
            self._take(chosen, Role.NAME)
        if priced:
            self._take(money, Detail.OTHER_PRICE)
            self._settle_rivals()
        elif money:
            chosen = self._choose("which_price", money)
            if chosen == []:
                return
            self._take(money, Detail.OTHER_PRICE if chosen else Detail.UNDECIDED)
            self._take(chosen or [], Role.PRICE)
            self._units = [self._unit_of(at) for at in range(len(self.labels))]
        elif self.kind is None:
            return
        self.kind = "catalogue"
        if self.of(Role.SALE):
            self._take(self.of(Detail.PERIOD), Role.SALE_DATE)
        self._settle_scale()
        self._settle_stock()
        self._settle_kind()

    def _settle_stock(self) -> None:
        """Counts under "Còn kho" or "SL thực tế" are the stock. Taken for a note, they would sell what is sold out."""
        if self.of(Role.STOCK):
            return
        counted = []
        for at in (*self.of(None), *self.of(Detail.FIGURE)):
            label, cells = fold_label(self.labels[at]), list(map(fold_label, self.cells(at, _SAMPLED_COUNTS)))
            counts, gone = sum(map(str.isdigit, cells)), sum(bool(_SOLD_OUT.fullmatch(cell)) for cell in cells)
            is_counted = 2 * counts > len(cells) and not _NOT_STOCK.search(label)
            if is_counted and (gone or (_STOCK.search(label) and not _DRY_OR_WIDTH.search(self.labels[at]))):
                counted.append(at)
        if len(counted) == 1:
            self._take(counted, Role.STOCK)

    def _settle_kind(self) -> None:
        """Shops head a category "Loại", and also a size or a colour."""
        for at in [at for at in self.of(Detail.CATEGORY) if fold_label(self.labels[at]) in ("loai", "type")]:
            name, cells = self.of(Role.NAME)[0], self.cells(at, _SAMPLED)
            pairs = {(row.cells[name], row.cells[at]) for row in self._part.rows if len(row.cells) > max(name, at)}
            tells_rows_apart = len({name for name, kind in pairs if name and kind}) < sum(map(all, pairs))
            if tells_rows_apart or 2 * sum(cell[0].isdigit() for cell in cells) > len(cells):
                self._take([at], Role.VARIANT)
            elif len(self.of(Detail.CATEGORY)) > 1:
                self._take([at], None)

    def _could_name(self, at: int) -> bool:
        if self._meanings[at] not in (None, Role.SKU, Detail.CATEGORY, Detail.NOTE, Detail.PARTS):
            return False
        cells = self.cells(at, _SAMPLED)
        return 2 * sum(any(map(str.isalpha, cell)) and not parse_price(cell) for cell in cells) > len(cells)

    def _settle_rivals(self) -> None:
        for combo in self.of(Detail.COMBO_PRICE):
            if any(whole > single for at in self.of(Role.PRICE) for whole, single in self._pairs(combo, at)):
                self._take([combo], Role.PRICE)  # the price of several, beside that of one
        for rivals in (self.of(Role.PRICE) or self.of(Role.LIST), self.of(Role.SALE)):
            pairs = (
                pair for at in rivals[1:10] for other in rivals[: rivals.index(at)] for pair in self._pairs(other, at)
            )
            if any(left != right for left, right in pairs):
                chosen = self._choose("which_price", rivals)
                rest = [at for at in rivals if at not in (chosen or [])]
                self._take(rest, Detail.UNDECIDED if chosen is None else Detail.OTHER_PRICE)
                return

    def _settle_scale(self) -> None:
        """Asks whether 350 under "Giá" means 350 nghìn, unless the other prices show it to be a slip."""
        places = [at for meaning in RETAIL for at in self.of(meaning) if self._may_lack_zeros(at)]
        numbers = Counter[Decimal | int]()
        for cell, count in Counter(cell for at in places for cell in self.cells(at)).items():
            if BARE_NUMBER.fullmatch(cell):
                numbers[parse_price(cell) or 0] += count
        del numbers[0]
        if not numbers:
            return
        small = sum(count for number, count in numbers.items() if number < 1000) / numbers.total()
        is_odd = max(numbers) < 10_000 and any(number % 500 for number in numbers)
        if not (is_odd or small > (0.5 if max(numbers) >= 100_000 else 0.25)):
            self._least = dict.fromkeys(places, 5000 if small and max(numbers) >= 100_000 else 1000)
            return
        answer = self._ask("price_unit", ["1", "1000"], places)
        if answer is None:
            self.unscaled = set(places)
        for at in places if answer == "1000" else ():
            self._units[at] = "nghìn đồng"

    def _may_lack_zeros(self, at: int) -> bool:
        if header_unit(self._units[at]) != header_unit(""):
            return False
        stated = (
            cell
            for meaning in (Detail.UNIT, Detail.CURRENCY)
            for other in self.of(meaning)
            for cell in self.cells(other, _SAMPLED)
        )
        if any(header_unit(cell)[1] not in (None, "VND") for cell in stated):
            return False
        if not _ENGLISH_PRICE.search(self.labels[at]):
            return True
        if self.labels[at].startswith("Variant "):  # from a program, which writes every zero
            return False
        return self.is_vietnamese and not any(re.search(r"[.,]\d\d$", cell) for cell in self.cells(at, _SAMPLED))

    def _choose(self, kind: QuestionKind, places: list[int]) -> list[int] | None:
        """The column that the owner chose, none for "none of them", or None while they have not."""
        answer = self._ask(kind, [*(self.names[at] for at in places), ""], places)
        return None if answer is None else [at for at in places if self.names[at] == answer]

    def _ask(self, kind: QuestionKind, choices: list[str], places: list[int]) -> str | None:
        headers = "|".join(sorted(filter(None, map(fold_label, self.labels))))
        key = f"{kind}:{hashlib.sha256(headers.encode()).hexdigest()[:16]}"
        given = self._answers.get(key)
        alike = (choice for choice in choices if given and fold_label(choice) == fold_label(given))
        answer = given if given in choices else next(alike, None)
        if all(question.answer is not None for question in self.questions):  # one at a time
            samples = {self.names[at]: [cell[:80] for cell in self.cells(at, 3)] for at in places}
            self.questions.append(ColumnQuestion(key, kind, choices, samples, answer))
        return answer


def is_money(cells: list[str], header: str = "") -> bool:
    amounts = [
        cell for cell in cells if parse_price(cell, header) and (any(find_amounts(cell)) or header_unit(header)[1])
    ]
    return 2 * len(amounts) > len(cells)


def _distinct(labels: list[str]) -> list[str]:
    """Names a column with no header, or with another's, by its number."""
    counts = Counter(labels)
    return [label if label and counts[label] == 1 else f"{label} #{at}".strip() for at, label in enumerate(labels, 1)]
