"""Orders, shipping rules and promotions, put into words."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from brain.orders.draft import OrderDraft, OrderLine, Totals
from brain.orders.quantities import written_quantity
from config.selling import Promotion, Selling
from config.texts import translate


class OrderWording:
    def __init__(self, selling: Selling, language: str) -> None:
        self._selling, self._language = selling, language

    def translate(self, name: str, /, **values: object) -> str:
        return translate(f"orders.{name}", self._language, **values)

    def money(self, amount: Decimal | float) -> str:
        if self._selling.currency == "VND":
            return f"{amount:,.0f}đ".replace(",", ".")
        return f"{amount:,.{0 if amount == int(amount) else 2}f} {self._selling.currency}"

    def priced(self, lines: Sequence[OrderLine]) -> str:
        rows = []
        for line in lines:
            price = self.money(line.unit_price or Decimal(0)) + (f"/{line.unit}" if line.is_measured else "")
            amount = self.money(line.amount(self._selling.currency))
            rows.append(f"• {line.title}: {line.written_quantity(self._language)} × {price} = {amount}")
            rows += [f"  • {gift}" for gift in self._free_goods(line)]
        return "\n".join(rows)

    def bill(self, lines: Sequence[OrderLine], totals: Totals) -> str:
        rows = [self.priced(lines)] * bool(lines)
        if len(lines) > 1:
            rows.append(self.translate("subtotal", amount=self.money(totals.subtotal)))
        if totals.discount:
            rows.append(self.translate("discount", promotion=totals.promotion, amount=self.money(totals.discount)))
        if totals.shipping_fee is None:
            return "\n".join([*rows, self.translate("total_without_shipping", amount=self.money(totals.total))])
        fee = self.money(totals.shipping_fee) if totals.shipping_fee else self.translate("free")
        return "\n".join(
            [*rows, self.translate("shipping", fee=fee), self.translate("total", amount=self.money(totals.total))]
        )

    def goods(self, lines: Sequence[OrderLine]) -> str:
        """Lists all that is to be packed, without prices."""
        paid = [f"{line.written_quantity(self._language)} × {line.title}" for line in lines]
        return "; ".join(paid + [gift for line in lines for gift in self._free_goods(line)])

    def _free_goods(self, line: OrderLine) -> list[str]:
        return [
            self.translate("gift", quantity=gift.written_quantity(self._language), product=gift.name)
            for gift in line.free_goods
        ]

    def placed(self, code: str, total: Decimal, lines: Sequence[OrderLine]) -> str:
        return self.translate("placed", code=code, amount=self.money(total), goods=self.goods(lines))

    def shortage(self, product: str, left: Decimal, unit: str | None) -> str:
        if not left:
            return self.translate("sold_out", product=product)
        count = written_quantity(left, unit, self._language)
        return self.translate("only_left_of_unit" if unit else "only_left", product=product, count=count)

    def read_back(
        self, draft: OrderDraft, totals: Totals, *, lacks_gifts: bool, ships_free_with: Decimal | None
    ) -> str:
        bill = self.bill(draft.lines, totals) + (f"\n{self.translate('lacks_gifts')}" if lacks_gifts else "")
        if ships_free_with:
            bill += f"\n{self.translate('ships_free_with', amount=self.money(ships_free_with))}"
        return self.translate("read_back", bill=bill, name=draft.name, phone=draft.phone, address=draft.address)

    def shipping_rules(self) -> str:
        rules = self._selling.shipping
        fees = [self.translate("zone_fee", zone=zone.name, amount=self.money(zone.fee)) for zone in rules.zones]
        if rules.fee is not None:
            fees.append(self.translate("other_fee" if fees else "flat_fee", amount=self.money(rules.fee)))
        if rules.free_from is not None:
            fees.append(self.translate("free_from", amount=self.money(rules.free_from)))
        return "\n".join(fees)

    def promotions(self, day: date, *, on_shipping: bool = False) -> str:
        """Describes the promotions that run on that day."""
        running = [one for one in self._selling.promotions if one.advertised and one.runs_on(day)]
        return "\n".join(self.promotion(one) for one in running if one.free_shipping or not on_shipping)

    def promotion(self, one: Promotion) -> str:
        cut = f"{one.percent.normalize():f}%" if one.percent else one.amount and self.money(one.amount)
        terms = [
            cut and self.translate("off", amount=cut),
            one.max_discount and self.translate("at_most", amount=self.money(one.max_discount)),
            one.free_shipping and self.translate("free_shipping"),
            one.min_subtotal and self.translate("from_subtotal", amount=self.money(one.min_subtotal)),
            one.products and self.translate("on_products", products=", ".join(one.products)),
            one.code and self.translate("with_code", code=one.code),
            one.ends_on and self.translate("until", day=one.ends_on),
        ]
        return f"• {one.name}: {', '.join(str(term) for term in terms if term)}."
