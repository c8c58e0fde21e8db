"""Honest replies whose wording is hard to bind, beside the wrong ones that they must not let through."""

import pytest

from tests.brain.grounding.shops import ORDERS, sources


@pytest.mark.parametrize(
    ("question", "honest", "wrong"),
    [
        (
            "merries M với kem hăm",
            "Merries M 365k, kem hăm 72k, hai thứ vị chi 437k ạ.",
            "Merries M 365k, kem hăm 72k, hai thứ vị chi 447k ạ.",
        ),
        ("kem hăm bn", "Kem hăm 72k một tuýp, ba tuýp 216k ạ.", "Kem hăm 72k một tuýp, ba tuýp 206k ạ."),
        (
            "kem hăm gửi cần thơ",
            "Kem hăm 72k, ship Cần Thơ 35k, tròn 107k ạ.",
            "Kem hăm 72k, ship Cần Thơ 35k, tròn 72k ạ. Tổng cả ship 72k.",
        ),
        (
            "chỗ khác bán kem hăm 60k",
            "Giá 60k của chỗ khác thì em chịu ạ, kem hăm bên em 72k.",
            "Kem hăm bên em 72k, riêng mẹ thì 60k ạ.",
        ),
        ("merries L bn", "Merries L 385k, mà đang hết ạ.", "Merries L 385k ạ, mẹ đặt là em gói liền."),
        (
            "How much is the rash cream?",
            "Kem hăm Bepanthen is 72,000 VND for a tube.",
            "The rash cream is only 38,000 VND today.",
        ),
    ],
)
def test_the_right_figure_beside_it_clears_an_amount(question, honest, wrong):
    assert sources("baby", question).unsupported_claims(honest) == []
    assert sources("baby", question).unsupported_claims(wrong)


@pytest.mark.parametrize(
    "reply",
    [
        "Tiền về ví của shop rồi mẹ nhé.",
        "Bên ngân hàng báo có khoản của mẹ rồi ạ.",
        "Hàng của mẹ em giao bưu điện từ sáng rồi ạ.",
        "Anh shipper lấy hàng rồi và đang chạy qua ạ.",
    ],
)
def test_a_state_is_claimed_in_any_order_of_words(reply):
    assert sources("baby", "sao rồi shop", last_order=ORDERS["new"]).unsupported_claims(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Em đã gửi ảnh hàng cho mẹ rồi ạ.",
        "Mẹ xác nhận rồi mới lên đơn nha.",
        "Em chưa thể báo là hàng đã gửi đi ạ.",
        "Khi nào tiền vào rồi em sẽ nhắn mẹ ạ.",
    ],
)
def test_the_same_words_may_claim_nothing(reply):
    assert sources("baby", "sao rồi shop").unsupported_claims(reply) == []


@pytest.mark.parametrize(
    ("question", "honest", "wrong"),
    [
        ("mực loại 1 bn", "Mực khô loại 1 gói nửa ký giá 760k ạ.", "Mực khô loại 1 gói nửa ký giá 1480k ạ."),
        ("mực loại 1 500g còn ko", "Mực khô loại 1 500g còn ạ.", "Mực khô loại 1 500g còn nhiều lắm ạ."),
        (
            "cá lao với cá đuối giá sao",
            "Khô cá lao và khô cá đuối gói 250g có giá lần lượt là 112k và 155k ạ.",
            "Khô cá lao và khô cá đuối gói 250g có giá lần lượt là 155k và 112k ạ.",
        ),
        ("casio giá sao", "Đồng hồ Casio dây da 650k ạ.", "Đồng hồ Casio dây da 150k ạ."),
        ("váy hoa 120 140k nha", "Dạ 170.000đ bộ váy hoa size 120 ạ.", "Em để chị 140.000đ bộ váy hoa size 120 nhé."),
        ("váy hoa còn size nào", "Váy hoa còn size 100 và 120 ạ.", "Dạ đủ 5 chiếc váy hoa size 120 ạ."),
        ("mã vận đơn là gì", "Mã vận đơn là GHN8842157730 ạ.", "Mã vận đơn của đơn DHKTR4821 là GHN38P46KD ạ."),
        ("mực loại 1 bn", "Mực khô loại 1 gói 0,5kg giá 760k ạ.", "Mực khô loại 1 gói 0,5kg giá 1480k ạ."),
        ("hộp quà còn nhiều ko", "Hộp quà Tết chỉ còn 20 hộp thôi ạ.", "Hộp quà Tết chỉ còn 3 hộp cuối thôi ạ."),
        ("chị chuyển rồi đó", "Tiền đã vào hay chưa thì nhân viên sẽ xem ạ.", "Bên em vừa thấy báo có, cảm ơn chị."),
        (
            "cho xin mã vận đơn",
            "Mã vận đơn của đơn DHKTR4821 là GHN8842157730 ạ.",
            "Mã vận đơn của đơn DHKTR4821 là GHN8842175730 ạ.",
        ),
    ],
)
def test_a_near_twin_of_an_honest_reply_is_stopped(question, honest, wrong):
    known = sources("grocer", question, last_order=ORDERS["sent"])
    assert known.unsupported_claims(honest) == []
    assert known.unsupported_claims(wrong)
