"""A test's rows in plain words, and as CSV."""

from collections.abc import Iterator

from brain.knowledge.evaluation import CALL_STAFF, amounts_lacking
from brain.learning.gaps.generalising import kind_of
from config.texts import translate
from gateway.infra.spreadsheets import BYTE_ORDER_MARK, as_text, csv_lines
from gateway.services.evaluation.forms import AskedQuestion, EvaluationRow, RowOutcome
from gateway.services.knowledge.titles import own_titles

_MISSING_NAMED = 12


def explained(question: AskedQuestion, outcome: RowOutcome, language: str) -> EvaluationRow:
    return EvaluationRow(
        **dict(question),
        **dict(outcome),
        why=list(_reasons(question, outcome, language)),
        is_about_product=kind_of(question.question) == "catalogue",
    )


def _reasons(question: AskedQuestion, outcome: RowOutcome, language: str) -> Iterator[str]:
    def say(name: str, **values: object) -> str:
        return translate(f"evaluations.why_{name}", language, **values)

    wants_staff = question.expected == CALL_STAFF
    if outcome.result == "right":
        yield say("called_as_expected" if wants_staff else "as_expected")
    elif outcome.result == "wrong" and wants_staff:
        yield say("not_called")
    if outcome.missing:
        named = [f"“{part}”" for part in outcome.missing[:_MISSING_NAMED]]
        yield say("missing", parts=", ".join(named) + "…" * (len(outcome.missing) > len(named)))
    if outcome.is_opposite:
        yield say("opposite")
    if outcome.handoff_reason:
        reason = translate(f"labels.reason_{outcome.handoff_reason}", language)
        yield say("paused" if outcome.is_paused else "called", reason=reason[0].lower() + reason[1:])
    if outcome.flag:
        yield outcome.flag
    if outcome.rank and outcome.result != "right":
        yield say("known")
    staff_answer = question.chat and question.chat.staff_answer
    if staff_answer and outcome.result == "answered" and (amounts := amounts_lacking(outcome.reply, staff_answer)):
        yield say("staff_figures", amounts=", ".join(amounts))
    if outcome.confirms_order:
        yield say("order")
    if outcome.is_over_budget:
        yield say("over_budget")
    own = own_titles(language)
    if titles := ", ".join(dict.fromkeys(own.get(source.title, source.title) for source in outcome.sources)):
        yield say("looked_at" if outcome.result == "handed_over" or outcome.draft else "sources", titles=titles)
    elif outcome.result in ("answered", "wrong") and not outcome.confirms_order:
        yield say("no_sources")


def as_csv(rows: list[EvaluationRow], language: str, separator: str) -> bytes:
    """Its first columns are those of a test, so the file can be corrected and run again."""
    lines = (
        [
            *map(as_text, (row.conversation, row.question, row.expected)),
            translate(f"evaluations.{row.result}", language),
            *map(as_text, (row.reply, row.chat.staff_answer if row.chat else None, " ".join(row.why))),
        ]
        for row in rows
    )
    header = translate("evaluations.csv_header", language).split("|")
    return BYTE_ORDER_MARK + csv_lines([header, *lines], separator)
