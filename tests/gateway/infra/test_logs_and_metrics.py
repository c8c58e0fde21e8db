"""Logs and metrics."""

import io
import json
import logging
import sys
import warnings

import pytest
from prometheus_client.parser import text_string_to_metric_families

from gateway.infra import logs
from tests.emulators.base import eventually
from tests.emulators.model import KEY, Failure
from tests.harness import PASSWORD, ask, received, say

WORDS = "sầu riêng zebra-4471"


@pytest.fixture
def start_log(monkeypatch):
    """Called in the test itself, once pytest has put in its own handlers."""
    root, stream = logging.getLogger(), io.StringIO()
    level = root.level
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)

    def start():
        monkeypatch.setattr(root, "handlers", [])
        monkeypatch.setattr(sys, "stderr", stream)
        logs.start_logging("DEBUG")
        return stream

    yield start
    logging.captureWarnings(False)
    root.setLevel(level)
    for name in logs.OWN_LOGGERS:
        logging.getLogger(name).setLevel(logging.NOTSET)


async def test_logs_hold_no_secret_and_no_message(platforms, model, start_gateway, start_log, monkeypatch):
    log, (facebook, telegram, settings) = start_log(), platforms
    gateway, page, bot = (
        await start_gateway(**settings, **model.settings),
        facebook.new_account(),
        telegram.new_account(),
    )
    shop = await gateway.sign_up()
    await shop.connect("facebook", page)
    await shop.connect("telegram", bot)
    secrets = [KEY, PASSWORD, shop.token, shop.email, page.token, page.app.secret, bot.token, "zebra-4471", "riêng"]

    await page.deliver(page.forged(await page.new_customer(), WORDS))
    model.will(Failure(401, message=f"{KEY} cannot say {WORDS}"))
    await ask(bot, await bot.new_customer(), WORDS)

    # The database quotes the row that it refuses.
    await gateway.db.execute("ALTER TABLE messages ADD CONSTRAINT fussy CHECK (content NOT LIKE '%!') NOT VALID")
    assert await page.deliver(page.message(await page.new_customer(), f"{WORDS}!")) == 500

    async def broken_send(self, message):
        raise ExceptionGroup(message.text, [ValueError(self.account.credentials.bot_token)]) from KeyError(WORDS)

    adapters = {connection.type: connection.adapter for connection in gateway.app.connections.loaded()}
    monkeypatch.setattr(type(adapters["telegram"]), "send", broken_send)
    await say(bot, await bot.new_customer(), WORDS)
    await eventually(lambda: "broken_send" in log.getvalue())

    page.revoke()  # Meta quotes the token that it refuses
    await say(page, await page.new_customer(), WORDS)
    await eventually(lambda: "was not sent: credentials" in log.getvalue())

    logging.getLogger("asyncio").error(f"Task exception was never retrieved\nfuture: <Task result={WORDS}>")
    logging.getLogger("aiohttp.client").warning("Cannot reach %s", bot.token)
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.warn(f"Unexpected value {WORDS}", stacklevel=1)
    sys.excepthook(RuntimeError, RuntimeError(KEY), None)

    text = "\n".join(str(json.loads(line)) for line in log.getvalue().splitlines())
    assert [secret for secret in secrets if secret in text] == []
    for expected in (
        "wrong signature",
        "No answer from the model",
        "CheckViolationError sqlstate=23514",
        "constraint_name=fussy",
        "ValueError",
        "Task exception was never retrieved",
        "Cannot reach",
        "stopped on an error",
    ):
        assert expected in text


def test_a_terminal_gets_plain_lines_and_a_repeated_warning_once(start_log, monkeypatch):
    monkeypatch.setattr(logs, "REPEAT_SECONDS", 10**12)
    log = start_log()
    log.isatty = lambda: True
    logs.start_logging("WARNING")
    for name in "aab":
        logging.getLogger("gateway.test").warning("Platform %s is slow.", name)
    logging.getLogger("gateway.test").info("Below the level.")
    assert [line.split(" ", 1)[1] for line in log.getvalue().splitlines()] == [
        f"WARNING gateway.test: Platform {name} is slow." for name in "ab"
    ]


async def scrape(gateway, token="scraper"):
    async with gateway.http.get(f"{gateway.url}/metrics", headers={"Authorization": f"Bearer {token}"}) as answer:
        if answer.status != 200:
            return answer.status
        families = text_string_to_metric_families(await answer.text())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


async def test_metrics_are_closed_without_a_token(start_gateway):
    assert await scrape(await start_gateway(role="web"), "") == 404
    assert await scrape(await start_gateway(role="web", metrics_token="scraper"), "guess") == 401


async def test_metrics_count_what_happened(platforms, model, valkey, start_gateway, faults):
    _, telegram, settings = platforms
    gateway = await start_gateway(**settings, **model.settings, metrics_token="scraper", valkey_url=valkey.url)
    await (await gateway.sign_up()).connect("telegram", bot := telegram.new_account())
    bot.break_down()
    await ask(bot, await bot.new_customer(), "xin chào")
    await gateway.settle()
    bot.hold_sends()
    await say(bot, customer := await bot.new_customer(), "cho mình gặp nhân viên")
    await eventually(lambda: bot.sends_waiting)

    found = await scrape(gateway)
    assert found["scapbot_ack_seconds_count", "telegram", "accepted"] == 2
    assert found["scapbot_reply_seconds_count", "telegram"] == 1
    assert found["scapbot_reply_seconds_sum", "telegram"] >= 0.4  # its back-off counts
    assert sum(value for key, value in found.items() if key[0] == "scapbot_send_errors_total") == 1
    assert sum(value for key, value in found.items() if key[0] == "scapbot_handoffs_total") == 1
    assert found["scapbot_model_tokens_total", "output"] == (30 + 10) * len(model.calls()) > 0
    assert (found["scapbot_backlog", "sends"], found["scapbot_backlog", "turns"]) == (1, 0)
    assert found["scapbot_backlog_age_seconds", "sends"] > 0
    bot.release_sends()
    await received(bot, customer, 1)

    async with faults.refusing():
        await say(bot, customer, "còn đó không")
        found = await scrape(gateway)
    assert (found["scapbot_store_up", "postgresql"], found["scapbot_store_up", "valkey"]) == (0, 1)
    assert found["scapbot_backlog", "webhooks"] == 1
