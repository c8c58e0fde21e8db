"""A browser's sign-in: the same token as a script's, kept in a cookie that scripts cannot read."""

from uuid import UUID

from aiohttp import web
from pydantic import Field

from config.assistant import Strict
from config.errors import Forbidden, NotFound
from config.validation import Password
from gateway import accounts
from gateway.api.accounts import Session
from gateway.api.routing import COOKIE, Call, PublicCall, Routes, token_of
from storage import assistants, tokens, users

routes = Routes()
HOME_COOKIE = "scapbot_home"  # the operator's own sign-in, while they visit another shop


class ShopChoice(Strict):
    tenant_id: UUID


class Reset(Strict):
    token: str = Field(max_length=200, repr=False, description="The code in the operator's link.")
    password: Password = Field(repr=False)


async def as_cookie(call: PublicCall, session: Session) -> web.Response:
    """How any call that gives a sign-in answers the console."""
    response = web.Response(status=204)
    _keep(call, response, COOKIE, session.token)
    user = await users.by_id(call.app.db, session.user_id)
    if user and user.visit_ends_at:
        _keep(call, response, HOME_COOKIE, token_of(call.request))
    else:
        response.del_cookie(HOME_COOKIE)
    return response


def _keep(call: PublicCall, response: web.Response, name: str, token: str) -> None:
    is_https = call.request.secure or call.request.headers.get("Origin", "").startswith("https:")
    lasts = int(accounts.ACCESS_LASTS.total_seconds())
    response.set_cookie(name, token, max_age=lasts, httponly=True, samesite="Lax", secure=is_https)


@routes.post("/session/shop")
async def switch_shop(call: Call, body: ShopChoice) -> Session:
    """Trades this sign-in for one in another of the person's shops."""
    db = call.app.db
    call.user.require_in_person()
    row = next((row for row in await users.sign_ins(db, call.user.email) if row["tenant_id"] == body.tenant_id), None)
    if not (row and await users.by_id(db, row["id"])):
        raise NotFound("There is no such shop.")
    await tokens.redeem(db, token_of(call.request), "access")
    return await _start(call, row["id"], body.tenant_id)


@routes.post("/password-reset")
async def reset_password(call: PublicCall, body: Reset) -> Session:
    """Uses up a reset link. Ends all of the person's sign-ins, and gives a new one."""
    db = call.app.db
    call.app.doorman.try_link(call.app.outside.client_address(call.request))
    link = await tokens.redeem(db, body.token, "reset")
    if not (link and (user := await users.by_id(db, link["user_id"]))):
        raise Forbidden("This link has been used or has expired; ask for a new one.", code="invalid_invitation")
    await users.set_password(db, user.email, await accounts.hash_password(body.password))
    return await _start(call, user.id, user.tenant_id)


async def _start(call: PublicCall, user_id: UUID, tenant_id: UUID) -> Session:
    token = await tokens.issue(call.app.db, "access", accounts.ACCESS_LASTS, user_id=user_id)
    default, *_ = await assistants.of_tenant(call.app.db, tenant_id)
    return Session(token=token, tenant_id=tenant_id, assistant_id=default["id"], user_id=user_id)


@routes.delete("/session", status=204)
async def sign_out(call: Call) -> web.Response:
    """Ends the sign-in that makes this call. An operator who was visiting is back in their own shop."""
    await tokens.redeem(call.app.db, token_of(call.request), "access")
    response = web.Response(status=204)
    response.del_cookie(HOME_COOKIE)
    if home := call.request.cookies.get(HOME_COOKIE):
        _keep(call, response, COOKIE, home)
    else:
        response.del_cookie(COOKIE)
    return response
