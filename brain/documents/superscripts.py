"""Decides what raised digits mean from the text around them: cents, a power, a unit or a note's mark."""

import re
import unicodedata

from brain.documents.marks import RAISED_DIGITS

_RAISED = re.compile(f"⁽([^⁽⁾]{{1,20}})⁾|[{RAISED_DIGITS}]+")
_FIGURE = re.compile(r"(?P<before>[$€£] ?)?(?P<number>\d(?:[\d.,]*\d)?)(?P<point>[.,])? ?(?P<after>[$€£])?$")
_CURRENCY = re.compile(r" ?(?:[$€£]|usd|eur)", re.IGNORECASE)
_SQUARED = re.compile(r"(?<![^\W\d])(?:[kcdm]?m|ft|in|inch|yd|mét|[a-ce-jl-z])$", re.IGNORECASE)


def resolve(text: str, *, keep_notes: bool) -> str:
    """A note's mark becomes " [1]", or goes if it would spoil a cell's value."""
    result, done = "", 0
    for found in _RAISED.finditer(text):
        result += text[done : found.start()]
        done = found.end()
        before, after = text[max(0, found.start() - 30) : found.start()], text[done : done + 5]
        digits = unicodedata.normalize("NFKC", found[1] or found[0])
        if not found[1] and (cents := _cents(before, digits, after)):
            result = result[: -cents[0]] + cents[1]
        elif not found[1] and (reading := _other_than_note(before, found[0], digits, after)):
            result += reading
        else:
            result += f" [{digits}]" * keep_notes + " " * (after[:1].isalnum() and not re.match(r"[đk]\b", after))
    return result + text[done:]


def _cents(before: str, digits: str, after: str) -> tuple[int, str] | None:
    """For "$19⁹⁹" or "350⁰⁰⁰đ": how many characters before the raised digits to replace, and the whole figure."""
    figure = _FIGURE.search(before)
    if not figure:
        return None
    number = figure["number"]
    is_foreign = figure["before"] or figure["after"] or _CURRENCY.match(after)
    is_small = number.isdecimal() and len(number) <= 3 and (number != "10" or digits[0] not in "1")
    if digits == "000" and re.fullmatch(r"\d{1,3}(?:[.,]\d{3})*", number):
        point = "," if "," in number else "."
    elif len(digits) == 2 and (is_foreign or is_small) and not re.search(r"[.,]\d\d?$", number):
        point = "," if "." in number else "."
    else:
        return None
    return len(figure[0]), f"{figure['before'] or ''}{number}{point}{digits}{figure['after'] or ''}"


def _other_than_note(before: str, raised: str, digits: str, after: str) -> str:
    is_inside_word = before[-1:].isalpha() and after[:1].isalpha() and not re.search(r"\d ?[đk]$", before)
    if digits == "0" and before[-1:].isdecimal():
        return "°"
    if re.match(r"[/⁄][\d₀-₉]", after):
        return f" {digits}"
    if len(digits) == 2 and re.search(r"\d[hg]$", before):
        return digits  # the minutes of 8h30
    if re.search(r"(?<![\d.,$€£])10$", before) and int(digits[:3]) > 2:
        return f"^{digits}"
    if (digits in ("2", "3") and _SQUARED.search(before)) or is_inside_word or "⁻" in before[-1:] or "⁺" in after[:1]:
        return raised
    return ""
