"""The comments are invented and model-labelled."""

from unicodedata import normalize

import pytest

from adapters.facebook.comment_text import asks_for_something

REQUESTS = """ib|Ib ạ|IB GIÁ|ibbb|inbox mình nhé|giá|Giá?|gia|Gia bao nhieu|Giá Bao Nhiêu|xin giá
Áo Dài may đo giá bn|Thu Hà còn size M không|báo giá e với|bn|bn v shop
nhiêu tiền|bnhiu ạ|còn ko|con k shop|còn size M không ạ|Có màu đen hông|Áo Dài Đỏ còn ko|có ship về Cà Mau không
Hà Nội có cửa hàng không|tư vấn|tư vấn giúp mình|cho mình xin địa chỉ|shop ở đâu|lấy 2 cái|chốt 1 bộ size L|1m6 52kg
mặc size nào ạ|vải gì vậy shop|mình muốn mua|đặt 3 hôm rồi chưa nhận được|quan tâm|how much
price pls|Do you ship to Laos
Is it cotton?|0912 345 678|Trần Thu Hà ib giá|shop ơi|bộ này nhiu|giặt máy được ko"""
REMARKS = """.|...|?|❤️❤️|Chấm|hóng|up|đẹp quá
Xinh quá shop|Nguyễn Thu Hà|Gia Hân|Lê Gia Bảo xem nè|@Lan Anh|Lan Anh đẹp ko?
Lan Anh giá rẻ nè|Minh Thư mua cái này đi|mua cái này đi Phạm Minh Thư|Thu Trang còn tiền ko mày|cảm ơn bn|đẹp quá bn ơi
đánh giá 5 sao|tham gia|cả gia đình đều thích|nhìn già quá|giá tốt quá|đã ib|ib rồi nha|đã nhận hàng, ship nhanh
vừa mua 2 cái ưng lắm|không có gì|shop tư vấn nhiệt tình|nice
Thanks bn nha|cam on shop nhiu|nhiều mẫu xinh ghê|https://other.example/?gia=1|"""


def each(comments):
    return comments.replace("\n", "|").split("|")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_questions_and_requests_need_an_answer(form):
    assert [text for text in each(REQUESTS) if not asks_for_something(normalize(form, text))] == []


def test_dots_tags_and_praise_do_not():
    assert [text for text in each(REMARKS) if asks_for_something(text)] == []


def test_a_tag_that_meta_reports_is_not_read_as_words():
    assert asks_for_something("bé gia")
    assert not asks_for_something("bé gia", ["bé gia"])
