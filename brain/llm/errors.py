"""Why a model API failed, read from the codes of OpenAI, OpenRouter and local servers."""

import math
from collections.abc import Mapping
from enum import Enum
from typing import Any


class Fault(Enum):
    """Each value tells the operator what is wrong."""

    UNAVAILABLE = "The model API could not be reached, or failed"
    TIMEOUT = "The model API did not answer in time"
    RATE_LIMITED = "The model API is limiting the rate of calls"
    OUT_OF_CREDIT = "The model API's account has no credit left"
    BAD_KEY = "The model API refused the key"
    REFUSED = "The model API declined to answer"
    TOO_LONG = "The request is too long for the model"
    NOT_FOUND = "The model API has no such model or route"
    BAD_REQUEST = "The model API rejected the request"
    CUT_SHORT = "The model ran out of output tokens"
    UNUSABLE = "The model's answer was empty or not in the form asked for"


class ModelError(Exception):
    """Its text is safe to log: a provider's own wording can quote the key or a customer, and is kept out of it."""

    def __init__(
        self, fault: Fault, status: int | None = None, *, complaint: str = "", retry_after: float | None = None
    ) -> None:
        super().__init__(f"{fault.value} (HTTP {status})." if status else f"{fault.value}.")
        self.fault = fault
        self.status = status
        self.retry_after = retry_after
        self._complaint = complaint.lower()

    def names(self, *words: str) -> bool:
        """Whether the provider blames one of these. Only OpenAI has a field for it; the rest say it in prose."""
        return any(word in self._complaint for word in words)

    @property
    def passing(self) -> bool:
        """The same request may well succeed a moment later."""
        return self.fault in (Fault.UNAVAILABLE, Fault.TIMEOUT, Fault.RATE_LIMITED)


_LABELS = {
    Fault.OUT_OF_CREDIT: {
        "insufficient_quota",
        "credit_balance_exhausted",
        "organization_spend_limit_exceeded",
        "project_spend_limit_exceeded",
        "organization_usage_limit_exceeded",
        "payment_required",
    },
    Fault.TOO_LONG: {"context_length_exceeded", "max_tokens_per_request", "exceed_context_size_error"},
    Fault.REFUSED: {"content_policy_violation", "content_filter", "refusal"},
    Fault.NOT_FOUND: {"model_not_found", "no_endpoints", "model_deprecated"},
    Fault.RATE_LIMITED: {"rate_limit_exceeded", "slow_down"},
    Fault.UNAVAILABLE: {"provider_unavailable", "provider_overloaded", "timeout", "server"},
}
_STATUSES = {
    400: Fault.BAD_REQUEST,
    401: Fault.BAD_KEY,
    402: Fault.OUT_OF_CREDIT,
    403: Fault.REFUSED,
    404: Fault.NOT_FOUND,
    405: Fault.NOT_FOUND,
    413: Fault.TOO_LONG,
    415: Fault.BAD_REQUEST,
    422: Fault.BAD_REQUEST,
    429: Fault.RATE_LIMITED,
    501: Fault.NOT_FOUND,
}


def classify(status: int, error: Any, headers: Mapping[str, str]) -> ModelError:
    """`error` is the body's `error` member, of any shape."""
    if not isinstance(error, dict):
        error = {"message": error}
    metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
    code = error.get("code")
    if status == 200 and isinstance(code, int):
        status = code
    labels = {str(label) for label in (code, error.get("type"), error.get("error_type"), metadata.get("error_type"))}
    by_status = _STATUSES.get(status, Fault.UNAVAILABLE)
    fault = next((fault for fault, known in _LABELS.items() if known & labels), by_status)
    complaint = f"{error.get('param')} {error.get('message')} {metadata.get('raw')}"
    return ModelError(fault, status, complaint=complaint, retry_after=_wait(headers))


def _wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            seconds = float(headers[name]) * unit
        except (KeyError, ValueError):
            continue
        if 0 <= seconds < math.inf:
            return seconds
    return None
