"""What a test is given, and what it gives."""

from datetime import datetime
from typing import Any, Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, model_validator

from brain.knowledge.evaluation import MAX_QUESTIONS
from config.assistant import Strict
from gateway.services.paging import Paging

RowResult = Literal["right", "answered", "handed_over", "wrong"]
QuestionSource = Literal["file", "text", "chats"]


class NewEvaluation(Strict):
    text: str | None = Field(None, description="A question on each line, then `|` and what is expected; or a table.")
    chats: int | None = Field(None, ge=1, le=MAX_QUESTIONS, description="This many questions of imported chats.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.text is None) == (self.chats is None):
            raise ValueError("Give either `text` or `chats`, or upload a file")
        return self


class ResultWording(BaseModel):
    language: Literal["vi", "en"] | None = Field(None, description="Of `why`; by default the shop's.")


class ResultQuery(Paging, ResultWording):
    result: RowResult | None = None


class ResultExport(ResultWording):
    result: RowResult | None = None
    separator: Literal[",", ";"] = Field(",", description="A semicolon suits Excel where the decimal mark is a comma.")


class ChatOrigin(BaseModel):
    """Where in an imported chat a question was asked."""

    conversation_id: UUID
    message_id: UUID
    asked_at: datetime
    messages: list[str] = Field(description="The question, as the customer sent it.")
    staff_answer: str | None


class AskedQuestion(BaseModel):
    place: int = Field(description="From 1.")
    question: str
    expected: str | None = Field(None, description="What the reply must say, or - if staff should be called.")
    conversation: str | None = Field(None, description="Questions that share it are asked as one conversation.")
    chat: ChatOrigin | None = None


class UsedPassage(BaseModel):
    chunk_id: UUID
    document_id: UUID
    title: str
    text: str
    product_id: UUID | None = None


class RowOutcome(BaseModel):
    result: RowResult
    reply: str = Field("", description="What the customer would get.")
    handoff_reason: str | None = None
    is_paused: bool = Field(False, description="It was not asked, since an earlier hand-over paused the assistant.")
    flag: str | None = None
    draft: str | None = Field(None, description="On a hand-over, what staff would be offered.")
    missing: list[str] = Field([], description="The expected figures or words that the reply lacks.")
    is_opposite: bool = Field(False, description="Only one of the reply and the expected answer says no.")
    rank: int | None = Field(None, description="Of the first passage with the expected answer, among search's top 5.")
    sources: list[UsedPassage] = []
    confirms_order: bool = Field(False, description="A real chat would have placed an order here.")
    is_over_budget: bool = Field(False, description="The month's budget was spent, so no model was asked.")
    tokens: int = 0


class EvaluationRow(RowOutcome, AskedQuestion):
    why: list[str]
    is_about_product: bool = Field(description="It asks a price or stock, which is mended in the catalogue.")


class ResultTotals(BaseModel):
    questions: int
    right: int = 0
    answered: int = Field(0, description="With nothing to compare the reply with.")
    handed_over: int = 0
    wrong: int = 0
    tokens: int = 0

    @property
    def asked(self) -> int:
        return self.right + self.answered + self.handed_over + self.wrong


class Evaluation(BaseModel):
    id: UUID
    assistant_id: UUID
    source: QuestionSource
    filename: str | None
    status: Literal["running", "done", "stopped", "failed"]
    totals: ResultTotals
    notes: list[dict[str, Any]] = Field(description="On what was left out of the file: `message`, `code`, `details`.")
    created_at: datetime


class EvaluationReport(BaseModel):
    """A whole test that is kept nowhere."""

    totals: ResultTotals
    notes: list[dict[str, Any]]
    rows: list[EvaluationRow]
