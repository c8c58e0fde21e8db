"""Tells a customer what the records say of their own orders."""

import re
from datetime import UTC, datetime, timedelta
from uuid import UUID

from brain.orders.reading import status_asked
from brain.orders.wording import OrderWording
from brain.types import LookupResult
from config.selling import Selling
from config.texts import translate
from gateway.modules.sale.forms import Order
from gateway.modules.sale.orders import CODE
from gateway.services.module_hooks import ModuleLookup
from storage.db.database import Queries
from storage.sale import orders as stored

MOST_ORDERS = 3
OVERDUE_AFTER = timedelta(days=3)  # an order that is still open by then needs a person to find out where it is
_TYPED_CODE = re.compile(rf"\b{CODE.pattern}\b", re.IGNORECASE | re.ASCII)


async def find(db: Queries, assistant_id: UUID, contact_id: UUID, language: str, text: str) -> LookupResult | None:
    """Gives the orders that the text names; or else the open ones, or the last."""
    rows = await stored.of_contacts(db, [contact_id])
    own = [Order(**row) for row in rows if row["assistant_id"] == assistant_id]
    codes = list(dict.fromkeys(code.upper() for code in _TYPED_CODE.findall(text)))
    asked = status_asked(_TYPED_CODE.sub(" ", text))
    if codes:
        meant = [order for order in own if order.code in codes]
    else:
        meant = [order for order in own if order.status == "created"] or own[:1]
    if not meant:
        if not (codes and asked & {"order", "tracking"}):  # a code by itself may be a SKU
            return None
        # The same words whether the code is another customer's or nobody's.
        unknown = translate("orders.not_found", language, codes=", ".join(codes[:MOST_ORDERS]))
        return LookupResult(unknown, needs_staff=True)
    told = meant[:MOST_ORDERS]
    is_unanswered = "for_staff" in asked or len(told) < len(codes) or any(_lacks(order, asked) for order in told)
    orders = "\n\n".join(_worded(order, language) for order in told)
    return LookupResult(
        translate("orders.own_orders", language, orders=orders),
        is_whole="other" not in asked and told == meant,
        needs_staff=is_unanswered,
    )


def _lacks(order: Order, asked: set[str]) -> bool:
    """Whether the customer needs a tracking number that the order does not have."""
    is_overdue = order.status == "created" and datetime.now(UTC) - order.created_at > OVERDUE_AFTER
    return not order.tracking_number and (is_overdue or "tracking" in asked)


def _worded(order: Order, language: str) -> str:
    wording = OrderWording(Selling(currency=order.currency), language)
    status, total = wording.translate(order.status).lower(), wording.money(order.total)
    rows = [
        wording.translate("own_order", code=order.code, status=status, goods=wording.goods(order.lines)),
        wording.translate("total_without_shipping" if order.shipping_fee is None else "total", amount=total),
        order.tracking_number and wording.translate("tracking_number", number=order.tracking_number),
    ]
    return "\n".join(filter(None, rows))


LOOKUP = ModuleLookup(frozenset({"order_status"}), find, _TYPED_CODE)
