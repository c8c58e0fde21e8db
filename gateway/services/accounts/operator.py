"""What the operator of an install does for its shops. Each deed is logged where the shop can read it."""

from datetime import timedelta
from uuid import UUID

from pydantic import Field

from config.assistant import Strict
from config.errors import Conflict, Forbidden, NotFound, Refusal
from config.texts import translate
from config.validation import Email, Name
from gateway.app import App
from gateway.services.accounts import sessions
from gateway.services.assistants import assistants
from storage.accounts import operator, tenants, tokens, users
from storage.accounts.users import User
from storage.assistants import assistants as stored_assistants
from storage.db.database import Connection, Database, Row, transaction

VISIT_LASTS = timedelta(hours=1)
RESET_LASTS = timedelta(days=1)


class NewShop(Strict):
    name: Name
    email: Email = Field(description="Its owner's.")
    industry: str = "general"
    plan: Name = "free"


class TenantChanges(Strict):
    plan: Name | None = None
    max_assistants: int | None = Field(None, ge=1, le=100_000, description="Null: as the plan says.")
    suspended: bool | None = None


def require(user: User) -> None:
    if not user.is_operator:
        raise Forbidden("Only the operator can do this.")


async def find(db: Database, by: User, tenant: str) -> Row:
    """To anyone but the operator, no shop exists."""
    try:
        shop = await operator.shop(db, UUID(tenant)) if by.is_operator else None
    except ValueError:
        shop = None
    if shop is None:
        raise NotFound("There is no such shop.")
    return shop


async def create_shop(app: App, by: User, new: NewShop) -> tuple[UUID, str]:
    """The shop's id, and the code with which its owner chooses a password.

    A sign-in that already has their email may be a stranger's, so it does not get the shop.
    """
    require(by)
    first = assistants.NewAssistant(
        name=translate("accounts.default_assistant", "vi"), slug="default", industry=new.industry
    )
    _require_known(app, new.plan)
    async with transaction(app.db) as connection:
        await users.lock_sign_ups(connection)
        await _note_reset(connection, by, new.email)
        tenant_id, owner_id = await sessions.add_shop(connection, new.name, new.email, new.email, None, first)
        await tenants.set_plan(connection, tenant_id, new.plan)
        await operator.note(connection, tenant_id, by.email, "created")
        return tenant_id, await tokens.issue(connection, "reset", sessions.INVITATION_LASTS, user_id=owner_id)


async def change(app: App, by: User, shop: Row, changes: TenantChanges) -> None:
    if changes.suspended and shop["has_operator"]:
        raise Conflict("Suspending an operator's own shop would lock them out.", code="operators_shop")
    async with transaction(app.db) as connection:
        present = await tenants.get(connection, shop["id"], lock=True)
        if changes.plan and changes.plan != present["plan"]:
            _require_known(app, changes.plan)
            await tenants.set_plan(connection, shop["id"], changes.plan)
            await operator.note(connection, shop["id"], by.email, "plan", changes.plan)
        if "max_assistants" in changes.model_fields_set and changes.max_assistants != present["max_assistants"]:
            await operator.set_max_assistants(connection, shop["id"], changes.max_assistants)
            await operator.note(connection, shop["id"], by.email, "max_assistants", str(changes.max_assistants or ""))
        if changes.suspended == (present["status"] == "active"):
            await operator.set_suspended(connection, shop["id"], bool(changes.suspended))
            await operator.note(connection, shop["id"], by.email, "suspended" if changes.suspended else "resumed")


async def enter(db: Database, by: User, shop: Row, reason: str) -> sessions.Session:
    _require_active(shop)
    async with transaction(db) as connection:
        user_id = await users.add_visitor(connection, shop["id"], by.email, VISIT_LASTS)
        token = await tokens.issue(connection, "access", VISIT_LASTS, user_id=user_id)
        await operator.note(connection, shop["id"], by.email, "entered", reason)
        default, *_ = await stored_assistants.of_tenant(connection, shop["id"])
    return sessions.Session(token, shop["id"], default["id"], user_id)


async def reset_code(db: Database, by: User, shop: Row, email: str) -> str:
    _require_active(shop)
    places = await users.places(db, email)
    if not (user_id := next((row["id"] for row in places if row["tenant_id"] == shop["id"]), None)):
        raise NotFound("Nobody in this shop has that email.", code="no_such_member")
    async with transaction(db) as connection:
        await _note_reset(connection, by, email)
        return await tokens.issue(connection, "reset", RESET_LASTS, user_id=user_id)


async def _note_reset(connection: Connection, by: User, email: str) -> None:
    """The password is the person's in every shop, so each of their shops is told."""
    for place in await users.places(connection, email):
        await operator.note(connection, place["tenant_id"], by.email, "reset_link", email)


def _require_known(app: App, plan: str) -> None:
    if app.settings.plans and plan not in app.settings.plans:
        raise Refusal(f"plan: choose one of {', '.join(app.settings.plans)}.")


def _require_active(shop: Row) -> None:
    if shop["status"] != "active":
        raise Conflict("This shop is suspended; resume it first.", code="suspended")
