"""What a contact's `customer_profile` says of their orders."""

import re
from collections import Counter, defaultdict
from uuid import UUID

from pydantic import BaseModel

from brain.orders.draft import products_in
from config.selling import Number, Selling
from gateway.modules.sale.forms import Order
from storage.db.database import Queries, Row
from storage.sale import orders as stored

_SIZE = re.compile(r"(?:^|/|\bsize|\bcỡ) *(x{0,3}[sl]|m|[2-6]xl|\d\d(?:\.5)?|free ?size) *(?=/|$)", re.IGNORECASE)


class LastOrder(BaseModel):
    code: str
    status: str
    products: str
    total: Number
    tracking_number: str | None
    at: str


class Profile(BaseModel):
    purchase_count: int
    return_count: int
    total_spent: Number
    avg_order: Number
    sizes: list[str]
    vip: bool
    last_order: LastOrder


async def refresh_profiles(db: Queries, contact_ids: set[UUID], selling: Selling) -> None:
    """Worked out afresh from the orders, so that no repeat or correction can count twice."""
    latest = defaultdict(list)
    for row in await stored.of_contacts(db, list(contact_ids)):
        latest[row["contact_id"]].append(Order(**row))
    profiles = {
        bought["contact_id"]: _profile(bought, latest[bought["contact_id"]], selling).model_dump(mode="json")
        for bought in await stored.purchases(db, list(latest))
    }
    await stored.save_profiles(db, profiles)


def _profile(bought: Row, orders: list[Order], selling: Selling) -> Profile:
    count, spent, last = bought["completed"], bought["spent"], orders[0]
    variants = [line.variant or "" for order in orders if order.status == "completed" for line in order.lines]
    sizes = Counter(size.upper() for variant in variants for size in _SIZE.findall(variant))
    return Profile(
        purchase_count=count,
        return_count=bought["returned"],
        total_spent=spent,
        avg_order=round(spent / max(count, 1), 2),
        sizes=[size for size, _ in sizes.most_common(3)],
        vip=count >= selling.vip_orders or bool(selling.vip_spent and spent >= selling.vip_spent),
        last_order=LastOrder(
            code=last.code,
            status=last.status,
            products=products_in(last.lines)[:300],
            total=last.total,
            tracking_number=last.tracking_number,
            at=last.created_at.isoformat(timespec="minutes"),
        ),
    )
