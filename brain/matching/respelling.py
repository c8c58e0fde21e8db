"""Respells a customer's words as the shop's catalogue has them."""

from functools import cache
from typing import Any

from brain.catalogue.product_words import alike_phrases, is_foreign, place_of, words_of
from brain.catalogue.resolver import Mask, Resolver
from brain.text.phrases import Phrases, Phrasing, Word
from config.lexicons import lexicon

_LONGEST_SKU = 6  # words
SKU = Word("#", 0)  # stands where one was typed


@cache
def listed_phrases(subject: str, *sections: str) -> Phrases:
    lists: dict[str, list[str]] = {}
    for section in sections:
        for name, listed in lexicon(subject, section).items():
            lists.setdefault(name, []).extend(listed)
    return Phrases(lists)


def respelled(tokens: list[str], resolver: Resolver[Any]) -> tuple[list[Word], list[Mask]]:
    """Gives the words, and the variants of each `SKU` among them."""
    typed, skus = _without_skus(_with_the_shops_phrases(tokens, resolver), resolver)
    words: list[Word] = []
    known = resolver.words
    for word in typed:
        last = words[-1] if words and word.plain.isalpha() else SKU
        joined = word if last == SKU else words_of([last.plain + word.plain])[0]
        if is_foreign(joined) and joined != word and known.has(joined) and not known.has(last):
            words[-1] = joined  # "sun house"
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
