"""Chooses the reader for a file. Its first bytes count for more than its name, which is often wrong."""

import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import PurePosixPath

from brain.documents import limits, lost_letters, meaning, question_lists
from brain.documents.chunking import cut
from brain.documents.content import Reading
from brain.documents.document import ParsedDocument
from brain.documents.notes import ReaderNote
from config.errors import Refusal

_OFFICE = "application/vnd.openxmlformats-officedocument"
# Each format's MIME type, and the module and function that read it.
_FORMATS = {
    "pdf": ("application/pdf", "pdf", "read"),
    "docx": (f"{_OFFICE}.wordprocessingml.document", "docx", "read"),
    "xlsx": (f"{_OFFICE}.spreadsheetml.sheet", "xlsx", "read"),
    "xls": ("application/vnd.ms-excel", "xls", "read"),
    "ods": ("application/vnd.oasis.opendocument.spreadsheet", "ods", "read"),
    "csv": ("text/csv", "delimited", "read"),
    "tsv": ("text/tab-separated-values", "delimited", "read"),
    "md": ("text/markdown", "text", "read_markdown"),
    "txt": ("text/plain", "text", "read"),
    "html": ("text/html", "html", "read"),
}
_BINARY = ("pdf", "docx", "xlsx", "xls", "ods")
_ALIASES = {"htm": "html", "xhtml": "html", "markdown": "md", "text": "txt", "tab": "tsv", "xlsm": "xlsx"}
_BY_MIME_TYPE = {entry[0]: name for name, entry in _FORMATS.items()} | {"application/xhtml+xml": "html"}
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.{0,500}?-->\s*){0,3}<(?:!doctype html|html|head|body|meta)\b", re.I | re.S
)
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")
# Vietnamese typed in the TCVN3 or VNI fonts is stored as other letters; U+FFFD marks what a converter lost;
# "á»" is UTF-8 that was taken for a Windows encoding.
_GARBLED = re.compile(r"[a-z][¸µ¶¹¾»¼½¬­«¨©ª÷][a-z]|®[a-z]|[aeo][ùøûï](?=[a-z]|\b)|aä|eä|oä|öô|\ufffd|á[º»]|Æ°")


def parse(
    content: bytes,
    filename: str,
    mime_type: str | None = None,
    size: int = 500,
    overlap: int = 50,
    answers: Mapping[str, str] | None = None,
    *,
    as_questions: bool = False,
) -> Reading:
    extension = PurePosixPath(filename).suffix.lower().lstrip(".").strip()
    claimed: str | None = _ALIASES.get(extension, extension)
    if claimed not in _FORMATS:
        claimed = _BY_MIME_TYPE.get((mime_type or "").partition(";")[0].strip().lower())
    name, source = _recognise(content, extension, claimed)
    mime_type, module, function = _FORMATS[name]
    document = ParsedDocument()
    if as_questions and name in ("csv", "tsv", "txt"):
        question_lists.read_text(str(source), document, is_csv=name == "csv")
    else:
        getattr(import_module(f"{__package__}.{module}"), function)(source, document)
    meaning.settle(document)
    if as_questions:
        reading = question_lists.read(document, mime_type)
    else:
        reading = cut(document, mime_type, size, overlap, answers or {})
    if not reading.chunks:
        reason = f"Nothing in the file could be used. {reading.skipped[0]}" if reading.skipped else None
        raise Refusal(reason or "The file is empty: it holds no text, or only a table's header.", code="empty")
    sample = "\n".join(chunk.text for chunk in reading.chunks[:50])
    lost_letters.refuse_if_lost(sample)
    marks = len(_GARBLED.findall(sample))
    advice = "as by a TCVN3 or VNI font or a wrong encoding. Convert the file to Unicode (UTF-8)."
    if marks > max(3, len(sample) / 40):
        raise Refusal(f"The file's text is garbled, {advice}", code="garbled")
    if marks > max(2, len(sample) / 300):
        reading.skipped.append(ReaderNote(f"Some text looks garbled, {advice}", "partly_garbled"))
    return reading


def _recognise(content: bytes, extension: str, claimed: str | None) -> tuple[str, object]:
    if not content.strip():
        raise Refusal("The file is empty.", code="empty")
    if content.lstrip().startswith(b"%PDF-") or (claimed == "pdf" and b"%PDF-" in content[:1024]):
        return "pdf", content
    if content.startswith(b"PK\x03\x04"):
        from brain.documents.archive import Archive

        archive = Archive(content)
        if name := archive.format():
            return name, archive
        raise _unsupported(extension)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise limits.encrypted()
        if extension == "doc" or "WordDocument".encode("utf-16-le") in content:
            raise _unsupported("doc")
        if claimed in ("xls", "xlsx") or "Workbook".encode("utf-16-le") in content:
            return "xls", content
        raise _unsupported(extension)
    if content.startswith(_PICTURES) or content[8:12] in (b"WEBP", b"heic"):
        raise Refusal("Pictures are not supported: their text cannot be read. Upload it as text.", code="unsupported")
    if content.startswith(b"{\\rtf"):
        raise _unsupported("rtf")
    return _recognise_text(content, extension, claimed)


def _recognise_text(content: bytes, extension: str, claimed: str | None) -> tuple[str, str]:
    from config.decoding import decode

    text = decode(content)
    is_text = text is not None and len(re.findall("[\0-\x08\x0e-\x19]", text[:10_000])) <= 1 + len(text[:10_000]) / 200
    text = text or ""
    if is_text and claimed != "md" and _HTML.match(text):
        return "html", text
    if is_text and claimed == "xls":  # shop software often exports a web page or plain text under this name
        if "urn:schemas-microsoft-com:office:spreadsheet" in text[:2000]:
            raise _unsupported("xml")
        if "<table" in text[:2000].lower():
            return "html", text
        if "\t" in text[:2000]:
            return "tsv", text
    if claimed in _BINARY:
        raise limits.broken(claimed.upper())
    if claimed is None and (extension.isalpha() or not is_text):
        raise _unsupported(extension)
    if not is_text:
        raise limits.broken("text in UTF-8, UTF-16 or a Windows encoding")
    return claimed or "txt", text


def _unsupported(extension: str) -> Refusal:
    is_telling = extension.isalnum() and len(extension) <= 8 and extension not in _FORMATS
    kind = f"The .{extension} format" if is_telling else "This kind of file"
    advice = "DOCX or PDF" if extension in ("doc", "rtf", "odt") else "PDF, DOCX, XLSX, ODS, CSV, HTML or text"
    return Refusal(f"{kind} is not supported. Save it as {advice}.", code="unsupported")
