from datetime import timedelta

import pytest

from brain.reply.handoff import mentions, notice
from config.texts import translate
from tests.brain.reply.shop import NOON, turn_input

KEYWORDS = ["gặp người", "talk to a human", "quan ly", "chủ", "🆘"]
HOURS = {"enabled": True, "schedule": {day: {"start": "08:00", "end": "17:00"} for day in ("mon", "tue")}}


@pytest.mark.parametrize(
    "text",
    [
        "cho mình gặp người thật",
        "cho minh GAP NGUOI di",
        "cho mình gap nguoi",
        "ga\u0323\u0306p người",
        "găp ngươi",
        "Can I talk to a human?",
        "gọi quản lý ra đây",
        "goi chu ra day",
        "🆘",
    ],
)
def test_keywords_match_with_or_without_diacritics(text):
    assert mentions(KEYWORDS, text)


@pytest.mark.parametrize(
    "text",
    [
        "quần này gập người có bị chật không",
        "cần gấp người nhận là mẹ mình",
        "mình cần gap, nguoi nhan la Lan",
        "mua váy đi gặp người yêu",
        "mua vay di gap nguoi yeu",
        "chú ơi shop gói hàng chu đáo quá",
        "talk to a humanist",
    ],
)
def test_other_words_that_fold_alike_do_not(text):
    assert not mentions(KEYWORDS, text)


@pytest.mark.parametrize(
    ("hours_later", "language", "ending"),
    [
        (0, "vi", translate("handoff.person", "vi")),
        (-6, "vi", "08:00 hôm nay ạ."),
        (8, "vi", "08:00 ngày mai ạ."),
        (32, "vi", "08:00 ngày 11/01 ạ."),
        (32, "en", "08:00 on Monday 11 January (Ho Chi Minh time)."),
    ],
)
def test_the_notice_says_when_staff_are_back(hours_later, language, ending):
    given = turn_input("alo", config={"working_hours": HOURS}, now=NOON + timedelta(hours=hours_later))
    assert notice(given, "requested", language).endswith(ending)
