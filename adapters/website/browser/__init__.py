"""The widget's script: this folder's files, joined as they are into one that leaves no name on the page."""

import gzip
import hashlib
import json
from functools import cache
from importlib.resources import files

from aiohttp import web

PARTS = ("elements.js", "connection.js", "transcript.js", "panel.js", "start.js")


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


@cache
def _script() -> tuple[bytes, bytes, str]:
    """Plain, gzipped, and its version."""
    styles = json.dumps(" ".join(_read("widget.css").split()))
    plain = "\n".join(['(() => {\n"use strict";', f"const STYLES = {styles};", *map(_read, PARTS), "})();\n"]).encode()
    return plain, gzip.compress(plain, mtime=0), hashlib.sha256(plain).hexdigest()[:20]


async def serve_script(request: web.Request) -> web.Response:
    plain, gzipped, version = _script()
    headers = {
        "ETag": f'W/"{version}"',
        "Cache-Control": "public, max-age=600, stale-while-revalidate=86400",
        "Vary": "Accept-Encoding",
        "Access-Control-Allow-Origin": "*",
        "Cross-Origin-Resource-Policy": "cross-origin",
    }
    if any(tag.value == version for tag in request.if_none_match or ()):
        return web.Response(status=304, headers=headers)
    headers["Content-Type"] = "text/javascript; charset=utf-8"
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return web.Response(body=gzipped, headers=headers | {"Content-Encoding": "gzip"})
    return web.Response(body=plain, headers=headers)
