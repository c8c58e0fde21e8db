"""What is missing for free shipping."""

from datetime import date

import pytest

from brain.orders.draft import OrderLine
from brain.orders.pricing import missing_for_free_shipping
from config.selling import Selling

FREE = {"name": "Freeship", "free_shipping": True, "min_subtotal": 450_000}


@pytest.mark.parametrize(
    ("free_from", "promotions", "code", "missing"),
    [
        (500_000, [], None, 100_000),
        (400_000, [], None, None),
        (None, [], None, None),
        (500_000, [FREE], None, 50_000),
        (500_000, [FREE | {"advertised": False}], None, 100_000),
        (None, [FREE | {"ends_on": "2027-01-01"}], None, None),
        (None, [FREE | {"products": ["Nón"]}], None, None),
        (None, [FREE | {"code": "QUEN"}], None, None),
        (None, [FREE | {"code": "QUEN", "advertised": False}], "QUEN", 50_000),
        (None, [FREE, {"name": "Tết", "percent": 10}], None, None),  # it saves more, and only one applies
        (500_000, [FREE, {"name": "Tết", "percent": 10}], None, 100_000),
    ],
)
def test_only_a_sum_that_would_make_shipping_free_is_missing(free_from, promotions, code, missing):
    selling = Selling(shipping={"fee": 30_000, "free_from": free_from}, promotions=promotions)
    lines = [OrderLine(name="Áo", quantity=2, unit_price=200_000)]
    assert missing_for_free_shipping(lines, "Huế", code, selling, date(2027, 1, 5)) == missing
