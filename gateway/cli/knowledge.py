"""`scapbot ingest` and `answer`."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from config.errors import Refusal, TooLarge
from gateway.cli.running import run
from gateway.cli.shops import AssistantName

if TYPE_CHECKING:
    from brain.knowledge.sources import Source
    from gateway.app import App
    from gateway.services.knowledge.reports import Document
    from storage.accounts.users import User

commands = typer.Typer()
_LITTER = ("Thumbs.db", "desktop.ini", "__MACOSX")


@commands.command()
def ingest(
    assistant: AssistantName,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders and URLs.")],
    base: Annotated[str | None, typer.Option(help="The knowledge base; it is made if it is new.")] = None,
    site: Annotated[bool, typer.Option("--site", help="For a URL, read every page in its site's sitemap.")] = False,
    page_limit: Annotated[int, typer.Option(min=1, max=500)] = 50,
    refresh_hours: Annotated[
        int, typer.Option(min=0, max=24 * 365, help="Read a URL again so often; 0 is never.")
    ] = 24,
) -> None:
    """Add documents, or new versions of them."""
    from rich.console import Console
    from rich.text import Text

    from brain.knowledge.sources import File, Link
    from gateway.services.assistants.assistants import named
    from gateway.services.knowledge import documents

    places = _places(paths)

    def source_at(name: str) -> "Source":
        path = places[name]
        return File(name, file_content(path)) if path else Link(name, site, page_limit, refresh_hours)

    async def add_all(app: "App") -> int:
        (user, assistant_id), failures = await named(app.db, assistant), 0
        with Console(stderr=True).status("") as status:

            def show(label: str, step: str) -> None:
                status.update(Text(f"{label}: {step}"))

            for number, name in enumerate(places, 1):
                label = f"[{number}/{len(places)}] {name}"
                try:
                    source, progress = source_at(name), partial(show, label)
                    added = await documents.add(app.db, app.library, user, assistant_id, source, base, progress)
                    outcome = await _outcome(app, user, assistant, added, unchanged=added.unchanged)
                    print(f"{label}: {outcome}", flush=True)
                except Refusal as refusal:
                    failures += 1
                    print(f"{label}: failed. {refusal}", file=sys.stderr)
        return failures

    if run(add_all):
        raise typer.Exit(1)


def _places(paths: list[str]) -> dict[str, Path | None]:
    """Each document's name with its file, or each URL with None."""
    places: dict[str, Path | None] = {}
    for given in paths:
        for name, path in [(given, None)] if "://" in given else _files(Path(given)):
            if (other := places.setdefault(name, path)) and path and not other.samefile(path):
                raise Refusal(f"{other} and {path} have one name, so the second would replace the first.")
    return places


def _files(path: Path) -> Iterator[tuple[str, Path]]:
    if path.is_file():
        yield path.name, path
        return
    inside = [file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file()]
    # Hidden files, and what Office and Windows leave lying about.
    wanted = [
        file for file in inside if not any(part.startswith((".", "~$")) or part in _LITTER for part in file.parts)
    ]
    if not wanted:
        raise Refusal(f"{path} is neither a file nor a folder with files in it.")
    for file in wanted:
        yield file.as_posix(), path / file


def file_content(path: Path) -> bytes:
    from brain.documents import MAX_FILE_BYTES

    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TooLarge(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None


async def _outcome(app: "App", user: "User", assistant: str, document: "Document", *, unchanged: bool = False) -> str:
    from gateway.services.knowledge import documents
    from gateway.services.knowledge.wording import report_lines

    if document.status == "failed":
        served = document.processed_at and f" The version of {document.processed_at:%Y-%m-%d} is still in use."
        raise Refusal(f"{document.error_message}{served or ''}")
    lines = list(report_lines(await documents.get(app.db, user, document.id), assistant))
    if unchanged:
        return "\n    ".join([f"unchanged (already known as “{document.title}”)", *lines])
    if app.library.embedder and not document.embedding_model:
        lines.append("The embeddings API failed. It is searched by its words until `scapbot serve` has caught up.")
    state = f"ready, {document.chunk_count:,} chunks (version {document.version})"
    return "\n    ".join([state + ", but it needs a look" * bool(document.warnings), *lines])


@commands.command()
def answer(
    assistant: AssistantName,
    key: Annotated[str, typer.Argument(help="The question's key, which `ingest` prints with each choice.")],
    choice: str,
) -> None:
    """Answer a question about a table's columns, or change the answer, and read its documents again."""
    from config.validation import validated
    from gateway.services.assistants.assistants import named
    from gateway.services.knowledge.decisions import ColumnAnswer, answer_question

    async def settle(app: "App") -> None:
        user, assistant_id = await named(app.db, assistant)
        given = validated(ColumnAnswer, {"key": key, "answer": choice})
        for document in await answer_question(app.db, app.library, user, assistant_id, given, lambda _: None):
            print(f"{document.title}: {await _outcome(app, user, assistant, document)}")

    run(settle)
