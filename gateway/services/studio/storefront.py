"""The storefront, as a preview and as a download."""

import asyncio
import io
import time
import zipfile
from collections.abc import Callable
from uuid import UUID

from brain.studio.files import CATALOGUE, Files
from brain.studio.pack import DOCUMENTS, rows_of
from brain.studio.site import storefront
from config.errors import NotFound
from gateway.infra.signing import Signer
from gateway.services.studio.documents import PackDocuments
from gateway.services.studio.project import Project, State

_DAY = 86_400


async def _site(project: Project, state: State, live: PackDocuments, widget: str = "") -> Files:
    build = await project.files(state)
    assert state.build
    has_rows = len(rows_of(build[CATALOGUE])) > 1
    changed = await live.changed_products(DOCUMENTS[CATALOGUE], build[CATALOGUE]) if has_rows else {}
    return await asyncio.to_thread(storefront, build, state.build.spec.language, widget, changed)


async def as_zip(project: Project, live: PackDocuments, widget_tag: str) -> bytes:
    site, content = await _site(project, await project.load(), live, widget_tag), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in site.items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.external_attr = 0o100644 << 16  # or the web server may not read it
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def preview_path(signer: Signer, project: Project, build: str) -> str:
    """Signed, since a page with no origin sends no cookie for its stylesheet. It lasts one to two days."""
    claim = f"{project.tenant_id}.{project.assistant_id}.{build}.{(int(time.time()) // _DAY + 2) * _DAY}"
    return f"/studio/preview/{claim}.{signer.sign(f'studio preview {claim}')}/index.html"


async def previewed(
    signer: Signer, opened: Callable[[UUID, UUID], tuple[Project, PackDocuments]], ticket: str, name: str
) -> str:
    """One file of the build that a preview's ticket names."""
    claim, _, signature = ticket.rpartition(".")
    missing = NotFound("This preview has expired, or a newer build has replaced it.")
    if not signer.verifies(f"studio preview {ascii(claim)[1:-1]}", signature):
        raise missing
    tenant_id, assistant_id, build, expires = claim.split(".")
    project, live = opened(UUID(tenant_id), UUID(assistant_id))
    state = await project.load()
    is_current = state.build and state.build.name == build and int(expires) > time.time()
    if not is_current or name not in (site := await _site(project, state, live)):
        raise missing
    return site[name]
