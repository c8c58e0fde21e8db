"""The sample shop says the same thing everywhere."""

import csv
import io
import re
from importlib.resources import files

from jinja2 import Template


def read(name):
    return files("config.sample").joinpath(name).read_text(encoding="utf-8")


def rows(name):
    return list(csv.DictReader(io.StringIO(read(name))))


def amounts(text):
    return set(re.findall(r"\d+[.,]000|\d+%", re.sub(r"(\d),000", r"\1.000", text)))


def storefront():
    return Template(read("storefront.html")).render(widget_id="abc")


def test_the_storefront_shows_the_catalogue():
    shown = re.findall(r'<h3>(.+)</h3>\s*<p><span>(.+)</span><b class="price">(.+)</b>', storefront())
    listed = {(row["Tên sản phẩm"], row["Phân loại"].split(" / ")[0], row["Giá"]) for row in rows("products.csv")}
    assert sorted(shown) == sorted(listed)
    assert len(shown) == 12


def test_the_storefront_loads_nothing_but_the_widget():
    assert re.findall(r'<script src="(.+?)" data-widget-id="(.+?)"', storefront()) == [("/widget.js", "abc")]
    assert not re.search(r'(src|href)="(https?:)?//', storefront())


def test_every_amount_in_the_faq_is_a_policy_or_the_named_products_price():
    prices = {row["Tên sản phẩm"]: row["Giá"] for row in rows("products.csv")}
    for answer in {row["Trả lời"] for row in rows("faq.csv")}:
        named = " ".join(price for name, price in prices.items() if name in answer)
        assert amounts(answer) <= amounts(read("policies.md") + named), answer
    assert amounts(re.search(r'<ul class="promises".+?</ul>', storefront(), re.S)[0]) <= amounts(read("policies.md"))


def test_no_question_has_two_answers():
    questions = [row["Câu hỏi"].casefold() for row in rows("faq.csv")]
    assert len(set(questions)) == len(questions) > 100
