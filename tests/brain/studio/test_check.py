import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.studio.check import check
from brain.studio.files import CATALOGUE, CONFIG, FAQ, INDEX, TEMPLATES, template
from brain.studio.site import PageSanitiser, storefront
from brain.studio.spec import Spec
from tests.brain.studio.script import FILES, INVENTED, PLAN, changed

STYLE = "site/style.css"


def found(changes, **plan):
    return [(one.path, one.code) for one in check(template() | FILES | changes, Spec(**PLAN | plan))]


def on_page(html):
    return changed(INDEX, "</main>", f"{html}</main>")


def hours(start):
    return {CONFIG: f'working_hours = {{ schedule = {{ mon = {{ start = "{start}", end = "20:00" }} }} }}'}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        hours("08:00"),
        changed(FAQ, '"Giao hàng tốn bao nhiêu tiền?"', '"shop freeship"'),
        on_page("<p>Tiệm có ship COD.</p>"),
        changed(FAQ, "20.000đ", "20k"),
        changed(FAQ, "20:00", "8 giờ tối"),
        changed(FAQ, template()[FAQ], "Question 1,Question 2,Question 3,Question 4,Answer\n"),
        changed(CATALOGUE, template()[CATALOGUE], "Name,Variant,Price,Description\n"),
        on_page('<a href="about.html#us">Tiệm</a><br/><!-- 99k -->') | {"site/about.html": '<p id="us">Na</p>'},
    ],
)
def test_a_faithful_build_passes(changes):
    assert found(changes) == []


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        (INVENTED, "invented"),
        (changed(FAQ, "Dạ phí ship", "Dạ bánh được đổi trả, phí ship"), "invented"),
        (on_page("<p>Miễn phí giao hàng!</p>"), "invented"),
        (changed(FAQ, "20:00", "22:00"), "invented"),
        (hours("06:00"), "invented"),
        ({CONFIG: 'system_prompt = "Giảm 10% cho khách mới."'}, "invented"),
        (changed(TEMPLATES, "nhiều ạ", "xem https://other.example/a"), "invented"),
        (on_page("<p>Chỉ <b>99</b>.000đ</p>"), "invented"),
        ({STYLE: 'h1::after { content: "Giảm 50%"; }'}, "invented"),
        (changed(CATALOGUE, "45.000đ", "80.000đ"), "wrong_price"),
        (changed(CATALOGUE, "45.000đ", ""), "wrong_price"),
        ({CATALOGUE: FILES[CATALOGUE] + "Bánh mì,,45.000đ,\n"}, "unknown_product"),
        (changed(CATALOGUE, '"Su kem","Hộp 6 cái","45.000đ",""\n', ""), "missing_product"),
        (changed(CATALOGUE, '"45.000đ"', "45,000đ"), "unreadable"),
        (changed(CATALOGUE, "Mô tả", "Ảnh"), "unreadable"),
        ({FAQ: ""}, "unreadable"),
        (changed(FAQ, "Giao hàng tốn bao nhiêu tiền?", ""), "one_phrasing"),
        ({CONFIG: "tone = "}, "unreadable"),
        ({CONFIG: 'model = "dearest"'}, "unreadable"),
        ({CONFIG: "confidence_threshold = 0"}, "unreadable"),
        ({CONFIG: '[[shops]]\nemail = "other@example.com"'}, "unreadable"),
        ({CONFIG: 'documents = ["../secret.key", "https://other.example"]'}, "unreadable"),
        ({CONFIG: '[[platforms]]\ntype = "telegram"\ncredentials = { bot_token = "1:a" }'}, "unreadable"),
        ({CONFIG: 'greeting_message = "${HOME}"'}, "placeholder"),
        ({TEMPLATES: FILES[TEMPLATES] * 2}, "unreadable"),
        ({TEMPLATES: FILES[TEMPLATES] + 'intent_tags = ["nonsense"]'}, "unreadable"),
        ({INDEX: template()[INDEX]}, "placeholder"),
        (changed(INDEX, " data-catalogue", ""), "no_catalogue"),
        (changed(INDEX, "style.css", "https://other.example/a.css"), "bad_link"),
        (on_page("<div>"), "unbalanced"),
        ({"site/cut.html": "<p title='a"}, "unbalanced"),
        (on_page("<script>go()</script>"), "not_allowed"),
        (on_page('<p onclick="go()">a</p>'), "not_allowed"),
        (on_page('<meta http-equiv="refresh" content="0">'), "not_allowed"),
        ({STYLE: "a { background: URL(x.png); }"}, "not_allowed"),
        *(
            (on_page(f'<a href="{link}">a</a>'), "bad_link")
            for link in ("#none", "none.html", "../x", "//other.example", "javascript:go()", "tel:0909999999")
        ),
    ],
)
def test_each_fault_is_named_in_its_file(changes, code):
    assert found(changes) == [(*changes, code)]


def test_a_link_must_be_the_very_one_that_the_owner_gave():
    contact = [*PLAN["contact"], "facebook.com/nhana", "na@shop.example"]
    for link in ("https://www.facebook.com/nhana/", "mailto:na@shop.example"):
        assert found(on_page(f'<a href="{link}">a</a>'), contact=contact) == []
    for link in ("https://facebook.com/other", "https://facebook.com/nhana'x", "https://facebook.com@other.example"):
        assert found(on_page(f'<a href="{link}">a</a>'), contact=contact) == [(INDEX, "bad_link")]


def test_products_stay_text_and_the_widget_comes_once():
    build = FILES | changed(CATALOGUE, "Su kem", '<b>""Su""</b>')
    page = storefront(build, "vi", "<script></script>")["index.html"]
    assert "<h3>&lt;b&gt;&quot;Su&quot;&lt;/b&gt;</h3>" in page
    assert page.count("<script>") == 1 and "<script></script></body>" in page


PIECES = ["<", ">", "</", "<!--", "-->", "<![", "<!", "script", "title", "p", " onload=", '"', " ", "&lt;", "<p title="]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_whatever_is_written_only_allowed_tags_are_served(text):
    served = PageSanitiser(text).html
    assert PageSanitiser(served).forbidden == [] and "<script" not in served and "<!--" not in served
