"""Reads products from a table's rows, and decides which of its prices a customer may be told."""

import re
from decimal import Decimal

from brain.catalogue.variant import Variant
from brain.documents.columns import GOODS, PRICES, Role, role_of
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
_LOWEST = re.compile(r"gia (?:chi )?tu|price from")
_NAMED = re.compile(rf"ten(?: (?:{GOODS}))*|.*name")
_URL = re.compile(r"https?://(?:(?![,;|]\s*https?://)\S)+")


class Columns:
    """The meaning of each column of one table."""

    def __init__(self, part: Part) -> None:
        self.header = part.header
        self._unit = part.unit
        self._places: dict[Role | None, list[int]] = {}
        for index, name in enumerate(part.header):
            self._places.setdefault(role_of(name) if name else None, []).append(index)
        self._lowest = {
            at for at, name in enumerate(part.header) if _LOWEST.fullmatch(fold_label(name.partition("(")[0]))
        }
        self._settle_base_price(part)
        self.has_retail_price = any(self.of(role) for role in (Role.SALE, Role.PRICE, Role.LIST))
        self.withheld = self.of(Role.COST) + (self.of(Role.WHOLESALE) if self.has_retail_price else [])
        # "Tên hàng" names a product better than "Tiêu đề" or "Dịch vụ" beside it.
        self.of(Role.NAME).sort(key=lambda at: not _NAMED.fullmatch(fold_label(part.header[at])))
        self.scaled = {at for at in range(len(part.header)) if header_unit(self._unit_of(at))[0] > 1}

    def of(self, role: Role) -> list[int]:
        return self._places.get(role, [])

    def texts(self, role: Role, cells: list[str]) -> list[str]:
        return [cells[at] for at in self.of(role) if at < len(cells) and cells[at]]

    def first(self, role: Role, cells: list[str]) -> str | None:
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

    def product(self, name: str, cells: list[str]) -> tuple[Variant, bool]:
        """The product, and whether its row states a price that could not be settled."""
        price, doubtful = self._price(cells)
        name = name.replace("\n", " ")  # a cell may be wrapped by hand
        variant = " / ".join(self.texts(Role.VARIANT, cells)).replace("\n", " ") or None
        # A status or a note, under whatever header.
        is_gone = any(len(cell) < 20 and _GONE.fullmatch(cell) for cell in cells)
        stock = 0 if is_gone else _stock(self.first(Role.STOCK, cells) or "")
        return Variant(name, self.first(Role.SKU, cells), variant, price, stock, self.image(cells)), doubtful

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
