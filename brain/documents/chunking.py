"""Cuts a document into chunks that each make sense alone."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping

from brain.documents import questions
from brain.documents.content import Chunk, Reading
from brain.documents.document import Heading, Paragraph, ParsedDocument, Table
from brain.documents.exports.format import recognise, untranslated
from brain.documents.exports.reader import ExportReader
from brain.documents.report import TableReport
from brain.documents.row_notes import RowNotes
from brain.documents.rows import RowReader
from brain.documents.splitting import split
from brain.documents.tables import divide
from brain.text.tokens import count_tokens


def cut(document: ParsedDocument, mime_type: str, size: int, overlap: int, answers: Mapping[str, str]) -> Reading:
    cutter = _Cutter(document, max(size, 16), max(overlap, 0), answers)
    for block in document.blocks:
        if isinstance(block, Heading):
            cutter.add_heading(block)
        elif isinstance(block, Table):
            cutter.add_table(block)
        elif block.text:
            cutter.paragraphs.append(block)
    cutter.add_heading(Heading("", 0))
    text = "".join(cutter.text).rstrip()
    return Reading(cutter.chunks, mime_type, document.title, text, document.skipped, cutter.tables)


class _Cutter:
    def __init__(self, document: ParsedDocument, size: int, overlap: int, answers: Mapping[str, str]) -> None:
        self.tables: list[TableReport] = []
        self._answers = answers
        self.chunks: list[Chunk] = []
        self.text: list[str] = []
        self.paragraphs: list[Paragraph] = []
        self._document, self._size, self._overlap = document, size, overlap
        self._length = 0
        self._path: list[Heading] = []
        self._bare = False  # nothing stands under the last heading yet

    def add_heading(self, heading: Heading) -> None:
        if len(heading.text) > 300 or questions.answer_start(heading.text):
            self.paragraphs.append(Paragraph(heading.text, heading.page))
            return
        self._flush()
        if self._bare and self._path[-1].level >= heading.level:
            last, self._bare = self._path.pop(), False  # it heads nothing, so it is a statement of its own
            self.paragraphs.append(Paragraph(last.text, last.page))
            self._flush()
        elif self._bare:
            self._record(self._path[-1].text)
        self._path = [above for above in self._path if above.level < heading.level]
        self._bare = bool(heading.text)  # an empty heading only closes sections
        self._path += [heading] * self._bare

    def add_table(self, table: Table) -> None:
        if table.sheet:
            self._flush()
            self._path = [Heading(table.sheet, 0)]
        for reader in self._readers(table):
            self._flush()
            if chunks := reader.read(self._headings()):
                self._use_heading()
                self.chunks += chunks
            if report := reader.report():
                self.tables.append(report)
        if table.sheet:
            self._flush()
            self._path = []

    def _readers(self, table: Table) -> Iterator[ExportReader | RowReader]:
        if export := recognise(table):
            yield ExportReader(*export, table, self._size, self._document)
            return
        if foreign := untranslated(table):  # as plain rows, its drafts and old prices would be quoted
            note = f"the headers of this {foreign.program} export are in a language that is not read."
            RowNotes(table, self._document).add(
                f"{note} Export it in English.", "foreign_export", program=foreign.program
            )
            self.tables.append(TableReport(table.sheet, foreign.program, []))
            return
        for part in divide(table):
            if isinstance(part, Paragraph):
                self.paragraphs.append(part)
            else:
                yield RowReader(part, table, self._size, self._document, self._answers)

    def _headings(self) -> list[str]:
        return [heading.text for heading in self._path]

    def _use_heading(self) -> None:
        if self._bare:
            self._record(self._path[-1].text)
            self._bare = False

    def _record(self, text: str) -> int:
        start = self._length
        self.text.append(text + "\n\n")
        self._length += len(text) + 2
        return start

    def _flush(self) -> None:
        paragraphs, self.paragraphs = self.paragraphs, []
        if not paragraphs:
            return
        asked = questions.question_in(self._path[-1].text) if self._bare else None
        self._use_heading()
        starts = [self._record(paragraph.text) for paragraph in paragraphs]
        body = "\n\n".join(paragraph.text for paragraph in paragraphs)
        found = list(questions.passages(body))
        if asked and not body[: found[0].end].strip():  # the answer opens with a question of its own
            found = [questions.ProseSpan(0, len(body), [])]
        if asked:
            found[0].questions, found[0].answer_start = [asked], questions.answer_start(body)
        for passage in found:
            # A sheet's name, at level 0, is mostly noise such as "Sheet1".
            lead = " › ".join(heading.text for heading in self._path if heading.level)
            lead = lead[-self._size :] + "\n" if lead else ""
            room = max(self._size - count_tokens(lead), self._size // 2)
            for chunk, start, end in self._cut_passage(body, passage, room):
                chunk.text, chunk.headings = lead + chunk.text, self._headings()
                chunk.start_char, chunk.end_char = starts[0] + start, starts[0] + end
                chunk.page = paragraphs[bisect_right(starts, chunk.start_char) - 1].page
                self._document.budget.spend(characters=len(chunk.text))
                self.chunks.append(chunk)
            if asked and passage is found[0] and len(found) > 1:
                self._path.pop()  # what follows is no longer about the heading's question

    def _cut_passage(self, body: str, passage: questions.ProseSpan, room: int) -> list[tuple[Chunk, int, int]]:
        text, at = body[passage.start : passage.end].rstrip(), passage.start
        answer = body[passage.answer_start : passage.end].strip() if passage.questions else ""
        if answer and count_tokens(text) <= room:
            return [(Chunk(text, "faq", questions=passage.questions, answer=answer), at, at + len(text))]
        # Part of an answer is no answer: a long one is prose, each piece under its question.
        asked = passage.questions[0][:200] + "\n" if passage.answer_start > at and passage.questions else ""
        room = max(room - count_tokens(asked), room // 2)
        return [
            (Chunk((asked if start else "") + text[start:end]), at + start, at + end)
            for start, end in split(text, room, self._overlap)
        ]
