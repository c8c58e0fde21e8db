"""An assistant's selling rules and stock, as a turn needs them."""

from time import monotonic_ns
from uuid import UUID
from zoneinfo import ZoneInfo

from brain.orders.sale import Sale
from config.selling import SELLING_MODULE, Selling
from config.shop import ShopSettings
from gateway.services.catalogue.parts import listing_of
from storage.assistants import modules
from storage.db.database import Queries, Row
from storage.sale import stock, variants


def _sale(row: Row) -> Sale:
    return Sale(
        Selling(**row["config"]), ZoneInfo(row["timezone"] or ShopSettings().timezone), row["active"], row["until"]
    )


async def sale_of(db: Queries, assistant_id: UUID) -> Sale:
    """Without its stock."""
    return _sale((await modules.of_assistant(db, assistant_id))[SELLING_MODULE])


async def load_with_stock(db: Queries, assistant_id: UUID) -> Sale:
    sale = await sale_of(db, assistant_id)
    sale.loaded = monotonic_ns()
    sale.available = dict(await stock.available(db, assistant_id))
    sale.withdrawn = list(map(listing_of, await variants.withdrawn_components(db, assistant_id)))
    return sale
