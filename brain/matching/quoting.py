"""What was looked up in the catalogue, put into words."""

from collections import Counter
from collections.abc import Iterable

from brain.catalogue.attributes import brand_of, condition_of
from brain.catalogue.describing import written_amount, written_price
from brain.catalogue.variant import Variant
from brain.matching.offer import MOST_PRODUCTS, Offer, Product
from brain.orders.quantities import written_quantity
from config.folding import fold_label
from config.texts import translate

_MOST_LINES = 12  # of one product
_MOST_CATEGORIES = 15
_LONGEST_ATTRIBUTE = 200


class OfferWording:
    def __init__(self, offer: Offer, language: str) -> None:
        self._offer, self._language = offer, language

    def text(self) -> str:
        offer, products = self._offer, self._offer.products
        if offer.kind == "which":
            return self._say("which")
        if offer.kind == "overview" and (overview := self._overview()):
            return overview
        if offer.kind == "sold_out":
            told = (
                self._product(products[0]) if len(products) == 1 else self._say("products", lines=self._lines(products))
            )
            return f"{told}\n{self._say('instead', lines=self._lines(offer.instead))}" if offer.instead else told
        if offer.kind in ("nearest", "unsure") and offer.unplaced:
            name = "lacking" if offer.kind == "nearest" else "unsure"
            return self._say(name, words=offer.unplaced, lines=self._lines(products))
        if offer.kind in ("nearest", "over_budget"):
            return self._say(offer.kind, lines=self._lines(products))
        if offer.kind == "extreme":
            name = "cheapest" if "cheapest" in offer.asks else "dearest"
            is_one_price = len({item.product.price for product in products for item in product}) == 1
            return self._say(name if is_one_price else f"{name}_few", lines=self._lines(products))
        if offer.kind == "basket":
            return "\n".join([self._found(), *self._shortages()])
        return self._found()

    def _found(self) -> str:
        products = self._offer.products
        if len(products) == 1:
            return self._product(products[0])
        if len(products) <= MOST_PRODUCTS:
            return self._say("products", lines=self._lines(products))
        variants = [item.product for product in products for item in product]
        prices = self._price_range(variants)
        return self._say("many", count=len(products), prices=f", {prices}" * bool(prices), lines=self._lines(products))

    def _say(self, name: str, /, **values: object) -> str:
        return translate(f"keyless.{name}", self._language, **values)

    def _shortages(self) -> Iterable[str]:
        """ "In stock" would mislead one who asks for more than there is."""
        for product, wanted in zip(self._offer.products, self._offer.quantities, strict=True):
            counts = [item.product.stock for item in product if item.product.stock is not None]
            if len(counts) == len(product) and 0 < (left := sum(counts)) < wanted:
                first = product[0].product
                count = written_quantity(left, first.unit, self._language)
                yield self._say("too_few", product=first.name, left=count, wanted=wanted)

    def _overview(self) -> str | None:
        counts = Counter(product[0].product.category for product in self._offer.products)
        names = [name for name, _ in counts.most_common(_MOST_CATEGORIES) if name]
        if len(names) < 2 or len(self._offer.products) <= MOST_PRODUCTS:
            return None
        return self._say("overview", categories=", ".join(names) + "…" * (len(counts) > len(names)))

    def _product(self, product: Product) -> str:
        name, groups = _name_of(product[0].product), self._groups(product)
        if len(groups) == 1:
            [(details, labels)] = groups.items()
            told = self._say("product", product=f"{name} ({_listed(labels)})" if labels else name, details=details)
        else:
            lines = [f"• {_listed(labels) or name}: {details}" for details, labels in groups.items()]
            told = self._say(
                "variants", product=name, lines="\n".join(lines[:_MOST_LINES] + ["…"] * (len(lines) > _MOST_LINES))
            )
        return "\n".join([told, *self._attributes(product)])

    def _lines(self, products: list[Product]) -> str:
        """Among several products, one with many variants gets only its range of prices."""
        lines = []
        for product in products[:MOST_PRODUCTS]:
            name, groups = _name_of(product[0].product), self._groups(product)
            labels = [label for listed in groups.values() for label in listed]
            if len(products) == 1 or (len(groups) == 1 and len(labels) <= 3):
                titles = {
                    details: f"{name} ({_listed(listed)})" if listed else name for details, listed in groups.items()
                }
                lines += [f"• {title}: {details}" for details, title in titles.items()][:_MOST_LINES]
            elif len(labels) <= 3:  # one line each, so that "the second" is plain
                lines.append(
                    f"• {name}: "
                    + "; ".join(f"{_listed(listed)} {details}".strip() for details, listed in groups.items())
                )
            else:
                variants = [item.product for item in product]
                state = True if any(one.in_stock for one in variants) else variants[0].in_stock
                conditions = (
                    " / ".join(dict.fromkeys(map(condition_of, variants))) if all(map(condition_of, variants)) else ""
                )
                shared = self._price_range(variants), self._stock(state), conditions
                lines.append(f"• {name}: {', '.join(filter(None, shared))}")
            lines += [f"  {line}" for line in self._attributes(product)]
        return "\n".join(lines)

    def _groups(self, product: Product) -> dict[str, list[str]]:
        """Variants with the same price and stock share a line."""
        groups: dict[str, list[str]] = {}
        for item in product:
            labels = groups.setdefault(self._details(item.product), [])
            if item.product.variant and item.product.variant not in labels:
                labels.append(item.product.variant)
        return groups

    def _attributes(self, product: Product) -> list[str]:
        """Only those that all its variants here share."""
        first, *rest = (item.product.attributes for item in product)
        return [
            f"{label}: {text[:_LONGEST_ATTRIBUTE]}{'…' * (len(text) > _LONGEST_ATTRIBUTE)}"
            for label, text in first.items()
            if label in self._offer.attributes and all(other.get(label) == text for other in rest)
        ]

    def _details(self, variant: Variant) -> str:
        price = written_price(variant)
        details = [self._say("price", amount=price) if price else self._say("no_price"), self._stock(variant.in_stock)]
        if "count" in self._offer.asks and variant.stock:
            details[1] = self._say("left", count=written_quantity(variant.stock, variant.unit, self._language))
        if (condition := condition_of(variant)) not in variant.title:
            details.append(condition)
        if variant.buy_get:
            details.append(translate("catalogue.buy_get", self._language, **variant.buy_get._asdict()))
        if variant.gifts:
            details.append(self._say("gifts", gifts=", ".join(gift.name for gift in variant.gifts)))
        return ", ".join(filter(None, details))

    def _stock(self, in_stock: bool | None) -> str:
        return "" if in_stock is None else self._say("in_stock" if in_stock else "sold_out")

    def _price_range(self, variants: Iterable[Variant]) -> str:
        priced = [one for one in variants if one.price is not None]
        if len(written := {written_price(one) for one in priced[:1000]}) == 1:
            return self._say("price", amount=written.pop())
        if len({one.currency for one in priced}) != 1 or any(one.terms for one in priced):
            return ""
        prices = [one.price or 0 for one in priced]
        low, high = (written_amount(price, priced[0].currency) for price in (min(prices), max(prices)))
        return self._say("price_range", low=low, high=high)


def _name_of(variant: Variant) -> str:
    brand = brand_of(variant)
    is_told = fold_label(brand).replace(" ", "") in fold_label(variant.name).replace(" ", "") or len(brand) > 30
    return variant.name if is_told else f"{variant.name} – {brand}"


def _listed(variants: list[str]) -> str:
    """Names a colour once for all its sizes: "Trắng / S, M; Đen / M"."""
    groups: dict[str, list[str]] = {}
    for variant in variants[: 4 * _MOST_LINES]:
        shared, slash, last = variant.rpartition(" / ")
        groups.setdefault(shared + slash, []).append(last)
    return "; ".join(shared + ", ".join(lasts) for shared, lasts in groups.items()) + "…" * (
        len(variants) > 4 * _MOST_LINES
    )
