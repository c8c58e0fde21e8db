"""CSV and TSV, whatever their separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from brain.documents import sheets
from brain.documents.columns import kind_of, role_of
from brain.documents.document import ParsedDocument, Table, clean
from brain.documents.limits import MAX_FILE_BYTES
from brain.documents.marks import linked
from brain.documents.notes import ReaderNote

_SEPARATORS = "\t;,|"
_LINE = re.compile(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+")
_FORCED_TEXT = re.compile(r'="(.*)"')  # how exports stop Excel from dropping leading zeros


def read(text: str, document: ParsedDocument, separator: str | None = None) -> None:
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = ["\n" if line.startswith("```") else line for line in _LINE.findall(text)]  # as copied from a chatbot
    if declared := re.fullmatch(r'"?sep=(.)"?[,;]*\s*', lines[0], re.IGNORECASE) if lines else None:
        separator, lines[0] = declared[1], "\n"
    elif not separator:
        separator = max(_SEPARATORS, key=lambda candidate: _fitness(lines[:200], candidate))
        if not _fitness(lines[:200], separator)[-1]:
            separator = "\t"  # one column, whose commas are text
    rows, has_formulas = [], '="' in text or "HYPERLINK(" in text
    for number, cells in enumerate(_records(lines, separator), 1):
        if cells is None:
            document.skipped.append(
                ReaderNote(f"Row {number} has a quotation mark that is never closed.", "open_quote", row=number)
            )
        elif any(cells):
            rows.append(document.row(number, list(map(_unwrapped, cells)) if has_formulas else cells))
    document.blocks.append(Table(rows, delimited=True))


def is_table(text: str) -> bool:
    """Whether plain text as a whole is an FAQ or a catalogue, as when it is pasted from a spreadsheet."""
    lines = [line for line in _LINE.findall(text[:20_000]) if line.strip()]
    for separator in "\t;,":
        rows = [cells or [] for cells in _records(lines, separator)]
        has_header = any(kind_of([clean(cell) for cell in cells]) for cells in rows[: 5 if separator == "\t" else 1])
        if has_header and sum(len(cells) > 1 for cells in rows) > 0.7 * len(rows):
            return True
    return False


def _unwrapped(cell: str) -> str:
    if cell.startswith("=H") and (link := sheets.LINK_FORMULA.fullmatch(cell[1:])) and link["address"]:
        return linked(link["label"] or link["address"], link["address"])
    forced = cell.startswith('="') and _FORCED_TEXT.fullmatch(cell)
    return forced[1] if forced else cell


def _fitness(lines: list[str], separator: str) -> tuple[int, float]:
    """A separator that reveals known headers wins; failing that, the one that gives rows of even width."""
    rows = [cells for cells in islice(_records(lines, separator), 50) if cells and any(cells)]
    known = max((sum(bool(role_of(clean(cell))) for cell in cells) for cells in rows[:20] if len(cells) > 1), default=0)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    share = max(widths.values(), default=0) / max(len(rows), 1)
    return (known, share) if known > 1 else (0, share if share >= 0.5 else 0)


def _records(lines: list[str], separator: str) -> Iterator[list[str] | None]:
    """A stray quotation mark costs at most its own line, given as None, and never the rows after it."""
    done = 0
    while done < len(lines):
        start = done
        rest = (lines[at] for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=separator != " ", strict=True)
        try:
            for cells in reader:
                done = start + reader.line_num
                yield cells
        except csv.Error:
            line = lines[done].rstrip("\r\n")
            done += 1
            if separator == "\t":
                yield line.split("\t")
            else:
                yield (
                    None
                    if line.count('"') % 2
                    else next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                )
