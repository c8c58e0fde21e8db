import asyncio
import csv
import unicodedata
from importlib.resources import files

import pytest

from brain.documents.content import Chunk
from config.folding import fold
from tests.brain.matching.support import draft, faq, sent, shop
from tests.datasets import DATA
from tests.datasets.keyless import ask, load_shops

FEE = "Phí ship 30k, đơn từ 500k được miễn phí ạ."
DAYS = "Giao trong 2-4 ngày ạ."
SWAP = "Bạn được đổi size trong 7 ngày ạ."
SHOP = shop(
    faq(FEE, "Phí ship bao nhiêu?"),
    faq(DAYS, "Giao hàng mất bao lâu?"),
    faq(SWAP, "Có được đổi size không?"),
    faq("Bảng size đây ạ.", "Cho xin bảng size", image_url="https://shop.example/size.png"),
    Chunk("Xưởng may của shop đặt tại Nam Định từ năm 2015."),
)
MANNERS = [
    str,
    fold,
    str.upper,
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: f"Shop ơi cho mình hỏi {text.rstrip('?')} ạ",
    lambda text: fold(f"chào shop, {text.rstrip('?')} vậy ạ, cảm ơn shop"),
    lambda text: text.replace(" không", " ko").replace("được", "dc").replace("bao nhiêu", "bn") + " 😊",
]


def sample_faq():
    rows = list(csv.reader(files("config.sample").joinpath("faq.csv").read_text("utf-8-sig").splitlines(True)))
    return [(question, answer) for question, answer, *_ in rows[1:]]


@pytest.mark.parametrize("manner", MANNERS)
async def test_every_question_of_the_sample_shop_is_answered_however_it_is_typed(manner):
    rows = sample_faq()
    index = shop(*(faq(answer, question) for question, answer in rows))
    vietnamese = [(question, answer) for question, answer in rows if not question.isascii()]
    assert [manner(asked) for asked, answer in vietnamese if await sent(index, manner(asked)) != answer] == []


@pytest.mark.parametrize("manner", MANNERS)
async def test_a_shop_with_one_entry_answers_it(manner):
    rows = [(question, answer) for question, answer in sample_faq()[::3] if not question.isascii()]
    rows += [("Shop bán gì?", "Quần áo."), ("Bạn là ai?", "Trợ lý."), ("Shop ở đâu?", "Huế."), ("Có váy không?", "Có.")]
    assert [manner(asked) for asked, answer in rows if not await sent(shop(faq(answer, asked)), manner(asked))] == []


@pytest.mark.parametrize(
    ("listed", "asked"),
    [
        ("Phí ship bao nhiêu?", "ship bn tiền v shop"),
        ("Phí ship bao nhiêu?", "tiền vận chuyển hết nhiêu ạ"),
        ("Shop mở cửa lúc mấy giờ?", "may h mo cua"),
        ("What is your return policy?", "hi, whats ur return policy pls"),
        ("How much is shipping?", "what does delivery cost"),
        ("How do I reset my password?", "how do i reset my pasword"),
        ("Địa chỉ cửa hàng ở đâu?", "shop o dau v"),
        ("Địa chỉ cửa hàng ở đâu?", "cho xin địa chỉ"),
        ("Is your coffee organic?", "are your coffees organic"),
        ("Size chart", "size chart please"),
        ("Do you ship to Đà Nẵng?", "do you ship to da nang"),
        ("Who are you?", "hello, who are you"),
    ],
)
async def test_other_words_for_the_same_question(listed, asked):
    assert await sent(shop(faq("Yes.", listed)), asked) == "Yes."


@pytest.mark.parametrize(
    ("listed", "asked"),
    [
        ("Phí ship bao nhiêu?", "ship bao lâu"),
        ("Phí ship bao nhiêu?", "phí gói quà bao nhiêu"),
        ("Phí ship bao nhiêu?", "phí ship đi Mỹ bao nhiêu"),
        ("Phí ship bao nhiêu?", "phí ship đi Campuchia bao nhiêu"),
        ("Phí ship bao nhiêu?", "sao phí ship cao thế"),
        ("Phí ship đi Hà Nội bao nhiêu?", "phí ship đi Đà Nẵng bao nhiêu"),
        ("Ship từ Hà Nội vào Sài Gòn mất bao lâu?", "ship từ Sài Gòn vào Hà Nội mất bao lâu"),
        ("iPhone 15 bảo hành bao lâu?", "iphone 14 bảo hành bao lâu"),
        ("Giày da bảo hành bao lâu?", "giày vải bảo hành bao lâu"),
        ("Có bán bàn không?", "có bán bánh không"),
        ("Có bán dưa không?", "có bán dừa không"),
        ("Thanh toán bằng thẻ được không?", "thanh toán bằng thẻ không được"),
        ("Chuyển khoản được không?", "mình chuyển khoản rồi nhé"),
        ("Có được hoàn tiền không?", "hoàn tiền cho mình chưa"),
        ("Mặc không vừa có đổi size được không?", "mình không muốn đổi size"),
        ("Phí ship bao nhiêu?", "phí ship hàng cồng kềnh bao nhiêu"),
        ("How much is shipping?", "phí ship bao nhiêu"),
        ("How much is shipping?", "how much is return shipping"),
        ("Học phí IELTS bao nhiêu?", "lệ phí thi ielts bao nhiêu"),
        ("Do you sell gift cards?", "whats the balance on my gift card"),
        ("Có ship Hàn Quốc không?", "có ship Trung Quốc không"),
        ("Shop ở đâu?", "đơn của mình ở đâu"),
        ("Can I pay by card?", "I can't pay by card"),
        ("How do I change my delivery address?", "how do I change my email address"),
        ("How do I activate my card?", "how do I deactivate my card"),
        ("How do I lock my account?", "how do I unlock my account"),
        ("How do I subscribe?", "how do I unsubscribe"),
        ("How do I cancel my order?", "why did you cancel my order"),
        ("Do you sell pillows?", "do you sell"),
    ],
)
async def test_a_near_miss_is_not_sent(listed, asked):
    assert await sent(shop(faq("Yes.", listed)), asked) is None


async def test_two_answers_to_one_question_are_left_to_staff():
    index = shop(faq("30k", "Phí ship bao nhiêu?"), faq("35k", "Phí ship bao nhiêu?"))
    drafted = await draft(index, "phí ship bao nhiêu")
    assert drafted.confidence < 0.8
    assert sorted(drafted.suggestions) == ["30k", "35k"]


async def test_diacritics_tell_two_entries_apart():
    index = shop(faq("Dưa", "Có bán dưa không?"), faq("Dừa", "Có bán dừa không?"))
    assert await sent(index, "có bán dừa ko") == "Dừa"
    assert await sent(index, "co ban dua khong") is None


async def test_an_answer_brings_its_source_and_image():
    drafted = await draft(SHOP, "xin bang size")
    assert (drafted.reply, drafted.image_url) == ("Bảng size đây ạ.", "https://shop.example/size.png")
    assert [hit.chunk.answer for hit in drafted.hits] == ["Bảng size đây ạ."]


async def test_prose_is_only_suggested():
    drafted = await draft(SHOP, "Xưởng may của shop đặt tại đâu?")
    assert drafted.reply is None
    assert drafted.suggestions[0].startswith("Xưởng may")


@pytest.mark.parametrize(
    ("burst", "reply", "incomplete"),
    [
        (["chào shop", "phí ship bao nhiêu"], FEE, False),
        (["cho mình hỏi", "phí ship", "bao nhiêu vậy", "cảm ơn"], FEE, False),
        (["phí ship bao nhiêu", "có đổi size được không"], f"{FEE}\n\n{SWAP}", False),
        (["phí ship bao nhiêu và giao hàng mất bao lâu"], f"{FEE}\n\n{DAYS}", False),
        (["phí ship bao nhiêu", "phí ship bao nhiêu?"], FEE, False),
        (["phí ship bao nhiêu?", "shop có tuyển người không?"], FEE, True),
        (["có gói quà ko? giao hàng mất bao lâu?"], DAYS, True),
        (["phí ship bao nhiêu", "đi Campuchia ấy"], None, False),
    ],
)
async def test_bursts(burst, reply, incomplete):
    assert await sent(SHOP, *burst) == reply
    assert (await draft(SHOP, *burst)).incomplete == incomplete


async def test_a_large_faq_is_read_once_for_turns_that_come_together():
    index = shop(*(faq(f"Answer {number}", f"Gói {number} có gì?") for number in range(300)))
    replies = await asyncio.gather(*(sent(index, f"goi {number} co gi") for number in range(5)))
    assert replies == [f"Answer {number}" for number in range(5)]


async def test_precision_and_coverage_on_the_tuning_shops():
    shops = load_shops(DATA / "keyless-tuning.toml")
    outcomes = [await ask(one.index, *message) for one in shops for message in one.messages]
    verdicts = [outcome.sent == outcome.wanted for outcome in outcomes if outcome.sent]
    assert sum(verdicts) >= 0.95 * len(verdicts)
    assert sum(verdicts) >= 0.5 * sum(outcome.wanted is not None for outcome in outcomes)
