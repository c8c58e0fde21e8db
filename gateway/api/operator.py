"""The operator's calls, and the log that they leave in each shop."""

from pydantic import Field

from config.assistant import Strict
from config.validation import Email, Name
from gateway.services.accounts import operator
from gateway.services.accounts.sessions import Session
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes

routes = Routes("operator")


class Visit(Strict):
    reason: Name = Field(description="The shop sees it in its log.")


class MemberEmail(Strict):
    email: Email


@routes.get("/operator/tenants")
async def list_tenants(call: Call, query: operator.TenantFilter) -> Page[operator.Tenant]:
    return await call.app.tenants.listed(call.user, query)


@routes.post("/operator/tenants", status=201)
async def create_tenant(call: Call, body: operator.NewShop) -> operator.CreatedTenant:
    return await call.app.tenants.create(call.user, body)


@routes.get("/operator/tenants/{tenant}")
async def get_tenant(call: Call, tenant: str) -> operator.TenantReport:
    return await call.app.tenants.get(call.user, tenant)


@routes.patch("/operator/tenants/{tenant}")
async def change_tenant(call: Call, tenant: str, body: operator.TenantChanges) -> operator.TenantReport:
    """A suspended shop has no sign-ins, replies or model calls. What its customers write is still stored."""
    return await call.app.tenants.change(call.user, tenant, body)


@routes.post("/operator/tenants/{tenant}/visits", status=201)
async def enter(call: Call, tenant: str, body: Visit) -> Session:
    """An hour's sign-in as an admin of the shop, who cannot change its team, make keys or link a chat."""
    return await call.app.tenants.enter(call.user, tenant, body.reason)


@routes.post("/operator/tenants/{tenant}/reset-links", status=201)
async def reset_link(call: Call, tenant: str, body: MemberEmail) -> operator.ResetLink:
    """A one-time link at which a member chooses a new password, good for a day."""
    return await call.app.tenants.reset_link(call.user, tenant, body.email)


@routes.get("/shop/operator-log", needs=operator.audit_log)
async def shop_log(call: Call, query: Paging) -> Page[operator.AuditEntry]:
    """What the operator has done in or to this shop, newest first."""
    return await operator.audit_log(call.app.db, call.user, query)
