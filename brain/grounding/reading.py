"""A reply or a message as the check reads it: its figures, the goods that it names, and the words around them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from brain.catalogue.product_words import UNITS, tokens_of, words_of
from brain.grounding.figures import Figure, read_in_place
from brain.grounding.goods import MentionFinder, NamedGoods
from brain.grounding.variants import Variants
from brain.orders.quantities import converted, measure_of, quantities_in
from brain.text.language import language_of
from config.folding import fold

Chain = list[NamedGoods]  # listed together, as in "size S, M và L"

# Once folded, other words would pass for these. They are put in capitals, which no pattern reads.
_CUES = "còn đã bao chưa từ đơn đang khi nếu hết thêm tổng phí cọc gốc cũ mã giá sẵn trừ bớt mức nên sẽ đổi"
_SPELLINGS = {fold(word): word for word in _CUES.split()}
_LOOKALIKE = re.compile(rf"\b(?:{'|'.join(_SPELLINGS)})\b")
_SENTENCE_END = re.compile(r"(?<!\btp)(?<!\bq)[.!?]+(?!\w)|\n")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|[,;](?!\d)|[()•|]| [-–—] (?!§)| (?=(?:nhung|but|chu khong) )")
_RUN = re.compile(r"([§@])\1*")
_LISTING = re.compile(
    r"(?:[\s,/&+()@%-]|\b(?:va|voi|hoac|hay|lan|cung|den|and|or|to|the|an?|nay|goi|hop|chai|hu|tui)\b)*"
)
_STOCK_VERB = re.compile(r"\b(?:con|het|san|co|available in|out of|stock in|have)(?: (?:du|hang|lai|moi|cac|the))* $")
_AFTER_AMOUNT = re.compile(r"§(?:/\w+)? ?(?P<link>cho|for(?: the| an?)?|/|\(|la|voi)? ?$")
_CLAIM = r"§|\b(?:con|het|co san|in stock|available|sold out|out of stock)\b"
_SOON_CLAIMED = re.compile(r"(?:[ :(]+[^\s,.;§]+){0,4}?[ :(]+(?:§|(?:còn|hết|con|het|is|are)\b)| ?(?:và|and|\+) ")
_RANGE_UNIT = re.compile(r" ?(?:[-–]|đến|to) ?[\d.,]+ ?([^\W\d]+)")
_AFTER_SIZES = re.compile(r"\b(?:sizes?|sz|cỡ|còn) (?:\d{1,3},? (?:(?:và|với|hoặc|and|or) )?){1,12}$")
_DONG = re.compile(r"(?<=\d) ?đ\b")
_ANYTHING = re.compile("")
_DENIED = re.compile(r"\b(?:khong|ko|chua|chang|not|no|never|cannot|\w+n['’]t)(?: (?!thi\b|nen\b|la\b)\S+){0,4} $")
_UNSURE = re.compile(
    r"\b(?:neu|khi|lieu|bao gio|xem|hoi|muon|if|when|once|whether|until|as soon as|after|before)\b(?!.*\b(?:thi|la)\b)"
    r"|\b(?:chua|khong)(?: the| dam)? (?:BAO|bao|noi|chac|khang dinh|biet|ro|xac nhan)\b(?! (?:gom|ship))"
    r"|\b(?:kiem tra|check)(?: (?!thi\b|thay\b|roi\b|and\b)\S+){0,2} $"
)
_ASKS = re.compile(
    r"(?:(?!\b(?:chi|anh|ban|minh|you)\b).)*?"
    r"(?:\?|\bhay (?:khong|chua)\b|\b(?:khong|ko|chua)(?: (?:a|ha|vay|chi|anh|ban))*\W*$)"
)


class ReadText:
    def __init__(
        self,
        text: str,
        shop: Variants | None,
        earlier: Sequence[Sequence[NamedGoods]] = (),
        *,
        is_customers: bool = False,
    ) -> None:
        """`earlier` has the mentions of each message before it, newest first."""
        self.is_english = text.count(" ") > 4 and language_of(_DONG.sub("", text)) == "en"
        self.text, figures = read_in_place(text)
        words = self.text.split()
        self._is_accented = not is_customers and 4 * sum(not word.isascii() for word in words) > len(words)
        figures = [one for one in figures if not (one.kind == "money" and self._is_a_measure(one))]
        self.figures = [one for one in figures if not (shop and self._is_in_a_name(one, shop))]
        self.amounts = [one for one in self.figures if one.is_amount or one.kind == "slang"]
        hidden = _covered(self.text, [one.span for one in self.amounts], "§")
        hidden = _covered(hidden, [one.span for one in self.figures if one.kind in ("number", "gift")], "¤")
        self._all: list[NamedGoods] = []
        if shop:
            is_exact = self.is_english or self._is_accented
            claims = _ANYTHING if is_customers else _SOON_CLAIMED
            found = MentionFinder(shop, hidden, claims, earlier, is_exact).mentions()
            others = [at.span() for at in shop.other_names.finditer(fold(hidden))] if found else []
            self._all = [
                one for one in found if not any(start <= one.start and one.end <= end for start, end in others)
            ]
        self.mentions = [one for one in self._all if not (one.is_replaced or one.is_gift)]
        self.folded = _LOOKALIKE.sub(self._told_apart, fold(hidden))
        # Folded, with "§" for amounts and "@" for goods, so that no word of a name is taken for a cue.
        self.plain = _covered(self.folded, [(one.start, one.end) for one in self._all], "@")
        self._sentences = [0, *(end.end() for end in _SENTENCE_END.finditer(self.plain)), len(self.plain) + 1]
        self._clauses = [0, *(end.end() for end in _CLAUSE_END.finditer(self.plain)), len(self.plain) + 1]
        for mention in self.mentions:
            self._weigh(mention)

    def _told_apart(self, word: re.Match[str]) -> str:
        written = self.text[word.start() : word.end()]
        is_other = written != _SPELLINGS[word[0]]
        is_polite = word[0] == "da" and not self.text[: word.start()][-2:].strip(" .!\n")
        return word[0].upper() if is_other and (self._is_accented or is_polite or not written.isascii()) else word[0]

    def _is_a_measure(self, figure: Figure) -> bool:
        """As the first number of "6.000-6.500mAh" is."""
        unit = _RANGE_UNIT.match(self.text, figure.span[1])
        return bool(unit and not figure.key and fold(unit[1]) in UNITS)

    def _is_in_a_name(self, figure: Figure, shop: Variants) -> bool:
        """As in "Tivi 4K", "son 999" or "nồi 5 lít"."""
        if figure.kind == "money" and not figure.key and figure.text.isdigit():
            return shop.has_phrase(words_of([figure.text]))  # "bản 20000"
        if not (figure.kind in ("bare", "slang") or re.fullmatch(r"\d\d?k", figure.text)):
            return False
        start, end = figure.span
        own, before = words_of(tokens_of(figure.text)), words_of(tokens_of(self.text[max(0, start - 20) : start]))
        if figure.kind == "slang" or (figure.value <= 8000 and figure.kind == "money"):
            return shop.has_phrase(own)
        if _AFTER_SIZES.search(self.text, 0, start) and shop.has_phrase(own):
            return True
        after = words_of(tokens_of(self.text[end : end + 20]))
        return any(shop.has_phrase(phrase) for phrase in (before[-1:] + own, own + after[:1]) if phrase != own)

    def _weigh(self, mention: NamedGoods) -> None:
        """Gives goods that are sold by weight or length the quantity in their clause."""
        if mention.variants and measure_of(unit := mention.variants[0].unit):
            start, end = self.clause(mention.start)
            start = max([start, *(one.end for one in self.mentions if one.end <= mention.start)])
            for text in (self.text[start : mention.end], self.text[mention.end : end]):
                for asked, _ in quantities_in(text, [unit]):
                    if quantity := converted(asked, unit):
                        mention.quantity = quantity
                        return

    def sentence(self, at: int) -> tuple[int, int]:
        place = bisect_right(self._sentences, at)
        return self._sentences[place - 1], self._sentences[place]

    @property
    def clauses(self) -> list[tuple[int, int]]:
        return list(pairwise(self._clauses))

    def clause(self, at: int) -> tuple[int, int]:
        place = bisect_right(self._clauses, at)
        return self._clauses[place - 1], self._clauses[place]

    def words(self, start: int, end: int) -> str:
        """The plain text there, with one sign for each amount or mention."""
        return _RUN.sub(r"\1", self.plain[start:end])

    def before(self, at: int) -> str:
        """In its clause."""
        return self.words(max(self.clause(at)[0], at - 200), at)

    def after(self, at: int) -> str:
        return self.words(at, min(self.clause(max(0, at - 1))[1], at + 200))

    def is_denied(self, at: int) -> bool:
        return bool(_DENIED.search(self.before(at)))

    def is_unsure(self, start: int, end: int) -> bool:
        """Whether it is asked, supposed, or yet to be looked into."""
        return bool(_UNSURE.search(self.before(start)) or _ASKS.match(self.after(end)))

    def affirms(self, start: int, end: int) -> bool:
        return not (self.is_denied(start) or self.is_unsure(start, end))

    def opening(self, mention: NamedGoods) -> int:
        """Where its words begin, with those that it replaces and that stand right before it."""
        start = mention.start
        for one in reversed(self._all):
            if one.is_replaced and 0 <= start - one.end <= 2:
                start = one.start
        return start

    @cached_property
    def chains(self) -> list[Chain]:
        chains: list[Chain] = []
        for mention in self.mentions:
            if chains and _LISTING.fullmatch(self.plain, chains[-1][-1].end, mention.start):
                chains[-1].append(mention)
            else:
                chains.append([mention])
        return [part for chain in chains for part in self._parted(chain)]

    def _parted(self, chain: Chain) -> list[Chain]:
        """In "còn size S, size M hết", each size has its own claim."""
        before = self.words(max(0, (start := self.opening(chain[0])) - 40), start)
        before += "" if chain[0].quantity is None or not re.search(r"\b(?:dung|them) $", before) else "con "
        is_priced = _AFTER_AMOUNT.search(before)
        if len(chain) < 2 or not (is_priced or _STOCK_VERB.search(before)):
            return [chain]
        if not re.search(_CLAIM, self.after(chain[-1].end)):
            return [chain]
        commas = [at for at in range(1, len(chain)) if "," in self.plain[chain[at - 1].end : chain[at].start]]
        cut = commas[-1] if commas else len(chain) - 1 if is_priced else 0
        return [chain[:cut], chain[cut:]] if cut else [chain]

    def chain_before(self, at: int) -> Chain | None:
        return next((chain for chain in reversed(self.chains) if chain[-1].end <= at), None)

    def chain_after(self, at: int) -> Chain | None:
        return next((chain for chain in self.chains if chain[0].start >= at), None)

    def own_goods(self, start: int, end: int) -> Chain | None:
        """Those that an amount's own clause gives it for: "áo thun 180k", or "180k cho size M"."""
        before, after = self.chain_before(start), self.chain_after(end)
        before = before if before and before[-1].end > self.clause(start)[0] else None
        if after:
            link = _AFTER_AMOUNT.fullmatch("§" + self.words(end, self.opening(after[0])))
            has_its_own = re.match(r"(?:(?! va | and ).)*§", self.after(after[-1].end))
            is_same = not before or Variants.share_a_product(before[-1].unnarrowed, after[0].unnarrowed)
            is_taken = before and "§" in self.plain[before[-1].end : start]
            if link and not has_its_own and (is_same or is_taken or link["link"] in ("cho", "for", "for the")):
                return after[:1] if link["link"] == "/" else after
            if not before and not has_its_own and after[0].start < self.clause(start)[1]:
                return None if "§" in self.plain[end : after[0].start] else after
        return before

    def earlier_goods(self, at: int) -> list[Chain]:
        """What a clause that names no goods may be about: the last named, or those of which nothing is claimed yet."""
        found: list[Chain] = []
        for chain in reversed(self.chains):
            if chain[-1].end > at:
                continue
            if found and (
                chain[0].start < self.sentence(found[0][0].start)[0]
                or re.search(_CLAIM, self.plain[chain[-1].end : found[-1][0].start])
            ):
                break
            found.append(chain)
        return found


def _covered(text: str, spans: list[tuple[int, int]], sign: str) -> str:
    letters = list(text)
    for start, end in spans:
        letters[start:end] = sign * (end - start)
    return "".join(letters)
