import pytest

from brain.documents import read_file
from tests.brain.documents.samples import all_text, products, read

THOUSANDS = "Tên sản phẩm,Giá\nÁo len cổ lọ,350\nQuần tây đen,420\nGiày lười da,1.250"


def table(text, *given):
    """Answers each question in turn."""
    answers = {}
    for answer in given:
        answers[read(text, "table.csv", answers=answers).tables[0].questions[-1].key] = answer
    return read(text, "table.csv", answers=answers)


def prices(reading):
    return [price for _, price in products(reading)]


def test_prices_that_may_be_in_thousands_wait_for_one_answer():
    reading = table(THOUSANDS)
    (report,) = reading.tables
    (question,) = report.questions
    assert (question.kind, question.samples, question.answer) == ("price_unit", {"Giá": ["350", "420", "1.250"]}, None)
    assert (report.products, report.unpriced, report.columns[1]) == (3, 3, ("Giá", "undecided"))
    assert not any(map(str.isdigit, all_text(reading) + "".join(str(c.product.as_json()) for c in reading.chunks)))
    assert prices(table(THOUSANDS, "1000")) == [350_000, 420_000, 1_250_000]
    assert prices(table(THOUSANDS, "1")) == [350, 420, 1250]
    assert prices(table(THOUSANDS, "7")) == [None] * 3


async def test_an_answer_holds_only_where_the_doubt_comes_again():
    answers = {table(THOUSANDS).tables[0].questions[0].key: "1000"}
    again = await read_file("TÊN SẢN PHẨM,GIÁ\nMũ,95\nVớ,20k".encode(), "a.csv", answers=answers)
    assert (prices(again), again.tables[0].questions[0].answer) == ([95_000, 20_000], "1000")
    full = await read_file("Tên sản phẩm,Giá\nMũ,95.000\nVớ,5000".encode(), "a.csv", answers=answers)
    assert (prices(full), full.tables[0].questions) == ([95_000, 5000], [])


def test_one_short_price_among_full_ones_is_a_slip():
    reading = table("Tên,Giá\nÁo,350000\nMũ,290\nQuần,420000")
    assert (prices(reading), reading.tables[0].questions) == ([350_000, None, 420_000], [])


@pytest.mark.parametrize("headers", [["Giá tháng 3", "Giá tháng 4"], ["Cửa hàng", "Online"]])
def test_which_column_is_the_price(headers):
    text = f"Tên,{','.join(headers)}\nÁo,350k,370k\nMũ,,90k"
    reading = table(text)
    assert [(one.kind, one.choices) for one in reading.tables[0].questions] == [("which_price", [*headers, ""])]
    assert (prices(reading), all_text(reading)) == ([None, None], "Tên: Áo\nTên: Mũ")
    answered = table(text, headers[1])
    assert prices(answered) == [370_000, 90_000]
    assert "350" not in all_text(answered) + str(answered.chunks[0].product)


def test_questions_come_one_at_a_time():
    text = "Hạng mục,Giá\nCắt tóc,80\nUốn tóc,450"
    reading = table(text)
    assert [(one.kind, one.choices) for one in reading.tables[0].questions] == [("which_name", ["Hạng mục", ""])]
    assert (reading.tables[0].products, all_text(reading)) == (0, "Hạng mục: Cắt tóc\nHạng mục: Uốn tóc")
    assert [one.answer for one in table(text, "Hạng mục").tables[0].questions] == ["Hạng mục", None]
    assert products(table(text, "Hạng mục", "1000")) == [("Cắt tóc", 80_000), ("Uốn tóc", 450_000)]
    assert table(text, "").chunks[0].text == "Hạng mục: Cắt tóc\nGiá: 80"


@pytest.mark.parametrize("text", ["Tên hàng,Tồn kho\nÁo,5", "Áo thun,150k\nMũ cói,90k"])
def test_a_table_that_should_have_given_products_is_reported(text):
    assert [report.products for report in table(text).tables] == [0]


@pytest.mark.parametrize(
    "text",
    [
        "Khu vực,Giá\nHà Nội,30k",
        "Nơi nhận,Phí ship\nHà Nội,30k",
        "Hạng thẻ,Chi tiêu tối thiểu\nVàng,30k",
        "Hỏi,Đáp\nShip?,30k",
    ],
)
def test_fees_and_rules_raise_no_question(text):
    reading = table(text)
    assert reading.tables == []
    assert "30k" in all_text(reading)
