"""Tells a change in the file from a change made elsewhere, by what was last applied."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Report = Callable[[str], None]


class Ledger:
    def __init__(self, applied: Json, report: Report, force: bool) -> None:
        self.applied, self.report, self.force = applied, report, force
        self.unsaved: Json = {}

    def note(self, path: str, value: Any) -> None:
        if self.applied.get(path) != value:
            self.applied[path] = self.unsaved[path] = value

    def changes(self, path: str, wanted: Json, current: Json) -> Json:
        """Those of the file's values that should be written now."""
        changes = {}
        for key, value in wanted.items():
            name = f"{path} {key}"
            if value != current.get(key):
                if not self.force and self.applied.get(name, current.get(key)) != current.get(key):
                    self.keep(name)
                    continue
                changes[key] = value
                self.report(f"set    {name}")
            self.note(name, value)
        return changes

    def note_all(self, path: str, values: Json) -> None:
        for key, value in values.items():
            self.note(f"{path} {key}", value)

    def keep(self, name: str) -> None:
        self.report(f"keep   {name} (changed since it was applied; --force overwrites)")
