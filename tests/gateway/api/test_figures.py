"""Figures as people type them."""

READ = [
    ({"kind": "money"}, {"90.000": 90_000, "30,000": 30_000, "20k": 20_000, "2.5k": 2500, "1tr2": 1_200_000}),
    ({"kind": "money"}, {"195.000đ": 195_000, "0": 0, "0đ": 0, "30": "price_too_low", "-5k": "figure_negative"}),
    ({"kind": "money"}, {"1.23.4": "price_unclear", ".": "price_unclear", "10%": "price_unclear"}),
    ({"kind": "money", "currency": "USD"}, {"1,200.50": 1200.5, "12,5": 12.5, "30k đ": "price_currency"}),
    ({"kind": "count", "unit": "kg"}, {"0,2": 0.2, "0.25 kg": 0.25, "1,250": "count_ambiguous", "": "count_unclear"}),
    ({"kind": "count", "is_positive": True}, {"1.000": 1000, "1,5": "count_fraction", "0": "figure_zero"}),
    ({"kind": "decimal", "unit": "%", "most": 100}, {"1,5": 1.5, "10%": 10, "101": "figure_too_high"}),
]


async def test_a_figure_is_read_as_it_is_meant_or_refused(start_gateway):
    shop = await (await start_gateway()).sign_up()
    for how, cases in READ:
        for text, meant in cases.items():
            answer = await shop.post("/figures", how | {"text": text}, expect=400 if isinstance(meant, str) else 200)
            assert (answer["error"]["code"] if isinstance(meant, str) else answer["value"]) == meant, text
