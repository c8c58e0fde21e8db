"""A document's report as lines of English, for the command line."""

import shlex
from collections.abc import Iterator

from config.texts import translate
from gateway.services.knowledge.reports import ChunkEdit, Document, DocumentReport, TableQuestion

_SHOWN = 20


def _text(name: str, /, **values: object) -> str:
    return translate(f"uploads.{name}", "en", **values)


def report_lines(report: DocumentReport, assistant: str) -> Iterator[str]:
    """`assistant` is its name on the command line."""
    if counts := report.catalogue:
        figures = counts.model_dump(
            exclude={"programs", "variants"} if counts.variants == counts.products else {"programs"}
        )
        parts = [_text(name, count=f"{count:,}") for name, count in figures.items() if count or name == "products"]
        yield " · ".join([*parts, *(_text("program", program=program) for program in counts.programs)])
    layouts = (
        ", ".join(f"{header} = {_text(f'use_{use}').lower()}" for header, use in table.columns if use != "ignored")
        for table in report.tables
    )
    yield from (f"Columns: {layout}" for layout in dict.fromkeys(layouts))
    yield from _attention_lines(report, assistant)
    notes = [*map(_replaced, report.replaced_edits), *report.skipped]
    yield from notes[:_SHOWN]
    if len(notes) > _SHOWN:
        yield f"{len(notes) - _SHOWN:,} more: see GET /api/v1/documents/{report.id}"


def _attention_lines(document: Document, assistant: str) -> Iterator[str]:
    yield from (_text(f"warning_{name}") for name in document.warnings if name not in ("question", "overlap"))
    for question in [one for one in document.questions if one.answer is None][:1]:
        yield from _asked(question, assistant)
    for pair in document.overlaps:
        if pair.newer_id == document.id and not pair.is_kept:
            shared = _text("overlap", title=pair.older_title, shared=f"{pair.shared:,}")
            named = f", such as {'; '.join(pair.only_older_titles)}" if pair.only_older_titles else ""
            yield f"{shared} Items only there: {pair.only_older:,}{named}. Replace it or keep both in the console."
    if document.repeated_counts:
        repeated = _text("repeated_counts", count=f"{document.repeated_counts:,}")
        yield f"{repeated} If they are new counts, say so in the console."


def _asked(question: TableQuestion, assistant: str) -> Iterator[str]:
    yield f"{_text(f'ask_{question.kind}', columns=', '.join(question.columns))} {_text('meanwhile')}"
    for choice in question.choices:
        command = shlex.join(["scapbot", "answer", assistant, question.key, choice.answer])
        yield f"  {command}  # {'; '.join(' '.join(cell.split()) for cell in choice.examples) or _text('none_of_them')}"


def _replaced(edit: ChunkEdit) -> str:
    if not (change := edit.override):
        return f"Replaced an edit: {' '.join((edit.edited or 'the removal of ' + edit.original).split())[:100]}"
    now = "the file no longer lists it" if change.is_gone else f"the file now says {change.now}"
    return f"Replaced an edit: the {change.field} of {change.product} was set to {change.edited}, and {now}."
