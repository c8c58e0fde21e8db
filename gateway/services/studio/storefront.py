"""The storefront, as a preview and as a download."""

import asyncio
import hmac
import io
import time
import zipfile
from uuid import UUID

from aiohttp import web

from adapters.registry import adapter_type
from brain.studio.files import Files
from brain.studio.site import storefront
from config.errors import NotFound
from gateway.app import App
from gateway.services.studio.project import Project, State
from storage import platforms

_DAY = 86_400


async def widget_tag(project: Project) -> str:
    """Of the assistant's first platform that has one."""
    app = project.app
    for row in await platforms.of_tenant(app.db, project.tenant_id):
        setup = adapter_type(row["type"]).setup(app.outside, app.base_url, row["external_id"])
        if row["assistant_id"] == project.assistant_id and "script_tag" in setup:
            return setup["script_tag"]
    return ""


async def _site(project: Project, state: State, widget: str = "") -> Files:
    build = await project.files(state)
    assert state.build
    return await asyncio.to_thread(storefront, build, state.build.spec.language, widget)


async def as_zip(project: Project) -> bytes:
    site, content = await _site(project, await project.load(), await widget_tag(project)), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in site.items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.external_attr = 0o100644 << 16  # or the web server may not read it
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _signature(app: App, claim: str) -> str:
    return app.outside.derive_key(f"studio preview {claim}")[:32]


def preview_path(project: Project, build: str) -> str:
    """Signed, since a page with no origin sends no cookie for its stylesheet. It lasts one to two days."""
    claim = f"{project.tenant_id}.{project.assistant_id}.{build}.{(int(time.time()) // _DAY + 2) * _DAY}"
    return f"/studio/preview/{claim}.{_signature(project.app, claim)}/index.html"


async def preview(app: App, ticket: str, name: str) -> web.Response:
    claim, _, signature = ticket.rpartition(".")
    missing = NotFound("This preview has expired, or a newer build has replaced it.")
    if not hmac.compare_digest(signature.encode(errors="replace"), _signature(app, ascii(claim)[1:-1]).encode()):
        raise missing
    tenant_id, assistant_id, build, expires = claim.split(".")
    project = Project(app, UUID(tenant_id), UUID(assistant_id))
    state = await project.load()
    is_current = state.build and state.build.name == build and int(expires) > time.time()
    if not is_current or name not in (site := await _site(project, state)):
        raise missing
    headers = {
        # `sandbox` holds in a tab of its own too: no script, no form, and an origin that equals no other.
        "Content-Security-Policy": f"sandbox; default-src 'none'; style-src 'self' {app.base_url}/studio/preview/; "
        "frame-ancestors 'self'; base-uri 'none'",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
    }
    return web.Response(text=site[name], content_type=f"text/{name.rpartition('.')[2]}", headers=headers)
