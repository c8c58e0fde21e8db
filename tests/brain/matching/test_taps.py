"""A tap on a card orders its product, whatever words its title has."""

import pytest

from brain.matching.catalogue import Catalogue
from brain.matching.order_request import read_taps
from config.texts import translate
from tests.brain.matching.support import product, shop

CHUNKS = [
    product("Combo 3 áo thun giá rẻ", 250_000),
    product("Sữa tươi không đường (hộp 1 lít)", 35_000),
    product("Sữa tươi không đường (hộp 1 lít)", 400_000, variant="Thùng (12 hộp)"),
    product("Sách Bao Nhiêu Là Đủ?", 99_000),
    product("Áo thun", 120_000, variant="M"),
    product("Áo thun", 120_000, variant="L"),
]
CATALOGUE = Catalogue(list(shop(*CHUNKS).entries))


def read(*titles, language="vi", standing=()):
    text = "\n".join(translate("cards.take", language, product=title) for title in titles)
    return read_taps(text, CATALOGUE, list(standing), "VND")


@pytest.mark.parametrize("language", ["vi", "en"])
@pytest.mark.parametrize("place", [0, 2, 3, 5])
def test_a_tap_orders_one_of_just_that_variant(place, language):
    variant = CHUNKS[place].product
    request = read(variant.title, language=language)
    assert request.is_sure
    assert [(line.title, line.quantity, line.unit_price) for line in request.lines] == [
        (variant.title, 1, variant.price)
    ]


def test_taps_add_up_and_a_second_tap_on_one_card_changes_nothing():
    lines = read("Combo 3 áo thun giá rẻ", "Áo thun (M)", "Áo thun (M)").lines
    assert [line.quantity for line in lines] == [1, 1]
    assert read("Áo thun (M)", standing=lines).lines == lines


def test_a_name_alone_leaves_the_variant_open_and_other_words_are_no_tap():
    [line] = read("Áo thun").lines
    assert (line.variant, line.unit_price) == (None, None)
    assert read("Áo thun được không") is None and read("Áo thun (XL)") is None
