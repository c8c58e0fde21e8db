"""Styles, scripts and icons. Their address changes with their content, so browsers keep them for good."""

import gzip
import hashlib
from functools import cache
from importlib.resources import files

from aiohttp import web

from gateway.console.platform_assets import platform_assets

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


@cache
def _contents() -> dict[str, bytes]:
    folder = files("gateway.console").joinpath("static")
    own = {file.name: file.read_bytes() for file in folder.iterdir() if file.name.rpartition(".")[2] in _TYPES}
    return own | platform_assets()


@cache
def _version() -> str:
    return hashlib.sha256(b"".join(content for _, content in sorted(_contents().items()))).hexdigest()[:10]


@cache
def _packed(name: str) -> bytes:
    return gzip.compress(_contents()[name])


def url(name: str) -> str:
    return f"/static/{_version()}/{name}"


async def serve(request: web.Request) -> web.Response:
    name = request.match_info["name"]
    if name not in _contents():
        raise web.HTTPNotFound
    is_current = request.match_info["version"] == _version()
    headers = {
        "Cache-Control": "public, max-age=31536000, immutable" if is_current else "no-store",
        "Content-Type": f"{_TYPES[name.rpartition('.')[2]]}; charset=utf-8",
        "X-Content-Type-Options": "nosniff",
        "Vary": "Accept-Encoding",
    }
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return web.Response(body=_packed(name), headers={**headers, "Content-Encoding": "gzip"})
    return web.Response(body=_contents()[name], headers=headers)
