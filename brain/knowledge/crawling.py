"""Lists a site's pages from its sitemaps."""

import asyncio
import re
import zlib
from collections import deque
from collections.abc import Awaitable, Callable
from html import unescape
from itertools import islice
from typing import Protocol
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from config.decoding import decode
from config.errors import Refusal, Unavailable

MAX_SITEMAPS = 50
MAX_SITEMAP_BYTES = 50 * 2**20
MAX_SITEMAP_ENTRIES = 50_000
_MAX_ROBOTS_BYTES = 2**19
_MAX_RULES = 1000
_LOCATION = re.compile(r"<(?:(?!image:|video:)\w{1,20}:)?loc>\s{0,200}(?:<!\[CDATA\[)?([^<>\]]{1,2400})")
_NOT_A_PAGE = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|ico|mp[34]|zip|css|js|kml)$", re.IGNORECASE)
# With more pages than the limit allows, policies matter more than products, and products more than the blog.
_FIRST = re.compile(r"page|polic|chinh-sach|faq|hoi-dap|huong-dan|lien-he|contact|gioi-thieu|about|shipping", re.I)
_LAST = re.compile(r"blog|post|article|news|tin-tuc|tag|author", re.IGNORECASE)


class FetchedPage(Protocol):
    @property
    def content(self) -> bytes: ...
    @property
    def mime_type(self) -> str: ...


Fetch = Callable[[str], Awaitable[FetchedPage]]


async def site_pages(fetch: Fetch, url: str, page_limit: int) -> list[str]:
    """Up to `page_limit` pages of the site at `url`, which may also be the address of a sitemap.

    A site without a sitemap gives `url` and the pages that it links to. `Unavailable` is passed on, since
    a list cut short by an outage would look like deleted pages.
    """
    if _site(url) is None:
        raise Refusal("That is not a valid http or https URL.")
    robots = _Robots(await _text(fetch, urljoin(url, "/robots.txt"), _MAX_ROBOTS_BYTES))
    is_sitemap = re.search(r"\.xml(?:\.gz)?$|sitemap[^/]*\.(?:txt|gz)$", urlsplit(url).path, re.IGNORECASE)
    usual = [urljoin(url, "/sitemap.xml"), urljoin(url, "/sitemap_index.xml")]
    crawl = _Crawl(fetch, url, robots, page_limit)
    for sitemaps in [[url]] if is_sitemap else [robots.sitemaps, usual[:1], usual[1:]]:
        if not crawl.pages:
            await crawl.follow(sitemaps)
    if not crawl.pages and not is_sitemap and robots.allows(url):
        page = await asyncio.to_thread(decode, (await fetch(url)).content) or ""
        await asyncio.to_thread(crawl.add_links, page)
    if not crawl.pages:
        raise Refusal("No page was found: the sitemap lists none on this site, or robots.txt forbids reading them.")
    return list(crawl.pages)


def _site(url: str) -> tuple[str, int | None] | None:
    try:
        parts = urlsplit(url)
        port = None if parts.port in (80, 443) else parts.port
    except ValueError:
        return None
    return (parts.hostname.removeprefix("www."), port) if parts.scheme in ("http", "https") and parts.hostname else None


def _priority(url: str) -> int:
    path = url.split("/", 3)[-1]
    return 2 if _LAST.search(path) else 0 if _FIRST.search(path) else 1


async def _text(fetch: Fetch, url: str, limit: int) -> str:
    """Empty where there is no such file."""
    try:
        content = (await fetch(url)).content
    except Unavailable:
        raise
    except Refusal:
        return ""
    return await asyncio.to_thread(_unpack, content, limit)


def _unpack(content: bytes, limit: int) -> str:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = zlib.decompressobj(wbits=31).decompress(content, limit)
        except zlib.error:
            return ""
    return decode(content[:limit]) or ""


class _Robots:
    """A site's robots.txt rules.

    The standard library's parser knows no wildcards, which every shop platform's robots.txt uses."""

    def __init__(self, text: str) -> None:
        self.sitemaps: list[str] = []
        groups: dict[str, list[tuple[str, bool]]] = {}
        agents: list[str] = []
        in_rules = False
        for line in text.splitlines()[: 10 * _MAX_RULES]:
            name, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
            name = name.lower()
            if name == "sitemap":
                self.sitemaps.append(value)
            elif name == "user-agent":
                agents, in_rules = [] if in_rules else agents, False
                if (agent := value.lower()) in ("*", "scapbot") and agent not in agents:
                    agents.append(agent)
                    groups.setdefault(agent, [])
            elif name in ("allow", "disallow"):
                in_rules = True
                for agent in agents if value else ():
                    groups[agent].append((unquote(value), name == "allow"))
        rules = groups.get("scapbot", groups.get("*", []))[:_MAX_RULES]
        self._rules = sorted(rules, key=lambda rule: (len(rule[0]), rule[1]), reverse=True)

    def allows(self, url: str) -> bool:
        parts = urlsplit(url)
        path = unquote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
        return next((allowed for pattern, allowed in self._rules if _matches(pattern, path)), True)


def _matches(pattern: str, path: str) -> bool:
    """Without a regular expression, which many wildcards would make backtrack."""
    if pattern.endswith("$"):
        pattern, path = pattern[:-1] + "\n", path + "\n"
    first, *others = pattern.split("*")
    if not path.startswith(first):
        return False
    at = len(first)
    for piece in others:
        at = path.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return True


class _Crawl:
    def __init__(self, fetch: Fetch, url: str, robots: _Robots, limit: int) -> None:
        self.pages: dict[str, None] = {}
        self._fetch, self._url, self._robots, self._limit = fetch, url, robots, limit
        self._seen: set[str] = set()

    async def follow(self, sitemaps: list[str]) -> None:
        waiting = deque(self._resolve(sitemaps[:MAX_SITEMAPS]))
        while waiting and len(self.pages) < self._limit and len(self._seen) < MAX_SITEMAPS:
            sitemap = waiting.popleft()
            if sitemap not in self._seen:
                self._seen.add(sitemap)
                text = await _text(self._fetch, sitemap, MAX_SITEMAP_BYTES)
                waiting += await asyncio.to_thread(self._read_sitemap, text)

    def add_links(self, page: str) -> None:
        links = re.finditer(r"""<a\s[^<>]{0,500}?href=["']?([^"'\s<>]{1,2000})""", page, re.IGNORECASE)
        self._add(self._resolve([self._url]))
        self._add(self._resolve([unescape(link[1]) for link in islice(links, MAX_SITEMAP_ENTRIES)]))

    def _read_sitemap(self, text: str) -> list[str]:
        """Adds its pages, and returns the sitemaps that it names."""
        entries = re.finditer(r"(?m)^(https?://\S+)", text) if text.startswith("http") else _LOCATION.finditer(text)
        # Only entities that end in a semicolon: "&copy=1" in a careless sitemap is a parameter.
        written = (entry[1].strip() for entry in islice(entries, MAX_SITEMAP_ENTRIES))
        urls = self._resolve([re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), url) for url in written])
        if re.search(r"<(?:\w+:)?sitemapindex", text[:5000]):
            return urls[:MAX_SITEMAPS]
        self._add(urls)
        return []

    def _resolve(self, references: list[str]) -> list[str]:
        """Those on this site, the most useful first."""
        site, urls = _site(self._url), []
        for reference in references:
            try:
                url = urldefrag(urljoin(self._url, reference)).url
            except ValueError:
                continue
            if _site(url) == site:
                urls.append(url if urlsplit(url).path or "?" in url else url + "/")
        return sorted(urls, key=_priority)

    def _add(self, urls: list[str]) -> None:
        for url in urls:
            if len(self.pages) >= self._limit:
                return
            if not _NOT_A_PAGE.search(urlsplit(url).path) and self._robots.allows(url):
                self.pages[url] = None
