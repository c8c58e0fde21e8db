"""Disk per message, and the speed of backup and restore: `python -m benchmarks.storage [MESSAGES [DIMENSIONS]]`.

Half of the messages are customers' questions, which come by Telegram to a real `scapbot serve` with the sample shop's
knowledge. The other half are the model's replies. Every question is embedded, and each customer asks five.
"""

import asyncio
import csv
import json
import random
import sys
import tempfile
import time
from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy
from aiohttp import ClientSession

from config.settings import Settings
from storage.db.database import Connection
from storage.db.maintenance_connection import plain_connection
from storage.operations.backup import save
from storage.operations.restore import restore
from tests.emulators import model as model_emulator
from tests.emulators import telegram
from tests.emulators.base import eventually
from tests.harness import form
from tests.processes import Shop, serving

QUESTIONS_EACH = 5
AT_ONCE = 40
REPLY = (
    "Dạ shop cảm ơn mình đã nhắn ạ. Mẫu này bên em đang có sẵn, chất vải mềm và lên dáng rất đẹp. "
    "Mình cho em xin chiều cao, cân nặng để em tư vấn size vừa nhất nhé ạ."
)
SIZES = """
    SELECT coalesce(pg_partition_root(oid), oid)::regclass::text, sum(pg_total_relation_size(oid))::bigint
    FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace GROUP BY 1"""


def dense(text: str, dimensions: int) -> list[float]:
    """Like a real model's, these do not compress."""
    vector = numpy.random.default_rng(list(text.encode())).normal(size=dimensions)
    return list((vector / numpy.linalg.norm(vector)).tolist())


async def sizes(connection: Connection) -> dict[str, int]:
    await connection.execute("VACUUM")  # as autovacuum would; it leaves the gaps that updates made
    return {row[0]: row[1] for row in await connection.fetch(SIZES)}


async def converse(bot: telegram.Account, customers: int) -> None:
    with files("config.sample").joinpath("faq.csv").open(encoding="utf-8-sig") as file:
        questions = [row[0] for row in csv.reader(file)][1:]
    chooser, waiting = random.Random(7), iter(range(customers))
    replies = Counter[int]()

    def count_replies(customer: str) -> int:
        replies.update(sent["chat_id"] for sent in bot.sent)
        bot.sent.clear()
        return replies[int(customer)]

    async def one_after_another() -> None:
        for _ in waiting:
            customer = await bot.new_customer("Nguyễn Thị Lan")
            for count in range(QUESTIONS_EACH):
                await bot.deliver(bot.message(customer, f"Shop ơi cho mình hỏi: {chooser.choice(questions)}"))
                while count_replies(customer) <= count:  # noqa: ASYNC110
                    await asyncio.sleep(0.1)

    await asyncio.gather(*(one_after_another() for _ in range(AT_ONCE)))


async def measure(settings: Settings, bot: telegram.Account, messages: int) -> dict[str, Any]:
    async with plain_connection(settings) as connection:
        before = await sizes(connection)
        await converse(bot, messages // (2 * QUESTIONS_EACH))
        await eventually(lambda: connection.fetchval("SELECT NOT EXISTS (SELECT FROM outbox)"))
        grown = {name: size - before.get(name, 0) for name, size in (await sizes(connection)).items()}
        counts = await connection.fetchrow(
            """SELECT count(*) AS messages, count(*) FILTER (WHERE sender_type = 'ai') AS ai_replies,
                      (SELECT count(*) FROM message_embeddings) AS vectors FROM messages"""
        )
    assert counts
    each = {name: round(size / counts["messages"]) for name, size in sorted(grown.items(), key=lambda pair: -pair[1])}
    return {
        **counts,
        "mb_per_50k_messages": round(sum(grown.values()) / counts["messages"] * 50_000 / 1e6, 1),
        "bytes_per_message": {name: size for name, size in each.items() if size >= 10},
    }


async def time_backup(settings: Settings) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        archive, began = Path(folder, "backup"), time.perf_counter()
        await save(settings, archive)
        saved = time.perf_counter()
        await restore(Settings(_env_file=None, home=Path(folder, "home")), archive)
        figures = {"backup_mb": archive.stat().st_size / 1e6, "backup_s": saved - began}
        return {name: round(value, 1) for name, value in (figures | {"restore_s": time.perf_counter() - saved}).items()}


async def main(messages: int = 50_000, dimensions: int = 1536) -> None:
    model_emulator.bag_of_words = dense
    platform = telegram.Emulator()
    await platform.start()
    async with model_emulator.running_model() as model, ClientSession() as http:
        model.dimensions = dimensions
        model.default = lambda _: model.requests.clear() or model_emulator.Answer(REPLY)
        async with serving(**platform.settings, **model.settings) as serve:
            shop, bot = (
                await Shop.sign_up(http, serve.url, confidence_threshold=0, handoff_keywords=[]),
                platform.new_account(),
            )
            for name in ("faq.csv", "policies.md", "products.csv"):
                await shop.add_document(data=form(files("config.sample").joinpath(name).read_bytes(), name))
            bot.platform = await shop.connect("telegram", bot.credentials)
            settings = Settings(_env_file=None, home=serve.home)
            print(json.dumps(await measure(settings, bot, messages) | await time_backup(settings)))
    await platform.stop()


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
