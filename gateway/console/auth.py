"""What opens without a sign-in: signing in and up, resetting a password, the OAuth picker and signed links to files."""

import re
from uuid import UUID

from aiohttp import web
from pydantic import BaseModel

from config.errors import NotFound, Refusal
from gateway.console.routing import Pages, render_public
from gateway.infra import signing
from gateway.services.platforms import oauth
from gateway.web.routing import PublicCall, file_response
from storage.accounts import tenants, tokens
from storage.assistants import assistants
from storage.db.encoding import storable_text
from storage.pipeline import attachments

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
    db = call.app.db
    link = await tokens.peek(db, query.invitation, "first_owner", "invitation")
    if not link and (query.invitation or not call.app.settings.open_signup):
        return _dead_link(call, "invalid_invitation" if query.invitation else "signup_closed")
    data = link["data"] if link else {}
    return render_public(
        call,
        "auth/sign_up.html",
        invitation=query.invitation,
        shop=(await tenants.get(db, UUID(data["tenant_id"])))["name"] if "tenant_id" in data else None,
        role=data.get("role"),
        industries=await assistants.industries(db),
    )


@pages.get("/reset")
async def reset(call: PublicCall, query: AuthQuery) -> web.Response:
    if not await tokens.peek(call.app.db, query.token, "reset"):
        return _dead_link(call, "invalid_invitation")
    return render_public(call, "auth/reset.html", token=query.token)


def _dead_link(call: PublicCall, reason: str) -> web.Response:
    return render_public(call, "auth/dead_link.html", 403, reason=reason)


@pages.get("/oauth/{type}/callback")
async def oauth_callback(call: PublicCall, type: str, query: Callback) -> web.Response:
    if call.request.method == "HEAD":  # a link checker must not use up the code
        raise web.HTTPMethodNotAllowed("HEAD", ["GET"])
    try:
        choice = await oauth.come_back(call.app, type, query.state, query.code)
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
        result, choice = await oauth.pick(call.app, type, token, index, bool(fields.get("move")))
    except Refusal as refusal:
        return render_public(call, "refused.html", refusal.status, refusal=refusal)
    status, connected, refused = (result.status, None, result) if isinstance(result, Refusal) else (200, result, None)
    return render_public(
        call, "auth/picker.html", status, choice=choice, connected=connected, refusal=refused, index=index
    )


@pages.get("/files/{id}/{expires}/{signature}/{name}")
async def file(call: PublicCall, id: str, expires: str, signature: str, name: str) -> web.Response:
    app, missing = call.app, NotFound("This link has expired, or its file is gone.")
    if not signing.is_valid(app.outside, id, expires, signature):
        raise missing
    row = await attachments.get(app.db, UUID(id))
    if not (row and row["path"]):
        raise missing
    try:
        return file_response(row["filename"], row["mime_type"], await app.files.get(row["path"]))
    except FileNotFoundError:
        raise missing from None
