import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest

from adapters.errors import PlatformError
from adapters.events import Media
from adapters.zalo import Zalo
from tests.adapters.support import build
from tests.emulators.base import eventually
from tests.emulators.zalo import now_ms


@pytest.fixture
def zalo(oa, services):
    return build(Zalo, services, oa.credentials, oa.oa_id, connected_at=datetime.now(UTC) - timedelta(hours=1))


def many_chats(oa, count):
    for number in range(count):
        oa.message(str(100 + number), f"hỏi {number}", at=now_ms() - 60_000 + number)


async def test_missed_messages_come_in_order_under_their_webhook_keys(zalo, oa):
    oa.message("7", "before connecting", at=now_ms() - 2 * 3_600_000)
    missed = [oa.message("7", f"tin {number}") for number in range(25)] + [oa.staff_reply("7", "Dạ")]
    await zalo.upkeep()
    by_webhook = [zalo.parse(json.loads(delivery.body))[0] for delivery in missed]
    assert [(each.key, each.text, each.author) for each in zalo.host.events] == [
        (each.key, each.text, each.author) for each in by_webhook
    ]


async def test_photos_links_and_places(zalo, oa):
    oa.record("7", 1, "", type="photo", url="u", description="mẫu này", from_display_name="Lan")
    oa.record("7", 1, "", type="links", links=[{"url": "https://shop.example"}])
    oa.record("7", 1, "", type="location", location='{"latitude": 21, "longitude": 105}', from_display_name="Lan")
    await zalo.upkeep()
    photo, link, place = zalo.host.events
    assert (photo.text, photo.media, photo.customer.name) == ("mẫu này", [Media("image", "u")], "Lan")
    assert (link.text, place.text) == ("https://shop.example", "21, 105")


async def test_a_quiet_account_costs_one_call(zalo, oa):
    many_chats(oa, 23)
    await zalo.upkeep()
    assert len(zalo.host.events) == 23
    oa.calls.clear()
    await zalo.upkeep()
    assert (len(oa.calls), len(zalo.host.events)) == (1, 23)


async def test_it_takes_a_third_of_the_minutes_calls_and_resumes_where_it_stopped(zalo, oa):
    oa.calls_a_minute = 100
    many_chats(oa, 45)
    upkeep = asyncio.create_task(zalo.upkeep())
    await eventually(lambda: len(zalo.host.events) >= 28)
    await asyncio.sleep(0.1)
    assert len(oa.calls) == 33
    upkeep.cancel()
    await zalo.upkeep()
    assert {message.text for message in zalo.host.events} == {f"hỏi {number}" for number in range(45)}


async def test_a_failed_round_loses_nothing(zalo, oa):
    oa.message("7", "early", at=now_ms() - 120_000)
    many_chats(oa, 3)
    oa.message("7", "late")
    oa.calls_a_minute = 30
    oa.calls += [(now_ms(), "/other")] * 27
    with pytest.raises(PlatformError, match="-32"):
        await zalo.upkeep()
    oa.calls.clear()
    await zalo.upkeep()
    assert {message.text for message in zalo.host.events} == {"early", "late", "hỏi 0", "hỏi 1", "hỏi 2"}
