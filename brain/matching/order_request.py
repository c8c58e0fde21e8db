"""Reads what a customer's own words order, or change in the draft."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from brain.catalogue.product_words import tokens_of, words_of
from brain.catalogue.resolver import Candidates, Clue
from brain.matching.catalogue import Catalogue
from brain.matching.mentions import Mention, Subject, follow_up, mentions_in
from brain.matching.offer import CatalogueItem, by_size
from brain.matching.product_question import ProductQuestion, read_product_question
from brain.matching.taps import taps_in
from brain.orders.draft import OrderLine
from brain.orders.matching import line_of
from brain.orders.naming import Listing
from brain.orders.quantities import AskedQuantity, measure_of, quantities_in
from config.folding import fold

_ORDERING = frozenset({"take", "add", "instead"})
_HARMLESS = _ORDERING | {"bigger", "smaller"}
_OF_DELIVERY = ("ship", "place.", "order", "buy")


@dataclass(slots=True)
class OrderRequest:
    text: str
    lines: list[OrderLine] = field(default_factory=list)  # the whole draft, as it would then stand
    is_ordering: bool = False  # the words order or change something
    is_sure: bool = True  # every word was understood; otherwise the lines are a guess for staff
    is_change: bool = False  # it speaks of changing the draft, whether or not that was understood
    is_ambiguous: bool = False  # some words fit several products


def read_order(
    text: str, catalogue: Catalogue, subject: Subject | None, standing: list[OrderLine], currency: str
) -> OrderRequest:
    resolver = catalogue.resolver
    question = read_product_question(text, resolver)
    asks, last = question.asks, standing[-1] if standing else None
    if last and not (subject and subject.is_fresh):
        subject = _as_subject(catalogue, last)
    mentions, others = mentions_in(question, resolver, subject)
    has_count = any(segment.quantity for segment in question.segments)
    if (
        not mentions
        and subject
        and not others
        and (has_count or question.ordinal or (asks & _ORDERING and not standing))
    ):
        mentions = [follow_up(question, resolver, subject)]
    counts = {segment.quantity for segment in question.segments}
    is_as_said = bool(asks & _ORDERING) and all(one.is_follow_up for one in mentions)
    if subject and subject.quantities and is_as_said and counts <= {None, len(subject.listed)}:
        mentions, others = _as_added_up(subject), [one for one in others if len(one.needed) > 1]
        question.segments = [replace(segment, has_two_counts=False) for segment in question.segments]
    request = OrderRequest(text, list(standing))
    is_choice = bool(last and mentions and all(one.is_follow_up for one in mentions))
    is_asking = bool(asks - _HARMLESS) or any(segment.is_question for segment in question.segments)
    request.is_ordering = bool(mentions) and bool(asks & _ORDERING or ((has_count or is_choice) and not is_asking))
    request.is_sure = not (is_asking or others or _has_more(question))
    request.is_change = bool(standing) and (bool(asks & _ORDERING) or has_count) and not is_asking
    for mention in mentions:
        _apply(request, mention, catalogue, standing, currency)
    return request


def read_taps(text: str, catalogue: Catalogue, standing: list[OrderLine], currency: str) -> OrderRequest | None:
    """None unless the text is what cards' buttons say."""
    request = OrderRequest(text, list(standing), is_ordering=True)
    for mention in (mentions := taps_in(text, catalogue)):
        _apply(request, mention, catalogue, standing, currency)
    return request if mentions else None


def _as_added_up(subject: Subject) -> list[Mention]:
    """ "Chốt nhé" after a sum orders what was added up."""
    pairs = zip(subject.listed, subject.quantities, strict=False)
    return [Mention(Candidates(mask), quantity, set(), []) for mask, quantity in pairs]


def _has_more(question: ProductQuestion) -> bool:
    subjects = (subject for segment in question.segments for subject in segment.subjects)
    is_priced = bool(question.budget or question.has_other_sum)
    is_crowded = any(segment.has_two_counts for segment in question.segments)
    return is_priced or is_crowded or any(not subject.startswith(_OF_DELIVERY) for subject in subjects)


def _as_subject(catalogue: Catalogue, line: OrderLine) -> Subject:
    resolver = catalogue.resolver
    mask = resolver.with_name(line.name)
    clues = [Clue(word, place, is_option=True) for place, word in enumerate(words_of(tokens_of(line.variant or "")))]
    return Subject(clues, resolver.resolve(clues, mask).mask if mask.any() else mask, [])


def _apply(
    request: OrderRequest, mention: Mention, catalogue: Catalogue, standing: list[OrderLine], currency: str
) -> None:
    items = by_size(catalogue.resolver.chosen(mention.found.mask), mention.asks)
    if not items:
        request.is_sure = False
        return
    asked, missing = _quantity(mention, items, request.text)
    items = [item for item in items if any(line.name == item.product.name for line in standing)] or items
    name = items[0].product.name
    if any(item.product.name != name for item in items):
        request.is_sure, request.is_ambiguous = False, True
        return
    request.is_sure &= not missing
    same = [line for line in standing if line.name == name and line in request.lines]
    replaced = None
    if "add" in mention.asks:
        if len(items) == 1 and (replaced := next((one for one in same if one.key == items[0].source.key), None)):
            asked = AskedQuantity(replaced.quantity + (asked.number if asked else 1))
            request.is_sure &= not replaced.is_measured
    elif same or ("instead" in mention.asks and standing):
        replaced = (same or standing)[-1]
        request.is_sure &= len(same or standing) == 1
    asked = asked or AskedQuantity(
        replaced.quantity if replaced else Decimal(1), replaced.unit if replaced and same else None
    )
    line = _line(items, asked, currency)
    request.lines = [line if one is replaced else one for one in request.lines] if replaced else [*request.lines, line]


def _quantity(mention: Mention, items: list[CatalogueItem], text: str) -> tuple[AskedQuantity | None, list[Clue]]:
    """Gives it, and the words that are still not understood."""
    missing, units = mention.found.missing, {item.product.unit for item in items}
    said = " ".join(word.plain for word in mention.words)
    typed = {fold(token): token for token in tokens_of(text)}
    for asked, words in quantities_in(said, units):
        is_weighed = all(map(measure_of, units))
        own = {word.plain for word in words_of(tokens_of(words))}
        rest = [clue for clue in missing if clue.word.plain not in own]
        if asked.number and (is_weighed or asked.number == mention.quantity or rest != missing):
            return asked._replace(unit=typed.get(asked.unit or "", asked.unit)), rest
    return (AskedQuantity(Decimal(mention.quantity)) if mention.quantity else None), missing


def _line(items: list[CatalogueItem], asked: AskedQuantity, currency: str) -> OrderLine:
    first = items[0]
    if len(items) == 1:
        return line_of(Listing(first.product, first.source.key, first.source.chunk_id), asked, currency)
    labels = [(item.product.variant or "").split(" / ") for item in items]
    shared = " / ".join(part for part in labels[0] if all(part in other for other in labels))
    line = OrderLine(name=first.product.name, variant=shared or None, quantity=asked.number)
    return line.model_copy(update={"unit": asked.unit})


def with_subject(request: OrderRequest, catalogue: Catalogue, subject: Subject, currency: str) -> OrderRequest:
    """Guesses, for staff, that a customer who leaves a phone number means the goods last spoken of."""
    items = catalogue.resolver.chosen(subject.mask)
    is_one = len({item.product.name for item in items}) == 1
    return replace(request, lines=[_line(items, AskedQuantity(Decimal(1)), currency)] if is_one else [], is_sure=False)
