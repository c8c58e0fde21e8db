"""Where a document comes from, and reading it from there."""

import asyncio
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from brain.documents import read_file
from brain.documents.content import Reading
from brain.documents.notes import ReaderNote
from brain.knowledge.crawling import Fetch, site_pages
from brain.knowledge.embedding import Progress
from config.errors import Refusal, TooLarge, Unavailable

MAX_CHUNKS = 200_000  # for each assistant
_PAGES_AT_ONCE = 2
_FRAGMENT_WORDS = 6


@dataclass(frozen=True, slots=True)
class File:
    name: str  # a later file of the same name is its new version
    content: bytes
    mime_type: str | None = None
    title: str | None = None


@dataclass(frozen=True, slots=True)
class Text:
    title: str
    text: str
    may_replace: bool = True  # a document that has this title

    def as_file(self) -> File:
        # "30k" means nothing without its title, and is not the same content as another title's "30k".
        is_fragment = 0 < len(self.text.split(maxsplit=_FRAGMENT_WORDS)) <= _FRAGMENT_WORDS and "\t" not in self.text
        text = f"{self.title}\n{self.text.strip()}" if is_fragment else self.text
        return File("text.md", text.encode(errors="replace"))


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    site: bool = False  # every page in the site's sitemap, not this one alone
    page_limit: int = 50
    refresh_hours: int = 24  # 0 is never
    title: str | None = None


Source = File | Text | Link


def require_room(chunks: int) -> None:
    if chunks > MAX_CHUNKS:
        raise TooLarge(f"An assistant holds up to {MAX_CHUNKS:,} chunks, and this would take it past that.")


async def read_page(fetch: Fetch, url: str, options: dict[str, Any]) -> Reading:
    page = await fetch(url)
    # A page's address may end in anything, such as ".php".
    name = "page.html" if "html" in page.mime_type else unquote(urlsplit(url).path).rpartition("/")[2]
    reading = await read_file(page.content, name, mime_type=page.mime_type, **options)
    for chunk in reading.chunks:
        chunk.url = url
    return reading


async def read_site(
    fetch: Fetch, url: str, page_limit: int, options: dict[str, Any], progress: Progress
) -> tuple[Reading, list[str]]:
    """Also returns the pages that are out of reach for now, which is not the same as gone."""

    async def attempt(page: str) -> Reading | Refusal:
        try:
            return await read_page(fetch, page, options)
        except Refusal as refusal:
            return refusal

    pages = await site_pages(fetch, url, page_limit)
    site, texts, length, unreached = Reading([], "text/html"), [], 0, []
    for start in range(0, len(pages), _PAGES_AT_ONCE):
        progress(f"reading page {start + 1} of {len(pages)}")
        some = pages[start : start + _PAGES_AT_ONCE]
        for page, reading in zip(some, await asyncio.gather(*map(attempt, some)), strict=True):
            if isinstance(reading, Refusal):
                site.skipped.append(ReaderNote(f"{page}: {reading}", reading.code, url=page))
                unreached += [page] * isinstance(reading, Unavailable)
                continue
            for chunk in reading.chunks:
                if chunk.start_char is not None and chunk.end_char is not None:
                    chunk.start_char, chunk.end_char = chunk.start_char + length, chunk.end_char + length
            site.chunks += reading.chunks
            site.skipped += [
                ReaderNote(f"{page}: {note}", note.code, url=page, **note.details) for note in reading.skipped
            ]
            site.tables += reading.tables
            texts.append(reading.text)
            length += len(reading.text) + 2
        require_room(len(site.chunks))
    if not site.chunks:
        raise Refusal(f"No page of the site could be read. {' '.join(site.skipped[:1])}")
    if len(pages) == page_limit:
        message = f"Reading stopped at the limit of {page_limit} pages; the site may have more."
        site.skipped.append(ReaderNote(message, "page_limit", count=page_limit))
    site.text = "\n\n".join(texts)
    return site, unreached
