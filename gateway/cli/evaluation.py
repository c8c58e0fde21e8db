"""`scapbot eval`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from config.errors import Refusal
from gateway.cli.knowledge import file_content
from gateway.cli.running import run
from gateway.cli.shops import AssistantName

if TYPE_CHECKING:
    from gateway.app import App
    from gateway.services.evaluation.forms import EvaluationReport, EvaluationRow

commands = typer.Typer()
FAILED = 3  # the exit status; 1 is a refusal, and 2 a wrong command line
_LONGEST_LINE = 500


class FailOn(StrEnum):
    WRONG = "wrong"
    UNMET = "unmet"


class ReasonLanguage(StrEnum):
    EN = "en"
    VI = "vi"


@commands.command("eval")
def evaluate(
    assistant: AssistantName,
    file: Annotated[
        Path | None,
        typer.Argument(help="A list of questions, or a table of `question`, `answer` and `conversation`. - is stdin."),
    ] = None,
    chats: Annotated[int | None, typer.Option(help="Ask this many questions of imported chats, not a file's.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the totals and every row as JSON.")] = False,
    show_all: Annotated[bool, typer.Option("--all", help="Also list the rows that were right.")] = False,
    fail_on: Annotated[
        FailOn | None, typer.Option(help=f"Exit with {FAILED} if a row is wrong, or if any expectation is unmet.")
    ] = None,
    language: Annotated[ReasonLanguage, typer.Option(help="Of the reasons.")] = ReasonLanguage.EN,
) -> None:
    """Test an assistant on questions. An answer is what the reply must say, or - if staff should be called."""
    from rich.console import Console

    from brain.documents import MAX_FILE_BYTES
    from brain.knowledge.sources import File
    from config.validation import validated
    from gateway.services.assistants.assistants import named
    from gateway.services.evaluation.forms import NewEvaluation

    given: File | NewEvaluation
    if (file is None) == (chats is None):
        raise Refusal("Give either a file of questions or --chats.")
    if file is None:
        given = validated(NewEvaluation, {"chats": chats})
    elif str(file) == "-":
        given = File("stdin.txt", typer.get_binary_stream("stdin").read(MAX_FILE_BYTES + 1))
    else:
        given = File(file.name, file_content(file))

    async def ask_all(app: "App") -> "EvaluationReport":
        user, assistant_id = await named(app.db, assistant)
        with Console(stderr=True).status("Reading") as status:
            return await app.evaluations.run_now(
                user, assistant_id, given, language.value, lambda done, total: status.update(f"{done:,} of {total:,}")
            )

    report = run(ask_all)
    if as_json:
        typer.echo(report.model_dump_json())
    else:
        _print(report, show_all=show_all)
    is_unmet = any(row.expected and row.result != "right" for row in report.rows)
    if (fail_on is FailOn.WRONG and report.totals.wrong) or (fail_on is FailOn.UNMET and is_unmet):
        raise typer.Exit(FAILED)


def _print(report: "EvaluationReport", *, show_all: bool) -> None:
    for note in report.notes:
        typer.echo(f"Skipped: {note['message']}")
    for row in report.rows:
        if show_all or row.result != "right":
            _print_row(row)
    typer.echo()
    for name, count, total in _scores(report.rows):
        if total:
            typer.echo(f"{name + ':':21}{count:>5} of {total} ({count / total:.0%})")
    if report.totals.tokens:
        typer.echo(f"{'Tokens:':21}{report.totals.tokens:>5,}")


def _print_row(row: "EvaluationRow") -> None:
    from brain.knowledge.evaluation import CALL_STAFF
    from gateway.services.inbox.display_names import one_line

    marks = {"right": "Right", "answered": "Answered", "handed_over": "Handed over", "wrong": "Answered wrong"}
    typer.echo(f"{marks[row.result]}: {one_line(row.question, _LONGEST_LINE)}")
    details = {
        "in": row.conversation,
        "expected": "a hand-over" if row.expected == CALL_STAFF else row.expected,
        "staff": row.chat.staff_answer if row.chat else None,
        "got": row.reply,
        "why": " ".join(row.why),
    }
    for name, text in details.items():
        if text:
            typer.echo(f"    {name + ':':10}{one_line(text, _LONGEST_LINE)}")


def _scores(rows: list["EvaluationRow"]) -> list[tuple[str, int, int]]:
    """Gives each score's name, its count, and the number of rows that could have earned it."""
    from brain.knowledge.evaluation import CALL_STAFF

    for_staff = [row for row in rows if row.expected == CALL_STAFF]
    answerable = [row for row in rows if row.expected not in (None, CALL_STAFF)]
    unjudged = [row for row in rows if row.expected is None]
    not_for_staff = answerable + unjudged + [row for row in for_staff if row.result == "handed_over"]

    def score(name: str, among: list["EvaluationRow"], result: str) -> tuple[str, int, int]:
        return name, sum(row.result == result for row in among), len(among)

    return [
        ("Found at rank 1", sum(row.rank == 1 for row in answerable), len(answerable)),
        ("Found in the top 5", sum(row.rank is not None for row in answerable), len(answerable)),
        score("Answered right", answerable, "right"),
        score("Answered wrong", answerable + for_staff, "wrong"),
        score("Answered, unchecked", unjudged, "answered"),
        score("Handed over", not_for_staff, "handed_over"),
        score("Rightly handed over", for_staff, "right"),
    ]
