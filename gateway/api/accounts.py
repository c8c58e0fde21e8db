"""Sign-up, sign-in, the team and the shop."""

from dataclasses import asdict
from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from config.permissions import Role
from config.shop import ShopSettings
from config.validation import Email, Name, Password
from gateway.services.accounts import sessions, team
from gateway.web.routing import Call, Page, Paging, PublicCall, Routes, token_of
from storage.accounts import tenants, users
from storage.assistants import usage
from storage.inbox import alerts

routes = Routes()


class Session(BaseModel):
    token: str
    tenant_id: UUID
    assistant_id: UUID
    user_id: UUID


class Login(Strict):
    email: Email
    password: str = Field(max_length=1000, repr=False)
    tenant_id: UUID | None = Field(None, description="For someone who works in several shops.")


class Member(BaseModel):
    id: UUID
    tenant_id: UUID
    email: str
    name: str
    role: Role
    permissions: list[str] = Field(description="Granted beyond the role's.")
    is_operator: bool
    last_login: datetime | None


class Membership(BaseModel):
    tenant_id: UUID
    shop: str


class Me(Member):
    shops: list[Membership]
    has_linked_chat: bool


class PasswordChange(Strict):
    current: str = Field(max_length=1000, repr=False)
    new: Password = Field(repr=False)
    keep_keys_and_links: bool = Field(False, description="Only if nobody else knew the old password.")


class LinkCode(BaseModel):
    code: str
    expires_in: int = Field(description="Seconds.")


class NewInvitation(Strict):
    role: Role = "agent"
    new_shop: bool = Field(False, description="For the operator: the person signs up a shop of their own.")


class Invitation(BaseModel):
    invitation: str
    url: str


class OpenInvitation(BaseModel):
    id: UUID
    role: Role
    invited_by: str
    created_at: datetime
    expires_at: datetime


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


@routes.post("/signup", status=201)
async def sign_up(call: PublicCall, body: sessions.SignUp) -> Session:
    """Creates a shop with its owner and default assistant, or joins one by invitation."""
    app = call.app
    session = await app.auth_limiter.sign_up(app.outside.client_address(call.request), body)
    return Session(**asdict(session))


@routes.post("/login")
async def log_in(call: PublicCall, body: Login) -> Session:
    app = call.app
    session = await app.auth_limiter.log_in(
        app.outside.client_address(call.request), body.email, body.password, body.tenant_id
    )
    return Session(**asdict(session))


@routes.get("/me")
async def me(call: Call) -> Me:
    shops = [Membership(**row) for row in await users.shops_of(call.app.db, call.user)]
    return Me(**asdict(call.user), shops=shops, has_linked_chat=await alerts.has_linked_chat(call.app.db, call.user.id))


@routes.post("/me/password")
async def change_password(call: Call, body: PasswordChange) -> Session:
    """Ends all of the person's sign-ins, API keys and linked chats, in every shop, and gives a new sign-in."""
    address = call.app.outside.client_address(call.request)
    session = await team.change_password(call.app, call.user, address, body.current, body.new, body.keep_keys_and_links)
    return Session(**asdict(session))


@routes.post("/me/link-codes", status=201)
async def link_code(call: Call) -> LinkCode:
    """A single-use code for the chat command `/link CODE`."""
    async with sessions.granting(call.app.db, call.user, token_of(call.request), "chat") as (connection, user):
        code = await sessions.link_code(connection, user.id)
    return LinkCode(code=code, expires_in=int(sessions.LINK_CODE_LASTS.total_seconds()))


@routes.post("/invitations", needs="team", status=201)
async def invite(call: Call, body: NewInvitation) -> Invitation:
    """A one-time sign-up link, good for seven days."""
    async with sessions.granting(call.app.db, call.user, token_of(call.request), "team") as (connection, user):
        code = await sessions.invite(connection, user, body.role, new_shop=body.new_shop)
    return Invitation(invitation=code, url=f"{call.app.base_url}/signup?invitation={code}")


@routes.get("/invitations", needs="team")
async def list_invitations(call: Call, query: Paging) -> Page[OpenInvitation]:
    """Those not yet used. Their links cannot be read again."""
    return query.slice([OpenInvitation(**row) for row in await users.invitations(call.app.db, call.user.tenant_id)])


@routes.delete("/invitations/{invitation_id}", needs="team")
async def withdraw_invitation(call: Call, invitation_id: UUID) -> None:
    await users.withdraw_invitation(call.app.db, invitation_id)


@routes.get("/users")
async def list_users(call: Call, query: Paging) -> Page[Member]:
    return query.slice([Member(**asdict(user)) for user in await users.of_tenant(call.app.db, call.user.tenant_id)])


@routes.patch("/users/{user_id}", needs="team")
async def change_rights(call: Call, user_id: UUID, body: team.Rights) -> Member:
    """Holds at once, for their keys and linked chats too. A lower role withdraws the invitations that they made."""
    return Member(**asdict(await team.change_rights(call.app.db, call.user, user_id, body)))


@routes.delete("/users/{user_id}", needs="team")
async def remove_user(call: Call, user_id: UUID) -> None:
    """Ends their sign-ins, API keys, invitations and chat links at once."""
    await sessions.remove_user(call.app.db, call.user, user_id)


@routes.get("/shop")
async def get_shop(call: Call) -> Shop:
    return Shop(**await tenants.get(call.app.db, call.user.tenant_id))


@routes.patch("/shop", needs="settings")
async def change_shop(call: Call, body: ShopChanges) -> Shop:
    await sessions.update_shop(
        call.app.db, call.app.settings, call.user.tenant_id, body.name, body.phone, body.settings
    )
    call.app.signals.broadcast("platforms")
    return await get_shop(call)


@routes.get("/usage", needs="stats")
async def month_usage(call: Call) -> MonthUsage:
    """This calendar month's use of models, in UTC."""
    await call.app.usage_tracker.flush()
    month = await call.app.usage_tracker.month(call.user.tenant_id)
    models = [ModelUsage(**row) for row in await usage.month_by_model(call.app.db, call.user.tenant_id)]
    return MonthUsage(tokens=month.tokens, cost=month.dollars, budget_used=month.share_used(), models=models)
