"""Which variants of a new list are ones that the shop already has, so that their edits and their orders carry on."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b, md5
from uuid import UUID

from brain.catalogue.edits import OverriddenEdit, StoredVariant
from brain.catalogue.variant import Variant
from brain.time_slices import time_sliced


@dataclass(slots=True, eq=False)
class Predecessor:
    stored: StoredVariant
    is_own: bool  # it is of the document that is being read
    is_current: bool
    row: int | None = None  # in the file, given only when the very same file is read again


def key_of(variant: Variant, repeat: int = 0) -> str:
    """Gives a new variant's key. It follows from its names, so a list that is added again keeps its stock."""
    text = f"{variant.sku or variant.name}\n{variant.variant or ''}".lower() + "\n" * repeat
    return md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()


def id_of(document_id: UUID, key: str) -> UUID:
    return UUID(bytes=blake2b(key.encode(), digest_size=16, key=document_id.bytes).digest(), version=4)


def is_same(one: Variant, other: Variant) -> bool:
    """Whether nothing would tell them apart in an order."""
    return _by_names(one) == _by_names(other) and (_plain(one.sku) == _plain(other.sku) or not (one.sku and other.sku))


def merge(
    document_id: UUID, listed: Sequence[tuple[Variant, int | None]], known: Sequence[Predecessor]
) -> tuple[list[StoredVariant], list[OverriddenEdit]]:
    """Gives what to store for each listed variant and row, and the edits that the list overrides."""
    own = {one.stored.key: one.stored.id for one in known if one.is_own}
    latest = {one.stored.key: one for one in known if one.is_current}
    keys = {one.stored.key for one in known}
    used, merged, overridden = set[str](), [], []
    for (variant, _), match in time_sliced(zip(listed, _matches(listed, known), strict=True)):
        if match and (key := match.stored.key) not in used:
            # Its edits were last made on the current row, which may be another document's.
            stored, lost = latest.get(key, match).stored.relisted(own.get(key) or id_of(document_id, key), variant)
            overridden += lost
        else:
            repeat = 0
            while (key := key_of(variant, repeat)) in keys:
                repeat += 1
            keys.add(key)
            stored = StoredVariant(id_of(document_id, key), key, variant)
        used.add(key)
        merged.append(stored)
    gone = (one.stored for one in known if one.is_own and one.is_current and one.stored.key not in used)
    overridden += [
        OverriddenEdit(one.id, name, one.variant, None)
        for one in gone
        if not one.variant.is_withdrawn
        for name in one.edited_fields
    ]
    return merged, overridden


def _matches(listed: Sequence[tuple[Variant, int | None]], known: Sequence[Predecessor]) -> list[Predecessor | None]:
    """Tries the surest likeness first. Among equals the document's own come first, and pair off in order."""
    matches: list[Predecessor | None] = [None] * len(listed)
    taken: set[str] = set()
    for likeness, fits in _LIKENESSES:
        waiting = [place for place, match in enumerate(matches) if match is None]
        if not waiting:
            break
        rest = (one for one in reversed(known) if one.stored.key not in taken)
        free = _grouped(sorted(rest, key=lambda one: one.is_own), likeness)  # the best is last
        for place in time_sliced(waiting if free else ()):
            variant, row = listed[place]
            group = free.get(likeness(variant, row), [])
            while group and group[-1].stored.key in taken:
                group.pop()
            if group and fits(variant, group[-1]):
                matches[place] = match = group.pop()
                taken.add(match.stored.key)
    return matches


Likeness = Callable[[Variant, int | None], Hashable]


def _grouped(known: Iterable[Predecessor], likeness: Likeness) -> dict[Hashable, list[Predecessor]]:
    """Each is known as it was listed, and as it was edited: the owner may since have mended the file too."""
    groups: dict[Hashable, list[Predecessor]] = {}
    for one in time_sliced(known):
        both = [one.stored.as_listed, one.stored.variant] if one.stored.listed else [one.stored.variant]
        for name in {likeness(variant, one.row) for variant in both} - {None}:
            groups.setdefault(name, []).append(one)
    return groups


def _plain(text: str | None) -> str:
    return " ".join(text.lower().split()) if text else ""


def _by_names(variant: Variant) -> tuple[str, str]:
    return _plain(variant.name), _plain(variant.variant)


def _always(_: Variant, __: Predecessor) -> bool:
    return True


def _has_no_other_sku(variant: Variant, old: Predecessor) -> bool:
    """Two suppliers' lists may use one name for different goods, but a list may change its own SKUs."""
    return old.is_own or not (variant.sku and old.stored.variant.sku)


def _is_own(_: Variant, old: Predecessor) -> bool:
    return old.is_own


_LIKENESSES: list[tuple[Likeness, Callable[[Variant, Predecessor], bool]]] = [
    (lambda variant, row: (_plain(variant.sku), *_by_names(variant)), _always),
    (lambda variant, row: row and (row, _plain(variant.name)), _is_own),
    (lambda variant, row: variant.sku and (_plain(variant.sku), _plain(variant.variant)), _always),
    (lambda variant, row: _by_names(variant), _has_no_other_sku),
    (lambda variant, row: variant.sku and (_plain(variant.sku), _plain(variant.name)), _always),
]
