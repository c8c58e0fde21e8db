"""Orders as CSV that Excel opens as it is meant."""

from collections.abc import AsyncIterator
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

from brain.orders.wording import OrderWording
from config.phones import grouped_digits
from config.selling import Selling
from config.shop import ShopSettings
from config.texts import translate
from gateway.infra.spreadsheets import BYTE_ORDER_MARK, as_text, csv_lines
from gateway.modules.sale.forms import Order, OrderFilter
from gateway.modules.sale.orders import matching
from gateway.services.access import requires
from storage.accounts import tenants
from storage.accounts.users import User
from storage.db.database import Database

PAGE = 500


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
    yield BYTE_ORDER_MARK + csv_lines([translate("orders.export_header", shop.language).split("|")], separator)
    before = None
    while orders := await matching(db, assistant_id, wanted, before, PAGE):
        yield csv_lines((_row(order, shop, "," if separator == ";" else ".") for order in orders), separator)
        before = orders[-1].created_at, orders[-1].id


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
