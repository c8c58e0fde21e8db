import asyncio
import os
import sys

import pytest

from tests import chat_exports as exports
from tests.chat_exports import CHATS, SHOP
from tests.harness import form


async def upload(shop, content, expect=None, /, **fields):
    return await shop.post(f"{shop.assistant}/imports", data=form(content, "export", **fields), expect=expect)


@pytest.mark.parametrize("export", [exports.facebook_zip, exports.telegram, exports.csv])
async def test_an_import_gives_gaps_once_and_sends_nothing(desk, export):
    content = export({**CHATS, "Cúc": ["Phí ship bao nhiêu?", "30k ạ"]})
    results = await asyncio.gather(upload(desk.shop, content), upload(desk.shop, content))
    assert sum(result["messages"] for result in results) == 7
    assert (results[0]["conversations"], results[0]["shop"]) == (3, [SHOP])
    (gap,) = await desk.shop.items(f"{desk.shop.assistant}/gaps")
    assert (gap["count"], gap["question"]) == (2, "Shop có gói quà không ạ?")
    assert "15.000đ" in gap["answer"] and "Lan" not in str(gap)
    await desk.gateway.settle()
    assert not desk.bot.sent and not await desk.gateway.db.fetchval("SELECT count(*) FROM ai_suggestions")
    assert (await desk.shop.get(f"{desk.shop.assistant}/metrics?days=500"))["messages"]["received"] == 0
    conversation = (await desk.shop.conversations())[0]
    await desk.shop.post(f"/conversations/{conversation['id']}/messages", {"text": "Alo"}, expect=409)


async def test_a_fuller_export_adds_only_what_is_new_and_in_order(desk):
    header, *rows = exports.csv({"Lan": ["một", "ok", "hai", "ok", "ba"]}).split(b"\r\n")
    assert (await upload(desk.shop, b"\n".join([header, *rows[2:4]]), 400))["error"]["code"] == "shop_unknown"
    await upload(desk.shop, b"\n".join([header, *rows[2:4]]), shop=SHOP)
    result = await upload(desk.shop, b"\n".join([header, *reversed(rows)]), shop=SHOP)
    assert (result["messages"], result["already_imported"]) == (3, 2)
    assert [message["content"] for message in await desk.shop.messages("c0")] == ["một", "ok", "hai", "ok", "ba"]


async def test_rows_without_times_are_repeatable_too(desk):
    content = b"customer,role,text\nLan,customer,ok\n,shop,Da\nLan,customer,ok\n"
    assert [(await upload(desk.shop, content))["messages"] for _ in range(2)] == [3, 0]
    assert [message["sender_type"] for message in await desk.shop.messages("Lan")] == ["contact", "agent", "contact"]


async def test_the_command_shows_the_commonest_gaps(desk, settings, tmp_path):
    (path := tmp_path / "export.zip").write_bytes(exports.facebook_zip())
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", "from gateway.cli import main; main()", "import", desk.shop.assistant_id, path),
        env=os.environ
        | {"SCAPBOT_HOME": str(settings.home), "SCAPBOT_DATABASE_URL": settings.database_url.get_secret_value()},
        stdout=asyncio.subprocess.PIPE,
    )
    output = (await process.communicate())[0].decode()
    assert "Added 5 messages in 2 conversations." in output and "2  Shop có gói quà không ạ?" in output
