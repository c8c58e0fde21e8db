"""Styles, scripts and icons. Their address changes with their content, so browsers keep them for good."""

import gzip
import hashlib
from collections.abc import Iterable
from functools import cache, cached_property
from importlib.resources import files

from aiohttp import web

from gateway.console.platform_assets import platform_assets
from gateway.services.module_hooks import ModuleHooks

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


class Assets:
    def __init__(self, packages: Iterable[str]) -> None:
        """Each package may have a folder `static`. They are served as one, so that scripts can import each other."""
        self._packages = list(packages)
        self._packed: dict[str, bytes] = {}

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        contents = dict(platform_assets())
        for folder in (files(package) / "static" for package in self._packages):
            for file in folder.iterdir() if folder.is_dir() else ():
                if file.name in contents:
                    raise LookupError(f"Two static files are named {file.name}.")
                if file.name.rpartition(".")[2] in _TYPES:
                    contents[file.name] = file.read_bytes()
        return contents

    @cached_property
    def _version(self) -> str:
        return hashlib.sha256(b"".join(content for _, content in sorted(self._contents.items()))).hexdigest()[:10]

    def url(self, name: str) -> str:
        return f"/static/{self._version}/{name}"

    async def serve(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        if name not in self._contents:
            raise web.HTTPNotFound
        is_current = request.match_info["version"] == self._version
        headers = {
            "Cache-Control": "public, max-age=31536000, immutable" if is_current else "no-store",
            "Content-Type": f"{_TYPES[name.rpartition('.')[2]]}; charset=utf-8",
            "X-Content-Type-Options": "nosniff",
            "Vary": "Accept-Encoding",
        }
        if "gzip" not in request.headers.get("Accept-Encoding", ""):
            return web.Response(body=self._contents[name], headers=headers)
        if name not in self._packed:
            self._packed[name] = gzip.compress(self._contents[name])
        return web.Response(body=self._packed[name], headers={**headers, "Content-Encoding": "gzip"})


@cache
def assets_with(modules: tuple[ModuleHooks, ...]) -> Assets:
    return Assets(["gateway.console", *(module.package for module in modules)])
