"""Staff's verdicts on suggestions."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field

from config.assistant import Strict
from config.errors import Conflict, NotFound, Refusal
from gateway.services.access import requires
from gateway.services.inbox.replies import Replies, Reply
from storage.accounts.users import User
from storage.db.database import Queries, Row
from storage.learning import feedback
from storage.learning.feedback import Action


class Verdict(Strict):
    action: Literal["accepted", "edited", "rejected"]
    index: Annotated[int, BeforeValidator(lambda given: 0 if given is None else given)] = Field(
        0, ge=0, description="Which suggestion, from 0."
    )
    text: str | None = Field(None, description="For `edited`: what to send.")


class Feedback(BaseModel):
    id: UUID
    suggestion_id: UUID
    action: Action
    pattern_key: str
    message_id: UUID | None = Field(description="The first part of what is being sent.")


@requires()
async def judge(db: Queries, replies: Replies, user: User, suggestion_id: UUID, verdict: Verdict) -> Feedback:
    """Record it and, unless it is a rejection, send in the same transaction."""
    suggestion = await feedback.suggestion(db, suggestion_id)
    if suggestion is None:
        raise NotFound("There is no such suggestion.")
    offered = suggestion["suggestions"]
    if verdict.index >= len(offered):
        raise Refusal(f"index: there are {len(offered)} suggestions, counted from 0.")
    action, text = verdict.action, _text_to_send(verdict, offered[verdict.index])
    if text == offered[verdict.index].strip():
        action = "accepted"
    recorded: list[Row] = []

    async def record(connection: Queries, message_id: UUID | None) -> None:
        row = await feedback.add(connection, suggestion_id, user.id, action, verdict.index, text, message_id)
        if row is None:
            raise Conflict("These suggestions have already been sent or rejected.", code="already_decided")
        recorded.append(row)

    if text is None:
        await record(db, None)
    else:
        await replies.send(user, suggestion["conversation_id"], Reply(text=text), along_with=record)
    return Feedback(**recorded[0])


def _text_to_send(verdict: Verdict, suggested: str) -> str | None:
    written = (verdict.text or "").strip()
    if verdict.action == "rejected":
        return None
    if verdict.action == "edited" and not written:
        raise Refusal("text: write what to send in place of the suggestion.")
    if verdict.action == "accepted" and written not in ("", suggested.strip()):
        raise Refusal("text: it differs from the suggestion; use the action `edited` to send it.")
    return written or suggested.strip()
