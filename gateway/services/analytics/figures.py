"""What the dashboard shows. A rate is from 0 to 1, and null where there is nothing to divide by."""

from datetime import date, datetime

from pydantic import BaseModel, Field

from config.assistant import Strict

LONGEST_PERIOD = 731  # days


class Period(Strict):
    start: date | None = Field(None, ge=date(2000, 1, 1), lt=date(2200, 1, 1), description="In place of `days`.")
    end: date | None = Field(None, ge=date(2000, 1, 1), lt=date(2200, 1, 1), description="Included; by default today.")
    days: int = Field(30, ge=1, le=LONGEST_PERIOD)


class Knowledge(BaseModel):
    documents: int
    chunks: int
    tokens: int
    updated_at: datetime | None
    coverage: float | None = Field(description="The share of the period's turns that it had an answer for.")


class PatternFigures(BaseModel):
    pattern_key: str
    pattern_type: str
    confidence: float
    success_rate: float | None
    total_revenue: float
    sample_count: int
    avg_order_value: float | None


class Learning(BaseModel):
    patterns: int = Field(description="The assistant's own, without those that it inherits.")
    high_confidence: int = Field(description="Above 0.8.")
    linked_to_revenue: int
    top_by_revenue: list[PatternFigures] = Field(description="Up to ten, with a confidence above 0.6.")
    needing_work: list[PatternFigures] = Field(
        description="Over 50 samples, and confidence under 0.5 or success under 0.3."
    )


class Verdicts(BaseModel):
    """What staff did with suggestions. Automatic replies are not among them."""

    total: int
    accepted: int
    edited: int
    rejected: int
    ignored: int
    accept_rate: float | None


class FeedbackFigures(Verdicts):
    accept_rate_change: float | None = Field(description="Against as many days just before the period.")


class Week(Verdicts):
    week: date = Field(description="Its Monday.")


class Outcomes(BaseModel):
    conversations: int = Field(description="Those in which a customer wrote.")
    conversations_with_order: int
    conversion_rate: float | None
    orders: int = Field(description="Neither cancelled nor returned.")
    completed: int
    cancelled: int
    returned: int
    leads: int
    resolved: int
    revenue: float = Field(description="Of completed orders, each once, on the day when it was first reported.")
    ai_revenue: float = Field(description="The part that followed an automatic reply or a suggestion that was used.")
    ai_revenue_share: float | None
    avg_order_value: float | None


class Month(BaseModel):
    month: date
    conversations: int
    orders: int
    total_revenue: float
    avg_order_value: float | None


class Messages(BaseModel):
    received: int
    by_assistant: int
    by_staff: int


class AiMode(BaseModel):
    auto_replies: int
    handoffs: int
    handoff_rate: float | None


class Satisfaction(BaseModel):
    """Conversations, by the last feeling that the customer voiced."""

    pleased: int
    displeased: int
    silent: int
    rate: float | None = Field(description="The pleased among those who voiced a feeling.")


class Waits(BaseModel):
    count: int
    median_seconds: float | None
    p90_seconds: float | None


class FirstResponse(Waits):
    assistant: Waits
    staff: Waits


class Cost(BaseModel):
    """The whole shop's use of models."""

    tokens: int
    dollars: float


class Day(BaseModel):
    day: date
    conversations: int = 0
    received: int = 0
    by_assistant: int = 0
    by_staff: int = 0
    auto_replies: int = 0
    handoffs: int = 0
    unanswered: int = 0
    accepted: int = 0
    edited: int = 0
    rejected: int = 0
    ignored: int = 0
    orders: int = 0
    revenue: float = 0
    ai_revenue: float = 0
    first_response_seconds: float | None = Field(None, description="The median.")
    cost: float = Field(0, description="US dollars.")


class Metrics(BaseModel):
    start: date
    end: date
    timezone: str
    knowledge: Knowledge
    learning: Learning
    feedback: FeedbackFigures
    outcomes: Outcomes
    messages: Messages
    ai_mode: AiMode
    satisfaction: Satisfaction
    first_response: FirstResponse
    cost: Cost
    by_day: list[Day]
    feedback_by_week: list[Week] = Field(description="The period, and at least the 13 weeks up to its end.")
    ai_revenue_by_month: list[Month] = Field(description="For all time.")
