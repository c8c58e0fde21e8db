"""A browser's sign-in: the same token as a script's, kept in a cookie that scripts cannot read."""

from uuid import UUID

from aiohttp import web
from pydantic import Field

from config.assistant import Strict
from config.validation import Password
from gateway.services.accounts import sessions
from gateway.services.accounts.sessions import Session
from gateway.web.routing import COOKIE, Call, PublicCall, Routes, token_of

routes = Routes("sessions")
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
    if await sessions.is_visit(call.app.db, session):
        _keep(call, response, HOME_COOKIE, token_of(call.request))
    else:
        response.del_cookie(HOME_COOKIE)
    return response


def _keep(call: PublicCall, response: web.Response, name: str, token: str) -> None:
    is_https = call.request.secure or call.request.headers.get("Origin", "").startswith("https:")
    lasts = int(sessions.ACCESS_LASTS.total_seconds())
    response.set_cookie(name, token, max_age=lasts, httponly=True, samesite="Lax", secure=is_https)


@routes.post("/session/shop")
async def switch_shop(call: Call, body: ShopChoice) -> Session:
    """Trades this sign-in for one in another of the person's shops."""
    return await sessions.switch_shop(call.app.db, call.user, token_of(call.request), body.tenant_id)


@routes.post("/password-reset")
async def reset_password(call: PublicCall, body: Reset) -> Session:
    """Uses up a reset link. Ends all of the person's sign-ins, API keys and linked chats, and gives a new sign-in."""
    return await call.app.auth.reset_password(call.address, body.token, body.password)


@routes.delete("/session", status=204)
async def sign_out(call: Call) -> web.Response:
    """Ends the sign-in that makes this call. An operator who was visiting is back in their own shop."""
    await sessions.sign_out(call.app.db, token_of(call.request))
    response = web.Response(status=204)
    response.del_cookie(HOME_COOKIE)
    if home := call.request.cookies.get(HOME_COOKIE):
        _keep(call, response, COOKIE, home)
    else:
        response.del_cookie(COOKIE)
    return response
