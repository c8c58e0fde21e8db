"""The tables that the module owns."""

from uuid import UUID

from storage.accounts.ownership import ShopTable
from storage.db.database import Connection
from storage.privacy.erasure import NOBODY


async def _anonymise(connection: Connection, contacts: list[UUID]) -> None:
    """Takes erased customers out of their orders. Lines and sums stay, for the shop's books and stock."""
    await connection.execute(
        """INSERT INTO contacts (tenant_id, platform_id, external_id)
           SELECT DISTINCT k.tenant_id, k.platform_id, $2::text FROM orders o JOIN contacts k ON k.id = o.contact_id
           WHERE k.id = ANY ($1) ON CONFLICT DO NOTHING""",
        *(contacts, NOBODY),
    )
    await connection.execute(
        """UPDATE orders o SET contact_id = nobody.id, name = NULL, phone = NULL, address = NULL, note = NULL,
                               tracking_number = NULL, version = version + 1
           FROM contacts k JOIN contacts nobody ON nobody.platform_id = k.platform_id AND nobody.external_id = $2
           WHERE k.id = ANY ($1) AND o.contact_id = k.id""",
        *(contacts, NOBODY),
    )


ORDERS = ShopTable("orders", anonymise=_anonymise)
TABLES = (ORDERS, ShopTable("order_lines"), ShopTable("order_draws"), ShopTable("stock_ledger"))
