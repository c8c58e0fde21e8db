"""The headers, text and files of a mail, however badly it was written."""

import mimetypes
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from email import policy
from email.message import Message as Part
from email.parser import BytesParser
from email.utils import collapse_rfc2231_value, getaddresses

from adapters.email.account import is_address
from adapters.events import Media, MediaKind
from config.decoding import decode

MAX_FILES = 30
# Past these, the standard parser's time or memory grows far faster than the mail.
_HEADER_LENGTH, _HEAD_BYTES, _MAX_PARTS, _MAX_LINES = 2000, 2**18, 2000, 1_000_000
_TEXT_BYTES = 2**20
# Python also has codecs that are no character sets, such as punycode and zlib.
_CHARSET = re.compile(r"utf|iso|windows|cp|latin|gb|big5|euc|shift|koi|tis|ks")
_KINDS: dict[str, MediaKind] = {"image": "image", "audio": "audio", "video": "video"}
_BODY_TYPES = ("text/plain", "text/html")


class _RawHeaders(policy.Compat32):
    """The modern policy is far slower, and raises on headers that real mail has."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        if not value.isascii():
            value = decode(value.encode("utf-8", "surrogateescape")) or ""
        return " ".join(value.split())[: None if name.lower() == "references" else _HEADER_LENGTH]


class Mail:
    def __init__(self, content: bytes, *, headers_only: bool = False) -> None:
        if headers_only:
            content = content[:_HEAD_BYTES]
        elif content.count(b"\n--") > _MAX_PARTS or max(content.count(b"\n"), content.count(b"\r")) > _MAX_LINES:
            raise ValueError("too many parts or lines")
        self._root = BytesParser(policy=_RawHeaders()).parsebytes(content, headersonly=headers_only)
        self._parts = [] if headers_only else list(_leaves(self._root))

    def header(self, name: str) -> str:
        """The first of that name, as written."""
        return str(self._root.get(name, ""))

    @property
    def subject(self) -> str:
        return _words(self.header("Subject"))

    def mailbox(self, header: str) -> tuple[str, str]:
        """The first name and address in a header; both empty if it has none."""
        with suppress(RecursionError):
            for name, address in getaddresses([self.header(header)]):
                if is_address(address):
                    return _words(name), address.lower()
        return "", ""

    def body(self, content_type: str) -> str:
        parts = [part for part in self._parts if part.get_content_type() == content_type and not _is_file(part)]
        return "\n".join(map(_text, parts)).replace("\r\n", "\n")

    def files(self) -> list[Media]:
        return [_media(part) for part in self._parts if _is_file(part)][:MAX_FILES]


def _leaves(part: Part) -> Iterator[Part]:
    """An enclosed mail counts as one file."""
    children = part.get_payload() if part.is_multipart() and part.get_content_maintype() == "multipart" else None
    if isinstance(children, list):
        for child in children:
            if isinstance(child, Part):
                yield from _leaves(child)
    elif part.get_content_type() not in ("message/delivery-status", "text/x-amp-html", "text/watch-html"):
        if part.get_content_maintype() == "multipart":
            part.set_type("text/plain")  # its boundary is missing
        yield part


def _is_file(part: Part) -> bool:
    is_attached = part.get_content_disposition() == "attachment" or bool(_filename(part))
    return is_attached or part.get_content_type() not in _BODY_TYPES


def _filename(part: Part) -> str:
    name = part.get_param("filename", header="Content-Disposition") or part.get_param("name") or ""
    if isinstance(name, tuple) and not _CHARSET.match((name[0] or "").lower()):
        name = name[2]
    return _words(collapse_rfc2231_value(name))


def _content(part: Part) -> bytes:
    if part.is_multipart() and isinstance(enclosed := part.get_payload(), list):
        return b"".join(each.as_bytes(policy=policy.compat32) for each in enclosed if isinstance(each, Part))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _media(part: Part) -> Media:
    mime_type = part.get_content_type()
    filename = _filename(part) or f"attachment{mimetypes.guess_extension(mime_type) or ''}"
    return Media(_KINDS.get(part.get_content_maintype(), "file"), "", filename, mime_type, _content(part))


def _text(part: Part) -> str:
    content, charset = _content(part), part.get_content_charset("")
    if len(content) > _TEXT_BYTES:
        content = content[: content.rfind(b" ", 0, _TEXT_BYTES) + 1 or _TEXT_BYTES]
    if _CHARSET.match(charset):
        with suppress(LookupError, ValueError):
            return unicodedata.normalize("NFC", content.decode(charset))
    return decode(content) or ""


def _words(header: str) -> str:
    """With its encoded words (RFC 2047) decoded, on one line."""
    if "=?" in header:
        header = str(policy.default.header_factory("Subject", header))
    return unicodedata.normalize("NFC", " ".join(header.split()))
