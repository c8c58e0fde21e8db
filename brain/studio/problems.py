"""What Studio has to tell the owner. Each code has a text in both languages, so that the console can show either."""

from dataclasses import dataclass, field

from config.errors import Refusal
from config.texts import translate


def refusal(code: str, detail: str = "", kind: type[Refusal] = Refusal) -> Refusal:
    return kind(translate(f"studio.js_{code}", "en", detail=detail), code=code, detail=detail)


@dataclass
class Problem:
    """A finding of the check, in one file."""

    path: str
    code: str
    detail: str = ""
    message: str = field(init=False)

    def __post_init__(self) -> None:
        self.detail = self.detail[:300]
        self.message = translate(f"studio.js_{self.code}", "en", detail=self.detail)
