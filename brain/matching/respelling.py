"""Respells a customer's words as the shop's catalogue has them."""

from functools import cache
from itertools import pairwise
from typing import Any

from brain.catalogue.product_words import (
    ProductWords,
    alike_phrases,
    initials_of,
    is_foreign,
    place_of,
    tokens_of,
    words_of,
)
from brain.catalogue.resolver import Mask, Resolver
from brain.text.phrases import Phrases, Phrasing, Word
from brain.text.terms import is_vietnamese
from brain.text.words import expand_shorthand, is_english, spelled_in_place, typed_words
from config.lexicons import lexicon

_LONGEST_SKU = 6  # words
_SHORTEST_SENTENCE = 4  # words; a longer one in English has more than one of its small words
_METRE = Word("m", 0)
SKU = Word("#", 0)  # stands where one was typed


@cache
def listed_phrases(subject: str, *sections: str) -> Phrases:
    lists: dict[str, list[str]] = {}
    for section in sections:
        for name, listed in lexicon(subject, section).items():
            lists.setdefault(name, []).extend(listed)
    return Phrases(lists)


def spelled_out(text: str, shop: ProductWords) -> str:
    """Spells out shorthand, but not the "TT" of "KYT TT Course". The brand "DID" does not make a message English."""
    typed = typed_words(text)
    words = [words_of(tokens_of(word)) for word in typed]
    english = [word for word in typed if is_english([word])]

    def is_in_a_name(at: int) -> bool:
        is_a_name = len(typed[at]) > 1 and typed[at].isascii() and not is_vietnamese(typed[at])
        pairs = (words[start] + words[start + 1] for start in (at - 1, at) if 0 <= start < len(words) - 1)
        if english == [typed[at]] and len(typed) > _SHORTEST_SENTENCE and shop.has_phrase(words[at]):
            return True
        return is_a_name and typed[at].isalpha() and any(map(shop.has_phrase, pairs))

    kept = [word if is_in_a_name(at) else None for at, word in enumerate(typed)]
    meant = expand_shorthand(["" if name else word for name, word in zip(kept, typed, strict=True)])
    return spelled_in_place(text, [name or word for name, word in zip(kept, meant, strict=True)])


def respelled(tokens: list[str], resolver: Resolver[Any]) -> tuple[list[Word], list[Mask]]:
    """Gives the words, and the variants of each `SKU` among them."""
    tokens = _with_the_shops_initials(_with_the_shops_phrases(tokens, resolver), resolver.words)
    typed, skus = _without_skus(tokens, resolver)
    words: list[Word] = []
    known = resolver.words
    for word in typed:
        last = words[-1] if words and word.plain.isalpha() else SKU
        joined = word if last == SKU else words_of([last.plain + word.plain])[0]
        if joined != word and (brand := _brand_split_in_two(last, word, known)):
            words[-1] = brand
        elif metres := _metres(words[-2:], word, known):
            words[-1:] = metres
        elif word.plain in ("ly", "li") and known.has(millimetres := Word(f"{last.plain}mm", 0)):
            words[-1] = millimetres
        elif word.plain == "vs" and last.plain.isdigit():  # after a number, shorthand is left as it may be a unit
            words += words_of(["với"])
        elif known.has(word) or _is_listed(word):
            words.append(word)
        elif len(word.plain) == 2 and resolver.opens_a_name(last) and not _is_listed(last):
            words.append(word)  # the "kc" of "nệm kc" is looked for among the mattresses
        else:
            words += known.meant_by(word) or [word]
    return words, skus


def _brand_split_in_two(first: Word, second: Word, known: ProductWords) -> Word | None:
    """Gives "sunhouse" for "sun house", and "kymdan" for "kim dan"."""
    if known.has_phrase([first, second]) or (known.has(first) and not is_vietnamese(second.plain)):
        return None
    spellings = (words_of([start + second.plain])[0] for start in (first.plain, first.plain.replace("i", "y")))
    return next((one for one in spellings if is_foreign(one) and known.has(one)), None)


def _metres(before: list[Word], word: Word, known: ProductWords) -> list[Word]:
    """Gives "1.6 m" for the "m6" of a bed, in a shop that has it and no model M6."""
    if before[-1:] != [_METRE] or before[0].plain[0].isdigit() or not (word.plain.isdigit() and len(word.plain) == 1):
        return []
    meant = [Word(f"1.{word.plain}", 0), _METRE]
    return meant if known.has_phrase(meant) and not known.has_phrase([_METRE, word]) else []


def _is_listed(word: Word) -> bool:
    return any(listed_phrases(name, "vi", "en").scan(Phrasing([word], False)) for name in ("shopping", "questions"))


def _with_the_shops_phrases(tokens: list[str], resolver: Resolver[Any]) -> list[str]:
    """Gives "điều hòa" for "máy lạnh", in a shop that says so."""
    for group, spellings in zip(alike_phrases(), lexicon("shopping", "alike_phrases").values(), strict=True):
        for phrase in group:
            at = place_of(phrase, [word for token in tokens for word in words_of([token])])
            if at >= 0 and not resolver.words.has_phrase(phrase):
                known = (text for text, other in zip(spellings, group, strict=True) if resolver.words.has_phrase(other))
                tokens = (
                    tokens[:at]
                    + (next(known, "").split() or tokens[at : at + len(phrase)])
                    + tokens[at + len(phrase) :]
                )
    return tokens


def _with_the_shops_initials(tokens: list[str], known: ProductWords) -> list[str]:
    """Gives "nlmt" for "năng lượng mặt trời", and "as vàng" for "ánh sáng vàng", in a shop that only writes them so."""
    for at in reversed(range(len(tokens))):
        for size in (4, 3, 2):
            run = [word for token in tokens[at : at + size] for word in words_of([token])]
            if len(run) < size or not all(is_vietnamese(word.plain) for word in run):
                continue
            if not (initials := initials_of(run)) or not known.has(initials):
                continue
            if any(known.has_phrase([*pair]) for pair in pairwise(run)):
                continue
            is_sure = size > 2 or known.has_phrase([initials, *(words_of(tokens[at + size :][:1]) or [SKU])])
            if is_sure and not all(map(known.has, run)) and not (_is_listed(run[0]) or _is_listed(run[-1])):
                tokens = [*tokens[:at], initials.plain, *tokens[at + size :]]
                break
    return tokens


def _without_skus(tokens: list[str], resolver: Resolver[Any]) -> tuple[list[Word], list[Mask]]:
    skus: list[Mask] = []
    words: list[Word] = []
    done = start = 0
    while start < len(tokens):
        for end in range(min(len(tokens), start + _LONGEST_SKU), start, -1):
            typed = "".join(tokens[start:end])
            is_led = start > 0 and tokens[start - 1] in lexicon("shopping", "vi")["code"] + ["ma"]
            # A short or all-digit code may as well be a size, a price or a word.
            is_plain = is_led or (len(typed) >= 3 and not typed.isdigit() and (end - start > 1 or len(typed) > 4))
            if is_plain and (mask := resolver.with_sku(typed)) is not None:
                if end - start > 1 and not is_led and resolver.words.has_phrase(words_of(tokens[start:end])):
                    continue  # a model's name, which its other variants share
                words += words_of(tokens[done:start])
                skus.append(mask)
                words.append(SKU)
                done, start = end, end - 1
                break
        start += 1
    return words + words_of(tokens[done:]), skus
