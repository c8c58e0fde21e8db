"""A reader's note on what it left out."""

from typing import Any, Self


class ReaderNote(str):
    """An English sentence that, like a `Refusal`, also has a code and details for other languages to say it by."""

    code: str
    details: dict[str, Any]

    def __new__(cls, message: str, code: str, **details: Any) -> Self:
        note = super().__new__(cls, message)
        note.code, note.details = code, details
        return note

    def as_json(self) -> dict[str, Any]:
        return {"message": str(self), "code": self.code, "details": self.details}

    @classmethod
    def from_json(cls, given: dict[str, Any]) -> Self:
        return cls(given["message"], given["code"], **given["details"])
