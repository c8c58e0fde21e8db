import pytest

from config.errors import Refusal
from tests.harness import PASSWORD, Shop

FILE = """
[[shops]]
name = "Tiệm Hoa"
email = "hoa@example.com"
password = "{password}"

[[shops.assistants]]
name = "Hoa"
documents = ["faq.csv"]
config = {{ tone = "{tone}" }}

[[shops.assistants.platforms]]
type = "telegram"
ai_mode_enabled = true
credentials = {{ bot_token = "${{HOA_TOKEN}}" }}
"""


class Folder:
    def __init__(self, gateway, path, bot):
        self.gateway, self.path, self.bot = gateway, path, bot

    async def apply(self, tone="vui", more="", answer="Dạ 30k ạ", **flags):
        (self.path / "faq.csv").write_text(f"Question,Answer\nPhí ship?,{answer}\n")
        (self.path / "shops.toml").write_text(FILE.format(password=PASSWORD, tone=tone) + more, encoding="utf-8-sig")
        lines = []
        await self.gateway.app.applier.apply(self.path / "shops.toml", lines.append, **flags)
        return [line.split()[0] for line in lines[1:]]

    async def shop(self):
        session = await self.gateway.post("/login", {"email": "hoa@example.com", "password": PASSWORD})
        shop = Shop(self.gateway.http, self.gateway.url, session, "hoa@example.com")
        shop.platform = "/platforms/" + (await shop.items(f"{shop.assistant}/platforms"))[0]["id"]
        return shop


@pytest.fixture
async def folder(telegram, start_gateway, tmp_path, monkeypatch):
    bot = telegram.new_account()
    monkeypatch.setenv("HOA_TOKEN", bot.token)
    return Folder(await start_gateway(**telegram.settings), tmp_path, bot)


async def test_a_dry_run_writes_nothing_and_a_second_run_changes_nothing(folder):
    assert "create" in await folder.apply(dry_run=True)
    assert await folder.gateway.db.fetchval("SELECT count(*) FROM tenants") == 0
    assert not folder.bot.calls
    assert await folder.apply() == ["create", "read", "create"]
    assert await folder.apply() == []
    assert await folder.apply(tone="lịch sự", answer="Dạ 25k ạ") == ["set", "read"]
    shop = await folder.shop()
    assert (await shop.get(shop.assistant))["config"]["tone"] == "lịch sự"
    assert "25k" in (await shop.post(f"{shop.assistant}/search", {"query": "phi ship"}))["items"][0]["text"]


async def test_later_changes_and_a_rotated_token_stay_unless_forced(folder, monkeypatch):
    await folder.apply()
    shop = await folder.shop()
    await shop.configure(tone="của tôi")
    await shop.patch(shop.platform, {"ai_mode_enabled": False, "credentials": folder.bot.revoke()})
    assert await folder.apply(tone="khác") == ["keep", "keep"]
    assert (await shop.get(shop.assistant))["config"]["tone"] == "của tôi"
    assert not (await shop.get(shop.platform))["ai_mode_enabled"]

    monkeypatch.setenv("HOA_TOKEN", folder.bot.token)
    await folder.apply(tone="khác", force=True)
    assert (await shop.get(shop.assistant))["config"]["tone"] == "khác"
    assert (await shop.get(shop.platform))["ai_mode_enabled"]


async def test_what_was_removed_later_stays_removed(folder):
    await folder.apply()
    shop = await folder.shop()
    await shop.delete(shop.platform)
    await shop.delete(f"/documents/{(await shop.items(f'{shop.assistant}/documents'))[0]['id']}")
    assert await folder.apply(answer="Dạ 25k ạ") == ["keep", "keep"]


async def test_a_failing_platform_holds_up_nothing_and_is_tried_again(folder, monkeypatch):
    monkeypatch.setenv("HOA_TOKEN", "1:hunter2")
    with pytest.raises(Refusal, match="except telegram") as refusal:
        await folder.apply(more='[[shops.assistants.platforms]]\ntype = "website"\ncredentials.allowed_domains = []')
    assert "hunter2" not in str(refusal.value)
    assert await folder.gateway.db.fetchval("SELECT type FROM platforms") == "website"
    monkeypatch.setenv("HOA_TOKEN", folder.bot.token)
    assert await folder.apply() == ["create"]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("oops", "not valid TOML"),
        ("colour = 1", "colour"),
        ('name = "${NOT_SET}"', "NOT_SET"),
        ('[[shops.assistants]]\nname = "B"\ndocuments = ["no.pdf"]', "no.pdf"),
        ('[[shops.assistants]]\nname = "B"\nconfig.tonne = "x"', "config.tonne"),
    ],
)
async def test_a_mistake_is_named_before_anything_is_written(folder, more, cause):
    with pytest.raises(Refusal, match=cause):
        await folder.apply(more=more)
    assert await folder.gateway.db.fetchval("SELECT count(*) FROM tenants") == 0


async def test_shipping_rules_and_promotions_come_from_the_file(folder):
    second = """
[[shops.assistants]]
name = "Lan"
selling.shipping = {{ fee = {} }}
selling.promotions = [{{ name = "Tết", percent = 12.5, ends_on = 2027-02-05 }}]
"""
    with pytest.raises(Refusal, match=r"Lan: selling\.shipping\.fee"):
        await folder.apply(more=second.format(-1))
    await folder.apply(more=second.format(30_000))
    assert await folder.apply(more=second.format(30_000)) == []
    shop = await folder.shop()
    path = next(f"/assistants/{one['id']}/selling" for one in await shop.items("/assistants") if one["name"] == "Lan")
    assert await folder.apply(more=second.format(25_000), dry_run=True) == ["set"]
    selling = await shop.get(path)
    assert (selling["shipping"]["fee"], selling["promotions"][0]["ends_on"]) == (30_000, "2027-02-05")
    await shop.patch(path, {"shipping": {"fee": 10_000}})
    assert await folder.apply(more=second.format(25_000)) == ["keep"]
    assert (await shop.get(path))["shipping"]["fee"] == 10_000


async def test_a_sign_in_gets_a_new_shop_only_if_the_file_vouches_for_it(folder):
    gateway, entry = folder.gateway, '[[shops]]\nname = "S"\nemail = "{}"\nowner_email = "{}"\n{}\n'
    assistant = '[[shops.assistants]]\nname = "A"\n'
    stranger, known = await gateway.sign_up(), await gateway.sign_up()
    await folder.apply(
        more=(entry.format("a@example.com", stranger.email, "operator = true") + assistant)
        + (entry.format("b@example.com", known.email, f'password = "{PASSWORD}"') + assistant)
        + (entry.format("c@example.com", "hoa@example.com", "") + assistant)
    )
    assert [len((await one.get("/me"))["shops"]) for one in (stranger, known, await folder.shop())] == [1, 2, 2]
