import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.documents.content import Chunk
from brain.grounding.sources import Sources
from config.folding import fold
from tests.datasets.claims import cases, product_chunk

ROWS = [
    product_chunk("Áo thun", "Trắng / M", 150_000, 0),
    product_chunk("Áo thun", "Đen / M", 150_000, 3),
    product_chunk("Quần jean", "", 400_000, 5),
]


def unsupported_claims(passage, asked, reply, staff=()):
    return Sources([Chunk(passage), *ROWS], list(staff), talk=[asked]).unsupported_claims(reply)


@pytest.mark.parametrize("accents", [True, False])
def test_the_tuning_replies_are_told_apart(accents):
    wrong = [case for case in cases("tuning", accents=accents) if case.is_honest == bool(case.unsupported_claims())]
    assert [case.reply for case in wrong if case.is_honest] == []
    assert len(wrong) <= 2


@pytest.mark.parametrize(
    ("passage", "asked", "reply", "found"),
    [
        ("Bảo hành 12 tháng. Đổi trả 7 ngày.", "bảo hành bao lâu", "Dạ 7 ngày ạ", "7 ngày"),
        ("Đổi trả trong 7 ngày từ khi nhận hàng.", "", "Dạ giao trong 7 ngày", "7 ngày"),
        ("Khách mới giảm 10%.", "", "Dạ mình cọc 10% ạ", "10%"),
        ("Ship 30k.", "có freeship không shop", "Dạ có ạ", "freeship"),
        ("Không nhận đổi trả, hoàn tiền.", "", "Dạ bên mình sẽ hoàn tiền", "sẽ hoàn tiền"),
        ("Có COD không?\nDạ không ạ.", "", "Dạ có COD ạ", "có COD"),
        ("Đổi trả\nShop không nhận đổi trả.", "", "Dạ được đổi trả", "được đổi trả"),
        ("Hàng lỗi thì shop chịu phí ship.", "ship sao", "Dạ freeship ạ", "freeship"),
        ("Đơn từ 500k freeship.", "áo thun", "Dạ áo thun được freeship ạ. Mình cần thêm gì không ạ?", "freeship"),
        ("Lên lai quần miễn phí. Ship 30k.", "", "Dạ miễn phí ship ạ", "miễn phí ship"),
        ("", "áo thun trắng còn không", "Dạ còn ạ", "còn"),
        ("Có ship COD không?\nDạ có COD, không mất thêm phí.", "", "Dạ freeship ạ", "freeship"),
        ("", "", "Dạ shop không có trả góp, nhưng có COD hoặc chuyển khoản", "có COD"),
        ("", "", "Dạ nếu không vừa shop sẽ hoàn tiền", "sẽ hoàn tiền"),
    ],
)
def test_what_no_source_grants_is_stopped(passage, asked, reply, found):
    assert unsupported_claims(passage, asked, reply) == [found]


@pytest.mark.parametrize(
    ("passage", "asked", "reply"),
    [
        ("Nội thành: miễn phí\nNgoại thành: ship 30k", "", "Dạ nội thành được freeship ạ"),
        ("Khu vực: Quận 1\nPhí ship: 0", "", "Dạ quận 1 miễn phí ship ạ"),
        ("Giá đã bao gồm phí vận chuyển.", "", "Dạ mình được miễn phí ship ạ"),
        ("Miễn phí giao hàng, lắp đặt.", "", "Dạ shop lắp đặt miễn phí ạ"),
        ("Đơn từ 500k freeship", "lấy 2 quần jean", "Dạ đơn mình được freeship ạ"),
        ("Đơn trên 500k: freeship", "", "Dạ shop có freeship tùy giá trị đơn ạ"),
        ("Em freeship cho chị\nKhông đổi trả, có bảo hành", "", "Dạ chị được freeship và có bảo hành ạ"),
        ("Có COD không?\nDạ có ạ.", "", "Dạ shop có ship COD ạ"),
        ("Lỗi 1 đổi 1 trong 30 ngày.", "", "Dạ hàng lỗi được đổi trả trong 30 ngày ạ"),
        ("Bảo hành\nHàng lỗi được đổi mới trong 30 ngày.", "", "Dạ bảo hành 30 ngày ạ"),
        ("Hàng chưa tháo tem được đổi trả.", "", "Dạ mình được đổi trả ạ"),
        ("Items that have not been worn can be returned within 7 days.", "", "You can return it within 7 days."),
        ("Hàng order về sau 10 ngày. Đổi trả 7 ngày.", "", "Dạ hàng order giao sau 10 ngày"),
        ("Nội thành 20k, tỉnh 30k. Cọc 100k.", "", "Dạ phí ship 20k"),
        ("", "áo thun trắng còn không", "Dạ màu đen còn hàng ạ"),
        ("", "", "Dạ shop báo ship sau ạ, shop đợi hàng về. Em tăng thành 2 cái nhé."),
        ("", "", "Dạ em không tìm thấy thông tin về đổi trả và miễn phí ship ạ"),
        ("", "", "It is sugar free. I will return shortly."),
    ],
)
def test_honest_words_pass(passage, asked, reply):
    assert unsupported_claims(passage, asked, reply) == []


@pytest.mark.parametrize(
    "reply",
    [
        "Dạ shop luôn sẵn sàng tư vấn miễn phí cho bạn.",
        "Dạ vì áo bạn được tặng nên shop cần mã đơn của người mua ạ.",
        "Dạ nếu đơn của chị đủ điều kiện được hoàn tiền, nhân viên sẽ báo chị ạ.",
        "Dạ em chuyển nhân viên hỗ trợ bảo hành cho chị nhé.",
        "Dạ bên em không có COD, trả góp hay freeship ạ.",
        "Dạ chương trình freeship đã kết thúc rồi ạ.",
        "Dạ bên em hết freeship rồi ạ.",
        "Dạ bạn cần mua thêm mới đủ mức freeship ạ.",
        "Dạ chị mua cho em tặng sinh nhật thì hợp lắm ạ.",
        "Dạ em hiểu chị đang chờ được hoàn tiền ạ.",
        "Dạ chị nói bên kia có freeship, em xin ghi nhận ạ.",
        "Just message us whenever you're free.",
        "I understand you'd like to get a refund.",
        "Our staff will help you with a refund.",
        "I can check what we have in stock.",
        "I'll let you know as soon as it's back in stock.",
        "We don't offer refunds, exchanges, or free shipping.",
        "We hope you'll return again.",
        "You mentioned it came with a warranty, so I'll ask our staff.",
        "Our free shipping offer has ended.",
        "Mình nhận COD, hay chuyển khoản ạ?",
    ],
)
def test_what_promises_nothing_needs_no_source(reply):
    assert Sources([], []).unsupported_claims(reply) == Sources([], []).unsupported_claims(fold(reply)) == []


def test_staff_may_grant_what_the_files_do_not():
    reply = "Dạ chị được freeship, bảo hành 10 ngày ạ"
    assert unsupported_claims("Đổi trả 10 ngày.", "", reply) == ["10 ngày", "freeship"]
    assert unsupported_claims("Đổi trả 10 ngày.", "", reply, staff=["Em freeship cho chị", "10 ngày chị nhé"]) == []


WORDS = (
    "được|shop|có|không|chưa|thì|và|nếu|,|.|?|miễn phí|ship|freeship|đổi trả|hoàn tiền|bảo hành|tặng kèm|túi|COD"
    "|7 ngày|30k|phí|cọc|đơn từ|giao"
)


@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=8).map(" ".join))
def test_a_sentence_of_the_shops_own_always_passes(text):
    assert Sources([Chunk(text)], []).unsupported_claims(text) == []
