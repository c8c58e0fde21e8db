"""Hand edits of a variant, which last until its source changes that very field."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from uuid import UUID

from brain.catalogue.variant import Variant

Fields = dict[str, Any]  # as `Variant.as_json` gives them
# Fields that only make sense together, each under the one that leads them.
_LEADS = {
    "sale": "price",
    "former_price": "price",
    "currency": "price",
    "terms": "price",
    "always_in_stock": "stock",
    "options": "variant",
}
_NOT_COMPARED = ("former_price", "currency")  # a source that changes only these has not changed the price


def fields_led_by(lead: str) -> list[str]:
    return [lead, *(name for name in _LEADS if _LEADS[name] == lead)]


class OverriddenEdit(NamedTuple):
    variant_id: UUID
    field: str
    edited: Variant  # as it was, with the edit
    now: Variant | None  # None: the source no longer lists it


@dataclass(slots=True)
class StoredVariant:
    id: UUID
    key: str  # what orders and stock know it by, whatever it is renamed to
    variant: Variant
    listed: Fields = field(default_factory=dict)  # for each edited field, what the source says

    @classmethod
    def by_hand(cls, variant_id: UUID, key: str, variant: Variant) -> "StoredVariant":
        """Makes one that no source lists, so that all but its name counts as an edit."""
        return cls(variant_id, key, variant, _differences({"name": variant.name}, variant.as_json()))

    @property
    def as_listed(self) -> Variant:
        return Variant.from_json(self.variant.as_json() | self.listed) if self.listed else self.variant

    @property
    def edited_fields(self) -> list[str]:
        return list(dict.fromkeys(_LEADS.get(name, name) for name in self.listed))

    def edited(self, changes: dict[str, Any]) -> "StoredVariant":
        """`changes` are values of `Variant`'s fields. A price that is set by hand is the only one: any sale ends."""
        before, follow = self.variant, dict[str, Any]()
        if "price" in changes and (changes["price"] != before.price or before.sale):
            follow |= {"sale": None, "former_price": None}
        if before.price is None and changes.get("price") is not None:
            follow["terms"] = []  # they stood in for the price, as "Liên hệ" does
        if changes.get("variant", before.variant) != before.variant:
            follow["options"] = {}
        after = replace(before, **follow | changes)
        if after.always_in_stock and after.stock is not None:
            is_counted = changes.get("stock") is not None
            after = replace(after, always_in_stock=not is_counted, stock=after.stock if is_counted else None)
        return replace(self, variant=after, listed=_differences(self.as_listed.as_json(), after.as_json()))

    def relisted(self, variant_id: UUID, listed: Variant) -> tuple["StoredVariant", list[OverriddenEdit]]:
        """Lays its edits over what a source now says. A source that says nothing of a field has not changed it."""
        if not self.listed:
            return StoredVariant(variant_id, self.key, listed), []
        before, now, mine = self.as_listed.as_json(), listed.as_json(), self.variant.as_json()
        source, merged, lost = dict(now), dict(now), []
        for lead in self.edited_fields:
            names = fields_led_by(lead)
            was, new, own = (
                [side.get(name) for name in names if name not in _NOT_COMPARED] for side in (before, now, mine)
            )
            if new == was or all(value is None for value in new):
                merged |= {name: mine.get(name) for name in names}
                if new not in (was, own):
                    source |= {name: before.get(name) for name in names}
            elif new != own:
                lost.append(lead)
        variant = Variant.from_json(merged)
        stored = StoredVariant(variant_id, self.key, variant, _differences(source, variant.as_json()))
        return stored, [OverriddenEdit(variant_id, name, self.variant, variant) for name in lost]


def _differences(source: Fields, edited: Fields) -> Fields:
    return {name: source.get(name) for name in source | edited if source.get(name) != edited.get(name)}
