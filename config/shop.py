"""What is set for a whole shop."""

from pydantic import Field

from config.assistant import Strict, TimeZone


class Budget(Strict):
    """What a shop may spend on models in a calendar month (UTC). Left out: no limit."""

    tokens: int | None = Field(None, ge=0)
    dollars: float | None = Field(None, ge=0)

    def share_used(self, tokens: int, dollars: float) -> float:
        pairs = ((tokens, self.tokens), (dollars, self.dollars))
        return max((used / limit if limit else 1 for used, limit in pairs if limit is not None), default=0)


class Notifications(Strict):
    email: bool = Field(True, description="Send alerts by email to staff whose chats cannot be reached.")


class ShopSettings(Strict):
    timezone: TimeZone = "Asia/Ho_Chi_Minh"
    language: str = Field("vi", pattern="^(vi|en)$", description="For what staff read.")
    notifications: Notifications = Notifications()
    monthly_budget: Budget = Budget()
    retention_days: int | None = Field(None, ge=1, le=36_500, description="Older messages go. Null: kept for ever.")
    share_learning: bool = Field(False, description="Add this shop's counts, never its text, to the global patterns.")
