"""What opens without a sign-in: signing in and up, resetting a password, the OAuth picker and signed links to files."""

import re

from aiohttp import web
from pydantic import BaseModel

from config.errors import Refusal
from gateway.console.routing import Pages, render_public
from gateway.services.accounts import sessions
from gateway.services.assistants import assistants
from gateway.web.routing import PublicCall, file_response
from storage.db.encoding import storable_text

pages = Pages("pages")
_OWN_ADDRESS = re.compile(r"/(?!/)[\w\-./?=&%+]*", re.ASCII)


class AuthQuery(BaseModel):
    next: str = "/"
    invitation: str = ""
    token: str = ""


class Callback(BaseModel):
    state: str = ""
    code: str = ""


@pages.get("/login")
async def log_in(call: PublicCall, query: AuthQuery) -> web.Response:
    return render_public(
        call,
        "auth/login.html",
        next=query.next if _OWN_ADDRESS.fullmatch(query.next) else "/",
        open_signup=call.app.settings.open_signup,
        has_demo="demo" in call.request.app.router,
    )


@pages.get("/signup")
async def sign_up(call: PublicCall, query: AuthQuery) -> web.Response:
    invited = await sessions.invited_to(call.app.db, query.invitation)
    if not invited and (query.invitation or not call.app.settings.open_signup):
        return _dead_link(call, "invalid_invitation" if query.invitation else "signup_closed")
    return render_public(
        call,
        "auth/sign_up.html",
        invitation=query.invitation,
        shop=invited and invited.shop,
        role=invited and invited.role,
        industries=await assistants.industries(call.app.db),
    )


@pages.get("/reset")
async def reset(call: PublicCall, query: AuthQuery) -> web.Response:
    if not await sessions.is_reset_link(call.app.db, query.token):
        return _dead_link(call, "invalid_invitation")
    return render_public(call, "auth/reset.html", token=query.token)


def _dead_link(call: PublicCall, reason: str) -> web.Response:
    return render_public(call, "auth/dead_link.html", 403, reason=reason)


@pages.get("/oauth/{type}/callback")
async def oauth_callback(call: PublicCall, type: str, query: Callback) -> web.Response:
    if call.request.method == "HEAD":  # a link checker must not use up the code
        raise web.HTTPMethodNotAllowed("HEAD", ["GET"])
    try:
        choice = await call.app.oauth.come_back(type, query.state, query.code)
    except Refusal as refusal:
        return render_public(call, "refused.html", refusal.status, refusal=refusal)
    return render_public(call, "auth/picker.html", choice=choice, connected=None, refusal=None, index=None)


@pages.post("/oauth/{type}/connect")
async def oauth_connect(call: PublicCall, type: str) -> web.Response:
    """A plain form, since the person who picks may have no sign-in: its token is their permission."""
    try:
        fields = {name: value for name, value in (await call.request.post()).items() if isinstance(value, str)}
    except (ValueError, LookupError):
        raise Refusal("The body is not a valid form.") from None
    index = int(fields["index"][:6]) if fields.get("index", "").isdecimal() else -1
    try:
        token = storable_text(fields.get("token", ""))
        result, choice = await call.app.oauth.pick(type, token, index, bool(fields.get("move")))
    except Refusal as refusal:
        return render_public(call, "refused.html", refusal.status, refusal=refusal)
    status, connected, refused = (result.status, None, result) if isinstance(result, Refusal) else (200, result, None)
    return render_public(
        call, "auth/picker.html", status, choice=choice, connected=connected, refusal=refused, index=index
    )


@pages.get("/files/{id}/{expires}/{signature}/{name}")
async def file(call: PublicCall, id: str, expires: str, signature: str, name: str) -> web.Response:
    return file_response(await call.app.messages.linked_file(id, expires, signature))
