from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from config.errors import Refusal
from gateway.services.catalogue import entries

quick = settings(max_examples=200, derandomize=True, deadline=None)


@quick
@given(st.integers(500, 10**11 - 1), st.sampled_from([".", ",", ""]), st.sampled_from(["", "đ", " VND"]))
def test_a_price_reads_back_however_it_is_grouped(price, separator, sign):
    assert entries.read_price(f"{price:,}".replace(",", separator) + sign, "VND") == price


@quick
@given(st.integers(0, 10**9 - 1), st.sampled_from([".", ",", ""]), st.sampled_from(["", " chai"]))
def test_a_count_reads_back_however_it_is_grouped(count, separator, unit):
    assert entries.read_count(f"{count:,}".replace(",", separator) + unit, "chai") == count


@quick
@given(st.decimals(0, 10**5, places=2), st.sampled_from(".,"))
def test_a_measure_keeps_its_decimals(count, separator):
    assert entries.read_count(f"{count:f}".replace(".", separator), "kg") == count


@quick
@given(st.text("0123456789.,- ktrđ$gx/²٣", max_size=14) | st.floats(allow_nan=False, allow_infinity=False))
def test_anything_gives_a_plausible_figure_or_a_refusal(entry):
    with suppress(Refusal):
        assert 500 <= entries.read_price(entry, "VND") < entries.MAX_PRICE
    with suppress(Refusal):
        assert type(entries.read_count(entry, "chai")) is int
    with suppress(Refusal):
        assert 0 <= entries.read_count(entry, "kg") <= entries.MAX_COUNT
    with suppress(Refusal):
        assert 0 < entries.read_grams(entry) <= entries.MAX_GRAMS
    with suppress(Refusal):
        assert entries.read_component("parts", str(entry)).quantity > 0
