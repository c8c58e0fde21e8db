"""What one file may cost, and the refusals that all formats share."""

from config.errors import Refusal, TooLarge

MAX_FILE_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_PAGES = 2_000
MAX_ROWS = 200_000
MAX_CELLS = 5_000_000
MAX_CHARACTERS = 60_000_000
MAX_MEMORY_BYTES = 2 * 2**30
MAX_CPU_SECONDS = 90
MAX_SECONDS = 600
MAX_AT_ONCE = 2


def past_limit(what: str) -> TooLarge:
    return TooLarge(f"The file {what}. Split it into smaller files.")


def broken(kind: str) -> Refusal:
    return Refusal(f"The file is broken: it cannot be opened as {kind}. Save or export it again.", code="broken")


def encrypted() -> Refusal:
    return Refusal("The file is encrypted. Save a copy without the password.", code="encrypted")


def scanned() -> Refusal:
    return Refusal(
        "The file is scanned: it has pictures but no text. Upload the original, or run OCR on it first.", code="scanned"
    )


class ReadBudget:
    """Counts as a file is read, so that one past a limit is refused before the rest of it costs anything."""

    def __init__(self) -> None:
        self._rows = self._cells = self._characters = 0

    def spend(self, *, rows: int = 0, cells: int = 0, characters: int = 0) -> None:
        self._rows += rows
        self._cells += cells
        self._characters += characters
        if self._rows > MAX_ROWS:
            raise past_limit(f"has more than {MAX_ROWS:,} rows")
        if self._cells > MAX_CELLS:
            raise past_limit(f"has more than {MAX_CELLS:,} cells")
        if self._characters > MAX_CHARACTERS:
            raise past_limit(f"gives more than {MAX_CHARACTERS:,} characters of text")
