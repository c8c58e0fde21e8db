"""Holds what a reply says is in stock, or sold out, against the variants that it is said of."""

import re
from collections.abc import Iterator
from itertools import pairwise

from brain.catalogue.variant import Variant
from brain.grounding.facts import Claim, Facts
from brain.grounding.goods import NamedGoods
from brain.grounding.reading import Chain, ReadText

_POLITE = (
    r"(?: (?:a|nhe|nha|ne|day|do|luon|roi|chi|anh|ban|em|minh|me|co|chu|bac|nang|cau|nhieu|lam|it|thoi|oi|du|nguyen))"
)
_END = rf"(?={_POLITE}* ?(?:[^\w\s§@]|$|\n|nhung |va |nen |voi gia|gia ))"
_GOODS = r"(?: (?:cac|moi|duy nhat|lai|hang|du|mau|size|loai|the))* @"
_PIECES = (
    r"cai|chiec|doi|DOI|bo|hop|chai|lo|lon|goi|bich|tui|thung|loc|tuyp|hu|cay|thoi|cuon|set|may|bao|kg|SAN pham|sp|suat"
)
_CLAIM = re.compile(
    r"\b(?:(?P<gone>(?:het|chay|dut) (?:sach )?(?:hang|size|sz|mau)\b"
    r"|ban sach|het (?:mat |sach )?roi|(?:tam|da|vua|dang|ban|deu|cung|bi|lai) het\b"
    r"(?! §| han| khuyen| sale| chuong| uu)"
    rf"|het(?: sach| mat)?(?:{_END}|(?={_GOODS}))|(?:khong|ko) con(?: hang| san|{_END}|(?={_GOODS}))"
    r"|(?:khong|chua) co (?:san|hang)\b"
    r"|out of stock|sold out|(?:not|n['’]t|no longer) (?:currently )?(?:in stock|available)|unavailable|out of(?= @))"
    r"|con(?: (?:lai|dung|co|hang|san|duy nhat))*(?P<about> (?:hon|tren|khoang|tam|gan))? (?P<left>\d{1,4})"
    rf"(?![.,]\d)(?= (?:{_PIECES})\b|{_END})"
    r"|co san (?P<ready>\d{1,4})\b|(?P<count>\d{1,4}) (?:\w+ )?(?:left|in stock)\b"
    r"|con (?:(?:san|du|nhieu|it|rat nhieu|kha nhieu) )?hang\b|(?:co|con) san\b|san hang\b|(?:dang|van|da) co hang\b"
    r"|co hang(?= lai| roi| a\b)"
    r"|(?:hang )?(?:da|moi|vua) ve (?:hang|lai|them)\b|(?:con|co) du\b(?! §)|du (?:hang|size|mau)\b"
    rf"|(?P<enough>du)(?= \d{{1,4}} (?:{_PIECES})\b)"
    r"|san (?:kho|o kho|trong kho|luon)\b|van co(?= @| a\b| nh)|ready to ship"
    r"|in stock|(?:is|are|['’]s|['’]re|still|also) available|(?:still|do) have"
    rf"|(?P<bare>con){_END}|(?P<listing>con)(?={_GOODS}))"
)
_ASKS_STOCK = re.compile(
    r"\b(?:con|san|co hang|co(?: \w+)? @)(?: (?!gia|giam|sale|free|ship|tang|qua|dung|hop|bao)\S+){0,5} "
    r"(?:khong|ko|k|chu|hong|nua)\b"
    r"|\b(?:in stock|available|(?:do you|still) have)\b"
)
_YES = re.compile(r"\b(?:co|con|san|du|duoc|yes|have|available|ready|sure)\b")
_DOUBTING = re.compile(
    r"\b(?:het|chua|chay|tiec|loi|kiem tra|check|hoi|sorry|out|not|no|unavailable)\b|n['’]t|\bkhong (?:co|con)"
)
_LACKING = re.compile(
    r"\b(?:het|chay|sach|dut|ngung|(?:chua|khong|ko) (?:co|con|ve|ban|SAN|san)|ve (?:lai|hang|them)|hang ve|nhap|out"
    r"|unavailable"
    r"|restock\w*|no longer|not (?:\w+ )?(?:in stock|available))\b|n['’]t"
)
_REMAINING = re.compile(r"\b(?:giam|sale|tru|thi chi|han|tem|mac|(?:bo|bot)(?: \S+){1,3} thi) $")  # and no stock
_THROUGH = re.compile(r" ?(?:[-–]|den|toi|to) ?")
_SPEAKER = re.compile(r"\b(?:shop|em|minh|kho|van|chi|hien|tai|gio|dang|DA|nhung|thi|deu|cung|nay)\b|@")
_LINK = re.compile(
    rf"(?: (?:cac|moi|duy nhat|lai|hang|du|o|voi|cho|la|mau|size|loai|tu|{_PIECES}|in|the|for|of|roi"
    r"|\d+(?: \w+)?))*:? ?"
)
_EVERY = re.compile(r"\b(?:du|tat ca|moi|all|every)(?: cac| \d+)? (?:size|sz|mau|sizes?|colou?rs?)\b(?! ?@)")
_NOT_OF_GOODS = re.compile(
    r"\b(?:ma|code|voucher|khuyen mai|uu dai|chuong trinh|han|cod|ship\w*|delivery|staff|team|qua)\b"
)
_PLENTY = re.compile(r"\bcon (?:rat |kha )?nhieu\b|\bplenty\b")
_FEW = 3  # pieces, which are not "plenty"
_MOST_TOLD = 4


def unsupported_stock(facts: Facts, reply: ReadText) -> Iterator[Claim]:
    if not facts.variants:
        return
    settled: dict[int, bool] = {}  # whether goods were rightly called sold out
    for start, end, found in _claims(reply):
        if reply.is_unsure(start, end) or (reply.is_denied(start) and not found[0].startswith(("not", "n'"))):
            continue
        if not (chains := _goods(facts, reply, start, end, found)):
            continue
        faults = [_fault(facts, reply, chain, found) for chain in chains]
        if not all(faults):
            settled[id(chains[0][-1])] = bool(found["gone"])
        elif settled.get(id(chains[0][-1])) != (not found["gone"]):  # or it goes on to goods that are not known
            yield Claim(reply.text[start:end].strip(), faults[0])
    if not _DOUBTING.search(reply.plain):
        yield from _implied(facts, reply)
    if not _LACKING.search(reply.plain):
        for mention in reply.mentions:
            if mention.words and mention.variants and not _any_on_hand(mention.variants):
                yield Claim(reply.text[mention.start : mention.end], f"Say so: {_told(mention.variants)}")


def _implied(facts: Facts, reply: ReadText) -> Iterator[Claim]:
    """A reply that holds nothing back says that its goods can be had, however it is worded."""
    asked = facts.mentioned[0] if facts.mentioned else []
    is_of_others = reply.mentions and not any(one.overlaps(other) for one in reply.mentions for other in asked)
    variants = [one for mention in asked for one in mention.variants]
    is_asked = _ASKS_STOCK.search(facts.asked.words(0, len(facts.asked.plain)))
    if (yes := _YES.search(reply.plain)) and variants and not is_of_others:
        is_short = not all(_has_enough(facts, one, says_enough=False) for one in facts.asked.mentions)
        gives_count = any(re.search(rf"\b{one.stock}\b", reply.folded) for one in variants)
        if (is_asked and not _any_on_hand(variants)) or (is_short and not gives_count):
            yield Claim(reply.text[yes.start() : yes.end()], _told(variants))


def _claims(reply: ReadText) -> Iterator[tuple[int, int, re.Match[str]]]:
    # A count such as "3 hộp" may have been read as goods.
    plain = re.sub(r"@+", lambda run: _with_count(reply, *run.span()), reply.plain)
    for found in _CLAIM.finditer(plain):
        start, end = found.span()
        before, after = reply.before(start), reply.after(end)
        if found["listing"] or (found["left"] and not _SPEAKER.search(before)):
            # "Còn" also means "as for": "còn size L thì 200k".
            is_followed = re.search(r"§|\b(?:thi|la|het|con|co|se|khong|chua|dang|cung|hop|danh)\b", after)
            is_subject = _SPEAKER.search(before) and "§" not in before and not re.search(r"\bhet\b", before)
            if is_followed and not is_subject:
                continue
        if found["gone"] and re.search(
            r"\b(?:sap|gan|nhanh|mau|de|keo|so|dung|xai|uong|an|tinh|tong|ca|nhau) $", before
        ):
            continue
        if found["enough"] and re.search(r"\b(?:mua|lay|don|dat|cho|them|can|la|gom|giao|nhan)\b", before):
            continue  # a condition, or what is in the parcel
        if found[0].startswith("con") and _REMAINING.search(before):
            continue
        yield start, end, found


def _with_count(reply: ReadText, start: int, end: int) -> str:
    number = "" if re.search(r"\d $", reply.plain[:start]) else r"\d{1,4} "
    count = re.match(rf"{number}(?:{_PIECES})\b", reply.folded[start:end])
    return (count[0] if count else "").ljust(end - start, "@")


def _goods(facts: Facts, reply: ReadText, start: int, end: int, found: re.Match[str]) -> list[Chain]:
    """Each that the claim may be said of."""
    before, after = reply.chain_before(start), reply.chain_after(end)
    is_own = before and before[-1].end > reply.clause(start)[0]
    if after and _LINK.fullmatch(reply.plain, end, max(end, reply.opening(after[0]))):
        return [after]
    if before and is_own:
        return [before]
    if _NOT_OF_GOODS.search(reply.before(start)) or re.match(r" (?:o day|de|to|every)\b", reply.after(end)):
        return []
    if (
        after
        and after[0].start < reply.clause(start)[1]
        and not re.search(r"\b(?:chi|anh|ban|you)\b", reply.plain[end : after[0].start])
    ):
        return [after]
    if chains := reply.earlier_goods(start):
        return chains
    return [[one] for one in facts.subject] if len(facts.subject) > 2 else [facts.subject] * bool(facts.subject)


def _any_on_hand(variants: list[Variant]) -> bool:
    return any(one.in_stock is not False for one in variants)


def _fault(facts: Facts, reply: ReadText, chain: Chain, found: re.Match[str]) -> str:
    clause, is_gone = reply.words(*reply.clause(found.start())), bool(found["gone"])
    quoted = {one.values[0] for one in reply.amounts}
    if not is_gone and not all(one.in_stock is not False for one in _between_sizes(facts, reply, chain)):
        return _told([one for one in _between_sizes(facts, reply, chain) if one.in_stock is False])
    for mention in chain:
        variants = mention.variants
        if len({one.name for one in variants}) > 1:  # a price that is given tells which product
            variants = [one for one in variants if one.price in quoted] or variants
        if mention.is_some and not variants:
            continue
        if is_gone:
            products = {one.name for one in variants}
            is_right = not variants or any(
                not _any_on_hand([v for v in variants if v.name == name]) for name in products
            )
            is_right |= (mention.is_some or reply.is_english) and any(one.in_stock is False for one in variants)
            is_right |= bool(re.search(r"\b(?:mot so|vai|some)\b", clause)) and any(
                v.in_stock is False for v in variants
            )
        elif number := found["left"] or found["ready"] or found["count"]:
            is_right = _has_count(mention, int(number), (found["about"] or "").strip())
        elif _PLENTY.search(clause) and variants:
            is_right = any(one.stock is None for one in variants) or sum(one.stock or 0 for one in variants) > _FEW
            is_right &= _any_on_hand(variants)
        elif _EVERY.search(clause):
            variants = mention.unnarrowed if facts.variants and mention.end else variants
            is_right = all(one.in_stock is not False for one in variants)
        else:
            is_right = _any_on_hand(variants) and _has_enough(facts, mention, "du" in found[0].split())
        if not is_right:
            return _told(variants)
    return ""


def _between_sizes(facts: Facts, reply: ReadText, chain: Chain) -> list[Variant]:
    """Those that "size 39 đến 42" passes over."""
    found = []
    for low, high in pairwise(chain):
        if facts.variants and _THROUGH.fullmatch(reply.plain, low.end, reply.opening(high)):
            rows = facts.variants.with_siblings(low.variants)
            places = [at for at, one in enumerate(rows) if one in (*low.variants[:1], *high.variants[:1])]
            found += rows[places[0] + 1 : places[-1]] if places else []
    return found


def _has_count(mention: NamedGoods, number: int, about: str) -> bool:
    counted = [one.stock for one in mention.variants if one.stock is not None]
    by_product = {
        name: sum(v.stock or 0 for v in mention.variants if v.name == name)
        for name in {v.name for v in mention.variants}
    }
    each = counted if mention.is_some or len(set(counted)) == 1 else []
    counts = [float(count) for count in (*by_product.values(), *each) if counted]
    if about in ("hon", "tren"):
        return any(count >= number for count in counts)
    return any(abs(count - number) <= (number / 5 if about else 0) for count in counts)


def _has_enough(facts: Facts, mention: NamedGoods, says_enough: bool) -> bool:
    asked = [one.quantity for one in facts.asked.mentions if says_enough and one.overlaps(mention)]
    wanted = mention.quantity or next(filter(None, asked), None)
    is_counted = all(one.stock is not None for one in mention.variants)
    return not (wanted and is_counted) or sum(one.stock or 0 for one in mention.variants) >= wanted


def _told(variants: list[Variant]) -> str:
    def state(one: Variant) -> str:
        return (
            "is sold out"
            if one.in_stock is False
            else f"has {one.stock} left"
            if one.stock
            else "is on sale, with no count"
        )

    told = "; ".join(f"{one.title} {state(one)}" for one in variants[:_MOST_TOLD])
    return f"{told}." if told else "The shop has no such variant."
