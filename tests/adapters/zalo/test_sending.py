import json
from datetime import timedelta
from uuid import uuid4

import pytest

from adapters.errors import Failure, PlatformError
from adapters.outgoing import Chat, Outgoing, OutgoingFile
from adapters.zalo import Zalo
from tests.adapters.support import build

LINK = "https://shop.example/f"


@pytest.fixture
def send(zalo, oa):
    oa.message("7", "chào")
    return lambda text="", **fields: zalo.send(Outgoing(uuid4(), Chat("7"), text, **fields))


def file(kind, name, mime_type, size=5):
    async def read():
        return b"x" * size

    return OutgoingFile(kind, name, mime_type, size, LINK, read)


@pytest.mark.parametrize(
    ("code", "failure"),
    [
        (-200, Failure.RETRY),
        (-32, Failure.RATE_LIMITED),
        (-230, Failure.WINDOW_CLOSED),
        (-217, Failure.RECIPIENT_GONE),
        (-321, Failure.QUOTA),
        (-223, Failure.ACCOUNT),
        (-99999, Failure.REJECTED),
    ],
)
async def test_errors_inside_http_200(send, oa, code, failure):
    oa.refuse_next_send(code)
    with pytest.raises(PlatformError) as refusal:
        await send("Dạ")
    assert refusal.value.failure == failure
    assert str(code) in refusal.value.explain("vi")


def test_the_assistant_sends_paid_messages_only_by_choice(zalo, oa, services):
    assert (zalo.rules("").window, zalo.rules("").staff_window) == (timedelta(hours=48), timedelta(days=7))
    paying = build(Zalo, services, oa.credentials, oa.oa_id, options={"paid_messages": True})
    assert paying.rules("").window == timedelta(days=7)


@pytest.mark.parametrize(
    "upload", [file("image", "áo.png", "image/png"), file("file", "báo giá.pdf", "application/pdf")]
)
async def test_uploads_survive_a_refresh_and_keep_their_name(send, oa, upload):
    oa.expire_access_token()
    await send(attachment=upload)
    [(token, stored)] = oa.uploads.items()
    assert stored == (upload.filename, b"xxxxx")
    assert token in json.dumps(oa.sent["7"])


@pytest.mark.parametrize(
    "upload",
    [
        file("image", "big.jpg", "image/jpeg", 2**20 + 1),
        file("image", "refused.jfif", "image/jpeg"),
        file("file", "prices.xlsx", "application/zip"),
    ],
)
async def test_a_file_that_zalo_will_not_take_goes_as_a_link(send, oa, upload):
    await send(attachment=upload)
    assert oa.sent["7"] == [{"text": LINK}]


async def test_choices_are_buttons_or_else_a_list(send, oa):
    await send("Size nào ạ?", choices=["M", "L"])
    assert [button["payload"] for button in oa.sent["7"][0]["attachment"]["payload"]["buttons"]] == ["M", "L"]
    oa.takes_buttons = False
    await send("Size nào ạ?", choices=["M", "L"])
    await send("a" * 2000, choices=["M"])
    assert (await oa.received("7"))[1:] == ["Size nào ạ?\n• M\n• L", "a" * 2000, "• M"]


async def test_an_anonymous_visitor_is_answered_in_their_conversation(zalo, oa):
    oa.record("a9f", 1, "alo")
    delivery = oa.from_customer("anonymous_send_text", "a9f", message={"text": "alo", "conversation_id": "c1"})
    [message] = zalo.parse(json.loads(delivery.body))
    await zalo.send(Outgoing(uuid4(), Chat("a9f", message.thread, message.reply_context), "Dạ"))
    assert await zalo.profile("a9f", message.thread) is None
    assert ([path for _, path in oa.calls], await oa.received("a9f")) == (["/v2.0/oa/message"], ["Dạ"])


async def test_profiles(zalo, oa):
    oa.message("7", "chào")
    assert (await zalo.profile("7", "")).phone is None
    oa.profiles["7"] = {"display_name": "Lan", "avatars": {"240": "big"}, "shared_info": {"phone": 84901234567}}
    person = await zalo.profile("7", "")
    assert (person.name, person.avatar_url, person.phone) == ("Lan", "big", "+84901234567")
    assert await zalo.profile("8", "") is None
