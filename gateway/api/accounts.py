"""Sign-up, sign-in, the team and the shop."""

from uuid import UUID

from pydantic import Field

from config.assistant import Strict
from config.validation import Email
from gateway.services.accounts import sessions, shops, team
from gateway.services.accounts.sessions import Session
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, PublicCall, Routes, token_of

routes = Routes("accounts")


class Login(Strict):
    email: Email
    password: str = Field(max_length=1000, repr=False)
    tenant_id: UUID | None = Field(None, description="For someone who works in several shops.")


@routes.post("/signup", status=201)
async def sign_up(call: PublicCall, body: sessions.SignUp) -> Session:
    """Creates a shop with its owner and default assistant, or joins one by invitation."""
    return await call.app.auth.sign_up(call.address, body)


@routes.post("/login")
async def log_in(call: PublicCall, body: Login) -> Session:
    return await call.app.auth.log_in(call.address, body.email, body.password, body.tenant_id)


@routes.get("/me")
async def me(call: Call) -> team.Me:
    return await team.me(call.app.db, call.user)


@routes.post("/me/password")
async def change_password(call: Call, body: sessions.PasswordChange) -> Session:
    """Ends all of the person's sign-ins, API keys and linked chats, in every shop, and gives a new sign-in."""
    return await call.app.auth.change_password(call.address, call.user, body)


@routes.post("/me/link-codes", status=201)
async def link_code(call: Call) -> team.LinkCode:
    """A single-use code for the chat command `/link CODE`."""
    return await team.link_code(call.app.db, call.user, token_of(call.request))


@routes.post("/invitations", needs=team.invite, status=201)
async def invite(call: Call, body: team.NewInvitation) -> team.Invitation:
    """A one-time sign-up link, good for seven days."""
    return await team.invite(call.app.db, call.app.address, call.user, token_of(call.request), body)


@routes.get("/invitations", needs=team.invitations)
async def list_invitations(call: Call, query: Paging) -> Page[team.OpenInvitation]:
    """Those not yet used. Their links cannot be read again."""
    return query.slice(await team.invitations(call.app.db, call.user))


@routes.delete("/invitations/{invitation_id}")
async def withdraw_invitation(call: Call, invitation_id: UUID) -> None:
    await team.withdraw_invitation(call.app.db, call.user, invitation_id)


@routes.get("/users")
async def list_users(call: Call, query: Paging) -> Page[team.Member]:
    return query.slice(await team.members(call.app.db, call.user))


@routes.patch("/users/{user_id}", needs=team.change_rights)
async def change_rights(call: Call, user_id: UUID, body: team.Rights) -> team.Member:
    """Holds at once, for their keys and linked chats too. A lower role withdraws the invitations that they made."""
    return await team.change_rights(call.app.db, call.user, user_id, body)


@routes.delete("/users/{user_id}")
async def remove_user(call: Call, user_id: UUID) -> None:
    """Ends their sign-ins, API keys, invitations and chat links at once."""
    await team.remove(call.app.db, call.user, user_id)


@routes.get("/shop")
async def get_shop(call: Call) -> shops.Shop:
    return await shops.get(call.app.db, call.user)


@routes.patch("/shop", needs=shops.update)
async def change_shop(call: Call, body: shops.ShopChanges) -> shops.Shop:
    return await shops.update(call.app.db, call.app.signals, call.app.settings, call.user, body)


@routes.get("/usage")
async def month_usage(call: Call) -> shops.MonthUsage:
    """This calendar month's use of models, in UTC."""
    return await shops.month_usage(call.app.db, call.app.usage_tracker, call.user)
