"""The prices that goods may be given at one place in a reply."""

import re
from decimal import Decimal

from brain.catalogue.describing import written_price
from brain.catalogue.product_words import is_foreign, tokens_of, words_of
from brain.catalogue.variant import Variant
from brain.grounding.amounts import ReplyAmount
from brain.grounding.baskets import Baskets, subtotal_of
from brain.grounding.facts import Facts
from brain.grounding.goods import NamedGoods
from brain.grounding.reading import Chain, ReadText
from brain.grounding.variants import Variants, numbers_in, size_of

_LOWEST = re.compile(
    r"\b(?:tu|from|starts? at|starting at|(?:re|thap) nhat(?: \S+){0,3}|cheapest(?: \S+){0,3})(?: chi| khoang)? $"
)
_JOINED = re.compile(r"(?:/\w+)?,? ?(?:[-–~/,]|den|toi|to|va|hoac|hay|and|or) ?")
_RANGED = re.compile(r"(?:/\w+)? ?(?:[-–~]|den|toi|to) ?")
_EACH = re.compile(r"\b(?:moi|deu|dong gia|cung gia|each|per|both|all)\b|^ ?/|^ (?:mot|1|an?) ")
_PER_UNIT = re.compile(r"\b(?:moi|per|each|tinh ra|trung binh|chia ra)\b|§ ?(?:/|mot |1 |an? |cho (?:1|mot) )")
_ASKS_FORMER = re.compile(r"\b(?:goc|cu|truoc|niem yet|chua giam|original|before)\b")
_MOST_TOLD = 4


def _prices(variants: list[Variant]) -> set[Decimal]:
    return {one.price for one in variants if one.price is not None}


class Prices:
    def __init__(self, facts: Facts, reply: ReadText, amounts: list[ReplyAmount], baskets: Baskets) -> None:
        self._facts, self._reply, self._amounts, self._baskets = facts, reply, amounts, baskets

    def goods_at(self, at: int, own: Chain | None) -> list[Chain]:
        """What a claim may be said of: the goods of its clause, else those before it, else those under discussion."""
        found = [own] if own else self._reply.earlier_goods(at) or [self._facts.subject]
        return [chain for chain in found if chain]

    def goods(self, amount: ReplyAmount) -> list[Chain]:
        chains, listed = self.goods_at(amount.start, amount.goods), self._listed(amount)
        if chains and len(listed) == len(chains[0]) > 1 and not self._is_range(amount):
            return [[chains[0][listed.index(amount)]]]  # "size M và L giá 180k và 200k"
        return chains

    def _between(self, one: ReplyAmount, other: ReplyAmount) -> str:
        return self._reply.words(one.figure.span[1], other.start)

    def _listed(self, amount: ReplyAmount) -> list[ReplyAmount]:
        """The amounts that stand in one row with it."""
        row: list[ReplyAmount] = []
        for one in self._amounts:
            if row and not _JOINED.fullmatch(self._between(row[-1], one)):
                if any(other is amount for other in row):
                    break
                row = []
            row.append(one)
        return row

    def _is_range(self, amount: ReplyAmount) -> bool:
        listed = self._listed(amount)
        return len(listed) == 2 and bool(_RANGED.fullmatch(self._between(*listed)))

    def current(self, amount: ReplyAmount) -> list[Decimal]:
        found: list[Decimal] = []
        listed = self._listed(amount)
        for chain in self.goods(amount):
            if (len(listed) > 1 and (len(listed) != len(chain) or self._is_range(amount))) or _LOWEST.search(
                amount.lead
            ):
                found += self._ends(chain, amount, listed)
                continue
            each = [self._of(mention, amount) for mention in chain]
            is_open = not amount.goods and (chain is self._facts.subject or self._is_in_a_sum(amount))
            found += set().union(*each) if is_open else set.intersection(*each)
            if len(chain) == 1 and not _EACH.search(f"{amount.tail}|{amount.lead}"):
                quantity = self._baskets.quantity(chain[0])
                is_labelled = re.search(r"\bgia\b", amount.lead) and not (amount.goods and chain[0].quantity)
                found += [] if is_labelled or not quantity else map(subtotal_of, self._baskets.of(chain))
            elif self._is_in_a_sum(amount):
                found += [subtotal_of(basket) for mention in chain for basket in self._baskets.of([mention])]
        bought = {int(one.key.partition("+")[0]) for one in self._reply.figures if one.kind == "gift"}
        for chain in self.goods(amount) if bought and amount.use != "price" else ():
            found += [(one.price or 0) * Decimal(count) for one in self._baskets.priced(chain[0]) for count in bought]
        if not amount.goods and self._is_in_a_sum(amount):
            found += [one.value for one in self._amounts if one.start < amount.start and one.use != "former"]
        return found

    def _is_in_a_sum(self, amount: ReplyAmount) -> bool:
        return bool(re.search(r"[+×−]|\bx $|^ ?- $", amount.lead) or re.match(r" ?(?:[+×=−]|x\b|- )", amount.tail))

    def _ends(self, chain: Chain, amount: ReplyAmount, listed: list[ReplyAmount]) -> set[Decimal]:
        """Of a range, or one of a list of prices."""
        found: set[Decimal] = set()
        end = min if amount is listed[0] else max
        for variants in ([v for one in chain for v in one.variants], [v for one in chain for v in one.unnarrowed]):
            for some in (variants, [one for one in variants if one.in_stock is not False]):
                is_loose = len({one.name for one in some}) > len(chain) or (
                    len(listed) > 1 and not self._is_range(amount)
                )
                found |= _prices(some) if is_loose or not _prices(some) else {end(_prices(some))}
        return found

    def _of(self, mention: NamedGoods, amount: ReplyAmount) -> set[Decimal]:
        """What holds for every variant meant, of any one product that may be meant."""
        if mention.is_some and self._reply.is_english and not mention.end and len(_prices(mention.variants)) > 1:
            return set()  # search says little of what a translated name means
        if mention.is_some:
            return _prices(mention.variants or [v for one in self._facts.chunks if (v := one.product)])
        is_summed = any(one.start > amount.start and one.use in ("total", "price", "other") for one in self._amounts)
        is_several = amount.goods and (mention.quantity or 1) != 1 and mention.start < amount.start
        if is_several and not (is_summed or _EACH.search(amount.tail) or _EACH.search(amount.lead)):
            return set()  # "2 áo là 350k"
        others = [
            other for one in self._amounts if one is not amount for other in one.goods or () if other is not mention
        ]
        excepted = {
            id(one) for other in others if len(other.variants) < len(mention.variants) for one in other.variants
        }
        products: dict[str, list[Variant]] = {}
        for one in [one for one in mention.variants if id(one) not in excepted] or mention.variants:
            products.setdefault(one.name, []).append(one)
        found: set[Decimal] = set()
        for variants in products.values():
            on_hand = [one for one in variants if one.in_stock is not False]
            for prices in map(_prices, (variants, on_hand, self._with_options_said(variants, amount))):
                found |= prices if len(prices) == 1 or self._reply.is_english else set()  # it translates the options
        return found

    def _with_options_said(self, variants: list[Variant], amount: ReplyAmount) -> list[Variant]:
        """An option may stand apart from the name: "thích màu trắng thì có Sneaker Phố"."""
        reply, shop = self._reply, self._facts.variants
        earlier = (one.start for one in self._amounts if one.start < amount.start)
        start = max([reply.sentence(amount.start)[0], *earlier])
        words = words_of(tokens_of(reply.text[start : amount.start]))[-30:]
        return shop.narrowed(variants, words, options_only=True) if shop and len(_prices(variants)) > 1 else variants

    def of_unnamed_goods(self, amount: ReplyAmount) -> list[Decimal]:
        """Once the goods at hand have their right price, another amount may be for goods whose words are not known."""
        reply, shop = self._reply, self._facts.variants
        own = [one for chain in self.goods(amount) for named in chain for one in named.variants]
        told = [one for one in self._amounts if one is not amount and one.may_be_price and one.value in _prices(own)]
        if not (shop and told) or all(named.is_some for chain in self.goods(amount) for named in chain):
            return []
        if reply.is_english and (not amount.goods or any(one.goods is amount.goods for one in told)):
            found = [chunk.product for chunk in self._facts.chunks if chunk.product]
            return list(_prices(found + shop.all_if_few()))  # it translates the shop's names
        is_unnamed = not amount.goods and not reply.chain_before(amount.start) and any(one.goods for one in told)
        return list(_prices(shop.with_siblings(own))) if is_unnamed else []

    def per_unit(self, amount: ReplyAmount) -> list[Decimal]:
        """What a piece or a measure of a pack comes to. It is rounded, so the amount itself is given if it is near."""
        if not _PER_UNIT.search(f"{amount.lead}§{amount.tail}"):
            return []
        size = re.match(r" ?(?:/|mot |per )(\d*) ?(ml|g|kg|l|lit)\b", self._reply.folded[amount.figure.span[1] :])
        wanted = size and float(size[1] or 1) * (1 if size[2] in ("ml", "g") else 1000)
        for mention in (one for chain in self.goods_at(amount.start, amount.goods) for one in chain):
            for one in self._baskets.priced(mention)[:_MOST_TOLD]:
                parts = [(size_of(one) or 0) / wanted] if wanted else numbers_in(one)
                parts += [sum(one.buy_get) / one.buy_get.buy] if one.buy_get else []
                exact = [float(one.price or 0) / part for part in parts if part and part != 1]
                if any(
                    abs(value - float(amount.value)) <= value * (0.05 if amount.is_rough else 0.01) for value in exact
                ):
                    return [amount.value]
        return []

    def former(self, amount: ReplyAmount) -> list[Decimal]:
        """It must stand beside the price now, or it would be taken for that."""
        quoted = {one.values[0] for said in (self._reply, *self._facts.talk) for one in said.amounts}
        is_asked = _ASKS_FORMER.search(self._facts.asked.plain)
        is_reduced = any(
            one.start > amount.start and (one.use == "total" or re.search(r"\b(?:con|xuong)\b", one.lead))
            for one in self._amounts
        )
        found: list[Decimal] = []
        for chain in self.goods(amount):
            for mention in chain:
                for one in mention.variants:
                    times = {Decimal(1), self._baskets.quantity(mention) or Decimal(1)}
                    if one.price and one.former_price and (is_asked or any(one.price * n in quoted for n in times)):
                        found += [one.former_price * n for n in times]
                    if one.price and (is_reduced or not one.former_price):
                        found.append(one.price)
        return found + [subtotal_of(basket) for basket in self._baskets.at(amount.start) if is_reduced]

    def is_former(self, amount: ReplyAmount) -> bool:
        """Whatever it is called, as long as that is not the price now, and the price now is given."""
        told = {one.value for one in self._baskets.right if one.use != "former"}
        own = (one for chain in self.goods(amount) for named in chain for one in named.variants)
        is_called_current = re.search(r"\b(?:con|sale|chi|now|only)\b", amount.lead)
        return not is_called_current and any(one.former_price == amount.value and one.price in told for one in own)

    def fits_budget(self, amount: ReplyAmount) -> bool:
        """Whether goods that are said to cost less than the customer's figure, or about that, do."""
        goods = amount.goods if amount.goods and amount.goods[0].start < amount.start else None
        if not goods or re.search(r"\b(?:vuot|hon|qua|over)\b", amount.lead):
            return True
        if not re.search(r"\b(?:duoi|trong|ngan sach|vua|hop|under|within|below|budget)\b", amount.lead):
            return amount.use != "price" or len({one.name for one in goods[0].variants}) > 1
        return all(min(_prices(one.variants), default=0) <= amount.value for one in goods)

    def is_sure(self, amount: ReplyAmount) -> bool:
        """Whether its goods are beyond doubt: the talk is of them, or a word of their name has been written."""
        goods = [named for chain in self.goods(amount) for named in chain if not named.is_some]
        if not (amount.goods and goods):
            return bool(goods) or amount.use == "price"
        discussed = [one for said in self._facts.mentioned for named in said for one in named.unnarrowed]
        written = {word for word in words_of(tokens_of(self._reply.text)) if word.plain.isalpha()}
        for named in goods:
            if Variants.share_a_product(named.unnarrowed, discussed):
                return True
            names = [set(words_of(tokens_of(one.name))) for one in named.unnarrowed[:_MOST_TOLD]]
            if any(
                len(name & written) > 1 or any(map(is_foreign, name & written)) or name <= written for name in names
            ):
                return True
        return False

    def told(self, amount: ReplyAmount) -> str:
        """The right prices, in words."""
        variants = [one for chain in self.goods(amount)[:1] for mention in chain for one in mention.variants]
        told = list({(one.name, one.price): one for one in variants if one.price is not None}.values())
        is_known = told and not any(one.is_some for chain in self.goods(amount) for one in chain)
        return "; ".join(f"{one.title} costs {written_price(one)}" for one in told[:_MOST_TOLD]) if is_known else ""
