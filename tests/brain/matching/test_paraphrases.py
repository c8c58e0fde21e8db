from itertools import permutations

import pytest

from brain.documents.content import Chunk
from config.folding import fold
from config.lexicons import lexicon
from tests.brain.matching.support import draft, faq, product, sent, shop

ANSWERS = {
    "Tiệm ở đâu?": "Số 9 Hàng Trống, Hà Nội, có chỗ đỗ ô tô.",
    "Giờ mở cửa?": "Từ 8h đến 20h mỗi ngày.",
    "Phí ship bao nhiêu?": "Hà Nội 20k, tỉnh 35k.",
    "Giao hàng mất bao lâu?": "Hà Nội 1 ngày, các tỉnh 3 ngày.",
    "Thanh toán thế nào?": "Tiền mặt, COD hoặc quẹt thẻ.",
    "Số tài khoản?": "VCB 0000000000.",
    "Có được kiểm hàng không?": "Bạn mở hộp xem thoải mái.",
    "Chính sách đổi trả?": "Trong 7 ngày, còn nguyên hộp.",
    "Hàng vỡ thì sao?": "Tiệm gửi bù cái khác.",
    "Có xuất hóa đơn không?": "Có ạ, bạn gửi mã số thuế.",
    "Có gói quà không?": "Tiệm gói miễn phí.",
    "Ấm trà có bảo hành không?": "Men được bảo hành 6 tháng.",
    "Lịch nghỉ Tết?": "Nghỉ từ 28 tháng Chạp đến mùng 6.",
    "Men có chì không?": "Men tro nung 1.300 độ, dùng được trong lò vi sóng.",
}
POTTERY = shop(
    *(faq(answer, question) for question, answer in ANSWERS.items()),
    product("Ấm trà men lam", 450_000),
    product("Bình hoa Tết", 300_000),
    product("Đĩa sứ trắng", 60_000),
    Chunk("Xưởng nhận khách tham quan vào sáng thứ bảy. Phí ship do khách chịu."),
)


@pytest.mark.parametrize("typed", [str, fold])
@pytest.mark.parametrize(
    ("asked", "question"),
    [
        ("tiệm nằm đoạn nào vậy, mình ghé coi", "Tiệm ở đâu?"),
        ("7h tối còn mở ko", "Giờ mở cửa?"),
        ("cuối tuần có làm ko ạ", "Giờ mở cửa?"),
        ("gửi vô Quảng Nam mấy hôm thì tới", "Giao hàng mất bao lâu?"),
        ("ship về Củ Chi bao lâu", "Giao hàng mất bao lâu?"),
        ("có đc mở ra coi trước k", "Có được kiểm hàng không?"),
        ("mình mua biếu thầy giáo, tiệm bọc quà giúp đc ko", "Có gói quà không?"),
        ("đĩa sứ mua về ko ưng có đổi được ko", "Chính sách đổi trả?"),
        ("lỡ ship tới bị nứt thì sao", "Hàng vỡ thì sao?"),
        ("cơ quan mình cần hoá đơn đỏ đc ko", "Có xuất hóa đơn không?"),
        ("ấm này được bh mấy tháng", "Ấm trà có bảo hành không?"),
        ("tết bán tới hôm nào", "Lịch nghỉ Tết?"),
        ("cà thẻ đc ko", "Thanh toán thế nào?"),
        ("nhận hàng xong mới trả tiền đc ko", "Thanh toán thế nào?"),
        ("có chỗ đậu ô tô ko", "Tiệm ở đâu?"),
        ("men này dùng lò vi sóng đc ko", "Men có chì không?"),
    ],
)
async def test_a_question_in_other_words_is_answered(asked, question, typed):
    assert (await sent(POTTERY, typed(asked)) or "").endswith(ANSWERS[question])


@pytest.mark.parametrize(
    "asked",
    [
        "kho của tiệm ở đâu",
        "đĩa sứ có bảo hành không",
        "gửi sang Úc mấy ngày tới",
        "giao hỏa tốc mất bao lâu",
        "đĩa sứ bao giờ có hàng",
        "có đổi tiền lẻ không",
        "trả bằng momo đc ko",
        "quẹt thẻ không được",
        "hoàn tiền mất bao lâu",
        "phí đổi hàng bao nhiêu",
        "mình không muốn đổi hàng",
        "ấm gửi bảo hành tuần trước xong chưa",
        "hóa đơn ghi sai tên thì sửa sao",
        "bình hoa tết giá bao nhiêu",
        "có bán trống không",
        "Can I check the parcel first?",
    ],
)
async def test_a_question_near_a_subject_is_not(asked):
    reply = await sent(POTTERY, asked) or ""
    assert not any(answer in reply for answer in ANSWERS.values())


TURNS = [
    ("{} bảo hành bao lâu?", ["Máy mới", "Máy cũ"]),
    ("iPhone 15 Pro Max {} có được trả góp không?", ["mới", "like new"]),
    ("Shop có {} laptop Dell cũ không?", ["bán", "mua", "cho thuê"]),
    ("Mình muốn {} iPhone 13 thì làm thế nào?", ["mua", "bán", "thuê"]),
    ("Đơn {} 500k phí ship bao nhiêu?", ["trên", "dưới"]),
    ("Đơn từ 2 triệu {} có được kiểm hàng không?", ["trở lên", "trở xuống"]),
    ("Mua điện thoại Samsung có {} không?", ["trả góp", "trả góp 0%"]),
    ("Sữa bột {} nắp có đổi trả được không?", ["đã mở", "chưa mở"]),
    ("Mua {} có được xuất hóa đơn không?", ["sỉ", "lẻ"]),
    ("Cho xin bảng size áo sơ mi {}", ["nam", "nữ"]),
    ("How long is the warranty on a {} phone?", ["new", "used"]),
    ("Do you {} gaming laptops?", ["sell", "buy", "rent"]),
    ("Is delivery free for orders {} 50 dollars?", ["over", "under"]),
]


@pytest.mark.parametrize("typed", [str, fold, "{} vậy ạ".format])
@pytest.mark.parametrize(("frame", "words"), TURNS)
async def test_no_answer_is_sent_over_a_turning_word(frame, words, typed):
    for listed, asked in permutations(words, 2):
        assert await sent(shop(faq("12.", frame.format(listed))), typed(frame.format(asked))) is None, (listed, asked)


@pytest.mark.parametrize(("frame", "words"), TURNS)
async def test_each_side_of_a_turning_word_gets_its_own_answer(frame, words):
    index = shop(*(faq(f"{number}.", frame.format(word)) for number, word in enumerate(words)))
    assert [await sent(index, frame.format(word)) for word in words] == [f"{one}." for one in range(len(words))]


async def test_a_bare_yes_goes_under_the_question_that_it_answers():
    assert await sent(POTTERY, "cty mình lấy vat đc ko, mua cho văn phòng") == (
        "Về câu hỏi “Có xuất hóa đơn không?”:\nCó ạ, bạn gửi mã số thuế."
    )


async def test_a_question_with_a_customers_details_is_not_quoted():
    index = shop(faq("Có ạ.", "Có gói quà không? Sđt mình 0901234567"))
    assert await sent(index, "bọc quà giúp mình đc ko") in (None, "Có ạ.")


@pytest.mark.parametrize(
    "asked", ["nồi đất giá bao nhiêu", "chén này bao nhiêu tiền", "lọ số 2 còn hàng không", "có tuyển thợ vẽ không"]
)
async def test_staff_get_nothing_unrelated(asked):
    suggestions = (await draft(POTTERY, asked)).suggestions
    assert not [one for one in suggestions if one in ANSWERS.values() or one.startswith("Xưởng")]


async def test_staff_get_the_entry_on_the_subject_of_a_customers_own_case():
    drafted = await draft(POTTERY, "hóa đơn hôm qua xuất chưa")
    assert drafted.confidence < 0.8
    assert drafted.suggestions == [ANSWERS["Có xuất hóa đơn không?"]]


@pytest.mark.parametrize(
    "said", ["camon shop nhiuu", "cám ơn tiệm nhìu nhaa", "tks sốp", "oki thanks b", "chào quán ạ"]
)
async def test_thanks_and_greetings_in_chat_spelling(said):
    assert await sent(POTTERY, said)


def test_the_lexicon_lists_only_subjects_that_something_names():
    named = {*lexicon("subjects", "cues"), *lexicon("subjects", "rules")}
    lists = (
        one for section in ("told", "narrow", "broad", "anywhere") for one in lexicon("subjects", section).values()
    )
    assert {
        *lexicon("subjects", "usual"),
        *lexicon("subjects", "told"),
        *(name for one in lists for name in one),
    } <= named


async def test_the_fridge_is_not_the_freezer_nor_a_first_delivery_a_second():
    index = shop(
        faq("Để ngăn mát được 3 ngày ạ.", "Bánh kem để được bao lâu?"),
        faq("Từ 2 đến 4 ngày ạ.", "Bao lâu thì nhận được hàng?"),
    )
    assert await sent(index, "bánh kem để ngăn mát được bao lâu")
    for text in ["bánh kem để ngăn đông được bao lâu", "bánh kem cấp đông để được mấy ngày", "bao giờ giao bù cho em"]:
        assert await sent(index, text) is None, text
