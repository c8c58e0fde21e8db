"""What a shop sets for its widget."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from adapters.contract import Credentials, Options
from adapters.website.domains import tidy_domain
from config.assistant import Phrase


def _one_by_one(typed: object) -> object:
    """Owners also paste several domains in one string."""
    entries = [typed] if isinstance(typed, str) else typed
    if isinstance(entries, list) and all(isinstance(entry, str) for entry in entries):
        return re.findall(r"[^\s,;]+", " ".join(entries))
    return typed


Domain = Annotated[str, Field(max_length=2000), AfterValidator(tidy_domain)]


class WebsiteCredentials(Credentials):
    generated = frozenset({"widget_id"})  # anyone can read one from a shop's pages

    allowed_domains: Annotated[list[Domain], Field(max_length=100), BeforeValidator(_one_by_one)]
    widget_id: str | None = Field(None, description="Generated on connecting.")


class WebsiteOptions(Options):
    title: str | None = Field(None, max_length=60, description="In place of the platform's name.")
    welcome: str | None = Field(None, max_length=500)
    questions: list[Phrase] = Field([], max_length=6, description="Offered as buttons in an empty chat.")
    color: str = Field("#0f6b5c", pattern=r"^#([0-9a-fA-F]{3}){1,2}$")
    position: Literal["right", "left"] = "right"
    theme: Literal["auto", "light", "dark"] = "auto"
    language: Literal["auto", "vi", "en"] = "auto"
