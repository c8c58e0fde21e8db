"""Declaring API routes. A handler's signature says what it takes and gives, and OpenAPI is made from that.

    @routes.post("/assistants/{assistant_id}/things", needs="knowledge", status=201)
    async def add_thing(call: Call, assistant_id: UUID, body: NewThing) -> Thing:

Each id in the path is checked to be the caller's shop's before the handler runs. `body` and `query` are pydantic
models. A handler returns a model, None for 204, or a response of its own.
"""

import base64
import hmac
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar, get_type_hints
from urllib.parse import quote

import orjson
from aiohttp import BodyPartReader, web
from pydantic import BaseModel, Field, TypeAdapter

from config.errors import Forbidden, Refusal, TooLarge, Unauthorized
from config.permissions import Permission
from config.validation import Model, validated
from gateway.app import App
from gateway.services.messages.files import UNKNOWN_TYPE
from storage.accounts import tenants, users
from storage.accounts.users import User
from storage.db.encoding import storable, storable_text

PREFIX = "/api/v1"
MAX_JSON = 2**20
MAX_FIELDS = 20
COOKIE = "scapbot_session"
CSRF_HEADER = "X-CSRF-Token"
_SHOWN = ("image/jpeg", "image/png", "image/gif", "image/webp", "audio/", "video/")

Item = TypeVar("Item")
Place = TypeVar("Place")
Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(None, description="The cursor of the next page, if there is one.")


class Paging(BaseModel):
    limit: int = Field(50, ge=1, le=200)
    cursor: str | None = None

    def place(self, kind: Any, start: Place) -> Place:
        """What the cursor holds, as the type `kind`, or `start` on the first page."""
        try:
            return (
                TypeAdapter(kind).validate_json(base64.urlsafe_b64decode(self.cursor + "==")) if self.cursor else start
            )
        except ValueError:
            raise Refusal("cursor: use the `next` of an earlier page.") from None

    def page(self, items: Sequence[Item], place_of: Callable[[Item], Any]) -> Page[Item]:
        """`items` were fetched with `limit + 1`; `place_of` gives what the cursor holds."""
        shown, cursor = list(items[: self.limit]), None
        if len(items) > self.limit:
            cursor = base64.urlsafe_b64encode(orjson.dumps(place_of(shown[-1]), default=str)).decode().rstrip("=")
        return Page(items=shown, next=cursor)

    def slice(self, items: Sequence[Item]) -> Page[Item]:
        """For a short list that is read whole."""
        start = max(0, self.place(int, 0))
        return self.page(items[start : start + self.limit + 1], lambda _: start + self.limit)


@dataclass(slots=True)
class Upload:
    content: bytes
    filename: str
    mime_type: str | None
    fields: dict[str, str]


@dataclass(slots=True)
class PublicCall:
    """A handler that takes this, and not `Call`, needs no sign-in."""

    app: App
    request: web.Request

    @property
    def is_multipart(self) -> bool:
        return self.request.content_type == "multipart/form-data"

    async def json(self, model: type[Model], limit: int = MAX_JSON) -> Model:
        content = await _read(self.request.content.readany, limit, self.request.content_length)
        try:
            given = json.loads(content or b"{}")
        except (ValueError, RecursionError):
            raise Refusal("The body is not valid JSON.", code="invalid_json") from None
        return validated(model, storable(given))

    async def upload(self, limit: int) -> Upload:
        """A multipart form with one `file`."""
        files: list[tuple[bytes, str, str | None]] = []
        fields: dict[str, str] = {}
        try:
            async for part in await self.request.multipart():
                if not isinstance(part, BodyPartReader) or len(fields) >= MAX_FIELDS or (files and part.name == "file"):
                    raise Refusal("Send one file, in a plain form.")
                if part.name == "file":
                    content = await _read(partial(part.read_chunk, 2**18), limit, None)
                    files.append((content, storable_text(part.filename or "file"), part.headers.get("Content-Type")))
                else:
                    fields[part.name or ""] = storable_text((await _read(part.read_chunk, MAX_JSON, None)).decode())
        except (ValueError, RuntimeError):
            raise Refusal("The body is not a valid multipart form.") from None
        if not files:
            raise Refusal("The form has no part named `file`.")
        return Upload(*files[0], fields)


@dataclass(slots=True)
class Call(PublicCall):
    user: User


async def _read(next_piece: Callable[[], Awaitable[bytes]], limit: int, declared: int | None) -> bytes:
    content = bytearray()
    while max(len(content), declared or 0) <= limit:
        if not (piece := await next_piece()):
            return bytes(content)
        content += piece
    raise TooLarge(f"The body is larger than {limit // 2**20} MB.")


@dataclass(slots=True)
class Route:
    method: str
    path: str
    handler: Callable[..., Awaitable[Any]]
    needs: Permission
    status: int
    reads: type[BaseModel] | None  # for OpenAPI: the JSON that the handler reads by itself
    uploads: bool  # for OpenAPI: it also takes a multipart `file`
    hints: dict[str, Any] = field(default_factory=dict)
    operator: bool = False  # only for the operator of the install

    @property
    def is_public(self) -> bool:
        return self.hints.get("call") is PublicCall

    def allows(self, user: User) -> bool:
        return user.may(self.needs) and (user.is_operator or not self.operator)

    async def run(self, call: PublicCall) -> Any:
        """What the handler gives, once the caller and their request have been checked."""
        arguments = dict[str, Any](call.request.match_info)
        if isinstance(call, Call):
            for name in arguments.keys() & tenants.OWNED.keys():
                arguments[name] = await tenants.require_owned(call.app.db, call.user.tenant_id, name, arguments[name])
            call.user.require(self.needs)
            if not self.allows(call.user):
                raise Forbidden("Only the operator can do this.")
        if "query" in self.hints:
            arguments["query"] = validated(self.hints["query"], storable(dict(call.request.query)))
        if "body" in self.hints:
            arguments["body"] = await call.json(self.hints["body"])
        return await self.handler(call, **arguments)


def file_response(filename: str, mime_type: str, content: bytes) -> web.Response:
    """Shown if a browser can do so without running anything, and otherwise a download."""
    is_shown = mime_type.startswith(_SHOWN) and "xml" not in mime_type
    headers = {
        "Content-Type": mime_type if is_shown or mime_type == "application/pdf" else UNKNOWN_TYPE,
        "Content-Disposition": f"{'inline' if is_shown else 'attachment'}; filename*=UTF-8''{quote(filename, safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, max-age=3600",
    }
    return web.Response(body=content, headers=headers)


def token_of(request: web.Request) -> str:
    if "Authorization" not in request.headers:
        return request.cookies.get(COOKIE, "")
    scheme, _, token = request.headers["Authorization"].partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def csrf_token(app: App, request: web.Request) -> str:
    """Written into each page, where no other site can read it."""
    return app.outside.derive_key(f"csrf {request.cookies.get(COOKIE, '')}")[:32]


async def signed_in(app: App, request: web.Request) -> User:
    """By a bearer token, or by the console's cookie: which, to change anything, needs the page's CSRF token too."""
    if not ((token := token_of(request)) and (user := await users.by_token(app.db, token))):
        raise Unauthorized("Send `Authorization: Bearer TOKEN`, with a token from /login.")
    if "Authorization" not in request.headers and request.method not in ("GET", "HEAD"):
        given = request.headers.get(CSRF_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(given, csrf_token(app, request).encode()):
            raise Forbidden("This page is out of date; load it again.", code="stale_page")
    return user


class Routes(list[Route]):
    def add(
        self,
        method: str,
        path: str,
        *,
        needs: Permission = "chat",
        status: int = 200,
        reads: type[BaseModel] | None = None,
        uploads: bool = False,
        operator: bool = False,
    ) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            hints = get_type_hints(handler)
            if unchecked := [name for name in hints if name.endswith("_id") and name not in tenants.OWNED]:
                raise LookupError(f"{path}: add {unchecked[0]} to storage.tenants.OWNED")
            self.append(Route(method, path, handler, needs, status, reads, uploads, hints, operator))
            return handler

        return register

    def get(self, path: str, **options: Any) -> Callable[[Handler], Handler]:
        return self.add("GET", path, **options)

    def post(self, path: str, **options: Any) -> Callable[[Handler], Handler]:
        return self.add("POST", path, **options)

    def patch(self, path: str, **options: Any) -> Callable[[Handler], Handler]:
        return self.add("PATCH", path, **options)

    def delete(self, path: str, **options: Any) -> Callable[[Handler], Handler]:
        return self.add("DELETE", path, **options)
