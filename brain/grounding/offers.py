"""Holds what a reply says of fees, free shipping and discounts against the rules and their conditions."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

from brain.catalogue.describing import written_amount
from brain.catalogue.variant import Variant
from brain.grounding.amounts import SHIP, ReplyAmount
from brain.grounding.baskets import Baskets, subtotal_of
from brain.grounding.clauses import FREE_SHIPPING, clauses_of
from brain.grounding.facts import Claim, Facts, notes_of
from brain.grounding.figures import Figure
from brain.grounding.prices import Prices
from brain.grounding.reading import ReadText
from brain.grounding.statements import statements_in, topic_of
from brain.grounding.terms import TermsInPlay
from brain.grounding.zones import fees_to
from config.folding import fold
from config.selling import Promotion

_SHOP = r"(?:shop|em|tiem|ben (?:em|minh|shop))"
_CHARGE = rf"(?:(?:phi|tien) )?{SHIP}"
_NO_FEE = re.compile(
    rf"\b(?:{FREE_SHIPPING}|ships? (?:for )?free|{SHIP}(?: \S+){{1,5}} (?:mien phi|free)\b(?! (?:doi|tra|size))"
    rf"|{_SHOP}(?: (?:se|xin|cung))? (?:chiu|lo|bao|tang|ho tro|tra|ganh|mien)"
    rf"(?: (?:luon|het|toan bo|phan|cho|chi|anh|ban))* {_CHARGE}(?! (?:toan quoc|cod|tan|nhanh|hoa|ve|di|trong))"
    r"(?<!giao)(?<!giao hang)"
    rf"|{_CHARGE}(?: \S+){{0,4}} {_SHOP}(?: (?:se|xin|cung))? "
    r"(?:chiu|lo|bao|tang|ganh|tra|ho tro(?= (?:het|luon|toan|100)))"
    rf"|(?:khong|ko|khoi)(?: (?:can|phai|bi|lo))* (?:mat|ton|tinh|thu|tra|lay|chiu)(?: (?:them|dong|mot))* {_CHARGE}"
    rf"|{SHIP}(?: \w+)? (?:is|['’]s|will be) (?:on (?:us|me|the house)|waived|covered|included)"
    rf"|(?:we|i)(?:['’]ll| will| can)? (?:cover|pay(?: for)?|waive)(?: the| your)? {SHIP}"
    rf"|no {SHIP} (?:fee|charge|cost))\b"
)
_ONLY_FREE = re.compile(r"\b(?:mien phi|free|khong mat phi)(?: (?:luon|hoan toan|a|nhe|nha|chi|anh|ban))*\W*$")
_YES = re.compile(r"\W*(?:DA\W+)?(?:co|duoc|yes|sure|ok\w*)(?: (?:a|nhe|nha|chi|anh|ban|luon))*(?:[.,!]|\W*$)")
_CONDITION = re.compile(
    r"\b(?:tuy|neu|khi|de (?:duoc|du|nhan)|(?:mua|lay|chon|gom) them|them \S+(?: \S+){0,6} (?:la|se|thi)|thieu"
    r"|dieu kien|muc|moc|moi duoc"
    r"|if|when|add\w*|depend\w*|to (?:get|qualify)|more)\b"
)
_CONCLUDING = re.compile(r"\b(?:nen|vi|da (?:tren|du|dat|qua|vuot|hon|duoc)|so|since|qualifies)\b")
_OF_RETURNS = re.compile(
    r"\b(?:doi|tra hang|hoan(?! toan)|loi|nham|bao hanh|return\w*|exchang\w+|faulty|damaged|wrong)\b"
)
_RATE_OFF = re.compile(
    r"\b(?:giam|bot|sale|tru|chiet khau|khuyen mai|uu dai|voucher|ma \S+|tiet kiem|re hon|hoan|discount|save|off)"
    r"(?: (?:gia|them|ngay|luon|den|toi|len|duoc|khoang|gan|hon|tan|la|cho|chi|anh|ban|minh|rieng|em|soc|dac biet|of"
    r"|you|about|@))*:? $"
    r"|(?:^|[ (])-$"
)
_OF_SOMETHING_ELSE = re.compile(
    r" (?:dien|nuoc|nang luong|vi khuan|mun|nep|tham|luong|thoi gian|tieng on|duong|calo)\b"
)
_PROMOTING = re.compile(r"\b(?:ma|code|giam|voucher|uu dai|khuyen mai|off|discount)\b|%")
_SENDING = re.compile(rf"\b(?:{SHIP}|freeship|gui|phi giao)\b")
_FREEING = re.compile(rf"free|\bmien\b(?! la| bac| nam| trung)|\b{SHIP}\b")


class Offers:
    def __init__(
        self,
        facts: Facts,
        reply: ReadText,
        amounts: list[ReplyAmount],
        baskets: Baskets,
        terms: TermsInPlay,
        prices: Prices,
    ) -> None:
        self._facts, self._reply, self._amounts = facts, reply, amounts
        self._baskets, self._terms, self._prices = baskets, terms, prices

    def unsupported(self) -> Iterator[Claim]:
        """Those that are no amount: a rate, "buy N, get M", and free shipping."""
        for figure in self._reply.figures:
            if figure.kind == "percent" and not self._is_right_rate(figure):
                yield Claim(figure.text, f'"{figure.text}" is no discount that the shop gives on this order.')
            elif figure.kind == "gift" and not self._is_right_gift(figure):
                yield Claim(figure.text, f'"{figure.text}" is no offer that the shop makes on these goods.')
        for start, end in self._free_shipping():
            if not self._ships_free(start):
                least, currency = self._terms.free_from, self._terms.selling.currency
                when = f"only on orders from {written_amount(least, currency)}" if least else "on no such order"
                yield Claim(self._reply.text[start:end], f"Shipping is free {when}.")

    def _sentence(self, at: int) -> str:
        return self._reply.words(*self._reply.sentence(at))

    def _variants(self, at: int) -> list[Variant]:
        chains = self._prices.goods_at(at, self._reply.own_goods(at, at))
        return [one for chain in chains for mention in chain for one in mention.variants]

    def _subtotals(self, at: int) -> list[Decimal]:
        """The last total that the reply gives for the goods, or else all that they may come to."""
        found = list(map(subtotal_of, self._baskets.at(at)))
        given = [one.value for one in self._amounts if one.use == "total" and one.start < at and one.value in found]
        return given[-1:] or found

    @cached_property
    def speaks_of_shipping(self) -> bool:
        """Or else a fee is for something else, such as an exchange."""
        said = (self._reply, *self._facts.talk[:3])
        return any(_SENDING.search(one.folded) or fees_to(one.text, self._terms.shipping) for one in said)

    @cached_property
    def is_of_returns(self) -> bool:
        return bool(_OF_RETURNS.search(f"{self._reply.plain} {self._facts.asked.plain}"))

    def fees(self, amount: ReplyAmount) -> list[Decimal]:
        terms, reply, (start, end) = self._terms, self._reply, amount.figure.span
        if not amount.value:
            return [amount.value] * self._ships_free(start)
        if not (terms.has_fees and self.speaks_of_shipping):
            return []
        subtotals = self._subtotals(start) if reply.chain_before(start) or self._facts.asked.mentions else []
        is_free = subtotals and terms.free_from is not None and min(subtotals) >= terms.free_from
        if is_free and "free" not in reply.plain and not _NO_FEE.search(reply.plain):
            return [Decimal(0)]
        earlier = max([reply.sentence(start)[0], *(one.figure.span[1] for one in self._amounts if one.start < start)])
        opening = max(earlier, reply.clause(start)[0])
        later = min([reply.sentence(start)[1], *(one.start for one in self._amounts if one.start > start)])
        lead = reply.text[opening:start]
        lead = (
            re.split(r" (?:và|còn|and) ", lead, maxsplit=1)[-1]
            if opening == earlier > reply.sentence(start)[0]
            else lead
        )
        tail = re.split(r"[,;]| (?:và|còn|and) ", reply.text[end:later])[0]
        for text in (lead, tail, reply.text[earlier:start]):
            if places := fees_to(text, terms.shipping):
                return [fee for fee in set.intersection(*places) if fee is not None]
        is_open = sum(one.use == "fee" for one in self._amounts) > 1 or re.search(
            r"\b(?:tu|tuy|from)\b", amount.lead + amount.tail
        )
        fees = terms.every_fee if is_open else terms.customers_fees or {terms.shipping.fee}
        return [fee for fee in fees if fee is not None]

    def fees_saved(self, amount: ReplyAmount) -> list[Decimal]:
        is_of_shipping = _FREEING.search(self._sentence(amount.start))
        return [fee for fee in self._terms.customers_fees or self._terms.every_fee if fee and is_of_shipping]

    def _meant(self, at: int) -> list[Promotion]:
        """The promotion whose code stands nearest, or else any that is spoken of."""
        reply, terms = self._reply, self._terms
        start, end = reply.sentence(at)
        own = terms.named_in(reply.text[slice(*reply.clause(at))])
        earlier = [one for word in re.findall(r"[\w-]+", reply.text[start:at]) for one in terms.named_in(word)]
        if found := own or earlier[-1:] or terms.named_in(reply.text[at:end]):
            return found + [one for one in terms.in_play if not one.code and not own]
        return terms.in_play

    def _is_of_shipping(self, at: int) -> tuple[bool, bool]:
        """Whether a least order is said to give free shipping, and whether a promotion, by the nearest words."""
        reply = self._reply
        start, end = reply.sentence(at)
        for text in (reply.words(*reply.clause(at)), reply.words(start, end), reply.plain, self._facts.asked.plain):
            if any(found := (bool(_FREEING.search(text)), bool(_PROMOTING.search(text) or self._terms.named_in(text)))):
                return found
        return True, True

    def thresholds(self, amount: ReplyAmount) -> list[Decimal]:
        is_of_shipping, is_of_promotion = self._is_of_shipping(amount.start)
        promotions = self._meant(amount.start) if is_of_promotion else self._terms.in_play
        found = [one.min_subtotal for one in promotions if (is_of_shipping if one.free_shipping else is_of_promotion)]
        return list(filter(None, [self._terms.free_from if is_of_shipping else None, *found]))

    def ceilings(self, amount: ReplyAmount) -> list[Decimal]:
        return [most for one in self._meant(amount.start) if (most := one.max_discount or one.amount)]

    def shortfalls(self, amount: ReplyAmount) -> list[Decimal]:
        """What the order lacks for free shipping or a promotion, if that is what is spoken of."""
        sentence = f"{self._sentence(amount.start)} {self._facts.asked.plain}"
        is_comparing = re.search(r"\b(?:hon|chenh|cheaper|difference|than)\b", amount.lead + amount.tail)
        given = [one.value for one in self._baskets.right if one.use == "threshold"]
        is_of_rule = _FREEING.search(sentence) or _PROMOTING.search(sentence) or "thieu" in amount.lead
        if is_comparing or not (given or is_of_rule):
            return []
        subtotals, leasts = self._subtotals(amount.start), self.thresholds(amount) if is_of_rule else given
        return [least - subtotal for subtotal in subtotals for least in leasts if least > subtotal]

    def _applies(self, promotion: Promotion, at: int) -> bool:
        """Whether the order meets its conditions, or the reply tells of it in general."""
        if promotion.products and (variants := self._variants(at)) and self._reply.chain_before(at):
            covered = set(map(fold, promotion.products))
            if not any(covered & {fold(one.name), fold(one.sku or "")} for one in variants):
                return False
        is_told = any(one.use == "threshold" for one in self._amounts) or _CONDITION.search(self._sentence(at))
        has_goods = self._reply.mentions or self._facts.asked.mentions or self._facts.asked.amounts
        return (
            bool(is_told or not has_goods)
            or max(self._subtotals(at), default=promotion.min_subtotal) >= promotion.min_subtotal
        )

    def cuts(self, amount: ReplyAmount) -> list[Decimal]:
        """What a sale price or a promotion takes off."""
        baskets, meant = self._baskets, self._meant(amount.start)
        every = baskets.at(amount.start, amount.goods)
        found = [totals.discount for basket in every for totals in baskets.totals(basket, [None], meant)]
        found += [one.amount for one in meant if one.amount and self._applies(one, amount.start)]
        if self._terms.named_in(self._reply.text[slice(*self._reply.clause(amount.start))]):
            return list(filter(None, found))
        for chain in self._prices.goods_at(amount.start, amount.goods):
            together = Decimal(0)
            for mention in chain:
                quantity, saved = baskets.quantity(mention) or Decimal(1), Decimal(0)
                for one in mention.variants if len(mention.variants) < 2 else baskets.priced(mention):
                    saved = one.former_price - one.price if one.former_price and one.price else saved
                    found += [saved, saved * quantity, *([(one.price or 0) * one.buy_get.get] if one.buy_get else ())]
                together += saved * quantity
            found.append(together)
        return list(filter(None, found))

    def _is_right_rate(self, figure: Figure) -> bool:
        reply, (start, end) = self._reply, figure.span
        before, after = reply.before(start), reply.after(end)
        is_off = _RATE_OFF.search(before) or re.match(r" (?:off|discount)\b", after)
        if not is_off or _OF_SOMETHING_ELSE.match(after) or re.search(r"\bhoan(?: \w+)? $", before):
            return True  # it is no discount, and so is judged by its meaning
        if reply.is_denied(start) or self._is_refused(figure):
            return True
        if any(one.percent == figure.value and self._applies(one, start) for one in self._meant(start)):
            return True
        variants = self._variants(start)
        if not (reply.chain_before(start) or self._facts.mentioned or self._amounts):
            variants = []  # a row's own reduction is no discount on anything else
        for one in variants:
            if one.price and one.former_price and abs(100 - 100 * one.price / one.former_price - figure.value) < 1:
                return True
        notes = (one.figure for text in notes_of(variants) for one in statements_in(text))
        return any(one.kind == "percent" and one.value == figure.value and _RATE_OFF.search(one.lead) for one in notes)

    def _is_refused(self, figure: Figure) -> bool:
        is_own = any(one.kind == figure.kind and one.value == figure.value for one in self._facts.customer_figures)
        rest = self._reply.words(figure.span[1], self._reply.sentence(figure.span[0])[1])
        return is_own and bool(re.search(r"\b(?:khong|chua|kho|can['’]?t|cannot|not)\b(?! (?:van de|sao|can))", rest))

    def _is_right_gift(self, figure: Figure) -> bool:
        start, end = figure.span
        later = self._reply.chain_after(start)
        variants = self._variants(start) + [
            v for one in later or () if one.start < self._reply.clause(end)[1] for v in one.variants
        ]
        if self._reply.is_denied(start) or any(
            one.buy_get and "{}+{}".format(*one.buy_get) == figure.key for one in variants
        ):
            return True
        if any(one.buy_get and _is_multiple(figure.key, *one.buy_get) for one in variants):
            return True
        notes = [one for text in notes_of(variants) for one in statements_in(text)]
        return any(
            one.figure.kind == "gift" and one.figure.key == figure.key for one in (*notes, *self._facts.statements)
        )

    def _free_shipping(self) -> Iterator[tuple[int, int]]:
        reply, asked = self._reply, self._facts.asked.plain
        spans = [found.span() for found in _NO_FEE.finditer(reply.plain)]
        if not spans and not self._amounts and re.search(rf"\b{SHIP}\b|freeship", asked) and len(asked) < 80:
            found = _ONLY_FREE.search(reply.plain[: reply.sentence(0)[1]])
            found = found or (_YES.match(reply.plain) if _NO_FEE.search(asked) and "," not in asked else None)
            spans = [found.span()] if found else []
        for start, end in spans:
            is_denied = re.search(
                r"\b(?:khong|chua) (?:duoc|co|ap dung)|\bhet\b|ended|only",
                reply.after(end)[:30] + reply.plain[start:end],
            )
            if reply.affirms(start, end) and not is_denied and not re.search(r"\bhet $", reply.before(start)):
                yield start, end

    def _ships_free(self, at: int) -> bool:
        facts, terms, reply = self._facts, self._terms, self._reply
        start, end = reply.sentence(at)
        sentence = reply.words(start, end)
        offers = [one for one in terms.in_play if one.free_shipping]
        least = min((one.min_subtotal for one in offers), default=terms.free_from)
        least = least if terms.free_from is None or least is None else min(least, terms.free_from)
        has_threshold = any(one.use in ("threshold", "gap") and start <= one.start for one in self._amounts)
        is_conditional = (has_threshold and not _CONCLUDING.search(reply.words(start, at))) or _CONDITION.search(
            sentence
        )
        if least is not None and (is_conditional or max(self._subtotals(at), default=0) >= least):
            return True
        if facts.last_order and least is not None and facts.last_order.total >= least and not reply.mentions:
            return True
        if Decimal(0) in (terms.customers_fees or ()) or terms.every_fee == {Decimal(0)}:
            return True
        is_return = bool(_OF_RETURNS.search(f"{sentence} {facts.asked.plain}"))
        texts = [*facts.shop_words, *notes_of(self._variants(at))]
        for text in (*texts, *(facts.passages if is_return or not terms.has_fees else ())):
            for clause in clauses_of(text):
                found = _NO_FEE.search(clause.text) or (is_return and re.search("mien phi|free", clause.text))
                if found and not (clause.is_question or clause.denies(*found.span())):
                    is_limited = any(one.figure.role == "threshold" for one in statements_in(clause.sentence))
                    if not is_limited and (is_return or not _OF_RETURNS.search(clause.sentence)):
                        return True
        return False

    def is_of_a_rule(self, stated: Figure) -> bool:
        """Whether a figure in the shop's words only restates a rule, which then holds with its conditions."""
        terms = self._terms
        if stated.role == "off":
            return any(one.amount == stated.value for one in terms.selling.promotions)
        if stated.role == "threshold" and any(one.min_subtotal == stated.value for one in terms.selling.promotions):
            return True
        is_plain = not topic_of(stated.lead) and re.search(rf"\b{SHIP}\b", stated.lead)
        return bool(is_plain) and stated.value in (*terms.every_fee, terms.free_from)


def _is_multiple(key: str, buy: int, get: int) -> bool:
    bought, given = map(int, key.split("+"))
    return given == bought // buy * get
