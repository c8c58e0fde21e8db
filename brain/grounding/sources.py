"""What a reply's figures and promises may rest on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from brain.catalogue.describing import describe
from brain.documents.content import Chunk
from brain.grounding.clauses import passage_of
from brain.grounding.figures import Figure, figures_in, read_figures
from brain.grounding.policies import claimed_for, is_stated_for
from brain.grounding.promises import unsupported_promises
from brain.grounding.roles import is_budget, product_priced
from brain.grounding.totals import AllowedTotals, PricedItem, item
from brain.text.words import WORD
from config.folding import fold

_FREE = re.compile(r"mien phi|free")


@dataclass
class Sources:
    chunks: list[Chunk]
    shop_words: list[str]  # its instructions and greeting, and what its staff wrote
    customer_words: list[str] = field(default_factory=list)  # good only for reading back their own details
    talk: list[str] = field(default_factory=list)  # recent messages, newest first: names products and quantities
    address: str = ""  # the customer's

    def unsupported_claims(self, reply: str) -> list[str]:
        """Each figure and promise of the reply that has no source, as written."""

        def order_value() -> Decimal:
            return self._totals(reply, []).largest()

        promises = unsupported_promises(reply, self._question, self.chunks, self.shop_words, order_value)
        return list(dict.fromkeys([*self.unsupported_figures(reply), *promises]))

    def unsupported_figures(self, reply: str) -> list[str]:
        if house := " ".join(self.address.split()[:2]):  # "12K Nguyễn" is no price
            reply = re.sub(rf"(?i)(?<![\w.,]){re.escape(house)}", " ", reply) if " " in house else reply
        figures = [
            replace(figure, kind="money", key="VND") if figure.kind == "slang" else figure
            for figure in read_figures(reply)
            if not (figure.kind == "slang" and self._is_measure(figure))
        ]
        if not figures:
            return []
        stated = [figure for text in self._texts() for figure in figures_in(text)]
        stated += [Figure("money", price, "") for price, _ in self._products()]
        unsupported_claims: list[str] = []
        amounts: list[Decimal] = []
        currencies = {"", "VND", *(known.key for known in stated if known.kind == "money")}
        totals = None
        for figure in figures:
            if figure.kind not in ("money", "bare"):
                is_stated = self._is_stated(figure, stated) and not self._is_misplaced(figure, reply)
                if not (is_stated or self._is_markdown(figure, figures)):
                    unsupported_claims.append(figure.text)
                continue
            if self._is_budget(figure, figures) or self._is_markdown(figure, figures):
                continue
            value = self._stated_amount(figure, stated)
            if value and self._is_misplaced(figure, reply):
                # A deposit may be a share of a price, and happen to equal some other amount.
                totals = totals or self._totals(reply, stated)
                value = value if figure.role != "fee" and totals.allow(figure, value, amounts) else None
            elif value is not None and self._is_anothers(figure, value, reply, stated):
                value = None
            elif value is None and figure.key in currencies:
                totals = totals or self._totals(reply, stated)
                value = next((value for value in figure.values if totals.allow(figure, value, amounts)), None)
            if value is None:
                unsupported_claims.append(figure.text)
            elif figure.role != "threshold":
                amounts.append(-value if figure.role == "off" else value)
        return list(dict.fromkeys(unsupported_claims))

    @property
    def _question(self) -> str:
        return self.talk[0] if self.talk else ""

    def _is_misplaced(self, figure: Figure, reply: str) -> bool:
        """Whether the shop states it, but only for another policy."""
        if figure.kind not in ("money", "bare", "duration") or figure.role == "elapsed":
            return False
        policies = claimed_for(figure, reply, self._question)
        passages = map(passage_of, self.chunks)
        return bool(policies) and not is_stated_for(policies, figure, passages, self.shop_words)

    def _texts(self) -> Iterable[str]:
        for chunk in self.chunks:
            # Its reduction holds only beside its price, or it would pass as a discount on anything.
            reduced = chunk.product and chunk.product.former_price and replace(chunk.product, former_price=None)
            yield describe(reduced) if reduced else chunk.text
            yield from filter(None, (image_of(chunk), chunk.url))
        yield from self.shop_words

    def _is_measure(self, figure: Figure) -> bool:
        """Whether the shop itself says "5 lít" or "5L"."""
        count, unit = map(re.escape, fold(figure.key).split())
        unit = "(?:lit|l|lit(?:re|er)s?)" if unit == "lit" else unit
        written = re.compile(rf"(?<![\d.,]){count} ?{unit}\b|\({unit}\): {count}\b")
        return any(written.search(fold(text)) for text in self._texts())

    def _products(self) -> list[tuple[Decimal, str]]:
        products = [chunk.product for chunk in self.chunks if chunk.product]
        return [(p.price, f"{p.name} {p.variant or ''} {p.sku or ''}") for p in products if p.price is not None]

    def _is_stated(self, figure: Figure, stated: list[Figure]) -> bool:
        match figure.kind:
            case "link":
                links = [known.key for known in stated if known.kind == "link"]
                links += [own.key for own in self._customer_figures if "@" in own.key and "/" not in own.key]
                return any(figure.key in (link, link.partition("/")[0]) for link in links)
            case "number":
                own = [] if figure.role == "shop" else self._customer_figures
                return any(known.kind == "number" and known.key == figure.key for known in stated + own)
            case "gift":
                return any(known.kind == "gift" and known.key == figure.key for known in stated)
            case "percent":
                rates = [known for known in stated if known.kind == "percent" and known.value == figure.value]
                return any(
                    figure.role not in ("off", "deposit") or known.role in (figure.role, None) for known in rates
                )
            case "duration":
                times = stated + self._customer_figures if figure.role == "elapsed" else stated
                return any(known.kind in ("duration", "hour") and known.value == figure.value for known in times)
            case "hour":
                times = [known for known in stated if known.kind in ("duration", "hour", "clock")]
                # Past noon it is a time of day, which a customer may choose: "giao sau 17h".
                times += [own for own in self._customer_figures if own.kind == "hour" and 720 < own.value < 1440]
                return any(known.value == figure.value for known in times)
        return True  # a time of day

    @cached_property
    def _customer_figures(self) -> list[Figure]:
        return [figure for text in self.customer_words for figure in read_figures(text)]

    def _stated_amount(self, figure: Figure, stated: list[Figure]) -> Decimal | None:
        amounts = {
            value
            for known in stated
            if known.kind in ("money", "bare") and (figure.role != "off" or known.role in ("off", "ceiling"))
            if figure.key == known.key or not (figure.key and known.key)  # $350 is not 350đ
            for value in known.values
        }
        if not figure.value and any(_FREE.search(fold(text)) for text in self._texts()):
            return figure.value
        return next((value for value in figure.values if value in amounts), None)

    def _is_budget(self, figure: Figure, figures: list[Figure]) -> bool:
        """The customer's limit, read back beside a price that is within it."""
        if not is_budget(figure.lead):
            return False
        limits = {value for own in self._customer_figures if own.kind in ("money", "bare") for value in own.values}
        prices = [other.values[0] for other in figures if other.kind == "money" and not is_budget(other.lead)]
        return figure.values[0] in limits and any(price <= max(limits) for price in prices)

    def _is_markdown(self, figure: Figure, figures: list[Figure]) -> bool:
        """What a row's sale price saves, as an amount or a rate, in a reply that gives that price."""
        if figure.role != "off":
            return False
        quoted = {value for other in figures if other.kind in ("money", "bare") for value in other.values}
        for chunk in self.chunks:
            if chunk.product and (price := chunk.product.price) and price in quoted:
                old = chunk.product.former_price
                if old and figure.value == (
                    round((old - price) / old * 100) if figure.kind == "percent" else old - price
                ):
                    return True
        return False

    def _is_anothers(self, figure: Figure, value: Decimal, reply: str, stated: list[Figure]) -> bool:
        """Whether a product is named in full, and priced at what is only another's price, a fee or a threshold."""
        names = {_plain(chunk.product.name) for chunk in self.chunks if chunk.product}
        name = product_priced(figure.lead, names) if figure.role is None else None
        if name is None:
            return False
        own = {amount for text in self.shop_words for amount in _amounts_in(text)}
        items = []
        for chunk in self.chunks:
            if name in _plain(chunk.text):
                own |= _amounts_in(chunk.text)
            elif not chunk.product:  # prose may call the product something shorter
                own |= {each.price for each in _items_in(chunk.text, "")}
            if chunk.product and chunk.product.price and name in _plain(chunk.product.name):
                items.append(item(chunk.product.price, chunk.product.name))
        own |= {each.price for each in items}
        return value not in own and not self._totals_of(items, reply, stated).allow(figure, value, [])

    def _totals(self, reply: str, stated: list[Figure]) -> AllowedTotals:
        items = [item(price, name) for price, name in self._products()]
        for chunk in self.chunks:
            name = chunk.product.name if chunk.product else " ".join([*chunk.headings[-1:], *chunk.questions[:1]])
            items += _items_in(chunk.text, name)
        for text in self.shop_words:
            items += _items_in(text, "")
        return self._totals_of(items, reply, stated)

    def _totals_of(self, items: list[PricedItem], reply: str, stated: list[Figure]) -> AllowedTotals:
        talk = [reply, *self.talk]
        said = {value for text in talk for figure in read_figures(text) for value in figure.values}
        return AllowedTotals(items, stated, talk, said)


def _plain(text: str) -> str:
    return " ".join(WORD.findall(fold(text)))


def _amounts_in(text: str) -> set[Decimal]:
    return {value for figure in figures_in(text) if figure.kind in ("money", "bare") for value in figure.values}


def _items_in(text: str, subject: str) -> list[PricedItem]:
    """Each price is named by the words since the price before it, or failing those by the text's subject."""
    items = []
    for figure in figures_in(text):
        if figure.kind in ("money", "bare") and figure.role is None:
            named = item(figure.values[0], re.split(r"\d[\d.,]*(?:k|d|tr)\b|\d[.,]\d{3}", figure.lead)[-1])
            items.append(named if named.words else item(named.price, subject or text[:80]))
    return items


def image_of(chunk: Chunk) -> str | None:
    return chunk.image_url or (chunk.product.image_url if chunk.product else None)
