"""What the operator of an install does for its shops. Each action is logged where the shop can read it."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from config.errors import Conflict, NotFound, Refusal
from config.selling import budget_of
from config.settings import Settings
from config.texts import translate
from config.validation import Email, Name
from gateway.infra.addresses import OwnAddress
from gateway.services.access import requires
from gateway.services.accounts import sessions, shops
from gateway.services.accounts.team import Member
from gateway.services.assistants import assistants
from gateway.services.assistants.usage import UsageTracker
from gateway.services.paging import Page, Paging
from storage.accounts import operator, tenants, tokens, users
from storage.accounts.users import User
from storage.db.database import Connection, Database, Queries, Row, transaction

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


class PlatformHealth(BaseModel):
    type: str
    name: str
    status: str
    error_message: str | None


class Tenant(BaseModel):
    id: UUID
    name: str
    email: str
    plan: str
    max_assistants: int | None = Field(description="In place of the plan's limit.")
    status: Literal["active", "suspended"]
    has_operator: bool
    users: int
    conversations: int = Field(description="With a message this calendar month (UTC), which the rest also count.")
    tokens: int
    cost: float = Field(description="US dollars.")
    budget_used: float = Field(description="The share of its plan's budget; 0 with no limit.")
    platforms: list[PlatformHealth]
    created_at: datetime


class AuditEntry(BaseModel):
    id: int
    operator: str
    action: Literal["created", "plan", "max_assistants", "entered", "reset_link", "suspended", "resumed"]
    detail: str
    created_at: datetime


class TenantReport(Tenant):
    members: list[Member] = Field(description="Empty while the shop is suspended.")
    log: list[AuditEntry] = Field(description="The latest 50.")


class CreatedTenant(Tenant):
    url: str = Field(description="Where the owner chooses a password, within 7 days.")


class TenantFilter(Paging):
    search: str = Field("", max_length=200, description="Part of a name or an email.")


class ResetLink(BaseModel):
    url: str


@dataclass(frozen=True, slots=True)
class Tenants:
    """To anyone but the operator, no shop exists: a call that names one gets 404."""

    db: Database
    settings: Settings
    address: OwnAddress
    usage_tracker: UsageTracker

    @requires(operator=True)
    async def listed(self, user: User, wanted: TenantFilter) -> Page[Tenant]:
        await self.usage_tracker.flush()
        rows = await operator.shops(self.db, wanted.search.strip(), wanted.place(str, ""), wanted.limit + 1)
        return wanted.page(list(map(self._shown, rows)), lambda tenant: tenant.email)

    async def get(self, user: User, tenant: str) -> TenantReport:
        shop = await self._find(user, tenant)
        members = [Member(**asdict(one)) for one in await users.of_tenant(self.db, shop["id"])]
        log = [AuditEntry(**row) for row in await operator.log(self.db, shop["id"], 2**62, 50)]
        return TenantReport(**dict(self._shown(shop)), members=members, log=log)

    @requires(operator=True)
    async def create(self, user: User, new: NewShop) -> CreatedTenant:
        """A sign-in that already has the owner's email may be a stranger's, so it does not get the shop."""
        name = translate("accounts.default_assistant", "vi")
        first = assistants.NewAssistant(name=name, slug="default", industry=new.industry)
        self._require_known(new.plan)
        async with transaction(self.db) as connection:
            await users.lock_sign_ups(connection)
            await _note_reset(connection, user, new.email)
            tenant_id, owner_id = await shops.add(connection, new.name, new.email, new.email, None, first)
            await tenants.set_plan(connection, tenant_id, new.plan)
            await operator.note(connection, tenant_id, user.email, "created")
            code = await tokens.issue(connection, "reset", sessions.INVITATION_LASTS, user_id=owner_id)
        return CreatedTenant(**dict(self._shown(await self._find(user, str(tenant_id)))), url=self._reset_url(code))

    async def change(self, user: User, tenant: str, changes: TenantChanges) -> TenantReport:
        shop = await self._find(user, tenant)
        if changes.suspended and shop["has_operator"]:
            raise Conflict("Suspending an operator's own shop would lock them out.", code="operators_shop")
        async with transaction(self.db) as connection:
            present = await tenants.get(connection, shop["id"], lock=True)
            note = partial(operator.note, connection, shop["id"], user.email)
            if changes.plan and changes.plan != present["plan"]:
                self._require_known(changes.plan)
                await tenants.set_plan(connection, shop["id"], changes.plan)
                await note("plan", changes.plan)
            if "max_assistants" in changes.model_fields_set and changes.max_assistants != present["max_assistants"]:
                await operator.set_max_assistants(connection, shop["id"], changes.max_assistants)
                await note("max_assistants", str(changes.max_assistants or ""))
            if changes.suspended == (present["status"] == "active"):
                await operator.set_suspended(connection, shop["id"], bool(changes.suspended))
                await note("suspended" if changes.suspended else "resumed")
        return await self.get(user, tenant)

    async def enter(self, user: User, tenant: str, reason: str) -> sessions.Session:
        _require_active(shop := await self._find(user, tenant))
        async with transaction(self.db) as connection:
            user_id = await users.add_visitor(connection, shop["id"], user.email, VISIT_LASTS)
            token = await tokens.issue(connection, "access", VISIT_LASTS, user_id=user_id)
            await operator.note(connection, shop["id"], user.email, "entered", reason)
            return await sessions.session_of(connection, token, shop["id"], user_id)

    async def reset_link(self, user: User, tenant: str, email: str) -> ResetLink:
        _require_active(shop := await self._find(user, tenant))
        places = await users.places(self.db, email)
        if not (user_id := next((row["id"] for row in places if row["tenant_id"] == shop["id"]), None)):
            raise NotFound("Nobody in this shop has that email.", code="no_such_member")
        async with transaction(self.db) as connection:
            await _note_reset(connection, user, email)
            return ResetLink(url=self._reset_url(await tokens.issue(connection, "reset", RESET_LASTS, user_id=user_id)))

    async def _find(self, user: User, tenant: str) -> Row:
        try:
            shop = await operator.shop(self.db, UUID(tenant)) if user.is_operator else None
        except ValueError:
            shop = None
        if shop is None:
            raise NotFound("There is no such shop.")
        return shop

    def _shown(self, row: Row) -> Tenant:
        budget = budget_of(self.settings.plans, row["plan"])
        return Tenant(**row, budget_used=budget.share_used(row["tokens"], row["cost"]))

    def _reset_url(self, code: str) -> str:
        return f"{self.address.base_url}/reset?token={code}"

    def _require_known(self, plan: str) -> None:
        if self.settings.plans and plan not in self.settings.plans:
            raise Refusal(f"plan: choose one of {', '.join(self.settings.plans)}.")


@requires("settings")
async def audit_log(db: Queries, user: User, paging: Paging) -> Page[AuditEntry]:
    """What the operator has done in or to the caller's shop, newest first."""
    rows = await operator.log(db, user.tenant_id, paging.place(int, 2**62), paging.limit + 1)
    return paging.page([AuditEntry(**row) for row in rows], lambda entry: entry.id)


async def _note_reset(connection: Connection, by: User, email: str) -> None:
    """The password is the person's in every shop, so each of their shops is told."""
    for place in await users.places(connection, email):
        await operator.note(connection, place["tenant_id"], by.email, "reset_link", email)


def _require_active(shop: Row) -> None:
    if shop["status"] != "active":
        raise Conflict("This shop is suspended; resume it first.", code="suspended")
