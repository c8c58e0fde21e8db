"""Which products a question speaks of, given those that the conversation was about."""

from dataclasses import dataclass, field, replace
from itertools import dropwhile, zip_longest
from typing import Any

import numpy as np

from brain.catalogue.product_words import is_foreign, is_pack, is_size, measure_of, place_of, words_of
from brain.catalogue.resolver import Candidates, Clue, Mask, Resolver
from brain.matching.product_question import ProductQuestion, Segment
from brain.text.phrases import Word
from brain.text.terms import is_vietnamese
from config.lexicons import lexicon

_MOST_CARRIED = 24
_SHORTEST_STORY = 6  # words


@dataclass(slots=True)
class Mention:
    found: Candidates
    quantity: int | None
    asks: set[str]
    words: list[Word]
    is_follow_up: bool = False


@dataclass(slots=True)
class Subject:
    """What the last question about goods came to."""

    clues: list[Clue]
    mask: Mask
    listed: list[Mask]  # each product of its answer, in order
    quantities: list[int] = field(default_factory=list)  # of each, if the answer added them up
    is_fresh: bool = True  # nothing else has been spoken of since
    before: list[Mask] = field(default_factory=list)  # the earlier subjects, latest first


def mentions_in(
    question: ProductQuestion, resolver: Resolver[Any], subject: Subject | None
) -> tuple[list[Mention], list[Segment]]:
    """Gives the products, and the segments that have words of substance but name none."""
    mentions: list[Mention] = []
    others: list[Segment] = []
    if subject and question.ordinal and abs(question.ordinal) <= len(subject.listed):
        chosen = subject.listed[question.ordinal - (question.ordinal > 0)]
        subject = Subject([], chosen, [chosen])
        found = resolver.resolve([clue for segment in question.segments for clue in segment.clues], chosen)
        found.is_telling = True
        return [replace(follow_up(replace(question, ordinal=None), resolver, subject), found=found)], []
    goes_on = len(question.segments) > 1  # "lấy chai to, thêm 2 gói khăn"
    is_of_a_range = bool(question.budget or question.asks & {"cheapest", "dearest", "range"})
    is_of_a_range &= not question.asks & {"cheaper", "dearer", "other", "options"}
    for segment, following in zip_longest(question.segments, question.segments[1:]):
        last = mentions[-1] if mentions else None
        is_listed = segment.is_conjoined or (following and following.is_conjoined and following.needed)
        if segment.by_sku is not None:
            found = resolver.resolve(segment.clues, segment.by_sku)
            found.is_whole = found.is_telling = True
            mentions.append(Mention(found, segment.quantity, segment.asks, segment.words))
        elif not segment.needed and segment.points and (is_listed or (goes_on and not last and "take" in segment.asks)):
            if subject:  # "lấy cái đó với 1 hộp bút"
                mentions.append(follow_up(replace(question, segments=[segment]), resolver, subject))
            elif is_listed:
                others.append(segment)
        elif not segment.needed:
            if last and last.quantity and segment.quantity:
                others.append(segment)  # it counts something that was not understood
            elif last:
                last.quantity, last.asks = last.quantity or segment.quantity, last.asks | segment.asks
                last.words = last.words + segment.words
            elif subject and goes_on and (segment.quantity or segment.asks & {"bigger", "smaller"}):
                mentions.append(follow_up(replace(question, segments=[segment]), resolver, subject))
            elif segment.quantity and following and following.quantity:
                others.append(segment)  # a sum would leave it out
        elif last and (joined := _joined(resolver, last, segment)):
            mentions[-1] = joined
        elif mention := _spoken_of(resolver, segment, subject) or _alone(
            resolver, segment, _as_subject(last) if last else subject, is_of_a_range=is_of_a_range
        ):
            mentions.append(mention)
        else:
            others.append(segment)
    if len(mentions) > 1:
        _share_details(resolver, mentions)
    return mentions, others


def without_lead_up(mentions: list[Mention], question: ProductQuestion) -> tuple[list[Mention], bool]:
    """In "Em gái mình mê cây X. Cây đó giá sao?", the story only says which goods. Also tells whether it had one."""
    *earlier, asked = [segment for segment in question.segments if segment.words] or [Segment()]
    is_told = sum(len(segment.words) for segment in earlier) >= _SHORTEST_STORY
    if not (mentions and is_told and asked.asks) or any(one.quantity for one in mentions[:-1]):
        return mentions, False
    last = mentions[-1]
    if last.is_follow_up and mentions[:-1] and not last.found.missing:
        story = mentions[-2]
    elif not asked.needed and not last.quantity:
        story = last
    else:
        return mentions, False
    places = [clue.place for clue in story.found.matched if not clue.is_optional]
    is_in_one_piece = not any(
        min(places, default=0) < one.place < max(places, default=0) for one in story.found.missing
    )
    is_detailed = any(is_foreign(one.word) or measure_of(one.word) for one in story.found.missing)
    if story.found.has_head and story.found.has_phrase and story.found.missing and is_in_one_piece and not is_detailed:
        return [replace(last, found=replace(last.found, missing=[]), is_follow_up=False)], True
    return mentions, False


def _spoken_of(resolver: Resolver[Any], segment: Segment, subject: Subject | None) -> Mention | None:
    """After two questions, "2 chai nhớt đó" is the oil that one of them was about."""
    if not (subject and segment.quantity and subject.before) or resolver.resolve(segment.clues).is_whole:
        return None
    for mask in (subject.mask, *subject.before):
        found = resolver.resolve(segment.clues, mask)
        if found.has_head and not found.missing and mask.sum() == 1:
            found.is_telling = True
            return Mention(found, segment.quantity, segment.asks, segment.words, is_follow_up=True)
    return None


def follow_up(question: ProductQuestion, resolver: Resolver[Any], subject: Subject) -> Mention:
    """Gives the subject, for a question that names nothing."""
    mask, segments, asks = subject.mask, question.segments, question.asks
    clues = [clue for segment in segments for clue in segment.clues]
    if any(segment.quantity for segment in segments):  # the "túi" of "3 túi" chooses only a variant that is sold by it
        own = resolver.with_siblings(mask)
        clues = [
            clue
            for clue in clues
            if not (clue.is_optional and is_pack(clue.word)) or (resolver.packed_in(clue.word) & own).any()
        ]
    names_another = bool(clues) and not resolver.resolve(clues, mask).matched  # "nguyên hộp thì sao"
    if asks & {"options", "bigger", "smaller"} or (
        names_another and resolver.resolve(clues, resolver.with_siblings(mask)).matched
    ):
        mask = resolver.with_siblings(mask)
    found = resolver.resolve(clues, mask)
    if "options" in asks and not clues and _asks_another_colour(segments):  # in the size that was asked for
        sizes = [one for one in subject.clues if one.is_option and is_size(one.word)]
        in_size = resolver.resolve([replace(one, is_optional=True) for one in sizes], mask).mask
        found.mask = in_size if in_size.sum() > 1 else found.mask
    if not any(not clue.is_optional for clue in found.matched):
        found.matched = subject.clues
    found.is_telling = True
    quantity = next((segment.quantity for segment in segments if segment.quantity), None)
    return Mention(found, quantity, asks, [word for segment in segments for word in segment.words], is_follow_up=True)


def _asks_another_colour(segments: list[Segment]) -> bool:
    return {"mau", "khac"} <= {word.plain for segment in segments for word in segment.words}


def _as_subject(mention: Mention) -> Subject:
    return Subject(mention.found.matched, mention.found.mask, [])


def _carried(clues: list[Clue], segment: Segment) -> list[Clue]:
    """The earlier clues that a segment does not say again. They are few, so that a long list costs no more per item."""
    own = {clue.word for clue in segment.clues}
    return [clue for clue in clues if clue.word not in own][:_MOST_CARRIED]


def _joined(resolver: Resolver[Any], last: Mention, segment: Segment) -> Mention | None:
    """Gives one mention for "áo polo, màu đen"."""
    if (last.quantity and segment.quantity) or "add" in segment.asks or last.found.missing:
        return None
    found = resolver.resolve([*_carried(last.found.matched, segment), *segment.clues], last.found.mask)
    if found.missing or (resolver.resolve(segment.clues).has_head and last.found.has_head):
        return None
    found.attributes |= last.found.attributes
    found.is_telling |= last.found.is_telling
    return replace(
        last,
        found=found,
        quantity=last.quantity or segment.quantity,
        asks=last.asks | segment.asks,
        words=last.words + segment.words,
    )


def _alone(
    resolver: Resolver[Any], segment: Segment, subject: Subject | None, *, is_of_a_range: bool
) -> Mention | None:
    found = resolver.resolve(segment.clues)
    if is_of_a_range and found.has_head and not (found.missing or segment.points):
        subject = None  # "hạt nào rẻ nhất" asks of every one, and not of the last
    if (rest := _after_general_noun(segment.clues)) is not None and (found.missing or not found.has_head):
        named = resolver.resolve(rest)
        if not named.missing and (named.has_head or named.is_whole or named.attributes):
            named.is_telling = True
            return Mention(named, segment.quantity, segment.asks, segment.words)
        if not found.has_head:
            return None  # a holder for a phone is no phone
    if (
        subject
        and not (found.is_whole and not found.missing)
        and (followed := _followed(resolver, segment, found, subject))
    ):
        return Mention(followed, segment.quantity, segment.asks, segment.words, is_follow_up=True)
    return (
        Mention(found, segment.quantity, segment.asks, segment.words) if found.is_telling and _is_near(found) else None
    )


def _after_general_noun(clues: list[Clue]) -> list[Clue] | None:
    """Gives the rest of "sách Sapiens" or "điện thoại Samsung", as a shop of them does not say so in each name."""
    clues = list(dropwhile(lambda clue: clue.is_optional, clues))
    for noun in (words_of(one.split()) for one in lexicon("shopping", "names")["general"]):
        if place_of([clue.word for clue in clues[: len(noun)]], noun) == 0 and len(clues) >= len(noun):
            return clues[len(noun) :]
    return None


def _is_near(found: Candidates) -> bool:
    """One syllable of "máy rửa bát" is too little to offer other machines for."""
    named = [clue for clue in found.matched if not clue.is_option]
    lost = [
        clue for clue in found.missing if not clue.is_option and not is_foreign(clue.word) and not measure_of(clue.word)
    ]
    if not named:
        return False
    is_cut = any(abs(clue.place - other.place) == 1 for clue in lost for other in named)
    if len(named) == 1 and found.missing and not is_foreign(named[0].word):
        is_cut |= found.missing[0].place > named[0].place + 1 and is_foreign(found.missing[0].word)  # "dầu gội X"
    return not is_cut or found.has_phrase or len(named) > 2 or any(is_foreign(clue.word) for clue in named)


def _followed(resolver: Resolver[Any], segment: Segment, alone: Candidates, subject: Subject) -> Candidates | None:
    """Gives what "còn màu đen không" or "Moony thì sao" means after the subject. Earlier details hold if they can."""
    earlier = [replace(clue, is_optional=True, place=clue.place + 10_000) for clue in _carried(subject.clues, segment)]
    products = resolver.with_siblings(np.logical_or.reduce([subject.mask, *subject.listed]))
    within = resolver.resolve(segment.clues, products)
    is_options = all(resolver.is_option(clue) or measure_of(clue.word) for clue in segment.needed)
    if alone.has_head and not alone.missing and within.described and segment.quantity:
        return None  # "2 túi đạn" are not the gun that comes with some
    if not within.missing or (is_options and not alone.has_head and any(clue.is_option for clue in within.missing)):
        found = resolver.resolve([*segment.clues, *earlier], products)
    elif (
        not alone.has_head
        and not alone.missing
        and (
            any(not is_vietnamese(clue.word.plain) and not segment.asks & {"have"} for clue in alone.matched)
            or segment.asks & {"follow", "other", "range"}
            or [word.plain for word in segment.words[:2]] == ["con", "loai"]
        )
        and (resolver.with_siblings(alone.mask) & resolver.of_same_kind(subject.mask)).any()
    ):
        found = resolver.resolve([*segment.clues, *earlier], resolver.of_same_kind(subject.mask))
    elif is_options and not alone.has_head:
        found = within
    else:
        return None
    found.is_telling = True
    return found


def _share_details(resolver: Resolver[Any], mentions: list[Mention]) -> None:
    """In "Merries với Bobby size M", the size is said of both."""
    last = mentions[-1]
    options = [
        replace(clue, is_optional=True) for clue in last.found.matched if clue.is_option or measure_of(clue.word)
    ]
    for mention in mentions[:-1]:
        if options and not mention.quantity and not any(clue.is_option for clue in mention.found.matched):
            mention.found.mask = resolver.resolve(options, mention.found.mask).mask
