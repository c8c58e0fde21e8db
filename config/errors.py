"""Errors whose message is written for the person who caused them."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError


class Refusal(Exception):
    """One clear sentence, safe to show: the API answers with it and the command line prints it."""

    status = 400
    code = "invalid"

    def __init__(self, message: str, *, code: str | None = None, **details: Any) -> None:
        super().__init__(message)
        self.code = code or self.code
        self.details = details

    @property
    def body(self) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": str(self), **self.details}}

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.details["retry_after"])} if "retry_after" in self.details else {}


class Unauthorized(Refusal):
    status, code = 401, "unauthorized"


class Forbidden(Refusal):
    status, code = 403, "forbidden"


class NotFound(Refusal):
    status, code = 404, "not_found"


class Conflict(Refusal):
    status, code = 409, "conflict"


class TooLarge(Refusal):
    status, code = 413, "too_large"


class TooFast(Refusal):
    status, code = 429, "rate_limited"


class Unavailable(Refusal):
    status, code = 503, "unavailable"


def describe(error: "ValidationError", prefix: str = "") -> str:
    """Name the fields at fault, and never their values, which may be secrets."""
    faults = []
    for fault in error.errors(include_input=False, include_url=False)[:5]:
        field = ".".join(map(str, fault["loc"]))
        reason = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{prefix}{field}: {reason}" if field else reason)
    return "; ".join(faults) + "."
