"""Declaring routes. A handler's signature says what it takes and gives, and OpenAPI is made from that.

    @routes.post("/assistants/{assistant_id}/things", needs=things.add, status=201)
    async def add_thing(call: Call, assistant_id: UUID, body: NewThing) -> Thing:

`body` and `query` are pydantic models. A handler calls one use case, which checks the caller, and returns a model, None
for 204, or a response of its own. One that reads a body or a query names that use case in `needs`, so that a caller
whom it would refuse is refused before anything is read.
"""

import hmac
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, get_type_hints
from urllib.parse import quote

from aiohttp import BodyPartReader, web
from pydantic import BaseModel

from config.errors import Forbidden, Refusal, TooLarge, Unauthorized
from config.permissions import Permission
from config.validation import Model, validated
from gateway.app import App
from gateway.infra.addresses import client_address
from gateway.services.access import Requirement, id_tables, require_owned, requirement_of
from gateway.services.messages.files import UNKNOWN_TYPE, FileContent
from storage.accounts import users
from storage.accounts.users import User
from storage.db.encoding import storable, storable_text

MAX_JSON = 2**20
MAX_FIELDS = 20
COOKIE = "scapbot_session"
CSRF_HEADER = "X-CSRF-Token"
_SHOWN = ("image/jpeg", "image/png", "image/gif", "image/webp", "audio/", "video/")

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])


@dataclass(slots=True)
class Upload(FileContent):
    fields: dict[str, str]


@dataclass(slots=True)
class PublicCall:
    """A handler that takes this, and not `Call`, needs no sign-in."""

    app: App
    request: web.Request

    @property
    def address(self) -> str:
        return client_address(self.request, self.app.settings)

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
    subject: str
    needs: Requirement
    status: int
    reads: type[BaseModel] | None  # for OpenAPI: the JSON that the handler reads by itself
    uploads: bool  # for OpenAPI: it also takes a multipart `file`
    hints: dict[str, Any]
    id_tables: dict[str, str]

    @property
    def is_public(self) -> bool:
        return self.hints.get("call") is PublicCall

    async def run(self, call: PublicCall) -> Any:
        """What the handler gives, once the caller and their request have been checked."""
        arguments = dict[str, Any](call.request.match_info)
        if isinstance(call, Call):
            for name, table in self.id_tables.items():
                arguments[name] = await require_owned(call.app.db, call.user, name, arguments[name], table)
            self.needs.check(call.user)
        if "query" in self.hints:
            arguments["query"] = validated(self.hints["query"], storable(dict(call.request.query)))
        if "body" in self.hints:
            arguments["body"] = await call.json(self.hints["body"])
        return await self.handler(call, **arguments)


def file_response(file: FileContent) -> web.Response:
    """Shown if a browser can do so without running anything, and otherwise a download."""
    filename, mime_type = file.filename, file.mime_type or UNKNOWN_TYPE
    is_shown = mime_type.startswith(_SHOWN) and "xml" not in mime_type
    headers = {
        "Content-Type": mime_type if is_shown or mime_type == "application/pdf" else UNKNOWN_TYPE,
        "Content-Disposition": f"{'inline' if is_shown else 'attachment'}; filename*=UTF-8''{quote(filename, safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, max-age=3600",
    }
    return web.Response(body=file.content, headers=headers)


def token_of(request: web.Request) -> str:
    if "Authorization" not in request.headers:
        return request.cookies.get(COOKIE, "")
    scheme, _, token = request.headers["Authorization"].partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def csrf_token(app: App, request: web.Request) -> str:
    """Written into each page, where no other site can read it."""
    return app.signer.derive_key(f"csrf {request.cookies.get(COOKIE, '')}")[:32]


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
    def __init__(self, subject: str) -> None:
        """`subject` is the routes' tag in OpenAPI or, for pages, that of their texts."""
        super().__init__()
        self.subject = subject

    def add(
        self,
        method: str,
        path: str,
        *,
        needs: Permission | Callable[..., Any] = "chat",
        status: int = 200,
        reads: type[BaseModel] | None = None,
        uploads: bool = False,
        operator: bool = False,
    ) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            requirement = requirement_of(needs) if callable(needs) else Requirement(needs, operator)
            hints, ids = get_type_hints(handler), id_tables(handler)
            self.append(Route(method, path, handler, self.subject, requirement, status, reads, uploads, hints, ids))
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
