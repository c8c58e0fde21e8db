"""Reads a file as test questions: a chunk for each, in order. Its heading, if any, names its conversation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from brain.documents import delimited, questions
from brain.documents.chunking import cut
from brain.documents.columns import Role, role_of
from brain.documents.content import Chunk, Reading
from brain.documents.document import Heading, Paragraph, ParsedDocument, Row, Table
from brain.documents.row_notes import RowNotes
from brain.documents.rows import questions_in_cell
from brain.documents.tables import side_by_side, values
from config.errors import Refusal
from config.folding import fold_label

_QUESTION = re.compile(
    r"(?:noi dung )?tin nhan(?: (?:cua )?khach(?: hang)?)?|khach(?: hang)? (?:nhan|noi)|(?:customer )?message|text"
    r"|(?:danh sach )?cau hoi(?: (?:kiem )?thu| kiem tra| test)?|test questions?"
)
_EXPECTED = re.compile(
    r"(?:(?:ket qua|(?:cau )?tra loi|dap an) )?(?:mong doi|mong muon|ky vong|can co|phai co)|(?:dap an|tra loi) dung"
    r"|expect(?:ed)?(?: (?:reply|result|response))?"
)
_CONVERSATION = re.compile(
    r"(?:(?:ma|id|so) )?(?:conversation|thread|(?:doan |cuoc )?(?:chat|hoi thoai|tro chuyen)|kich ban)(?: id)?"
)
_LIST_MARK = re.compile(r"^(?:[-*•] |\d{1,4}[.)] )")
_KEPT_AS_TEXT = re.compile(r"^'(?=[-+=@\d])")  # the mark that keeps a spreadsheet from converting a cell
_TITLE_ROWS, _TITLE_LINES = 20, 4  # above a header of several columns, and above one of a single column
_LONGEST_ANSWER = 2000  # tokens


@dataclass(frozen=True, slots=True)
class _Header:
    asked: list[int]
    expected: list[int]
    conversation: list[int]
    width: int

    @classmethod
    def of(cls, row: Row) -> "_Header":
        def places(pattern: re.Pattern[str], role: Role | None = None) -> list[int]:
            labels = ((at, cell) for at, cell in enumerate(row.cells) if 0 < len(cell) <= 80)
            return [
                at
                for at, cell in labels
                if pattern.fullmatch(fold_label(cell.partition("(")[0])) or (role and role_of(cell) is role)
            ]

        # Beside a column of expected answers, one named "Trả lời" holds what somebody did answer.
        expected = places(_EXPECTED) or places(_EXPECTED, Role.ANSWER)
        return cls(places(_QUESTION, Role.QUESTION), expected, places(_CONVERSATION)[:1], len(row.cells))

    @property
    def known(self) -> int:
        return bool(self.asked) and 1 + bool(self.expected) + bool(self.conversation)


def read_text(text: str, document: ParsedDocument, *, is_csv: bool) -> None:
    """Reads plain text. Customers write commas too, so one separates cells only under a header that has it."""

    def fitness(separator: str) -> tuple[int, bool]:
        header = _first_header(_rows(text[:20_000], separator))
        return (header[1].known, header[1].width > 1) if header else (0, False)

    known, has_columns = fitness(separator := max("\t;,|", key=fitness))
    if has_columns:
        delimited.read(text, document, separator)
    elif questions.has_labels(text):
        document.blocks.append(Paragraph("\n".join(document.row(0, text.splitlines()).cells)))
    elif is_csv and not known:
        delimited.read(text, document)
        if "\t" not in text and any(len(values(row)) > 1 for row in _rows(text)):
            raise _no_header()
    else:
        delimited.read(text, document, "\t")
        for row in (row for block in document.blocks if isinstance(block, Table) for row in block.rows):
            if not known and len(row.cells) == 1:
                row.cells = [cell.strip() for cell in row.cells[0].rsplit("|", 1)]


def read(document: ParsedDocument, mime_type: str) -> Reading:
    tables = [block for block in document.blocks if isinstance(block, Table) and block.rows]
    if headed := [table for table in tables if _first_header(table.rows)]:
        chunks = [chunk for table in headed for chunk in _under_headers(table, document, names_sheet=len(headed) > 1)]
    elif tables:
        chunks = [chunk for table in tables for chunk in _without_header(table)]
    else:
        chunks = _in_prose(document)
    if not chunks:
        raise Refusal(f"The file has no questions. {' '.join(document.skipped[:1])}".strip(), code="no_questions")
    return Reading(chunks, mime_type, skipped=document.skipped)


def _rows(text: str, separator: str | None = None) -> list[Row]:
    delimited.read(text, document := ParsedDocument(), separator)
    return [row for block in document.blocks if isinstance(block, Table) for row in block.rows]


def _first_header(rows: list[Row]) -> tuple[int, _Header] | None:
    """Of the rows that could be the header, the one that names most: a title may be "Câu hỏi" too."""
    found = [(at, _Header.of(row)) for at, row in enumerate(rows[:_TITLE_ROWS])]
    likely = [(at, one) for at, one in found if one.known > (len(values(rows[at])) == 1 and at > _TITLE_LINES)]
    return max(likely, key=lambda pair: (pair[1].known, len(values(rows[pair[0]])) > 1), default=None)


def _under_headers(table: Table, document: ParsedDocument, *, names_sheet: bool) -> Iterator[Chunk]:
    notes = RowNotes(table, document)
    for rows in side_by_side(table.rows):
        top, header = _first_header(rows) or (len(rows), _Header([], [], [], 0))
        for row in rows[top + 1 :]:
            if (again := _Header.of(row)).known > 1 or row.cells == rows[top].cells:
                header = again
            elif table.delimited and any(row.cells[header.width :]):
                notes.shifted(row.number)
            elif not (len(values(row)) == 1 and row.cells.count(values(row)[0]) > 1):  # a merged cell heads a section
                expected = "\n".join(_cells(row, header.expected))
                lead = f"{table.sheet}: " if names_sheet and table.sheet else ""
                conversation = [lead + name for name in _cells(row, header.conversation)]
                for cell in _cells(row, header.asked):
                    if cell.strip("-: "):  # not the rule under a Markdown header
                        yield from (_chunk(one, expected, row.number, conversation) for one in questions_in_cell(cell))


def _cells(row: Row, places: list[int]) -> list[str]:
    cells = (_KEPT_AS_TEXT.sub("", row.cells[at]) for at in places if at < len(row.cells))
    return list(dict.fromkeys(filter(None, cells)))


def _without_header(table: Table) -> Iterator[Chunk]:
    """One column holds questions, and a second what is expected. One that only counts the rows is passed over."""
    used = sorted({at for row in table.rows for at, cell in enumerate(row.cells) if cell})
    if len(used) > 1 and all(cell.rstrip(".").isdecimal() for row in table.rows for cell in _cells(row, used[:1])):
        used = used[1:]
    if len(used) > 2:
        raise _no_header()
    for row in table.rows:
        for cell in _cells(row, used[:1]):
            yield _chunk(_LIST_MARK.sub("", cell), "".join(_cells(row, used[1:])), row.number)


def _in_prose(document: ParsedDocument) -> list[Chunk]:
    """An FAQ if labels or headings mark its questions; otherwise each line is a question."""
    text = "\n".join(block.text for block in document.blocks if isinstance(block, Paragraph))
    headings = (block.text for block in document.blocks if isinstance(block, Heading))
    if questions.has_labels(text) or any(map(questions.question_in, headings)):
        entries = cut(document, "", _LONGEST_ANSWER, 0, {}).chunks
        if found := [_chunk(question, entry.answer or "") for entry in entries for question in entry.questions]:
            return found
    return [_chunk(_LIST_MARK.sub("", line), "") for line in text.split("\n") if line]


def _chunk(question: str, expected: str, row: int | None = None, conversation: list[str] | None = None) -> Chunk:
    return Chunk(question, "faq", conversation or [], row=row, answer=expected or None)


def _no_header() -> Refusal:
    return Refusal(
        "The table has no header row. Name its columns `question` and, if it has them, `answer` and `conversation`.",
        code="no_question_column",
    )
