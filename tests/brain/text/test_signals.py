import tomllib
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.text.phrases import clauses
from brain.text.signals import INTENTS, courtesy_of, read_signals
from config.lexicons import lexicon
from tests.datasets import DATA


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("chào shop", "greeting"),
        ("cam on nhe", "thanks"),
        ("chào shop, áo này bn", "price"),
        ("ship bao nhiêu", "shipping"),
        ("còn size M ko", "availability"),
        ("1m6 50kg mặc size gì", "sizing"),
        ("cho xin stk", "payment"),
        ("đơn của mình tới đâu rồi", "order_status"),
        ("huy don giup minh", "cancel_order"),
        ("can I return this?", "return_exchange"),
        ("cho gặp nhân viên", "human"),
        ("làm ăn chán quá", "complaint"),
        ("hôm nay trời mưa", "other"),
    ],
)
def test_intent(text, intent):
    assert read_signals([text]).intent == intent


def test_every_listed_intent_is_declared():
    assert INTENTS[0] == "other"
    assert set(lexicon("intents", "cues")) <= set(INTENTS)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("áo này giá bao nhiêu", "vi"),
        ("ao nay con k", "vi"),
        ("the nay dung the nao", "vi"),
        ("do you ship to Đà Nẵng?", "en"),
        ("I can't log in", "en"),
        ("ok", None),
        ("size M", None),
        ("0912345678", None),
        ("你好", None),
    ],
)
def test_language(text, language):
    assert read_signals([text]).language == language


@pytest.mark.parametrize(
    ("complaint", "none"),
    [
        ("shop gửi nhầm màu rồi", "shop gửi nhầm màu thì có đổi không"),
        ("hàng bị lỗi rồi shop", "nếu hàng lỗi có đổi được không"),
        ("hang bi loi roi", "neu hang bi loi thi sao"),
        ("áo bị phai màu", "áo có bị phai màu không"),
        ("mới nhận mà bị rách, đổi được không", "hàng bị rách đổi được không"),
        ("mình rất thất vọng", "không hề thất vọng"),
        ("mình không hài lòng", "mình rất hài lòng"),
        ("tôi chán shop này", "toi lay chan vay"),
        ("đồ lừa đảo", "shop có lừa đảo không vậy"),
        ("dẹp đi", "dep luon shop"),
        ("vải không tốt", "vải tốt không"),
        ("it arrived damaged, thanks a lot", "what if it arrives damaged"),
        ("not happy", "not bad"),
        ("😡", "😍"),
    ],
)
def test_a_complaint_and_its_lookalike(complaint, none):
    assert read_signals([complaint]).sentiment < -0.5 <= read_signals([none]).sentiment


def test_most_shop_complaints_are_found_and_few_lookalikes():
    lists = tomllib.loads((DATA / "complaints.toml").read_text(encoding="utf-8"))
    found = {name: [read_signals([text]).sentiment < -0.5 for text in lists[name].splitlines()] for name in lists}
    assert sum(found["complaints"]) >= 0.8 * len(found["complaints"])
    assert sum(found["lookalikes"]) <= 0.02 * len(found["lookalikes"])


def test_emotions():
    assert set(read_signals(["bực mình quá"]).emotions) == {"anger"}
    praise = read_signals(["áo đẹp lắm, cảm ơn shop"])
    assert (set(praise.emotions), praise.sentiment > 0.5) == ({"joy", "gratitude"}, True)


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("sđt mình 0912.345.678 nhé", {"phone": "0912345678"}),
        ("gọi mình số +84 912 345 678", {"phone": "0912345678"}),
        ("mail em là Lan.Ng@example.com.", {"email": "lan.ng@example.com"}),
        ("mình tên là nguyễn thị lan ạ", {"name": "Nguyễn Thị Lan"}),
        ("em tên Hà nha shop", {"name": "Hà"}),
        ("mình tên Đỗ Văn Cơ", {"name": "Đỗ Văn Cơ"}),
        ("my name is Sam and I wear size 9", {"name": "Sam", "size": "9"}),
        ("mình hay mặc size m", {"size": "M"}),
        ("giao về 12/3 Lê Lợi, Q.1, TP.HCM nhé", {"address": "12/3 Lê Lợi, Q.1, TP.HCM"}),
        (
            "Tên: Lan\nĐịa chỉ: số 5 ngõ 20 Cầu Giấy, Hà Nội, sdt 0987654321",
            {"name": "Lan", "address": "số 5 ngõ 20 Cầu Giấy, Hà Nội", "phone": "0987654321"},
        ),
        ("stk 0912345678 đúng không", {}),
        ("mã đơn 0912345678", {}),
        ("giá 350.000.000", {}),
        ("em tên gì vậy", {}),
        ("còn size M không", {}),
        ("mình mặc size M được không", {}),
        ("địa chỉ shop ở đâu", {}),
        ("ship về 12 Lê Lợi bao nhiêu tiền", {}),
        ("giao tới 5 giờ chiều nhé", {}),
    ],
)
def test_facts(text, facts):
    assert read_signals([text]).facts == facts
    assert read_signals([unicodedata.normalize("NFD", text)]).facts == facts


@given(st.lists(st.text(max_size=60) | st.sampled_from(["tệ quá", "không", "tên: İ", "0912345678"]), max_size=4))
def test_any_text_gives_sound_signals(texts):
    signals = read_signals(texts)
    assert signals.intent in INTENTS
    assert -1 <= signals.sentiment <= 1
    assert all(signals.facts.values())


@pytest.mark.parametrize(
    "text",
    [
        *("doi tra the nao", "minh muon doi tra", "phi doi tra", "mat day chuyen con k", "vai toan lua ha shop"),
        *("giao mai không shop", "dat hang gia bao nhieu", "áo bo tay giá bn", "long vong tay bao nhieu cm"),
    ],
)
def test_a_shops_words_are_no_complaint_for_their_lack_of_diacritics(text):
    assert read_signals([text]).sentiment > -0.5


@pytest.mark.parametrize(
    "text", ["shop dối trá", "đồ mất dạy", "shop lua dao", "chan qua", "qua dang", "lừa đảo bao nhiêu người rồi"]
)
def test_their_look_alikes_still_are(text):
    assert read_signals([text]).intent == "complaint"


def test_a_bare_name_counts_only_before_a_phone_number():
    assert read_signals(["Lấy 2 áo. Tên Lan, 0901 234 567"]).facts["name"] == "Lan"
    assert "name" not in read_signals(["Tên sản phẩm, giá và size ạ"]).facts


@pytest.mark.parametrize(
    ("courtesy", "texts"),
    [
        ("thanks", "camon shop nhiuu|tks e nhaa|tkss b|cảm ơnn nhìu nhaaa|thankiu sốp|okii cam on nhieu nhe|thankss"),
        ("thanks", "cảm ơn shop, hàng đẹp lắm|dạ e cám ơn ạa, để e xem thêm"),
        ("bye", "bai baii|ok để mình suy nghĩ thêm nha|co gi minh nhan lai sau nhe|chúc shop đắt hàng|good night"),
        ("agreed", "okk|okiee shop|uki nhaa|dạa vângg"),
        ("greeting", "helloo|shop oii|aloo"),
        (None, "shop ơi nhiêu vậy|shop oi nhiuu|ok lấy 2 nhaa|camon, con size M k|tks, thêm 3|ok váy"),
    ],
)
def test_courtesies_in_chat_spelling(courtesy, texts):
    assert [text for text in texts.split("|") if courtesy_of(clauses(text)) != courtesy] == []


@pytest.mark.parametrize(
    "text",
    [
        *("dia chi 10 Vo Van Tan", "dia chi 10 vo van tan", "25 vo van hat q9", "giao ve 7 bo tay, xa vo ly, ha nam"),
        *("Vo Van Nam 0901234567", "vo van nam, 0901234567", "minh ten vo van an", "12/3 vo van van"),
        *("ship ve duong vo van bich", "nhà mình ở 5 Chợ Rách, Ba Bể", "goi cho anh Vo Van nhe", "o ngu hanh son"),
    ],
)
def test_a_name_or_an_address_is_no_complaint(text):
    assert read_signals([text]).sentiment > -0.5


@pytest.mark.parametrize(
    "text",
    [
        *("dia chi 10 Vo Van Tan ma giao nham, that vong", "lam an vo van", "Shop Lua Dao", "Lam An Vo Van"),
        *("size 40 bi loi roi", "2 cai bi rach het", "dia chi 10 le loi, lam an vo van", "Thất Vọng Quá Đi"),
    ],
)
def test_a_complaint_beside_one_still_is(text):
    assert read_signals([text]).intent == "complaint"


@pytest.mark.parametrize("text", ["có ảnh người thật mặc không", "mua váy đi gặp người yêu", "is it human hair?"])
def test_other_talk_of_people_asks_for_none(text):
    assert not read_signals([text]).asks_for_person
