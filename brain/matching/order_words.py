"""Parts the words that say how an order changes from those that name its goods."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from brain.catalogue.budgets import with_figures
from brain.catalogue.product_words import ProductWords, tokens_of, words_of
from brain.orders.quantities import with_weights_in_grams
from brain.text.cues import Cue, as_typed, clauses_of, cues_in, without
from brain.text.money import find_amounts
from brain.text.phrases import Word
from brain.text.words import spelled_in_place
from config.folding import align_for_folding, fold

_COUNT = re.compile(r"(?<!size)(?<!số)(?<!so)(?<!màu)(?<!mau)(?<!loại)(?<!loai) (?=\d (?!\d)\w)", re.IGNORECASE)
_SHADE = re.compile(r"(\b\d [^\W\d]+ )(0\d)\b")  # "1 cây 06" counts nothing twice
# These read folded text.
_EACH = re.compile(r"\bmoi (?:loai|thu|mon|mau|vi|size|cai) (\d|mot)(?: (?:cai|chiec|hop|chai|goi|bo|doi))?\b")
_ALL = re.compile(r"\bca (2|3|hai)(?: (?:cai|loai|mon|mau))?\b")
_MAY_I = re.compile(r"(?: (?:co )?duoc khong| duoc chu)(?: \w+)?\W*$")
_COULD_YOU = re.compile(r"(?:\w+ )?co the (.+) khong(?: \w+)?\W*")
_AFTER_A_COUNT = re.compile(r"(?:\d|\b(?:mot|hai|lay|them)) $")
_ONE_MORE = re.compile(r"\bnua(?: (?:nhe|nha|di|a|shop|em|e|luon))*\W*$|^\W*(?:va|voi|kem) ")
_GIVE_ME = re.compile(
    r"^(?:(?:ok|oke|vay|the|thoi|da|shop|em|oi) )*(?:cho|gui|ship) (?:minh|em|e|chi|c|anh|a|toi|co|chu) "
)
_SHOW_ME = re.compile(r"\b(?:hoi|xem|xin|biet|coi)\b")
_RETHOUGHT = re.compile(r"^(?:(?:a|ah|ma|vay|the|thui) )*thoi\b")
_OUT = re.compile(r"(?<=\w) ra\b")  # "bỏ áo ra"
_NUMBERS = {"mot": 1, "hai": 2}


@dataclass(slots=True)
class OrderWords:
    text: str = ""  # what is to be taken, added or changed to
    asks: set[str] = field(default_factory=set)  # "add" or "instead", where they hold for all of it
    removed: list[tuple[str, bool]] = field(default_factory=list)  # what is given up, and whether only in part
    swapped: str = ""  # the A of "đổi A sang B"
    price: Decimal | None = None  # "cái 490k"
    each: int = 0  # "mỗi loại 2 cái"
    of: int = 0  # "cả 3"
    may_take: bool = False  # "cho mình ...", which may as well ask to see it
    opens: bool = False  # with "lấy", or "cho mình"
    points: bool = False  # "cái đó"
    is_only: bool = False  # the rest of the draft is given up
    is_rethought: bool = False  # "à thôi, ..."
    is_conditional: bool = False
    is_change: bool = False


def read_order_words(text: str, shop: ProductWords, *, has_draft: bool) -> OrderWords:
    words, typed = OrderWords(), text
    text = align_for_folding(with_weights_in_grams(as_typed(spelled_in_place(text), typed)))
    text = _SHADE.sub(r"\1size \2", text)
    words.is_rethought = has_draft and bool(_RETHOUGHT.match(fold(text)))
    if len(amounts := list(find_amounts(text))) == 1 and amounts[0].value >= 1000:
        before = text[: amounts[0].start]
        if found := re.search(r"\b(?:cai|loai|mau|con|hop|chai|bo|goi|ban|size)( gia)? $", fold(before)):
            words.price, text = (
                amounts[0].value,
                before[: found.start(1) if found[1] else None] + text[amounts[0].end :],
            )
    if found := _ALL.search(fold(text)):
        words.each, words.of = 1, _NUMBERS.get(found[1]) or int(found[1])
        text = text[: found.start()] + text[found.end() :]
    if found := _EACH.search(fold(text)):
        words.each, text = _NUMBERS.get(found[1]) or int(found[1]), text[: found.start()] + text[found.end() :]
    words.text = " ".join(_read_clause(clause.strip(), words, shop, has_draft) for clause in clauses_of(text)).strip()
    words.text = as_typed(words.text, typed)
    words.may_take |= bool(_GIVE_ME.match(fold(text))) and not _SHOW_ME.search(fold(text))
    words.opens = words.may_take or any(cue.label == "take" and cue.start < 12 for cue in cues_in(text, "changes"))
    if _ONE_MORE.search(fold(words.text)) and not re.search(r"\bthem\b", fold(words.text)) and not words.removed:
        words.asks.add("add")
    return words


def says_both(text: str) -> bool:
    return bool(_ALL.search(fold(text)) or re.search(r"\bmoi (?:thu|mon) (?:\d|mot)\b", fold(text)))


def parted_at_counts(text: str) -> str | None:
    """Gives "lấy 1 đen, 1 trắng" for "lấy 1 đen 1 trắng"."""
    first, *rest = _COUNT.split(f" {with_figures(text)}")
    return f"{first} {', '.join(rest)}" if len(rest) > 1 else None


def _read_clause(clause: str, words: OrderWords, shop: ProductWords, has_draft: bool) -> str:
    """Gives what is left of it, in the words that look-ups know."""
    if has_draft and (could := _COULD_YOU.fullmatch(fold(clause))) and cues_in(could[1], "changes"):
        clause = clause[could.start(1) : could.end(1)]
    cues = [cue for cue in cues_in(clause, "changes") if _is_meant(cue, clause, shop)]
    labels = {cue.label for cue in cues}
    if labels & {"take", "instead", "remove", "less"} and (found := _MAY_I.search(fold(clause))) and "if" not in labels:
        return _read_clause(clause[: found.start()], words, shop, has_draft)
    words.points |= "this" in labels
    words.may_take |= "buy" in labels and ("this" in labels or len(clause.split()) <= 3)
    words.is_only |= "only" in labels
    words.is_conditional |= "if" in labels
    if has_draft and (removal := next((cue for cue in cues if cue.label in ("remove", "less")), None)):
        end = next((cue.start for cue in cues if cue.start > removal.start and cue.label in ("take", "instead")), None)
        words.removed.append((_OUT.sub("", without(clause[:end], [removal])), removal.label == "less"))
        return _read_clause(clause[end:], words, shop, has_draft) if end else ""
    change = next((cue for cue in cues if cue.label == "instead"), None)
    to = next((cue for cue in cues if change and cue.label == "to" and cue.start > change.end), None)
    if has_draft and change and to:
        old = clause[change.end : to.start]
        words.swapped = without(old, [cue for cue in cues_in(old, "assent") if cue.label == "filler"])
        words.is_change = True
        return f"{clause[: change.start]} đổi sang {clause[to.end :]}"
    reworded = {"idle": "", "only": "lấy", "total": "tổng", "instead": "đổi sang" if has_draft else None}
    for cue in reversed(cues):
        if (plain := reworded.get(cue.label)) is not None:
            clause = f"{clause[: cue.start]}{plain}{clause[cue.end :]}"
    return clause


def _is_meant(cue: Cue, clause: str, shop: ProductWords) -> bool:
    """Without diacritics, "bo" and "doi" may count goods, and "sua" or "bot" may name them."""
    if not cue.is_guessed or cue.label not in ("remove", "less", "instead", "if"):
        return True
    opening = words_of(tokens_of(clause[cue.start :]))[:2]
    is_counting = bool(_AFTER_A_COUNT.search(fold(clause[: cue.start])))
    if not (is_counting or shop.has_phrase(opening)) and _has_an_object(clause[cue.end :], shop):
        return True
    return not (is_counting or shop.has_phrase(opening) or (opening[0].plain != "doi" and _is_sold(opening[0], shop)))


def _has_an_object(rest: str, shop: ProductWords) -> bool:
    """Whether what follows makes it a verb: "bo cai bat", "bo ao ra"."""
    words = words_of(tokens_of(rest))
    if len(words) < 2:
        return False
    is_sent_away = _is_sold(words[0], shop) and any(word.plain in ("di", "ra") for word in words[-3:])
    return words[0].plain in ("cai", "chiec", "mon", "con") or is_sent_away


def _is_sold(word: Word, shop: ProductWords) -> bool:
    return bool(shop.holding([word], at_start=True).any())
