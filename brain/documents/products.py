"""Reads products from a table's rows, and decides which of its prices a customer may be told."""

import re
from collections.abc import Mapping
from decimal import Decimal

from brain.catalogue.variant import Variant
from brain.documents import terms
from brain.documents.columns import GOODS, PRICES, Detail, Role, meaning_of, role_of
from brain.documents.report import ColumnUse
from brain.documents.tables import Part
from brain.text.money import header_unit, parse_price
from config.folding import fold_label

_NO_PRICE = re.compile(r"[-–—x]?|0+(?:[.,]0+)? ?(?:đ|₫|vn[dđ])?|n/?a|không|none|null", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"[\d.,]+")
_COUNT = re.compile(r"(\d{1,3}(?:[., ]\d{3}){1,2}|\d{1,9})(?:[.,]0{1,2})?(?: [^\W\d]+)?")
_GONE = re.compile(
    r"(?:t[ạa]m |đã )?h[ếe]t h[àa]ng|tạm hết|(?:tạm )?(?:ng[ừưu]ng|dừng) (?:b[áa]n|kinh doanh)"
    r"|out of stock|sold out|discontinued",
    re.IGNORECASE,
)
_HERE = re.compile(r"c[òo]n h[àa]ng|(?:có |hàng )?sẵn(?: hàng)?|in ?stock|available", re.IGNORECASE)
_VIETNAMESE = re.compile(r"[ăđơưĩũ\u1ea0-\u1ef9]|\b(?:gi[aá]|tên)\b", re.IGNORECASE)
_USES: dict[Role | Detail, ColumnUse] = {
    Role.NAME: "name", Role.SKU: "sku", Role.VARIANT: "variant", Role.STOCK: "stock", Role.IMAGE: "image",
    Role.SALE: "sale_price", Role.SALE_DATE: "sale_dates", Role.PRICE: "price", Role.LIST: "former_price",
    Detail.UNIT: "unit", Detail.CURRENCY: "unit", Detail.CATEGORY: "category", Detail.STATUS: "status",
    Detail.FIGURE: "ignored",
}  # fmt: skip
_LOWEST = re.compile(r"gia (?:chi )?tu|price from")
_NAMED = re.compile(rf"ten(?: (?:{GOODS}))*|.*name")
_URL = re.compile(r"https?://(?:(?![,;|]\s*https?://)\S)+")


class Columns:
    """The meaning of each column of one table."""

    def __init__(self, part: Part, answers: Mapping[str, str]) -> None:
        self._answers = answers
        self.header = part.header
        self._unit = part.unit
        self._places: dict[Role | Detail | None, list[int]] = {}
        for index, name in enumerate(part.header):
            self._places.setdefault(meaning_of(name) if name else None, []).append(index)
        self._lowest = {
            at for at, name in enumerate(part.header) if _LOWEST.fullmatch(fold_label(name.partition("(")[0]))
        }
        self._settle_base_price(part)
        self.has_retail_price = any(self.of(role) for role in (Role.SALE, Role.PRICE, Role.LIST))
        self.withheld = self.of(Role.COST) + (self.of(Role.WHOLESALE) if self.has_retail_price else [])
        # "Tên hàng" names a product better than "Tiêu đề" or "Dịch vụ" beside it.
        self.of(Role.NAME).sort(key=lambda at: not _NAMED.fullmatch(fold_label(part.header[at])))
        self.scaled = {at for at in range(len(part.header)) if header_unit(self._unit_of(at))[0] > 1}
        self.labels = [" ".join(name.split()).rstrip(":") for name in part.header]
        self._facts = {
            at: (terms.unit_in_header(name), header_unit(self._unit_of(at))[1], terms.qualifies_price(name))
            for at, name in enumerate(self.labels)
        }
        sample = " ".join(part.header + [cell for row in part.rows[:20] for cell in row.cells])
        self._is_vietnamese = bool(_VIETNAMESE.search(sample))

    def uses(self) -> list[tuple[str, ColumnUse]]:
        uses = {at: use for meaning, use in _USES.items() for at in self.of(meaning)}
        uses |= dict.fromkeys(self.withheld, "withheld")
        return [(label, uses.get(at, "attribute")) for at, label in enumerate(self.labels) if label]

    def of(self, role: Role | Detail | None) -> list[int]:
        return self._places.get(role, [])

    def texts(self, role: Role | Detail, cells: list[str]) -> list[str]:
        return [cells[at] for at in self.of(role) if at < len(cells) and cells[at]]

    def first(self, role: Role | Detail, cells: list[str]) -> str | None:
        return next(iter(self.texts(role, cells)), None)

    def image(self, cells: list[str]) -> str | None:
        found = _URL.search(" ".join(self.texts(Role.IMAGE, cells)))
        return found[0].rstrip(",;") if found else None

    def amount(self, at: int, cell: str) -> Decimal | None:
        if at in self._lowest:
            return None
        price = parse_price(cell, self._unit_of(at))
        if price and price < 1000 and _BARE_NUMBER.fullmatch(cell) and self._is_dong_by_default(at):
            return None  # "350" under "Giá" may mean 350 nghìn
        return price

    def product(self, name: str, cells: list[str], section: str | None) -> tuple[Variant, bool]:
        """The product, and whether its row states a price that could not be settled."""
        price, doubtful = self._price(cells)
        name = name.replace("\n", " ")  # a cell may be wrapped by hand
        variant = " / ".join(self.texts(Role.VARIANT, cells)).replace("\n", " ") or None
        # A status or a note, under whatever header.
        is_gone = any(len(cell) < 20 and _GONE.fullmatch(cell) for cell in cells)
        stock = 0 if is_gone else _stock(self.first(Role.STOCK, cells) or "")
        product = Variant(name, self.first(Role.SKU, cells), variant, price, stock, self.image(cells))
        product.options = self._labelled(Role.VARIANT, cells)
        product.category = self.first(Detail.CATEGORY, cells) or section
        product.attributes = self._labelled(None, cells) | self._labelled(Detail.STATUS, cells)
        product.attributes = {
            label: cell
            for label, cell in product.attributes.items()
            if not (_GONE.fullmatch(cell) or _HERE.fullmatch(cell))
        }
        product.always_in_stock = stock is None and any(len(cell) < 20 and _HERE.fullmatch(cell) for cell in cells)
        self._add_terms(product, cells)
        return product, doubtful

    def _labelled(self, meaning: Role | Detail | None, cells: list[str]) -> dict[str, str]:
        return {self.labels[at] or f"#{at + 1}": cells[at] for at in self.of(meaning) if at < len(cells) and cells[at]}

    def _add_terms(self, product: Variant, cells: list[str]) -> None:
        places = (at for role in (Role.SALE, Role.PRICE, Role.LIST) for at in self.of(role) if at < len(cells))
        filled = [at for at in places if not _NO_PRICE.fullmatch(cells[at])]
        stated = self.texts(Detail.UNIT, cells)
        product.unit = next(filter(None, map(terms.unit_named, stated)), None)
        for at in filled[:1]:
            unit, currency, is_qualified = self._facts[at]
            product.unit = terms.unit_named(cells[at].partition("/")[2]) or unit or product.unit
            texts = (re.sub(r"[\d.,]+", " ", cells[at].partition("/")[0]), *stated, *self.texts(Detail.CURRENCY, cells))
            product.currency = next(filter(None, (header_unit(text)[1] for text in texts)), currency)
            product.terms += [self.labels[at]] * is_qualified
        if product.currency is None and self._is_vietnamese and (product.price or 500) >= 500:
            product.currency = "VND"
        if not product.price:
            return
        higher = (self.amount(at, cells[at]) or 0 for at in filled[1:])
        product.former_price = next((Decimal(amount) for amount in higher if amount > product.price), None)
        taxes = self._labelled(Detail.TAX, cells)
        offers = {} if filled[0] in self.of(Role.SALE) else self._labelled(Detail.PROMOTION, cells)
        said = offers if taxes and terms.includes_tax(self.labels[filled[0]]) else taxes | offers
        product.terms += [f"{label}: {cell}" for label, cell in said.items() if terms.states_some(cell)]
        product.terms += [note[:100] for note in product.attributes.values() if terms.changes_sum(note)]

    def _price(self, cells: list[str]) -> tuple[Decimal | None, bool]:
        stated = []
        for role in (Role.SALE, Role.PRICE, Role.LIST):
            places = [at for at in self.of(role) if at < len(cells) and not _NO_PRICE.fullmatch(cells[at])]
            if amounts := {self.amount(at, cells[at]) for at in places}:
                stated.append((role, amounts.pop() if len(amounts) == 1 else None))
        if not stated:
            return None, False
        role, price = stated[0]
        if role is Role.SALE and price:
            usual = stated[1][1] if len(stated) > 1 else None
            # Dearer than usual, or so cheap that it is probably the reduction; or limited to dates.
            least = 2 if any(fold_label(self.header[at]) == "gia giam" for at in self.of(Role.SALE)) else 5
            if (usual and not usual / least <= price <= usual) or self.texts(Role.SALE_DATE, cells):
                price = None
        return price, price is None

    def _unit_of(self, at: int) -> str:
        name = self.header[at]
        is_money = role_of(name) in PRICES or re.match(r"(?:phi|cuoc|fee)\b", fold_label(name))
        return self._unit if is_money and self._unit and header_unit(name)[0] == 1 else name

    def _is_dong_by_default(self, at: int) -> bool:
        name = self.header[at]
        return header_unit(self._unit_of(at))[1] is None and not re.search("price|cost|retail|rrp|msrp", name, re.I)

    def _settle_base_price(self, part: Part) -> None:
        """Beside a selling price, "giá gốc" is taken for what the shop paid, unless it is plainly the higher one."""
        selling = self.of(Role.PRICE) or self.of(Role.LIST)
        for at in self.of(Role.BASE):
            pairs = (
                (parse_price(row.cells[at]), parse_price(row.cells[other]))
                for other in selling or self.of(Role.SALE)
                for row in part.rows
                if len(row.cells) > max(at, other)
            )
            is_lower = {base < price for base, price in pairs if base and price}
            is_cost = True in is_lower or bool(selling and (not is_lower or "cost" in part.header[at].lower()))
            self._places.setdefault(Role.COST if is_cost else Role.LIST, []).append(at)


def is_placeholder(cell: str) -> bool:
    """A price of 0 in an export means "none set", never "free"."""
    return cell.startswith("0") and bool(_NO_PRICE.fullmatch(cell))


def _stock(cell: str) -> int | None:
    if count := _COUNT.fullmatch(cell):
        return int(re.sub("[., ]", "", count[1]))
    return 0 if cell and fold_label(cell) in ("het", "het hang", "tam het", "out of stock", "sold out") else None
