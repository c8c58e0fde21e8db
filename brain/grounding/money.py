"""Holds each amount of a reply against the variant, the rule or the sum that it is given for."""

import re
from bisect import insort
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from itertools import combinations

from brain.catalogue.describing import written_amount
from brain.grounding.amounts import WITH_SHIPPING, WITHOUT_SHIPPING, ReplyAmount, amounts_of
from brain.grounding.arithmetic import Arithmetic
from brain.grounding.baskets import Baskets, subtotal_of
from brain.grounding.facts import Claim, Facts, notes_of
from brain.grounding.offers import Offers
from brain.grounding.prices import Prices
from brain.grounding.reading import ReadText
from brain.grounding.statements import statements_in, topic_of
from brain.grounding.terms import TermsInPlay
from brain.grounding.variants import amount_in

_ROLES = {  # that the shop's own words may give a figure, for each use of it
    "fee": ("fee",),
    "threshold": ("threshold",),
    "ceiling": ("ceiling", "off"),
    "off": ("off", "ceiling"),
    "saving": ("off", "ceiling"),
}
_BUDGET = re.compile(
    r"\b(?:ngan sach|tai chinh|budget|tam|khoang|muc|duoi|trong|voi|under|within|below|around|with|vuot|hon|qua|over)\b"
)
_HAS_TO_SPEND = re.compile(
    r"\b(?:tam|khoang|duoi|co|ngan sach|tai chinh|budget|under|around|have) §|§ (?:du|mua|thi mua)\b"
)
_REFUSING = re.compile(
    r"\b(?:(?:khong|ko|chua|kho)(?: (?:the|duoc|ban|bot|giam|de|ap dung|ho tro|co|phai|du|nhan|lam|chot|dong y|mua"
    r"|toi))"
    r"(?! van de)|(?:khong|ko|chua|kho)(?: \w+){1,2} (?:duoc|noi)|thap qua|hoi thap|lo (?:mat|von|roi|qua)|bi lo"
    r"|chiu roi|kho (?:cho|qua)|(?:rat )?tiec|thong cam"
    r"|can['’]?t|cannot|unable|not able|(?:not|n['’]t) (?:possible|have|offer|do|go)|too low|afraid|unfortunately)\b"
)
_AGREEING = re.compile(
    r"(?<!khong )(?<!chua )(?<!khong the )(?<!chua the )(?<!kho )"
    r"\b(?:dong y|ok\w*|chot|cung duoc|duoc (?:a|nhe|nha|luon)|(?:de|ban|lay|tinh) (?:cho|chi|anh|ban)|deal|agreed?"
    r"|fine)\b"
)
_REPORTED = re.compile(
    r"\b(?:chuyen(?: khoan)?|ck|khoan|giao dich|BAO|noi|nhac|thay|transfer\w*|paid|said|mentioned)\b"
)
_IN_TURN = re.compile(r"\blan luot\b")  # each amount is then for its own goods, and may be in another's place
_BEFORE_CUT = re.compile(r"\b(?:tien hang|tam tinh|subtotal|(?:truoc|chua)(?: khi)? (?:giam|ap|tru))\b")


def forms_of(value: Decimal) -> set[Decimal]:
    """As it is, and to the cent or, for đồng, to the thousand."""
    return {value, value.quantize(Decimal("1e3") if value >= 10_000 else Decimal("0.01"), ROUND_HALF_UP)}


class MoneyCheck:
    def __init__(self, facts: Facts, reply: ReadText) -> None:
        self._facts, self._reply = facts, reply
        self._amounts = amounts_of(reply, facts.asked)
        self._terms = TermsInPlay(facts, reply)
        self._baskets = Baskets(facts, reply, self._amounts, self._terms)
        self._prices = Prices(facts, reply, self._amounts, self._baskets)
        self._offers = Offers(facts, reply, self._amounts, self._baskets, self._terms, self._prices)
        self._arithmetic = Arithmetic(facts, reply, self._baskets, self._terms)

    def unsupported(self) -> Iterator[Claim]:
        faults = dict.fromkeys(range(len(self._amounts)), "")
        for is_first in (True, False, False):  # an amount that passes may explain another
            for place in list(faults):
                amount = self._amounts[place]
                if (reason := self._fault(amount)) and (is_first or not self._is_misread(amount)):
                    faults[place] = reason
                else:
                    insort(self._baskets.right, amount, key=lambda one: one.start)
                    del faults[place]
        for place, reason in faults.items():
            text = self._amounts[place].figure.text
            yield Claim(text, f'"{text}" {reason}.')
        yield from self._offers.unsupported()

    def _fault(self, amount: ReplyAmount) -> str | None:
        figure = amount.figure
        if (
            figure.kind == "bare"
            and figure.text in self._facts.question.split()
            and self._reply.is_denied(amount.start)
        ):
            return None  # "không có Baccarat 540"
        if figure.kind == "slang":
            if any(one.figure.kind == "slang" and one.figure.key == figure.key for one in self._facts.statements):
                return None
        elif figure.key not in self._facts.currencies:
            is_known = self._is_stated(amount, is_ruled=False) or self._is_customers(amount)
            return None if is_known else "is in a currency in which the shop gives no such amount"
        expected, what = self._expected(amount)
        is_expected = self._is_among(amount, expected)
        if not (is_expected and amount.use != "gap") and self._is_stated(amount, is_ruled=self._is_ruled(amount)):
            if amount.use in ("price", "other", "gap") or (amount.use == "fee" and "ship" not in amount.lead):
                self._baskets.extras.append(amount)
            return None
        if is_expected or self._is_customers(amount) or self._is_recorded(amount) or self._arithmetic.gives(amount):
            return None
        if (amount.may_be_price or amount.use == "former") and (told := self._prices.told(amount)):
            return f"is not right: {told}"
        if expected and what:
            return f"is not right: {what} is {written_amount(expected[0], self._terms.selling.currency)}"
        if amount.may_be_price and self._facts.variants:
            return "is given for no product that is known; write its name as the catalogue does"
        return "is no amount that the shop gives for this"

    def _is_misread(self, amount: ReplyAmount) -> bool:
        """A wrong figure takes the right one's place. So where the right one is given too, this is for something else.

        It must still be a figure that the goods, the rules or the other amounts account for."""
        if amount.figure.key not in self._facts.currencies or _IN_TURN.search(self._reply.before(amount.start)):
            return False
        readings = []
        if amount.is_guessed_fee and (len(self._amounts) > 1 or self._reply.mentions or self._facts.last_order):
            readings = [replace(amount, use="other"), replace(amount, use="total")]
        elif "@" in amount.lead and amount.use in ("saving", "gap", "threshold", "ceiling"):
            readings = [replace(amount, use="price")]
        for one in readings:
            if self._is_among(one, self._expected(one)[0]) or self._is_recorded(one) or self._is_customers(one):
                return True
        is_capped = any(one.use == "ceiling" and one.start > amount.start for one in self._baskets.right)
        if self._prices.is_former(amount) or (is_capped and amount.value in self._arithmetic.accounted_for(amount)):
            return True
        expected = set(self._expected(amount)[0])
        if amount.use in ("gap", "saving") and not self._offers.shortfalls(amount):
            expected |= set(self._offers.cuts(amount))
            if amount.value in expected:
                return True
        alike = [
            one for one in self._baskets.right if one.use == amount.use or (one.may_be_price and amount.may_be_price)
        ]
        is_given = any(one.value in expected for one in alike)
        if amount.value in self._customers:  # it is put right, and not granted afterwards
            is_budget = _HAS_TO_SPEND.search(self._facts.asked.plain) and amount.is_guessed_fee
            return bool(is_budget) or any(one.value in expected and one.start > amount.start for one in alike)
        is_loose = len(self._amounts) > 1 and ((amount.use == "other" and not amount.goods) or amount.is_guessed_fee)
        is_free = is_loose or (amount.may_be_price and bool(amount.goods) and not self._prices.is_sure(amount))
        return (is_given or is_free) and amount.value in self._arithmetic.accounted_for(amount)

    @staticmethod
    def _is_among(amount: ReplyAmount, expected: Iterable[Decimal]) -> bool:
        is_worked_out = amount.use not in ("fee", "threshold", "ceiling", "former")
        for value in expected:
            is_near = amount.is_rough and is_worked_out and abs(value - amount.value) <= value * Decimal("0.03")
            is_rounded = is_worked_out and value % 1000 and amount.value in forms_of(value)
            if is_near or is_rounded or value in amount.figure.values:
                return True
        return False

    def _expected(self, amount: ReplyAmount) -> tuple[list[Decimal], str]:
        """The values that it may have, the likeliest first, and what they are."""
        offers, prices = self._offers, self._prices
        match amount.use:
            case "fee":
                return offers.fees(amount), "the shipping fee there"
            case "threshold":
                return offers.thresholds(amount), "the least order for that"
            case "ceiling":
                return offers.ceilings(amount), "the most that is taken off"
            case "off":
                return offers.cuts(amount), "the discount"
            case "saving":
                return offers.cuts(amount) + self._differences(amount) + offers.fees_saved(amount), "the saving"
            case "gap":
                short = offers.shortfalls(amount)
                is_short = short and re.search(r"\b(?:thieu|short|away)\b", amount.lead + amount.tail)
                found = short if is_short else short + self._differences(amount)
                return found, "what is missing" if short else "the difference"
            case "deposit":
                return self._deposits(amount), "the deposit"
            case "former":
                return prices.former(amount), ""
            case "total":
                is_reduced = re.search(r"\b(?:con|xuong)\b", amount.lead) and not self._stated_cut(amount)
                own = prices.current(amount) if is_reduced and not self._terms.named_in(self._reply.text) else []
                return self._totals(amount) + own + prices.per_unit(amount), "the total"
        if amount.goods and not any(one.variants or one.is_some for one in amount.goods):
            return [], ""  # the shop has no such option
        found = prices.current(amount) + prices.per_unit(amount) + prices.of_unnamed_goods(amount)
        found += self._totals(amount) if self._may_be_a_sum(amount) else []
        return found + (self._worked_out(amount) if amount.use == "other" else []), ""

    def _worked_out(self, amount: ReplyAmount) -> list[Decimal]:
        """What an amount with no plain use may be, by what its sentence or the question speaks of."""
        offers, reply = self._offers, self._reply
        words = f"{reply.words(*reply.sentence(amount.start))} {self._facts.asked.plain}"
        found = offers.shortfalls(amount)
        if re.search(r"\b(?:hon|chenh|lech|thieu|them|du|loi|tiet kiem|than|cheaper|difference|save)\b", words):
            found += self._differences(amount)
        if re.search(r"\b(?:giam|sale|bot|tru|loi|tiet kiem|uu dai|discount|save|off)\b|%|¤", words):
            found += offers.cuts(amount)
        if re.search(r"\b(?:du|dat|toi|can|phai|don|muc|moc|orders?|reach\w*|need\w*)\b", amount.lead):
            found += offers.thresholds(amount)
        return found

    def _may_be_a_sum(self, amount: ReplyAmount) -> bool:
        """Whether what reads as a price may be what several goods, or a promotion, come to."""
        start, end = self._reply.sentence(amount.start)
        if re.search(
            r"\b(?:ma|code|giam|uu dai|khuyen mai|them|cong|discount|off|add\w*)\b",
            self._reply.plain[start : amount.start],
        ):
            return True
        if re.search(r"\b(?:con|xuong)\b", amount.lead) and re.search(
            r"\b(?:ma|code|voucher)\b", self._facts.asked.plain
        ):
            return True
        if any(one.start < amount.start for one in self._baskets.extras):
            return True
        if amount.use == "other" and (
            len(self._reply.mentions) > 1 or any(one.quantity for one in self._reply.mentions)
        ):
            return True
        if amount.goods:
            return len(amount.goods) > 1 or bool(WITH_SHIPPING.search(self._reply.plain[amount.start : end]))
        return not re.search(r"\b(?:gia|nay)\b", amount.lead) or not self._facts.subject

    def _stated_cut(self, amount: ReplyAmount) -> bool:
        """Whether the reply has taken a promotion off before it."""
        values = {value for one in self._terms.in_play for value in (one.percent, one.amount)}
        cuts = (one for one in self._reply.figures if one.span < amount.figure.span and one.value in values)
        return any(one.role == "off" and not self._reply.is_denied(one.span[0]) for one in cuts)

    def _totals(self, amount: ReplyAmount) -> list[Decimal]:
        reply, terms = self._reply, self._terms
        around = reply.words(reply.clause(amount.start)[0], amount.start).rpartition("§")[2]
        rest = reply.words(amount.figure.span[1], reply.sentence(amount.start)[1])
        around += "§" + (rest if "§" not in rest else amount.tail * ("§" not in reply.after(amount.figure.span[1])))
        fees = {one.value for one in self._amounts if one.use == "fee" and one.start < amount.start and one.value}
        is_last = not any(
            one.use in ("total", "price", "other", "fee") and one.start > amount.start for one in self._amounts
        )
        is_without = bool(WITHOUT_SHIPPING.search(around) or _BEFORE_CUT.search(amount.lead))
        is_with = not is_without and bool(WITH_SHIPPING.search(around) or (fees and is_last and amount.use != "price"))
        speaks_of_fee = amount.use == "total" or WITH_SHIPPING.search(self._facts.asked.plain)
        is_cut = is_last and self._stated_cut(amount) and not _BEFORE_CUT.search(amount.lead)
        is_cut |= bool(re.search(r"\bcon\b", amount.lead) and terms.named_in(reply.text[: amount.start]))
        offers = terms.named_in(reply.text) and [
            one for one in terms.in_play if not one.code or one in terms.named_in(reply.text)
        ]
        found = []
        for basket in self._baskets.at(amount.start, amount.goods):
            every = list(
                self._baskets.totals(basket, fees or terms.customers_fees or terms.every_fee, offers or terms.in_play)
            )
            for totals in ([one for one in every if one.discount] if is_cut else None) or every:
                if not is_with:
                    found += [
                        totals.subtotal - totals.discount,
                        *([] if is_cut and totals.discount else [totals.subtotal]),
                    ]
                if is_with or (speaks_of_fee and not is_without):
                    found.append(totals.total)
        taxes = [one.figure.value for one in self._facts.statements if one.figure.role == "tax"][:2]
        is_taxed = re.search(r"\b(?:vat|thue|tax|phu thu)\b", reply.plain)
        return (
            found
            + [total * (1 + tax / 100) for total in found for tax in taxes if is_taxed]
            + self._rest(amount, found)
        )

    def _rest(self, amount: ReplyAmount, totals: list[Decimal]) -> list[Decimal]:
        """What is left to pay after a deposit."""
        paid = [one.value for one in self._amounts if one.use == "deposit" and one.start < amount.start]
        return [total - deposit for total in totals for deposit in paid]

    def _deposits(self, amount: ReplyAmount) -> list[Decimal]:
        shares = [one.figure.value for one in self._facts.statements if one.figure.role == "deposit"][:3]
        sums = [subtotal_of(basket) for basket in self._baskets.at(amount.start)]
        sums += [one.value for one in self._baskets.right if one.use == "total"]  # after its discount
        return [value * share / 100 for value in sums for share in shares]

    def _differences(self, amount: ReplyAmount) -> list[Decimal]:
        """Between the goods that are compared, or between them and the customer's budget."""
        baskets, shop = self._baskets, self._facts.variants
        mentions = [one for one in self._reply.mentions if one.start < self._reply.sentence(amount.start)[1]]
        variants = {one.price: one for mention in mentions for one in baskets.priced(mention)}
        for said in self._facts.mentioned[:3]:
            if len(variants) < 2:
                mentions = mentions + said
                variants |= {one.price: one for mention in said for one in baskets.priced(mention)}
        if len(variants) == 1 and shop:
            variants = {one.price: one for one in shop.with_siblings(list(variants.values()))}
        quoted = [one.value for one in self._amounts if one.use in ("price", "other", "total")]
        values = list(dict.fromkeys([*filter(None, variants), *quoted]))[:8]
        found = [abs(one - other) for one, other in combinations(values, 2)]
        lines = [subtotal_of(basket) for mention in mentions[:6] for basket in baskets.of([mention])[:2]]
        found += [abs(one - other) for one, other in combinations(lines, 2)]
        found += [abs(sum(lines) - 2 * one) for one in lines if len(lines) > 2]  # a combo against its parts
        for one, other in combinations(list(variants.values())[:4], 2):
            if (size := amount_in(one, other)) and (others := amount_in(other, one)) and one.price and other.price:
                times = Decimal(str(size)) / Decimal(str(others))  # a large pack against small ones
                found += [abs(other.price * times - one.price), abs(one.price / times - other.price)][times < 1 :][:1]
        return [*filter(None, found), *(abs(limit - value) for limit in self._customers for value in values)]

    @cached_property
    def _customers(self) -> set[Decimal]:
        return {one.values[0] for one in self._facts.customer_figures if one.is_amount or one.kind == "slang"}

    def _is_customers(self, amount: ReplyAmount) -> bool:
        """Whether it repeats the customer's budget or offer, and does not agree to it."""
        if self._customers.isdisjoint(amount.figure.values):
            return False
        reply, (start, end) = self._reply, amount.figure.span
        clause, following = (
            reply.words(*reply.clause(start)),
            reply.after(min(reply.clause(start)[1] + 1, len(reply.plain))),
        )
        if reply.is_denied(start) or _REFUSING.search(clause):
            return True
        if _AGREEING.search(clause) or _AGREEING.search(following[:25]):
            return False
        is_offer = amount.use in ("off", "saving", "fee", "threshold") and not _BUDGET.search(amount.lead)
        if _REFUSING.search(reply.words(end, reply.sentence(start)[1])) and "@" not in amount.lead:
            return True
        if amount.use == "threshold" and re.search(r"free|mien|giam", clause):
            return False
        is_budget = (
            _BUDGET.search(amount.lead)
            or re.match(r" (?:thi|budget|tro (?:xuong|lai)|do lai)\b", amount.tail)
            or re.match(r" ?(?:[-–]|den|to) ?$", amount.lead)
            or (amount.use == "other" and _HAS_TO_SPEND.search(self._facts.asked.plain))
        )
        if is_budget and not is_offer:
            return self._prices.fits_budget(amount)
        return not is_offer and not amount.goods and bool(_REPORTED.search(clause) or reply.is_unsure(start, end))

    def _is_recorded(self, amount: ReplyAmount) -> bool:
        order = self._facts.last_order
        if not order or order.total != amount.value or amount.use not in ("price", "other", "total"):
            return False
        return order.code.lower() in self._reply.text or bool(re.search(r"\b(?:don|order|cod)\b", self._reply.plain))

    def _is_ruled(self, amount: ReplyAmount) -> bool:
        """Whether the catalogue or the rules say what such an amount is."""
        terms = self._terms
        match amount.use:
            case "fee":
                return terms.has_fees
            case "threshold":
                return terms.has_fees or bool(terms.selling.promotions)
            case "off" | "saving" | "ceiling":
                return bool(terms.selling.promotions or (self._baskets.at(amount.start) and self._facts.mentioned))
        meant = (mention for chain in self._prices.goods(amount) for mention in chain if not mention.is_some)
        return any(one.price for mention in meant for one in mention.variants)

    def _is_stated(self, amount: ReplyAmount, *, is_ruled: bool) -> bool:
        """Whether the shop's own words give it. Beside the catalogue or a rule, it must be for the same thing."""
        reply, figure = self._reply, amount.figure
        topic = near = topic_of(f"{amount.lead} {amount.tail}")
        if not (amount.goods and amount.use == "price"):
            topic |= topic_of(f"{reply.words(reply.sentence(amount.start)[0], amount.start)} {self._facts.asked.plain}")
        named = [one for mention in (*reply.mentions, *self._facts.subject) for one in mention.variants[:3]]
        notes = [one for text in notes_of(named) for one in statements_in(text)]
        stated = [one for one in (*self._facts.statements, *notes) if one.figure.is_amount]
        best = {words: max((len(words & one.topic) for one in stated), default=0) for words in (near, topic)}
        for known, own, is_remark in stated:
            is_same = not set(known.values).isdisjoint(figure.values)
            if not is_same or (figure.kind != "slang" and figure.key not in ("", known.key or "VND")):
                continue
            is_alike = known.role in _ROLES.get(amount.use, (None,))
            is_note = any(known is one.figure for one in notes)
            if is_alike and (not is_ruled or is_remark or (is_note and amount.use in _ROLES)):
                return True
            is_foreign = reply.is_english and not amount.goods and (amount.use != "fee" or self._offers.is_of_returns)
            is_foreign &= not (is_ruled and amount.use in _ROLES and amount.use != "fee")
            is_open = not is_ruled and amount.use not in _ROLES and "@" not in amount.lead and known.role == "fee"
            is_closest = any(2 * len(words & own) > most for words, most in best.items())  # of the figures there
            fits = (is_closest or is_foreign or is_open) and (is_alike or amount.use not in ("off", "saving"))
            if fits and not (is_ruled and self._offers.is_of_a_rule(known)):
                return True
        return False
