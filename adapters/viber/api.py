"""Calls to Viber, which answers HTTP 200 even to say no."""

from adapters.common.fields import text_in
from adapters.common.transport import call
from adapters.contract import Services
from adapters.errors import Failure, PlatformError
from adapters.events import Json
from adapters.viber.manifest import ViberSettings

INVALID_URL = 1
NOT_SUBSCRIBED = 6
WEBHOOK_NOT_SET = 10

_FAILURES = {
    2: Failure.CREDENTIALS,
    12: Failure.RATE_LIMITED,
    **dict.fromkeys((5, NOT_SUBSCRIBED, 11), Failure.RECIPIENT_GONE),
    **dict.fromkeys((INVALID_URL, 7, 8, 9, WEBHOOK_NOT_SET, 15), Failure.ACCOUNT),
    **dict.fromkeys((23, 24), Failure.QUOTA),
}


class ViberError(PlatformError):
    """Typed by number: the wording varies."""

    def __init__(self, status: int, words: str) -> None:
        advice = "adapters.viber.unreachable" if status == INVALID_URL else None
        super().__init__(_FAILURES.get(status, Failure.REJECTED), f"{status} {words}".strip(), advice=advice)
        self.status = status


async def ask(services: Services, token: str, method: str, body: Json) -> Json:
    url = f"{ViberSettings.of(services.settings).viber_api_url}/pa/{method}"
    answer = await call(services.http, "POST", url, body=body, headers={"X-Viber-Auth-Token": token})
    status = answer.body.get("status")
    if answer.status != 200 or not isinstance(status, int):
        failure = {413: Failure.REJECTED, 429: Failure.RATE_LIMITED}.get(answer.status, Failure.RETRY)
        raise PlatformError(failure, f"HTTP {answer.status}")
    if status:
        raise ViberError(status, text_in(answer.body, "status_message"))
    return answer.body
