"""Tells apart the variants of one product that its option columns leave alike."""

from collections.abc import Iterator

from brain.catalogue.variant import Variant


def tell_apart(variants: list[Variant]) -> None:
    """Labels the bottle and the case by their units, and other rows of one name by the column that differs."""
    groups: dict[tuple[str, str | None], list[Variant]] = {}
    for one in variants:
        groups.setdefault((one.name, one.variant), []).append(one)
    for group in groups.values():
        for name, values in _differences(group) if len(group) > 1 else ():
            for one, value in zip(group, values, strict=True):
                if value:
                    one.variant = f"{one.variant} / {value}" if one.variant else value
                    one.options = one.options | {name: value}
            if len({one.variant for one in group}) == len(group):
                break


def _differences(group: list[Variant]) -> Iterator[tuple[str, list[str]]]:
    if len({one.unit for one in group}) > 1:
        yield "ĐVT", [(one.unit or "").capitalize() for one in group]
    if len({(one.price, one.stock, one.sku) for one in group}) > 1:
        columns = {name: [one.attributes.get(name, "") for one in group] for name in group[0].attributes}
        for name, values in (*columns.items(), ("Nhóm", [one.category or "" for one in group])):
            if len(set(values)) == len(group) and all(0 < len(value) <= 30 for value in values):
                yield name, values
