"""Orders as CSV that Excel opens as it is meant."""

import csv
import io
import re
from collections.abc import AsyncIterator, Iterable
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

from brain.orders.wording import OrderWording
from config.phones import grouped_digits
from config.selling import Selling
from config.shop import ShopSettings
from config.texts import translate
from gateway.modules.sale.forms import Order, OrderFilter
from gateway.modules.sale.orders import matching
from gateway.services.access import requires
from storage.accounts import tenants
from storage.accounts.users import User
from storage.db.database import Database

PAGE = 500
# Also after a separator: Excel splits at the one of its own region, whatever the quotation marks say.
_FORMULA = re.compile(r"""(^|[,;])(?=[ "]*[-+=@＝＋－＠])""")
_NUMBER_OR_DATE = re.compile(r"\d[\d.,/:eE+ -]*")


def as_text(text: str | None) -> str:
    """A cell that a spreadsheet neither runs nor converts."""
    text = " ".join((text or "").split())
    return f"'{text}" if _NUMBER_OR_DATE.fullmatch(text) and not _FORMULA.search(text) else _FORMULA.sub(r"\1'", text)


def as_phone(phone: str | None) -> str:
    """Grouped as no region groups a number, so that it stays text and keeps its zero."""
    grouped = grouped_digits(phone or "")
    return f"(+){grouped}" if phone and phone.startswith("+") else grouped


@requires("stats")
async def as_csv(
    db: Database, user: User, assistant_id: UUID, wanted: OrderFilter, separator: str
) -> AsyncIterator[bytes]:
    return _pieces(db, user.tenant_id, assistant_id, wanted, separator)


async def _pieces(
    db: Database, tenant_id: UUID, assistant_id: UUID, wanted: OrderFilter, separator: str
) -> AsyncIterator[bytes]:
    """In pieces, in the shop's language and time zone."""
    shop = ShopSettings(**(await tenants.get(db, tenant_id))["settings"])
    # The byte-order mark is what tells Excel that it is UTF-8.
    yield "\ufeff".encode() + _encoded([translate("orders.export_header", shop.language).split("|")], separator)
    before = None
    while orders := await matching(db, assistant_id, wanted, before, PAGE):
        yield _encoded((_row(order, shop, "," if separator == ";" else ".") for order in orders), separator)
        before = orders[-1].created_at, orders[-1].id


def _encoded(rows: Iterable[list[str]], separator: str) -> bytes:
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def _row(order: Order, shop: ShopSettings, point: str) -> list[str]:
    def number(amount: Decimal | None) -> str:
        return "" if amount is None else f"{amount.normalize():f}".replace(".", point)

    return [
        order.code,
        f"{order.created_at.astimezone(ZoneInfo(shop.timezone)):%Y-%m-%d %H:%M}",
        translate(f"orders.{order.status}", shop.language),
        as_text(order.name),
        as_phone(order.phone),
        as_text(order.address),
        as_text(OrderWording(Selling(), shop.language).goods(order.lines)),
        number(sum((line.quantity for line in order.lines), Decimal(0))),
        *map(number, (order.subtotal, order.discount, order.shipping_fee, order.total)),
        order.currency,
        *map(as_text, (order.promotion, order.tracking_number, order.note)),
    ]
