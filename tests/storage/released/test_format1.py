"""Format 1 is released, so these tests stay for good. See format1/README.md."""

import hashlib
import re
from contextlib import AsyncExitStack
from importlib import import_module
from importlib.resources import files

import pytest

from config.errors import Refusal
from config.settings import Settings
from gateway.lifecycle import open_app
from storage.db import migrate
from storage.db.database import open_database
from storage.db.maintenance_connection import plain_connection
from storage.operations.restore import restore
from tests.conftest import NOWHERE
from tests.data import all_files, all_rows, scapbot
from tests.emulators.base import eventually
from tests.harness import Client, Gateway, Shop, ask, received
from tests.storage.operations.damage import EMPTY_TABLE, replacing
from tests.storage.released.release import BACKUP, EXPECTED, FOLDER, assert_whole, unpack_home

OWNER, WAITING = EXPECTED["shop"], EXPECTED["waiting"]
PRICE_LISTS = ("bảng giá.csv", "studio-catalogue.csv")
SHIRT = {"name": "Áo sơ mi linen", "variant": "Trắng / M", "sku": "SM-M"}


@pytest.fixture
def home(tmp_path):
    """Settings for a home that does not exist yet, with the embedded database."""
    return Settings(_env_file=None, home=tmp_path / "embedded", **NOWHERE)


async def start_once(settings):
    async with open_app(settings):
        pass


def test_released_migrations_are_never_edited():
    released = dict(line.split()[::-1] for line in (FOLDER / "migrations.sha256").read_text().splitlines())
    today = {
        name: hashlib.sha256(files("storage").joinpath("migrations", name).read_bytes()).hexdigest()
        for name in migrate.known_migrations()
        if name <= max(released)
    }
    assert today == released, "A released migration has already run in people's databases: add a new one instead."


async def test_its_home_opens_whole_and_is_served(home):
    await unpack_home(home.home)
    async with open_database(home) as db:
        await assert_whole(home)
        # Format 1 refuses a database with a migration that it does not know.
        assert await db.fetchval("SELECT count(*) FROM schema_migrations") > len(EXPECTED["rows"]["schema_migrations"])
        await assert_served(home)


async def test_its_backup_fills_a_new_home(home):
    assert (await scapbot(home, "restore", BACKUP))[0] == 0
    async with plain_connection(home):  # keeps the server up
        await assert_whole(home)
        await assert_served(home)


async def test_its_backup_fills_a_home_that_was_started_once(home):
    async with plain_connection(home):
        await start_once(home)
        await restore(home, BACKUP)
        assert not list(home.home.glob(".*"))
        await assert_whole(home)
        await assert_served(home)


async def test_its_backup_fills_a_migrated_database_and_leaves_what_others_put_there(settings):
    theirs = """SELECT (SELECT array_agg(industry) FROM branches), (SELECT count(*) FROM shop_names), shop_count(),
                       to_regclass('by_phone')::text, has_table_privilege('public', 'orders', 'SELECT'),
                       (SELECT count(*) FROM pg_constraint WHERE conrelid = 'branches'::regclass AND contype = 'f'),
                       (SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'scapbot%')"""
    async with plain_connection(settings) as connection:
        await connection.execute(
            """CREATE TABLE branches (industry text REFERENCES industries ON DELETE CASCADE);
               INSERT INTO branches VALUES ('fashion');
               CREATE VIEW shop_names AS SELECT name FROM tenants;
               CREATE FUNCTION shop_count() RETURNS bigint RETURN (SELECT count(*) FROM tenants);
               CREATE INDEX by_phone ON contacts (phone);
               GRANT SELECT ON orders TO public"""
        )
        await restore(settings, BACKUP)
        assert tuple(await connection.fetchrow(theirs)) == (["fashion"], 2, 2, "by_phone", True, 1, 0)
    await assert_whole(settings)


@pytest.mark.parametrize("fault", ["orphans in the backup", "a refusal at the last step", "a newer database"])
async def test_a_restore_that_fails_leaves_a_started_home_as_it_was(fault, settings, tmp_path):
    await start_once(settings)
    path, key = BACKUP, (settings.home / "secret.key").read_text()
    async with plain_connection(settings) as connection:
        if fault == "orphans in the backup":
            path = tmp_path / "bad"
            path.write_bytes(replacing("tables/tenants/1", lambda _: EMPTY_TABLE)(BACKUP.read_bytes()))
        elif fault == "a refusal at the last step":
            await connection.execute("CREATE VIEW theirs AS SELECT FROM counted_feedback")  # which routines replace
        else:
            await connection.execute("INSERT INTO schema_migrations (name) VALUES ('9999_future.sql')")
        sequences = "SELECT sequencename, last_value FROM pg_sequences ORDER BY 1"
        before = await all_rows(connection), await connection.fetch(sequences)
        with pytest.raises(Refusal, match="upgrade ScapBot" if "newer" in fault else "Nothing was restored"):
            await restore(settings, path)
        assert (await all_rows(connection), await connection.fetch(sequences)) == before
    assert all_files(settings.home) == {} and (settings.home / "secret.key").read_text() == key


async def assert_served(settings):
    async with AsyncExitStack() as stack:
        emulators, addresses = {}, {}
        for name in ("telegram", "zalo", "facebook", "line"):
            emulators[name] = import_module(f"tests.emulators.{name}").Emulator()
            await emulators[name].start()
            stack.push_async_callback(emulators[name].stop)
            addresses |= emulators[name].settings
        bot, _ = (_old_bot(emulators["telegram"], recorded) for recorded in EXPECTED["bots"])
        async with plain_connection(settings) as connection:
            await connection.execute("UPDATE tokens SET expires_at = now() + interval '1 day'")  # long expired

        web = await Gateway.start(settings, role="web", **addresses)  # no worker changes what is compared
        stack.push_async_callback(web.stop)
        shop = await _assert_read_as_before(web, settings)
        bot.gateway_url, bot.platform = web.url, await shop.get(f"/platforms/{OWNER['platform_id']}")

        worker = await Gateway.start(settings, role="worker", public_url=web.url, **addresses)
        stack.push_async_callback(worker.stop)
        await _assert_work_goes_on(shop, bot)


def _old_bot(telegram, recorded):
    """The emulator knows the token that format 1 stored, and no other."""
    bot = telegram.new_account()
    del telegram.bots[bot.token]
    bot.id = bot.user["id"] = recorded["id"]
    bot.token, bot.chats = recorded["token"], {chat["id"]: chat for chat in recorded["chats"]}
    telegram.bots[bot.token] = bot
    return bot


async def _assert_read_as_before(gateway, settings):
    shops = {}
    for email, answers in EXPECTED["api"].items():
        session = await gateway.post("/login", {"email": email, "password": OWNER["password"]})
        shops[email] = Shop(gateway.http, gateway.url, session, email)
        for path, old in answers.items():
            assert _known_part(await shops[email].get(path), old) == _known_part(old, old), path
    shop = shops[OWNER["email"]]
    for token in (OWNER["token"], OWNER["api_key"]):
        assert await Client(gateway.http, gateway.url, token).items(f"{shop.assistant}/orders")
    assert (await gateway.sign_up(invitation=OWNER["invitation"])).tenant_id == shop.tenant_id
    async with gateway.http.get(gateway.url + EXPECTED["link"]["path"]) as answer:  # signed for a hundred years
        assert await answer.read() == (settings.home / EXPECTED["link"]["file"]).read_bytes()
    return shop


def _known_part(value, old):
    """Leaves out the fields that the API has gained since, and those that follow the clock."""
    if isinstance(value, dict) and isinstance(old, dict):
        changing = {"last_login"}
        if old.get("title") in PRICE_LISTS:  # they wait to be read again
            changing |= {"status", "embedding_model"}
        return {name: _known_part(value[name], old[name]) for name in (old.keys() & value.keys()) - changing}
    if isinstance(value, str) and re.search("^Giá( hiện tại)?: ", value, re.MULTILINE):
        # A product's text is now worked out from its fields, and so has other labels.
        return sorted(line.partition(": ")[2] for line in value.replace("hết hàng", "0").split("\n"))
    if isinstance(value, list) and isinstance(old, list) and len(value) == len(old):
        return [_known_part(*pair) for pair in zip(value, old, strict=True)]
    if isinstance(value, str) and re.match(r"(http://127\.0\.0\.1:\d+)?/(files|studio)/", value):
        return "a signed link"
    return value


async def _assert_work_goes_on(shop, bot):
    assert await received(bot, WAITING["send"], 1) == ["Dạ hàng của chị đã về ạ."]
    assert "9 giờ sáng" in (await received(bot, WAITING["turn"], 1))[0]

    async def are_read():
        return {one["status"] for one in await shop.items(f"{shop.assistant}/documents")} == {"ready"}

    await eventually(are_read, 60)
    # The price list has been read again: each product has kept its id and its edits, and the removed one stays away.
    for path in (f"{shop.assistant}/products", f"{shop.assistant}/stock"):
        old = EXPECTED["api"][OWNER["email"]][path]
        assert _known_part(await shop.get(path), old) == _known_part(old, old)
    answers = {
        "Có bảo hành không?": "30 ngày",  # from the file that waited
        "Có xuất hóa đơn không?": "hóa đơn điện tử",  # edited in place
        "Gói quà giá bao nhiêu?": "15.000đ",  # taught
        "Túi vải bố giá bao nhiêu?": "135.000đ",  # edited in place
    }
    for question, answer in answers.items():
        customer = await bot.new_customer()
        assert answer in await ask(bot, customer, question)

    async def shirts():
        level = next(level for level in await shop.items(f"{shop.assistant}/stock") if level["sku"] == "SM-M")
        return level["counted"], level["reserved"], level["sold"], level["available"]

    assert await shirts() == (20, 2, 3, 15)
    await shop.post(f"/conversations/{(await shop.conversation(customer))['id']}/orders", {"lines": [SHIRT]})
    assert await shirts() == (20, 3, 3, 14)
