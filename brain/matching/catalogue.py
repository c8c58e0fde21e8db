"""Price and stock from the shop's catalogue: only when one product is named and nothing else is asked."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, takewhile

from brain.catalogue.variant import Variant
from brain.knowledge.hits import IndexEntry
from brain.text.language import language_of
from brain.text.phrases import Phrasing, Word, clauses
from brain.text.questions import Question, question_of, read_question
from brain.text.signals import courtesy_of
from brain.text.terms import term as stem
from brain.types import Message

_CANDIDATES = 25  # names that are compared word by word
_LONGEST_SKU = 6  # words
_LONGEST_QUESTION = 300  # characters; a longer message asks more than a price
_FOLLOW_UP_REACH = 8  # messages
_ASKABLE = frozenset({"price", "stock", "size", "colour", "ask_amount"})
_SKU_LEADS = frozenset({"ma", "sku", "code"})
MODEL_WORDS = frozenset({"pro", "max", "plus", "mini", "ultra", "lite", "air", "se", "combo", "set"})
_GARMENTS = frozenset({"ao", "quan"})  # "sơ mi" is "áo sơ mi"
_VARIANT_LABELS = frozenset({"size", "mau", "color", "colour"})
_NOT_ITS_PRICE = frozenset({"phi", "cuoc", "don", "fee", "fees", "charge"})
_OTHER_PRODUCT = frozenset({"khac", "kia", "other", "another"})
_HIDDEN_NOUNS = frozenset({"vay", "quan", "tui", "nen", "the", "ban", "day", "do"})
_TAKING = frozenset({"lay", "mua", "take", "want"})
_STOCK_WORDS = frozenset({"con", "co", "het", "have", "got", "come", "sell", "ban", "available"})
_SIZE = re.compile(r"x*[sml]|\dxl|\d{2}|size|freesize")


@dataclass(slots=True)
class CatalogueItem:
    source: IndexEntry
    variant: list[Word]
    name: tuple[Word, ...]
    code: str  # its SKU, without spaces

    @classmethod
    def of(cls, source: IndexEntry, product: Variant) -> "CatalogueItem":
        code = "".join([word.plain for word in words_in(product.sku or "")])
        return cls(source, option_words(product.variant or ""), name_words(product.name), code)

    @property
    def product(self) -> Variant:
        """As it sells now: its entry follows the day and the stock."""
        assert self.source.chunk.product
        return self.source.chunk.product


@dataclass(slots=True, eq=False)
class Family:
    """The variants that share one name."""

    name: list[Word]
    items: list[CatalogueItem] = field(default_factory=list)
    variant_words: set[Word] = field(default_factory=set)


@dataclass(slots=True)
class Offer:
    items: list[CatalogueItem]
    clear: bool


@dataclass(slots=True)
class _Mention:
    family: Family
    places: set[int]
    certain: bool
    item: CatalogueItem | None = None  # named by its SKU
    whole: bool = True
    is_likely: bool = True  # more than one stray word of the name, as "hóa đơn" has of "Đầm hoa"


def words_in(text: str) -> list[Word]:
    return [word for part in clauses(text) for word in part.words]


@lru_cache(maxsize=1024)  # variants share their names, and products their options
def name_words(name: str) -> tuple[Word, ...]:
    return tuple(stemmed(words_in(name)))


@lru_cache(maxsize=1024)
def option_words(label: str) -> list[Word]:
    return stemmed([word for word in words_in(label) if word.plain not in _VARIANT_LABELS])


def stemmed(words: list[Word]) -> list[Word]:
    return [word if word.marks else Word(stem(word.plain), 0) for word in words]


def among(word: Word, listed: Iterable[Word]) -> bool:
    return any(word.may_be(other) for other in listed)


class Catalogue:
    def __init__(self, sources: Iterable[IndexEntry], earlier: "Catalogue | None" = None) -> None:
        """What an `earlier` one has read is not read again."""
        known = earlier._items if earlier else {}
        self._items: dict[int, CatalogueItem] = {}  # by the identity of their source
        families: dict[tuple[Word, ...], Family] = {}
        self._named: dict[str, list[Family]] = defaultdict(list)
        self._skus: dict[str, list[tuple[Family, CatalogueItem]]] = defaultdict(list)
        for source in sources:
            if (product := source.chunk.product) is None:
                continue
            item = self._items[id(source)] = known.get(id(source)) or CatalogueItem.of(source, product)
            if (family := families.get(item.name)) is None:
                family = families[item.name] = Family(list(item.name))
                for plain in {word.plain for word in item.name}:
                    self._named[plain].append(family)
            family.items.append(item)
            family.variant_words.update(item.variant)
            if product.sku:
                self._skus[item.code].append((family, item))

    def offers(self, text: str, subject: Callable[[], Family | None]) -> list[Offer]:
        """What may answer the question, best first. `subject` finds the product under discussion."""
        if not self._named or len(text) > _LONGEST_QUESTION:
            return []
        parts = clauses(text)
        mentions = self._mentions(parts)
        offers = [_offer(mention, parts, text) for mention in mentions[:3] if mention.is_likely]
        if not any(mention.certain for mention in mentions) and (family := subject()):
            follow_up = _offer(_Mention(family, set(), True), parts, text)
            if follow_up.clear:
                offers.insert(0, follow_up)
        return offers

    def subject(self, history: list[Message], referral: str | None) -> Family | None:
        """The one product last spoken of, unless the talk may since have moved to another."""
        if not self._named:
            return None
        for message in reversed(history[-_FOLLOW_UP_REACH:]):
            if message.role == "assistant":
                continue
            if message.content_type not in ("text", "button") or len(message.text) > _LONGEST_QUESTION:
                return None
            parts = clauses(message.text)
            if courtesy_of(parts):
                continue
            if message.role == "staff":
                return self._only_product(message.text)
            mention = next((mention for mention in self._mentions(parts) if mention.certain), None)
            rest = _rest(parts, mention.places | _variant_places(mention, parts) if mention else set(), message.text)
            unlisted = [term for term in rest.topic if not term.label and not _SIZE.fullmatch(term.name.split(":")[0])]
            if mention:
                return None if unlisted else mention.family
            details = {label for label in rest.labels if not label.startswith(("colour.", "number", "ask_way"))}
            if unlisted or not rest.labels or details - _ASKABLE or _may_name_another(rest):
                return None
        return self._only_product(referral) if referral and len(history) <= _FOLLOW_UP_REACH else None

    def _only_product(self, text: str) -> Family | None:
        parts = clauses(text[:2000])
        named = [mention for mention in self._mentions(parts, every=True) if mention.whole]
        # "Áo thun" within "Áo thun polo" is no second product.
        distinct = {one.family for one in named if not any(one.places < other.places for other in named)}
        return distinct.pop() if len(distinct) == 1 else None

    def _mentions(self, parts: list[Phrasing], *, every: bool = False) -> list[_Mention]:
        typed = [word for part in parts for word in part.words]
        by_sku = self._by_sku(typed)
        if by_sku and not every:
            return by_sku
        words = stemmed(typed)
        shared = Counter(chain.from_iterable(self._named.get(plain, ()) for plain in {word.plain for word in words}))
        nearest = heapq.nlargest(_CANDIDATES, shared, key=lambda family: (shared[family], -len(family.name)))
        mentions = [mention for family in nearest if (mention := _by_name(family, words)).places]
        mentions.sort(key=lambda mention: (len(mention.places), mention.whole), reverse=True)
        for place, mention in enumerate(mentions):
            tied = len(mentions) > 1 and len(mentions[1].places) == len(mention.places)
            mention.certain &= place == 0 and (not tied or (mention.whole and not mentions[1].whole))
        return by_sku + mentions

    def _by_sku(self, words: list[Word]) -> list[_Mention]:
        mentions = []
        for start in range(len(words)):
            for end in range(min(len(words), start + _LONGEST_SKU), start, -1):
                code = "".join(word.plain for word in words[start:end])
                if not (holders := self._skus.get(code)):
                    continue
                led = start > 0 and words[start - 1].plain in _SKU_LEADS
                # A short or all-digit code may as well be a size, a price or a word.
                if led or (len(code) >= 3 and not code.isdigit() and (end - start > 1 or not code.isalpha())):
                    places = set(range(start - led, end))
                    alone = len({family for family, _ in holders}) == 1
                    family, item = holders[0]
                    mentions.append(_Mention(family, places, alone, item if len(holders) == 1 else None))
                    break
        return mentions


def _by_name(family: Family, words: list[Word]) -> _Mention:
    """The run of words that holds most of the name; a variant may stand within it."""
    best: dict[Word, int] = {}
    run: dict[Word, int] = {}
    for place, word in enumerate(words):
        if named := next((listed for listed in family.name if word.may_be(listed)), None):
            run.setdefault(named, place)
            best = run if len(run) > len(best) else best
        elif not among(word, family.variant_words):
            run = {}
    omitted = [word.plain for word in family.name if word not in best]
    if not omitted:
        return _Mention(family, set(best.values()), True)
    # Part of a name will do if it says what the thing is: "iPhone 15" is neither its case nor the Pro.
    certain = says_what_it_is(family.name, best) and not any(
        plain in MODEL_WORDS or any(map(str.isdigit, plain)) for plain in omitted
    )
    is_likely = len(best) > 1 or _head(family.name) in best
    return _Mention(family, set(best.values()), certain, whole=False, is_likely=is_likely)


def _head(name: Sequence[Word]) -> Word:
    return name[0 if any(word.marks for word in name) else -1]  # first in Vietnamese, last in English


def says_what_it_is(name: Sequence[Word], said: Collection[Word]) -> bool:
    """Whether two or more words of a name include the one for the kind of thing."""
    head = _head(name)
    return len(said) >= 2 and (head in said or (head.plain in _GARMENTS and name[1] in said))


def _variant_places(mention: _Mention, parts: list[Phrasing]) -> set[int]:
    words = stemmed([word for part in parts for word in part.words])
    listed = [*mention.family.variant_words, *(mention.family.name if mention.item else ())]
    return {place for place, word in enumerate(words) if place not in mention.places and among(word, listed)}


def _rest(parts: list[Phrasing], used: set[int], text: str) -> Question:
    places = iter(range(sum(len(part.words) for part in parts)))
    left = [Phrasing([word for word in part.words if next(places) not in used], part.accented) for part in parts]
    language = language_of(text)
    return question_of(left, language, english=language == "en")


def _offer(mention: _Mention, parts: list[Phrasing], text: str) -> Offer:
    family = mention.family
    words = stemmed([word for part in parts for word in part.words])
    places = _variant_places(mention, parts)
    wanted = [words[place] for place in places if not among(words[place], family.name if mention.item else ())]
    offered = [mention.item] if mention.item else family.items
    items = [item for item in offered if all(among(word, item.variant) for word in wanted)]
    if not items:
        return Offer(offered, False)
    rest = _rest(parts, mention.places | places, text)
    prices = {(tuple(item.variant), item.product.price) for item in items}
    one_price_each = len(prices) == len({variant for variant, _ in prices})
    return Offer(items, mention.certain and one_price_each and _answers(items, rest, wanted, bool(mention.places)))


def _answers(items: list[CatalogueItem], rest: Question, wanted: list[Word], product_named: bool) -> bool:
    """Whether these rows tell all that the rest of the message asks."""
    plains = {word.plain for word in rest.spelling}
    labels = rest.labels - {"ask_way", "done"}  # "giá sao", "hết hàng chưa"
    if labels - _ASKABLE or any(term.label is None for term in rest.topic) or plains & _NOT_ITS_PRICE:
        return False
    if (not product_named and _may_name_another(rest)) or plains & _OTHER_PRODUCT:
        return False
    variant_named = bool(wanted)
    # "Size bao nhiêu" asks which sizes there are, and "size L bao nhiêu" the price.
    counted = {"con", "many"} if any(_SIZE.fullmatch(word.plain) for word in wanted) else {"con", "many", "size"}
    asks_price = "price" in labels or ("ask_amount" in labels and not plains & counted)
    asks_stock = "stock" in labels or (not asks_price and bool(plains & _STOCK_WORDS))
    if asks_price or (items[0].product.sku and product_named and not plains):
        return all(item.product.price for item in items) and not (asks_stock and _lacks_stock(items))
    if "ask_amount" in labels or not (asks_stock or (variant_named and not product_named and not plains & _TAKING)):
        return False
    if any(key.startswith("colour.") for key in rest.offers) and not variant_named:
        return False  # "do" may be "đỏ"
    variants = " ".join(item.product.variant or "" for item in items)
    if "colour" in rest.labels and not variant_named and not _has_colour(variants):
        return False
    if "size" in rest.labels and not any(_SIZE.fullmatch(word.plain) for word in words_in(variants)):
        return False
    return not _lacks_stock(items) and (product_named or variant_named or bool(rest.labels or plains & {"con"}))


def _may_name_another(rest: Question) -> bool:
    """Without diacritics, "vay gia bao nhieu" may be "so how much" or "how much is the dress"."""
    opening = takewhile(lambda term: term.label is None, rest.terms)
    hidden = any(term.guessed and term.name in _HIDDEN_NOUNS for term in opening)
    return hidden or any(word.plain in _OTHER_PRODUCT for word in rest.spelling)


def _lacks_stock(items: list[CatalogueItem]) -> bool:
    return any(item.product.in_stock is None for item in items)


def _has_colour(variants: str) -> bool:
    return any(label.startswith("colour") for guess in ("vi", "en") for label in read_question(variants, guess).labels)
