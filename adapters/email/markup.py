"""The text that a reader sees in an HTML mail. Nothing remote is loaded."""

import re
from typing import Any

from lxml import etree

_MAX_DEPTH = 1000  # each stray closing tag costs the parser a walk through all that are open
_UNSEEN = {"head", "style", "script", "title", "template"}
_BLOCKS = {"p", "div", "br", "tr", "li", "table", "blockquote", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all", re.I)
_QUOTE_CLASSES = {"gmail_quote", "gmail_signature", "gmail_signature_prefix", "yahoo_quoted", "moz-signature"}
_QUOTE_FOLLOWS = {"divRplyFwdMsg", "appendonsend"}


class _Reader:
    """A target for lxml's parser, so that no tree is built."""

    def __init__(self, keep_quotes: bool) -> None:
        self._keep_quotes, self._has_ended = keep_quotes, False
        self._pieces: list[str] = []
        self._depth = self._skipped_depth = self._preformatted_depth = 0
        self._link = ("", 0)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise ValueError("nested too deeply")
        self._has_ended |= not self._keep_quotes and attributes.get("id") in _QUOTE_FOLLOWS
        if self._skipped_depth or self._has_ended or self._is_left_out(tag, attributes):
            self._skipped_depth += 1
        elif tag == "br":
            self._pieces.append("\n")
        elif tag in _BLOCKS:
            self._end_line()
            self._preformatted_depth += tag == "pre"
            if tag == "li":
                self._pieces.append("- ")
        elif tag == "a":
            self._link = attributes.get("href", ""), len(self._pieces)

    def end(self, tag: str) -> None:
        self._depth -= 1
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif tag in _BLOCKS:
            self._end_line()
            self._preformatted_depth -= tag == "pre"
        elif tag in ("td", "th"):
            self._pieces.append(" ")
        elif tag == "a":
            (url, start), self._link = self._link, ("", len(self._pieces))
            label = "".join(self._pieces[start:]).strip()
            if url.startswith(("http://", "https://")) and label and not url.rstrip("/").endswith(label.rstrip("/")):
                self._pieces.append(f" ({url})")

    def data(self, text: str) -> None:
        if self._skipped_depth or self._has_ended or (text.isspace() and self._is_at_line_start()):
            return
        self._pieces.append(text if self._preformatted_depth else re.sub(r"\s+", " ", text))

    def close(self) -> str:
        return "\n".join(" ".join(line.split()) for line in "".join(self._pieces).split("\n"))

    def _is_left_out(self, tag: str, attributes: dict[str, str]) -> bool:
        if tag in _UNSEEN or "hidden" in attributes or _HIDDEN.search(attributes.get("style", "")):
            return True
        is_cited = tag == "blockquote" and attributes.get("type") == "cite"
        is_marked = attributes.get("id") == "Signature" or _QUOTE_CLASSES & set(attributes.get("class", "").split())
        return not self._keep_quotes and bool(is_cited or is_marked)

    def _is_at_line_start(self) -> bool:
        return not self._pieces or self._pieces[-1] == "\n"

    def _end_line(self) -> None:
        if not self._is_at_line_start():
            self._pieces.append("\n")


def html_text(html: str, *, keep_quotes: bool) -> str:
    if not html.strip():
        return ""
    reader: Any = _Reader(keep_quotes)
    parser = etree.HTMLParser(target=reader, encoding="utf-8", no_network=True)
    parser.feed(html.encode(errors="replace"))
    return str(parser.close()).strip()
