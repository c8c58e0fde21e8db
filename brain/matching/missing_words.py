"""What it means that the products found do not have some of the customer's words."""

from itertools import takewhile

from brain.catalogue.product_words import (
    is_foreign,
    listed_words,
    measure_of,
    place_of,
    synonyms_of,
    tokens_of,
    words_of,
)
from brain.catalogue.resolver import Candidates, Clue, Resolver, phrases_of
from brain.matching.mentions import Mention
from brain.matching.offer import ASKS_ORDER, ASKS_PRICE, MOST_PRODUCTS, CatalogueItem, Offer, products_of
from brain.matching.product_question import ProductQuestion
from brain.orders import quantities
from brain.text.phrases import Word, word_of
from brain.text.terms import is_vietnamese
from config.lexicons import lexicon

_MOST_STRAY = 2  # unknown words, away from the product's name
_MOST_UNSURE = 3  # unknown words that go on with its name
_FEW = 3  # products
_MOST_LOOKED_AT = 500  # variants


def _only_says_what_it_is(found: Candidates, items: list[CatalogueItem]) -> bool:
    """Whether the missing words are the "tủ lạnh" before "Aqua T219", whose row does not say what it is."""
    if not (found.missing and found.matched) or found.missing[-1].place > found.matched[0].place:
        return False
    is_model = any(measure_of(clue.word) for clue in found.matched) and any(
        is_foreign(one.word) for one in found.matched
    )
    opening = words_of(tokens_of(items[0].product.name))[:1]
    is_plain = not any(is_foreign(clue.word) or is_turning(clue.word) for clue in found.missing)
    return is_model and is_plain and opening == [found.matched[0].word] and is_foreign(opening[0])


def is_turning(word: Word) -> bool:
    return any(word.may_be(word_of(listed)) for listed in lexicon("shopping", "turning")["words"] if " " not in listed)


def is_another_thing(found: Candidates, items: list[CatalogueItem]) -> bool:
    """Whether all that was found is the Pro, or the case, of what was asked for."""
    said = [clue.word for clue in found.matched]

    def differs(item: CatalogueItem) -> bool:
        name = words_of(tokens_of(item.product.name))
        if name and name[0].marks and is_turning(name[0]) and place_of(said[:1], name[:1]) < 0:
            return True
        places = (place_of([word], name) for word in said if word.plain.isdigit())
        models = (takewhile(listed_words("models").__contains__, name[at + 1 :]) for at in places if at >= 0)
        return any(word not in said for after in models for word in after)

    return bool(said) and not found.is_whole and all(map(differs, items))


def drop_harmless(
    found: Candidates, question: ProductQuestion, resolver: Resolver[CatalogueItem], *, keeps_weights: bool
) -> None:
    """Takes from the missing words small talk that stands apart from the name, and an amount that no sum needs."""
    if not found.missing:
        return
    items, named = resolver.chosen(found.mask), [clue.place for clue in found.matched]

    def is_amount(clue: Clue) -> bool:  # "nửa ký" of what is sold by weight
        value, unit = measure_of(clue.word) or (0, "")
        is_per_one = value == 1 and bool(question.asks & ASKS_PRICE)
        is_weighed = unit in ("g", "kg") and all(quantities.measure_of(item.product.unit) for item in items[:50])
        return (is_weighed and not keeps_weights) or (is_per_one and all(clue.place > place + 1 for place in named))

    def is_stray(clue: Clue) -> bool:
        is_beside = any(abs(clue.place - place) == 1 for place in named)
        is_turned = clue.word.plain == "khong" or is_turning(clue.word)
        return not (is_beside or clue.is_purpose or is_turned or _is_detail(clue, named, resolver))

    found.missing = [] if _only_says_what_it_is(found, items) else [one for one in found.missing if not is_amount(one)]
    is_sure = found.has_head or found.is_whole or any(is_foreign(clue.word) for clue in found.matched)
    is_explicit = question.asks & {"price", "stock", "total", "options", *ASKS_ORDER} or question.budget
    said = " ".join(word.plain for segment in question.segments for word in segment.words)
    is_sure &= "duoc khong" not in said  # it asks whether something can be done, and the stray words say what
    is_sure &= len(products_of(items[:_MOST_LOOKED_AT])) <= MOST_PRODUCTS or bool(question.budget)  # or they say which
    is_sure &= not any(is_turning(word) for segment in question.segments for word in segment.words[:1])  # "thay ..."
    if is_sure and is_explicit and len(found.missing) <= _MOST_STRAY and all(map(is_stray, found.missing)):
        found.missing = []


def _is_detail(clue: Clue, named: list[int], resolver: Resolver[CatalogueItem]) -> bool:
    """Whether it is a brand, a size or a model, which the shop plainly has or lacks."""
    if clue.is_option or is_foreign(clue.word) or len(clue.word.plain) == 1 or resolver.is_option(clue):
        return True
    return bool(measure_of(clue.word)) and (not named or any(0 < clue.place - at <= 3 for at in named))


def _is_others(clue: Clue, found: Candidates, resolver: Resolver[CatalogueItem]) -> bool:
    """Whether it is a plain word that only unrelated goods have as an option: "vo" is as likely a wife as a cover."""
    word = clue.word
    if clue.is_option or len(word.plain) < 2 or not is_vietnamese(word.plain):
        return False
    is_colour = any(map(word.may_be, listed_words("colours")))
    return not (is_colour or resolver.resolve([clue], resolver.in_same_categories(found.mask)).matched)


def weigh_missing(
    offer: Offer, mentions: list[Mention], question: ProductQuestion, resolver: Resolver[CatalogueItem]
) -> None:
    """Leaves the offer as the nearest to what the shop lacks, or makes it an unsure one, or one for staff alone."""
    missing = [clue for mention in mentions for clue in mention.found.missing]
    if not missing:
        return
    offer.unplaced = ", ".join(" ".join(_as_typed(clue, question) for clue in one) for one in phrases_of(missing))
    offer.is_clear &= all(clue.word.plain != "khong" for clue in missing)  # the nearest have what is not wanted
    mention, found = mentions[0], mentions[0].found
    named = [clue.place for clue in found.matched if clue not in missing]
    strange = [clue for clue in missing if not _is_detail(clue, named, resolver) or _is_others(clue, found, resolver)]
    leading = [clue for clue in missing if named and clue.place < min(named)]
    is_coded = any(is_foreign(clue.word) or measure_of(clue.word) for clue in found.matched)
    is_identified = is_coded and len(offer.products) <= _FEW and not mention.is_follow_up
    # "The cheapest" and "nothing at that price" speak of every product, so every word must have been placed.
    if len(mentions) > 1 or offer.kind != "nearest" or offer.asks & ASKS_ORDER or len(missing) > _MOST_UNSURE:
        offer.is_clear = False
    elif question.is_english:  # its nouns cannot match a Vietnamese catalogue
        is_translated = not offer.products[0][0].product.name.isascii()
        offer.is_clear &= is_identified and is_translated and not any(measure_of(clue.word) for clue in missing)
        offer.kind = "found" if len(offer.products) == 1 and all(is_foreign(one.word) for one in missing) else "unsure"
    elif leading:  # "cánh quạt Senko" is no fan, but "bình siêu tốc" may be the shop's "Ấm siêu tốc"
        is_other_word = len(missing) == 1 and not (found.has_head or missing[0] in found.matched)
        is_other_word &= not resolver.opens_a_name(missing[0].word)
        offer.is_clear &= is_other_word and len(found.matched) > 1 and found.has_phrase and len(offer.products) <= _FEW
        offer.kind = "unsure"
    elif strange or (is_identified and _only_describe(missing, found)) or question.budget:
        is_scattered = len(phrases_of(missing)) > 1 and not found.has_phrase  # a word here and a number there
        is_scattered |= len(found.matched) == 1 and any(clue.is_purpose for clue in missing)
        is_named = (found.has_head or found.is_whole or is_identified or found.has_phrase) and not is_scattered
        offer.is_clear &= is_named and not mention.is_follow_up and _goes_on_with_the_name(missing, named, offer)
        offer.kind = "unsure"
    else:  # the nearest are only near if they are the same kind of thing
        is_fitting = "options" in offer.asks and any(measure_of(clue.word) for clue in missing)  # "53kg mặc size gì"
        offer.is_clear &= (found.has_head or mention.is_follow_up or found.is_whole or is_identified) and not is_fitting
        offer.is_clear &= not _is_sold_by_other_words(missing, found, resolver)
        offer.is_clear &= not any(_is_brand_of_that_kind(clue, found, resolver) for clue in missing)
    if offer.kind == "unsure":
        offer.needs_staff = True
        offer.is_clear &= not any(is_foreign(clue.word) and resolver.words.has(clue.word) for clue in missing)
        offer.is_clear &= bool(offer.asks & {*ASKS_PRICE, "stock", "have", "range"} or question.budget)


def _as_typed(clue: Clue, question: ProductQuestion) -> str:
    typed = question.typed.get(clue.word, clue.word.plain)
    return typed.upper() if len(typed) == 1 or typed.endswith("xl") else typed


def _is_brand_of_that_kind(clue: Clue, found: Candidates, resolver: Resolver[CatalogueItem]) -> bool:
    """The shop does not lack "vỏ Michelin" if the same category has "Lốp Michelin"."""
    if clue.is_option or clue.word in listed_words("models") or not is_foreign(clue.word):
        return False
    return bool(resolver.resolve([clue], resolver.in_same_categories(found.mask)).matched)


def _is_sold_by_other_words(missing: list[Clue], found: Candidates, resolver: Resolver[CatalogueItem]) -> bool:
    """The shop lacks no "cục phát TP-Link C54" if it has a "Router TP-Link C54", and no scent that a note tells of."""
    if len(missing) > 1 and all(clue.is_option and len(clue.word.plain) > 1 for clue in missing):
        return any(resolver.tells_of(clue.word) for clue in missing)
    brands = [clue for clue in found.matched if is_foreign(clue.word)]
    is_model = len(missing) > 1 and not any(clue.is_option for clue in missing)
    return is_model and any(not resolver.resolve([brand, *missing]).missing for brand in brands)


def _only_describe(missing: list[Clue], found: Candidates) -> bool:
    """With the brand found, a foreign word such as "zin" is no second brand."""
    has_brand = any(is_foreign(word) for clue in found.matched for word in (clue.word, *synonyms_of(clue.word)))
    return has_brand and all(is_foreign(clue.word) and clue.word not in listed_words("models") for clue in missing)


def _goes_on_with_the_name(missing: list[Clue], named: list[int], offer: Offer) -> bool:
    """Words that stand apart from it are a question of their own: "quạt Senko có lồng sắt không"."""
    return len(offer.products) <= MOST_PRODUCTS and all(
        (phrase[0].is_purpose and len(offer.products) == 1) or phrase[0].place - 1 in named
        for phrase in phrases_of(missing)
    )
