"""What a module declares to the core. `gateway.modules.contract` adds its routes, pages and jobs."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol
from uuid import UUID

from brain.orders.draft import OrderDraft
from brain.orders.sale import Sale
from brain.types import LookupResult
from storage.accounts.ownership import ShopTable
from storage.db.database import Connection, Queries


@dataclass(frozen=True, slots=True)
class OrderEvent:
    name: str  # created, updated, completed, cancelled or returned
    tenant_id: UUID
    assistant_id: UUID
    order_id: UUID
    contact_id: UUID
    order: dict[str, Any]  # as the API shows it


OrderListener = Callable[[Connection, OrderEvent], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class ModuleLookup:
    """Facts about one customer, which the assistant gets whenever a message has one of the intents."""

    intents: frozenset[str]  # of `brain.text.signals.INTENTS`
    # It is given the assistant, the contact, their language and their words.
    find: Callable[[Queries, UUID, UUID, str, str], Awaitable[LookupResult | None]]
    pattern: re.Pattern[str] | None = None  # a message that has it is looked up whatever its intent


@dataclass(frozen=True, slots=True)
class ConfirmedOrder:
    """A draft, and the customer's messages that say yes to it."""

    draft: OrderDraft
    assistant_id: UUID
    conversation_id: UUID
    first_seq: int
    through_seq: int
    language: str


@dataclass(frozen=True, slots=True)
class CheckoutResult:
    # unconfirmed: the yes does not count, and the draft is read back again. superseded: staff have dealt with it.
    status: Literal["placed", "refused", "unconfirmed", "superseded"]
    reply: str | None = None  # for the customer, if it is placed or refused
    for_staff: str | None = None  # why it was refused, if that calls for a person


class Ordering(Protocol):
    """Taking orders in a conversation."""

    async def load(self, db: Queries, assistant_id: UUID) -> Sale:
        """Reads the selling rules and the stock."""

    async def check_out(self, connection: Connection, confirmed: ConfirmedOrder) -> CheckoutResult:
        """Places the order in the turn's transaction, which undoes it unless the turn's reply is queued.

        It locks the contact and the conversation before any other row, and writes nothing unless it places the order.
        """


@dataclass(frozen=True, eq=False, kw_only=True)
class ModuleHooks:
    id: str
    name: str
    description: str  # in the API's catalogue
    package: str  # its folder, which may have texts.toml, templates/ and static/
    dependencies: Sequence[str] = ("chat",)
    is_default: bool = False  # new assistants start with it
    tables: Sequence[ShopTable] = ()
    # These two are called only for assistants that have the module. A listener commits with the order.
    order_listeners: Mapping[str, OrderListener] = field(default_factory=dict)
    lookups: Sequence[ModuleLookup] = ()
    ordering: Ordering | None = None


def shop_tables(modules: Iterable[ModuleHooks]) -> list[ShopTable]:
    return [table for module in modules for table in module.tables]
