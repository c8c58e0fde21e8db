"""How a platform can fail, in terms of what the gateway does next."""

from enum import StrEnum

from config.texts import translate


class Failure(StrEnum):
    RETRY = "retry"  # surely not done; may work later
    UNKNOWN_OUTCOME = "unknown_outcome"  # the request left, and no answer came
    RATE_LIMITED = "rate_limited"
    CREDENTIALS = "credentials"  # dead until the shop reconnects
    WINDOW_CLOSED = "window_closed"
    RECIPIENT_GONE = "recipient_gone"
    THREAD_OWNED = "thread_owned"
    ACCOUNT = "account"  # the owner must act in the platform's console
    QUOTA = "quota"
    REJECTED = "rejected"

    @property
    def is_passing(self) -> bool:
        return self in (Failure.RETRY, Failure.UNKNOWN_OUTCOME, Failure.RATE_LIMITED)


class PlatformError(Exception):
    """`detail` is the platform's own code or words. It is logged and shown, so it holds no secret and no URL.

    `advice` is a text's key, such as `adapters.zalo.no_app`, that replaces the failure's usual wording.
    """

    def __init__(
        self, failure: Failure, detail: str = "", *, retry_after: float | None = None, advice: str | None = None
    ) -> None:
        super().__init__(f"{failure}: {detail}")
        self.failure, self.detail, self.retry_after, self.advice = failure, detail, retry_after, advice

    def explain(self, language: str) -> str:
        words = translate(self.advice or f"failures.{self.failure}", language)
        return f"{words} ({self.detail[:300]})" if self.detail else words
