"""What a call used, and what that cost."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Prices = Mapping[str, tuple[float, float]]


@dataclass(slots=True)
class Usage:
    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0  # US dollars


def read_usage(reported: Any, model: str, prices: Prices) -> Usage:
    """The provider's own cost where it gives one, else by the operator's prices."""
    if not isinstance(reported, dict):
        return Usage(model)
    tokens_in = int(_amount(reported.get("prompt_tokens", reported.get("input_tokens"))))
    tokens_out = int(_amount(reported.get("completion_tokens", reported.get("output_tokens"))))
    price_in, price_out = prices.get(model) or prices.get("*") or (0, 0)
    cost = _amount(reported.get("cost")) or (tokens_in * price_in + tokens_out * price_out) / 1e6
    return Usage(model, tokens_in, tokens_out, cost)


def embedding_usage(model: str, tokens: int, prices: Prices) -> Usage:
    return Usage(model, tokens, 0, tokens * prices.get(model, (0, 0))[0] / 1e6)


def _amount(value: Any) -> float:
    return value if isinstance(value, int | float) and 0 <= value < 2**31 else 0


def total(attempts: list[Usage]) -> Usage:
    """Several attempts as one, under the name of the last model."""
    return Usage(
        attempts[-1].model,
        sum(usage.input_tokens for usage in attempts),
        sum(usage.output_tokens for usage in attempts),
        sum(usage.cost for usage in attempts),
    )
