"""The sums that a reply may work out for itself.

Any amount is some sum of a catalogue's prices. So a total counts only the products that the conversation names, in
the quantities that it states, and adds a fee or takes off a promotion only where question or reply speaks of it.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations, product

from brain.grounding.figures import Figure, without_figures
from brain.grounding.roles import Role
from brain.grounding.spelled import DIGITS
from brain.text.words import WORD
from config.folding import fold

MAX_PRODUCTS = 4
MAX_QUANTITIES = 4
MAX_TERMS = 4  # fees, or promotions of one kind

_COUNTS = {fold(word): value for word, value in DIGITS.items() if fold(word) not in ("tu", "lam", "nham", "sau")}
_COUNTS |= {"muoi": 10, "chuc": 10, "ten": 10, "both": 2}
_QUANTITY = re.compile(
    rf"(?<![\w.,/])(?<!\bso )(?<!\bquan )(?<!\bphuong )"
    rf"x?(?P<count>[1-9]\d{{0,2}}|{'|'.join(_COUNTS)})(?:x|c|sp)?(?![\w/]|[.,]\d)"
    r"(?! ?(?:cm|m|mm|tuoi|mau|size|loai|kieu|lan|chuc|colou?rs|sizes)\b)"
    r"(?: (?:cai|chiec|doi|bo|hop|chai)\b)?(?: (?P<thing>[a-z]+))?"
)
_COMMON_WORDS = (
    "gia ban la co cua va cho shop da a chi anh em minh nay san pham ten ma size mau con hang k d vnd bao nhieu "
    "moi cai chiec hoi dap the is are of for and price costs cost name product how much q"
)
_COMMON = frozenset(_COMMON_WORDS.split())
_AFTER_RATE = re.compile(r"%(?: la| tuc| tuong duong| is)?\W{0,4}$")  # "giảm 10% (35k)"
_TOTAL = r"tong|tat ca|het(?= \d| la)|cong|thanh toan|thanh tien|total|altogether|comes to|pay"
_CUES = {
    name: re.compile(rf"\b(?:{words})\b|=")
    for name, words in {
        "total": _TOTAL,
        "fee": rf"{_TOTAL}|ship|shipping|phi|van chuyen|delivery",
        "off": "giam|khuyen mai|uu dai|chiet khau|ap ma|voucher|sale|tiet kiem|tru|discount|discounted|off|save|code",
        "gap": "them|thieu|nua|chenh|hon|more|less|cheaper|difference|another",
        "deposit": "coc|truoc|deposit|upfront",
        "tax": "vat|thue|phu thu|phu phi|tax|surcharge",
    }.items()
}


@dataclass(frozen=True, slots=True)
class PricedItem:
    price: Decimal
    words: frozenset[str]  # that name it


def item(price: Decimal, name: str) -> PricedItem:
    return PricedItem(price, naming_words(name))


def naming_words(text: str) -> frozenset[str]:
    return frozenset(word for word in WORD.findall(fold(text)) if not word.isdigit()) - _COMMON


class AllowedTotals:
    def __init__(self, items: list[PricedItem], stated: list[Figure], talk: list[str], quoted: set[Decimal]) -> None:
        """`talk` is the reply, then what led to it, newest first; `quoted` are the shop's figures that it holds."""
        self._stated = [figure for figure in stated if figure.role or figure.kind == "percent"]
        self._quoted = quoted
        exchange = fold("\n".join(talk[:2]))
        self._says = {name for name, cue in _CUES.items() if cue.search(exchange)}
        rests = [without_figures(text) for text in talk]
        named = _in_play(items, {word for rest in rests for word in WORD.findall(rest)}, quoted)
        self._names_any = bool(named)
        self._items = _by_price(named or list(dict.fromkeys(items))[:2])  # or else the best that the search found
        self._subtotals = _subtotals(self._items, _quantities(rests))

    def largest(self) -> Decimal:
        """The most that the products under discussion come to."""
        return max(self._subtotals if self._names_any else (), default=Decimal(0))

    def allow(self, figure: Figure, value: Decimal, earlier: list[Decimal]) -> bool:
        """`earlier` are the amounts that the reply has rightly given before this one."""
        if figure.role == "off":
            return value in _rounded(self._savings())
        if _AFTER_RATE.search(figure.lead) and value in _rounded(self._savings()):
            return True
        if value in _rounded(self._payable()) or ("gap" in self._says and value in self._gaps()):
            return True
        parts = earlier[-5:] if "total" in self._says else []
        return any(sum(some) == value for size in range(2, len(parts) + 1) for some in combinations(parts, size))

    def _terms(self, kind: str, *roles: Role | None) -> list[Figure]:
        terms = [figure for figure in self._stated if figure.kind == kind and figure.role in roles]
        terms = [figure for figure in terms if figure.value in self._quoted] or terms
        return list({(term.value, term.minimum): term for term in terms}.values())[:MAX_TERMS]

    def _applies(self, promotion: Figure, subtotal: Decimal) -> bool:
        """One for orders of some size applies by itself."""
        return subtotal >= promotion.minimum and ("off" in self._says or promotion.minimum > 0)

    def _cuts(self, subtotal: Decimal) -> set[Decimal]:
        rates = [term for term in self._terms("percent", "off", None) if self._applies(term, subtotal)]
        amounts = [term for term in self._terms("money", "off") if self._applies(term, subtotal)]
        cuts = {_cut(subtotal, rate) for rate in rates} | {amount.value for amount in amounts}
        both = [pair for pair in product(rates, amounts) if all(term.value in self._quoted for term in pair)]
        return cuts | {_cut(subtotal, rate) + amount.value for rate, amount in both}

    def _savings(self) -> set[Decimal]:
        return {cut for subtotal in self._subtotals for cut in self._cuts(subtotal)} | self._markdowns()

    def _payable(self) -> set[Decimal]:
        totals = set(self._subtotals)
        totals |= {subtotal - cut for subtotal in self._subtotals for cut in self._cuts(subtotal)}
        if "tax" in self._says:
            totals |= {total * (1 + tax.value / 100) for total in totals for tax in self._terms("percent", "tax")}
        if "fee" in self._says:
            totals |= {total + fee.value for total in totals for fee in self._terms("money", "fee")}
        if "deposit" in self._says:
            shares = [share.value / 100 for share in self._terms("percent", "deposit")]
            totals |= {total * part for total in totals for share in shares for part in (share, 1 - share)}
        return totals

    def _markdowns(self) -> set[Decimal]:
        """Between the old and the new price of one product."""
        return {abs(a.price - b.price) for a, b in combinations(self._items, 2) if a.words == b.words}

    def _gaps(self) -> set[Decimal]:
        thresholds = self._terms("money", "threshold")
        short = {threshold.value - subtotal for threshold in thresholds for subtotal in self._subtotals}
        return short | {abs(a.price - b.price) for a, b in combinations(self._items, 2)}


def _cut(subtotal: Decimal, rate: Figure) -> Decimal:
    return min(subtotal * rate.value / 100, rate.maximum)


def _in_play(items: list[PricedItem], words: set[str], quoted: set[Decimal]) -> list[PricedItem]:
    """Those priced in the talk, and those that it names best: "áo thun" does not bring in "áo khoác"."""
    items = list(dict.fromkeys(items))
    named = {item.words & words for item in items}
    best = {some for some in named if some and not any(some < more for more in named)}
    chosen = [item for item in items if item.price in quoted or item.words & words in best]
    chosen.sort(key=lambda item: (item.price not in quoted, -len(item.words & words)))
    return chosen


def _by_price(items: list[PricedItem]) -> list[PricedItem]:
    by_price: dict[Decimal, PricedItem] = {}
    for item in items:
        by_price.setdefault(item.price, item)
    return list(by_price.values())[:MAX_PRODUCTS]


def _quantities(talk: list[str]) -> list[tuple[int, str | None]]:
    found = [match for text in talk for match in _QUANTITY.finditer(text)]
    counts = [(_COUNTS.get(match["count"]) or int(match["count"]), match["thing"]) for match in found]
    return list(dict.fromkeys(count for count in counts if count[0] > 1))[:MAX_QUANTITIES]


def _subtotals(items: list[PricedItem], quantities: list[tuple[int, str | None]]) -> set[Decimal]:
    """ "2 áo" counts only shirts, while "2 cái" may count anything."""
    things = {word for item in items for word in item.words}
    subtotals = {Decimal(0)}
    for item in items:
        counts = {0, 1} | {count for count, thing in quantities if thing in item.words or thing not in things}
        subtotals = {subtotal + count * item.price for subtotal in subtotals for count in counts}
    return subtotals - {Decimal(0)}


def _rounded(amounts: Iterable[Decimal]) -> set[Decimal]:
    """As they are, and to the cent or, for đồng, to the thousand."""
    steps = (Decimal("0.01"), Decimal("1e3"))
    return {form for amount in amounts for form in (amount, amount.quantize(steps[amount >= 10_000], ROUND_HALF_UP))}
