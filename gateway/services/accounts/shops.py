"""A shop's own details, settings and plan, and what it has spent."""

from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from config.errors import Conflict, NotFound
from config.settings import Settings
from config.shop import ShopSettings
from config.validation import Name, merged
from gateway.services.access import requires, shell_user
from gateway.services.assistants import assistants
from gateway.services.assistants.usage import UsageTracker
from storage.accounts import tenants, users
from storage.accounts.users import User
from storage.assistants import modules, usage
from storage.db.database import Connection, Database, Queries, transaction
from storage.db.encoding import storable_text
from storage.db.signals import Signals


class Shop(BaseModel):
    id: UUID
    name: str
    email: str
    phone: str | None
    plan: str
    settings: ShopSettings


class ShopChanges(Strict):
    name: Name | None = None
    phone: Name | None = None
    settings: dict[str, Any] = Field({}, description="Merged key by key.")


class ModelUsage(BaseModel):
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float = Field(description="US dollars.")


class MonthUsage(BaseModel):
    tokens: int
    cost: float
    budget_used: float = Field(description="1 or more: spent, and assistants answer keyless. 0 with no budget.")
    models: list[ModelUsage]


class ShopPlan(BaseModel):
    """Null is no limit."""

    name: str
    max_assistants: int | None
    modules: list[str] | None


async def add(
    connection: Connection,
    name: str,
    email: str,
    owner_email: str,
    password_hash: str | None,
    first_assistant: assistants.NewAssistant,
    is_operator: bool = False,
) -> tuple[UUID, UUID]:
    """The tenant, its owner, and its default assistant with its modules. Gives the tenant's id and the owner's."""
    tenant_id = await tenants.add(connection, name, email, ShopSettings().model_dump(mode="json"))
    if tenant_id is None:
        raise Conflict("A shop with this email already exists; sign in instead.", code="email_taken")
    user_id = await users.add(connection, tenant_id, owner_email, name, password_hash, "owner", is_operator)
    await assistants.add(connection, tenant_id, first_assistant)
    return tenant_id, user_id


async def named(db: Queries, email: str) -> User:
    """The command line's caller in the shop that has this email."""
    if shop := await tenants.by_email(db, storable_text(email).strip().lower()):
        return shell_user(shop["id"])
    raise NotFound(f"No shop has the email {email}; `scapbot assistants` lists them.")


@requires()
async def get(db: Queries, user: User) -> Shop:
    return Shop(**await tenants.get(db, user.tenant_id))


@requires("settings")
async def update(db: Database, signals: Signals, install: Settings, user: User, changes: ShopChanges) -> Shop:
    async with transaction(db) as connection:
        shop = await tenants.get(connection, user.tenant_id, lock=True)
        settings = merged(ShopSettings, shop["settings"], changes.settings, "settings.")
        if settings["monthly_budget"] != shop["settings"].get("monthly_budget"):
            install.require_prices_for(settings["monthly_budget"].get("dollars"))
        await tenants.update(
            connection, shop["id"], changes.name or shop["name"], changes.phone or shop["phone"], settings
        )
    signals.broadcast("platforms")
    return await get(db, user)


@requires()
async def plan(db: Queries, user: User) -> ShopPlan:
    return ShopPlan(**await modules.plan_of(db, user.tenant_id))


@requires("stats")
async def month_usage(db: Queries, usage_tracker: UsageTracker, user: User) -> MonthUsage:
    await usage_tracker.flush()
    month = await usage_tracker.month(user.tenant_id)
    models = [ModelUsage(**row) for row in await usage.month_by_model(db, user.tenant_id)]
    return MonthUsage(tokens=month.tokens, cost=month.dollars, budget_used=month.share_used(), models=models)
