"""The patterns that an assistant starts with: `global.toml`, and one file of any name for each industry.

An industry's file begins with `industry = "ID"`, and may have a `[default_config]` table of assistant settings.
Its `[trades]` table names the trades within it, each with the phrases that show a shop to be in that trade.
A pattern says how to answer, never what is true: no price, stock, policy, duration or promise of any shop.
"""

import hashlib
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from config.assistant import AssistantConfig, Strict

PatternType = Literal[
    "greeting", "consultation", "faq", "objection", "upsell", "closing", "after_sale", "recovery", "response_template"
]
DIRECT = "direct_answer"  # the strategy of a reply that only gives the shop's own answer
STYLE = "general_style"
Sentence = Annotated[str, Field(min_length=1, max_length=400)]


class Bilingual(Strict):
    vi: Sentence
    en: Sentence


class Starter(Strict):
    type: PatternType
    key: str = Field(pattern=r"^[a-z][a-z0-9_]{2,59}$", description="An industry's replaces a global one of that key.")
    intents: list[str] = Field(min_length=1, description="Of `brain.text.signals.INTENTS`.")
    keywords: list[Sentence] = Field(
        [], description="If given, the customer must also have written one, in whole words."
    )
    trade: str | None = Field(None, description="Of the file's `trades`. If given, only such a shop uses it.")
    strategy: Bilingual = Field(description="An instruction to the model, and what the owner reads.")
    wording: Bilingual = Field(description="A whole message with no blanks, which staff can send as it is.")


class StarterFile(Strict):
    industry: str | None = None
    default_config: dict[str, Any] = {}
    trades: dict[str, Annotated[list[Sentence], Field(min_length=1)]] = {}
    patterns: list[Starter] = Field([], description="Until there is evidence, an earlier one ranks higher.")

    @field_validator("default_config")
    @classmethod
    def _is_assistant_config(cls, config: dict[str, Any]) -> dict[str, Any]:
        AssistantConfig.model_validate(config)
        return config

    @model_validator(mode="after")
    def _has_distinct_keys(self) -> Self:
        keys = [DIRECT, STYLE, *(pattern.key for pattern in self.patterns)]
        if taken := sorted({key for key in keys if keys.count(key) > 1}):
            raise ValueError(f"keys are repeated or reserved: {', '.join(taken)}")
        return self

    @model_validator(mode="after")
    def _lists_its_trades(self) -> Self:
        if unknown := sorted({pattern.trade for pattern in self.patterns if pattern.trade} - self.trades.keys()):
            raise ValueError(f"trades are not listed: {', '.join(unknown)}")
        return self


@cache
def _texts() -> list[str]:
    found = sorted(files(__name__).iterdir(), key=lambda file: file.name)
    return [file.read_text(encoding="utf-8") for file in found if file.name.endswith(".toml")]


def starter_digest() -> str:
    """Tells whether the files changed, without parsing them."""
    return hashlib.sha256("\0".join(_texts()).encode()).hexdigest()


@cache
def starter_files() -> dict[str | None, StarterFile]:
    """By industry id; the global file is under None."""
    parsed = (StarterFile.model_validate(tomllib.loads(text)) for text in _texts())
    return {file.industry: file for file in parsed}
