"""Going live: the difference, applying it, and undoing that."""

import asyncio
import csv
from difflib import unified_diff
from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field

from adapters.events import Json
from brain.orders.wording import OrderWording
from brain.studio.pack import read_pack, rows_of
from brain.studio.problems import refusal
from config.errors import Conflict, Refusal
from config.selling import Selling
from gateway.services.knowledge.reports import ChunkEdit
from gateway.services.studio.project import Project, State, Undo, digest
from gateway.services.studio.target import Target, items_of


class Change(BaseModel):
    kind: Literal["config", "document", "template", "selling"]
    name: str
    action: Literal["add", "change", "remove"]
    replaces_own: bool = Field(description="What is live was not put there by Studio.")
    lines: list[str] = Field(description="Each begins with + or -.")
    replaced_edits: list[ChunkEdit] = Field(description="Edits made in place that it overrides. Others stay.")


class Difference(BaseModel):
    changes: list[Change]
    digest: str = Field(description="Give it to `apply`, which then applies just this.")


class ApplyResult(BaseModel):
    changed: list[str]
    kept: list[str] = Field([], description="Changed by hand since the apply, and so left alone.")


async def _compare(project: Project, state: State, target: Target) -> tuple[Json, Json, Json]:
    """The pack's items, then those that differ: as they are, and as they would be."""
    build = await project.files(state)
    pack = await asyncio.to_thread(read_pack, build)
    for path in pack.faults:  # it passed under an older version's rules
        raise refusal("damaged", path, Conflict)
    assert state.build
    items = items_of(pack, build, state.build.spec)
    live = await target.read(list(items | state.applied))
    after = {}
    for key, now in live.items():
        wanted, kind = items.get(key), key.partition(" ")[0]
        # What the pack has not changed since the last apply, or no longer sets, stays as the owner has it.
        is_news = wanted != state.applied.get(key) or (kind == "document" and now is None)
        if not _is_same(key, wanted, now) and is_news and (wanted is not None or kind != "config"):
            after[key] = wanted
    return items, {key: live[key] for key in after}, after


def _is_same(key: str, one: Any, other: Any) -> bool:
    """A document's edits in place outlast its versions, and so make no difference."""
    return bool(one["file"] == other["file"] if key.startswith("document ") and one and other else one == other)


def _digest(before: Json, after: Json) -> str:
    return digest(orjson.dumps([before, after], option=orjson.OPT_SORT_KEYS).decode())[:32]


async def difference(project: Project, state: State, target: Target) -> Difference:
    _, before, after = await _compare(project, state, target)
    changes, language = [], state.spec.language if state.spec else "vi"
    for key, new in after.items():
        (kind, name), old = key.split(" ", 1), before[key]
        sides = (_fees(value, language) if kind == "selling" else _lines(kind, value) for value in (old, new))
        lines = list(unified_diff(next(sides), next(sides), n=0))[2:]
        replaced = []
        if kind == "document" and old:
            replaced = await target.documents.overridden(name, new and new["file"])
        change = {
            "kind": kind,
            "name": name,
            "action": "add" if old is None else "remove" if new is None else "change",
            "replaces_own": bool(replaced) or not (old is None or _is_same(key, old, state.applied.get(key))),
            "replaced_edits": replaced,
            "lines": [line for line in lines if line[0] in "+-"],
        }
        changes.append(Change.model_validate(change))
    return Difference(changes=changes, digest=_digest(before, after))


def _lines(kind: str, value: Any) -> list[str]:
    if value is None:
        return []
    if kind == "document":
        return _rows(value["file"])
    if kind == "template":
        others = {name: part for name, part in value.items() if name not in ("name", "content")}
        return [value["content"], *_lines("", others)]
    if isinstance(value, dict):
        return [f"{name}: {', '.join(_lines('', part))}" for name, part in value.items() if part not in ([], {})]
    return list(value) if isinstance(value, list) else str(value).splitlines()


def _fees(rules: Json | None, language: str) -> list[str]:
    selling = Selling.model_validate({"shipping": rules or {}})
    places = [f"{zone.name}: {', '.join(zone.places)}" for zone in selling.shipping.zones if zone.places]
    return [*OrderWording(selling, language).shipping_rules().splitlines(), *places]


def _rows(text: str) -> list[str]:
    try:
        return [" · ".join(filter(None, row)) for row in rows_of(text)[1:]]
    except csv.Error:  # the owner has uploaded another file under its name
        return text.splitlines()


async def apply(project: Project, target: Target, seen: str) -> ApplyResult:
    async with project.held() as state:
        items, before, after = await _compare(project, state, target)
        if seen != _digest(before, after):
            raise refusal("stale_difference", kind=Conflict)
        if not after:
            return ApplyResult(changed=[])
        # The way back is saved first, so that it also leads back from an apply that a crash cuts in half.
        earlier, undo = state.undo, Undo(before=before, after=after, applied_before=state.applied)
        if earlier and not earlier.finished:
            done = {key: value for key, value in earlier.after.items() if _is_same(key, before.get(key, value), value)}
            undo.before, undo.after = before | {key: earlier.before[key] for key in done}, done | after
        state.undo = undo
        await project.save(state)
        try:
            await target.write(after)
        except Refusal:
            await _put_back(target, before, after)
            state.undo = earlier
            await project.save(state)
            raise
        state.applied, undo.finished = items, True
        await project.save(state)
        return ApplyResult(changed=list(after))


async def undo(project: Project, target: Target) -> ApplyResult:
    async with project.held() as state:
        if not state.undo:
            raise refusal("nothing_to_undo", kind=Conflict)
        outcome = await _put_back(target, state.undo.before, state.undo.after)
        state.applied, state.undo = state.undo.applied_before, None
        await project.save(state)
        return outcome


async def _put_back(target: Target, before: Json, after: Json) -> ApplyResult:
    live = await target.read(list(before))
    # Removing a document would take its edits with it.
    back = {
        key: value
        for key, value in before.items()
        if (live[key] == after[key] if value is None else _is_same(key, live[key], after[key]))
    }
    await target.write(back)
    kept = [key for key in before if key not in back and not _is_same(key, live[key], before[key])]
    return ApplyResult(changed=list(back), kept=kept)
