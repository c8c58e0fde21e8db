"""The public pages."""

from urllib.parse import quote
from uuid import UUID

from aiohttp import web

from config.errors import NotFound, Refusal
from config.validation import validated
from gateway import accounts, links
from gateway.app import App
from gateway.media import UNKNOWN_TYPE
from gateway.pages.rendering import render
from gateway.platforms import oauth
from storage import assistants, attachments
from storage.encoding import storable_text

# What a browser shows without running anything. All else is served as a download.
_SHOWN = ("image/jpeg", "image/png", "image/gif", "image/webp", "audio/", "video/")


def page_routes(app: App) -> list[web.RouteDef]:
    pages = _Pages(app)
    return [
        web.get("/", pages.front),
        web.get("/signup", pages.sign_up_form),
        web.post("/signup", pages.sign_up),
        web.get("/oauth/{type}/callback", pages.oauth_callback, allow_head=False),
        web.post("/oauth/{type}/connect", pages.oauth_connect),
        web.get("/files/{id}/{expires}/{signature}/{name}", pages.file),
    ]


async def _form(request: web.Request) -> dict[str, str]:
    try:
        fields = await request.post()
    except (ValueError, LookupError):
        raise Refusal("The body is not a valid form.") from None
    return {name: storable_text(value) for name, value in fields.items() if isinstance(value, str) and value}


class _Pages:
    def __init__(self, app: App) -> None:
        self._app = app

    async def front(self, request: web.Request) -> web.Response:
        has_demo = "demo" in request.app.router
        return render(request, "front", open_signup=self._app.settings.open_signup, has_demo=has_demo)

    async def sign_up_form(self, request: web.Request) -> web.Response:
        return await self._sign_up_page(request, {"invitation": request.query.get("invitation", "")}, None)

    async def sign_up(self, request: web.Request) -> web.Response:
        app, fields = self._app, await _form(request)
        try:
            session = await app.doorman.sign_up(app.outside.client_address(request), validated(accounts.SignUp, fields))
        except Refusal as refusal:
            return await self._sign_up_page(request, fields, refusal)
        return render(request, "signed_up", session=session, url=app.base_url)

    async def _sign_up_page(
        self, request: web.Request, fields: dict[str, str], refusal: Refusal | None
    ) -> web.Response:
        industries = await assistants.industries(self._app.db)
        status = refusal.status if refusal else 200
        return render(request, "sign_up", status, fields=fields, refusal=refusal, industries=industries)

    async def oauth_callback(self, request: web.Request) -> web.Response:
        query = request.query
        try:
            choice = await oauth.come_back(
                self._app, request.match_info["type"], query.get("state", ""), query.get("code", "")
            )
        except Refusal as refusal:
            return render(request, "refused", refusal.status, refusal=refusal)
        return render(request, "picker", choice=choice, connected=None, refusal=None, index=None)

    async def oauth_connect(self, request: web.Request) -> web.Response:
        fields = await _form(request)
        index = int(fields["index"][:6]) if fields.get("index", "").isdecimal() else -1
        try:
            result, choice = await oauth.pick(
                self._app, request.match_info["type"], fields.get("token", ""), index, "move" in fields
            )
        except Refusal as refusal:
            return render(request, "refused", refusal.status, refusal=refusal)
        if isinstance(result, Refusal):
            return render(request, "picker", result.status, choice=choice, connected=None, refusal=result, index=index)
        return render(request, "picker", choice=choice, connected=result, refusal=None, index=index)

    async def file(self, request: web.Request) -> web.Response:
        link, missing = request.match_info, NotFound("This link has expired, or its file is gone.")
        if not links.is_valid(self._app.outside, link["id"], link["expires"], link["signature"]):
            raise missing
        row = await attachments.get(self._app.db, UUID(link["id"]))
        if not (row and row["path"]):
            raise missing
        try:
            content = await self._app.files.get(row["path"])
        except FileNotFoundError:
            raise missing from None
        is_shown = row["mime_type"].startswith(_SHOWN) and "xml" not in row["mime_type"]
        disposition = "inline" if is_shown else "attachment"
        headers = {
            "Content-Type": row["mime_type"] if is_shown or row["mime_type"] == "application/pdf" else UNKNOWN_TYPE,
            "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(row['filename'], safe='')}",
            "Content-Security-Policy": "sandbox; default-src 'none'",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "private, max-age=3600",
        }
        return web.Response(body=content, headers=headers)
