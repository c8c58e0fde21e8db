"""What a shop can set on an assistant, and on a platform's AI mode."""

from datetime import datetime, time, timedelta
from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
Phrase = Annotated[str, Field(min_length=1, max_length=200)]


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("is not a time zone name such as Asia/Ho_Chi_Minh") from None
    return name


TimeZone = Annotated[str, AfterValidator(_known_zone)]


class Strict(BaseModel):
    """Refuses unknown keys, so that a misspelt one never passes in silence."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


class Shift(Strict):
    """An end at or before the start lies on the next day."""

    start: time
    end: time


class WorkingHours(Strict):
    enabled: bool = False
    timezone: TimeZone = "Asia/Ho_Chi_Minh"
    schedule: dict[Day, Shift] = {}

    def next_opening(self, now: datetime) -> datetime | None:
        """When staff are back, in the shop's time zone; None while they are at work."""
        if not self.enabled:
            return None
        zone = ZoneInfo(self.timezone)
        today = now.astimezone(zone).date()
        for offset in range(-1, 8):
            day = today + timedelta(days=offset)
            if shift := self.schedule.get(DAYS[day.weekday()]):
                start, end = datetime.combine(day, shift.start, zone), datetime.combine(day, shift.end, zone)
                if now < (end if end > start else end + timedelta(days=1)):
                    return start if now < start else None
        return None


class AssistantConfig(Strict):
    tone: Phrase = "professional"
    language: str = Field("vi", pattern=r"^[a-z]{2,3}(-[A-Za-z]{2,4})?$|^auto$")
    auto_reply_delay_ms: int = Field(1000, ge=0, le=60_000, description="The quiet time that merges a burst.")
    confidence_threshold: float = Field(0.8, ge=0, le=1)
    system_prompt: str | None = Field(None, max_length=20_000)
    forbidden_topics: list[Phrase] = Field([], max_length=200)
    greeting_message: str | None = Field(None, max_length=2000)
    handoff_keywords: list[Phrase] = Field(["gặp người", "gặp nhân viên", "talk to a human"], max_length=200)
    working_hours: WorkingHours = WorkingHours()
    max_auto_replies_per_hour: int = Field(30, ge=0, le=1_000_000, description="For each contact; 0 is no cap.")
    pause_minutes: float = Field(30, gt=0, le=43_200, description="How long a staff reply or hand-over pauses.")
    learning: bool = Field(True, description="Off: feedback is still kept, but it changes no reply.")
    model: Phrase | None = Field(None, description="In place of the operator's default model.")


class AiModeConfig(Strict):
    auto_reply: bool = True
    auto_assign: bool = False
    escalate_on_negative_sentiment: bool = True
    escalate_threshold: float = Field(-0.5, ge=-1, le=1)
    outside_working_hours_only: bool = Field(False, description="Nights to the assistant, days to staff.")
