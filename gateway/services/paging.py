"""Lists, a page at a time."""

import base64
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar
from uuid import UUID

import orjson
from pydantic import BaseModel, Field, TypeAdapter

from config.errors import Refusal

Item = TypeVar("Item")


Place = TypeVar("Place")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(None, description="The cursor of the next page, if there is one.")


class Paging(BaseModel):
    limit: int = Field(50, ge=1, le=200)
    cursor: str | None = None

    def place(self, kind: Any, start: Place) -> Place:
        """What the cursor holds, as the type `kind`, or `start` on the first page."""
        try:
            return (
                TypeAdapter(kind).validate_json(base64.urlsafe_b64decode(self.cursor + "==")) if self.cursor else start
            )
        except ValueError:
            raise Refusal("cursor: use the `next` of an earlier page.") from None

    def page(self, items: Sequence[Item], place_of: Callable[[Item], Any]) -> Page[Item]:
        """`items` were fetched with `limit + 1`; `place_of` gives what the cursor holds."""
        shown, cursor = list(items[: self.limit]), None
        if len(items) > self.limit:
            cursor = base64.urlsafe_b64encode(orjson.dumps(place_of(shown[-1]), default=str)).decode().rstrip("=")
        return Page(items=shown, next=cursor)

    def slice(self, items: Sequence[Item]) -> Page[Item]:
        """For a short list that is read whole."""
        start = max(0, self.place(int, 0))
        return self.page(items[start : start + self.limit + 1], lambda _: start + self.limit)


Newest = tuple[datetime, UUID]
NEWEST: Newest = (datetime(9999, 1, 1, tzinfo=UTC), UUID(int=0))
