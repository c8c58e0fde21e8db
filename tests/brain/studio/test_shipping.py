import pytest

from brain.studio.shipping import shipping_of
from brain.studio.spec import Spec

CITY = {"name": "TP.HCM", "fee": "20.000đ"}
RULE = {"name": "TP.HCM", "fee": 20_000}
BOTH = "Ship Sài Gòn 20k, tỉnh khác 30k."


@pytest.mark.parametrize(
    ("said", "fees", "rules"),
    [
        ("Ship 25k toàn quốc.", {"elsewhere": 25000}, {"fee": 25_000}),
        ("Miễn phí ship toàn quốc.", {"elsewhere": "0"}, {"fee": 0}),
        (BOTH, {"zones": [CITY], "elsewhere": "30k"}, {"zones": [RULE], "fee": 30_000}),
        (
            "Ship 25k, đơn từ 500k freeship.",
            {"elsewhere": "25k", "free_from": "500k"},
            {"fee": 25000, "free_from": 500000},
        ),
        ("Ship 25k.", {"zones": [{"name": "", "places": [], "fee": ""}], "elsewhere": "25k"}, {"fee": 25_000}),
        # What the sentences do not bear out is left to staff.
        ("Ship 25k.", None, {}),
        ("Ship 25k.", {"elsewhere": "35k"}, {}),
        ("Ship 25k, đơn từ 500k freeship.", {"elsewhere": "25k"}, {}),
        ("Đơn từ 500k freeship.", {"elsewhere": "0", "free_from": "500k"}, {"free_from": 500_000}),
        ("Ship nội thành 20k.", {"elsewhere": "20k"}, {}),
        ("Nội thành 20k, nơi khác 30k.", {"zones": [{"name": "Nội thành", "fee": "20k"}], "elsewhere": "30k"}, {}),
        (BOTH, {"elsewhere": "30k"}, {}),
        (BOTH, {"zones": [CITY | {"places": ["Huế"]}], "elsewhere": "30k"}, {}),
        (BOTH, {"zones": [CITY], "elsewhere": "40k"}, {"zones": [RULE]}),
        (BOTH, {"zones": [CITY | {"fee": "30k"}], "elsewhere": "20k"}, {}),
        ("Delivery is $5.", {"elsewhere": "$5"}, {}),
    ],
)
def test_a_fee_prices_orders_only_where_customers_are_told_the_same(said, fees, rules):
    assert shipping_of(Spec(delivery=[said], fees=fees)).model_dump(exclude_defaults=True) == rules
