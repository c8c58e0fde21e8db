"""Staff's verdicts on suggestions."""

from collections.abc import Iterable
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BeforeValidator, Field

from config.assistant import Strict
from config.errors import Conflict, NotFound, Refusal
from gateway.app import App
from gateway.services.inbox import replies
from storage.db.database import Queries, Row
from storage.learning import feedback


class Verdict(Strict):
    action: Literal["accepted", "edited", "rejected"]
    index: Annotated[int, BeforeValidator(lambda given: 0 if given is None else given)] = Field(
        0, ge=0, description="Which suggestion, from 0."
    )
    text: str | None = Field(None, description="For `edited`: what to send.")


async def note_seen(app: App, suggestions: Iterable[Row]) -> None:
    """Call with the rows of `ai_suggestions` that staff are being shown: only those can count as ignored."""
    if unseen := [row["id"] for row in suggestions if row["seen_at"] is None]:
        await feedback.mark_seen(app.db, unseen)


async def judge(app: App, suggestion_id: UUID, staff_id: UUID, verdict: Verdict) -> Row:
    """Record it and, unless it is a rejection, send in the same transaction. Gives the row of `ai_feedback`."""
    suggestion = await feedback.suggestion(app.db, suggestion_id)
    if suggestion is None:
        raise NotFound("There is no such suggestion.")
    offered = suggestion["suggestions"]
    if verdict.index >= len(offered):
        raise Refusal(f"index: there are {len(offered)} suggestions, counted from 0.")
    action, text = verdict.action, _text_to_send(verdict, offered[verdict.index])
    if text == offered[verdict.index].strip():
        action = "accepted"
    recorded: list[Row] = []

    async def record(db: Queries, message_id: UUID | None) -> None:
        row = await feedback.add(db, suggestion_id, staff_id, action, verdict.index, text, message_id)
        if row is None:
            raise Conflict("These suggestions have already been sent or rejected.", code="already_decided")
        recorded.append(row)

    if text is None:
        await record(app.db, None)
    else:
        await replies.reply(app, suggestion["conversation_id"], staff_id, text, along_with=record)
    return recorded[0]


def _text_to_send(verdict: Verdict, suggested: str) -> str | None:
    written = (verdict.text or "").strip()
    if verdict.action == "rejected":
        return None
    if verdict.action == "edited" and not written:
        raise Refusal("text: write what to send in place of the suggestion.")
    if verdict.action == "accepted" and written not in ("", suggested.strip()):
        raise Refusal("text: it differs from the suggestion; use the action `edited` to send it.")
    return written or suggested.strip()
