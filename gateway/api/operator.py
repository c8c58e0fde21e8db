"""The operator's calls, and the log that they leave in each shop."""

from dataclasses import asdict
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from config.selling import budget_of
from config.validation import Email, Name
from gateway.api.accounts import Member, Session
from gateway.services.accounts import operator
from gateway.web.routing import Call, Page, Paging, Routes
from storage.accounts import operator as stored
from storage.accounts import users
from storage.db.database import Row

routes = Routes()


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


class Visit(Strict):
    reason: Name = Field(description="The shop sees it in its log.")


class MemberEmail(Strict):
    email: Email


class ResetLink(BaseModel):
    url: str


def _tenant(call: Call, row: Row) -> Tenant:
    budget = budget_of(call.app.settings.plans, row["plan"])
    return Tenant(**row, budget_used=budget.share_used(row["tokens"], row["cost"]))


def _reset_url(call: Call, code: str) -> str:
    return f"{call.app.base_url}/reset?token={code}"


@routes.get("/operator/tenants")
async def list_tenants(call: Call, query: TenantFilter) -> Page[Tenant]:
    operator.require(call.user)
    await call.app.usage_tracker.flush()
    rows = await stored.shops(call.app.db, query.search.strip(), query.place(str, ""), query.limit + 1)
    return query.page([_tenant(call, row) for row in rows], lambda tenant: tenant.email)


@routes.post("/operator/tenants", status=201)
async def create_tenant(call: Call, body: operator.NewShop) -> CreatedTenant:
    tenant_id, code = await operator.create_shop(call.app, call.user, body)
    shop = _tenant(call, await operator.find(call.app.db, call.user, str(tenant_id)))
    return CreatedTenant(**dict(shop), url=_reset_url(call, code))


@routes.get("/operator/tenants/{tenant}")
async def get_tenant(call: Call, tenant: str) -> TenantReport:
    db = call.app.db
    shop = await operator.find(db, call.user, tenant)
    members = [Member(**asdict(user)) for user in await users.of_tenant(db, shop["id"])]
    log = [AuditEntry(**row) for row in await stored.log(db, shop["id"], 2**62, 50)]
    return TenantReport(**dict(_tenant(call, shop)), members=members, log=log)


@routes.patch("/operator/tenants/{tenant}")
async def change_tenant(call: Call, tenant: str, body: operator.TenantChanges) -> TenantReport:
    """A suspended shop has no sign-ins, replies or model calls. What its customers write is still stored."""
    await operator.change(call.app, call.user, await operator.find(call.app.db, call.user, tenant), body)
    return await get_tenant(call, tenant)


@routes.post("/operator/tenants/{tenant}/visits", status=201)
async def enter(call: Call, tenant: str, body: Visit) -> Session:
    """An hour's sign-in as an admin of the shop, who cannot change its team, make keys or link a chat."""
    shop = await operator.find(call.app.db, call.user, tenant)
    return Session(**asdict(await operator.enter(call.app.db, call.user, shop, body.reason)))


@routes.post("/operator/tenants/{tenant}/reset-links", status=201)
async def reset_link(call: Call, tenant: str, body: MemberEmail) -> ResetLink:
    """A one-time link at which a member chooses a new password, good for a day."""
    shop = await operator.find(call.app.db, call.user, tenant)
    return ResetLink(url=_reset_url(call, await operator.reset_code(call.app.db, call.user, shop, body.email)))


@routes.get("/shop/operator-log", needs="settings")
async def shop_log(call: Call, query: Paging) -> Page[AuditEntry]:
    """What the operator has done in or to this shop, newest first."""
    rows = await stored.log(call.app.db, call.user.tenant_id, query.place(int, 2**62), query.limit + 1)
    return query.page([AuditEntry(**row) for row in rows], lambda deed: deed.id)
