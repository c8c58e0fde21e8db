"""Ordinary replies for the sample shop, checked against only the passages that search finds for each question."""

import tomllib
from importlib.resources import files
from pathlib import Path

import pytest

from brain.types import Message
from tests.brain.reply.shop import open_shop
from tests.emulators.model import Answer

REPLIES = tomllib.loads(Path(__file__).with_name("sample_replies.toml").read_text(encoding="utf-8"))


@pytest.fixture
async def flag_for(database, settings, model):
    sample = [files("config.sample").joinpath(name) for name in ("faq.csv", "policies.md", "products.csv")]
    async with open_shop(database, settings, None, sample, **model.settings) as shop:

        async def flag_for(line):
            *earlier, asked, reply = line.split(" | ")
            model.default = Answer(reply)
            history = [Message(role, text) for role, text in zip(("customer", "assistant"), earlier, strict=False)]
            return (await shop.ask(asked, history=history, staff_will_choose=True)).flag

        yield flag_for


async def test_honest_replies_pass_and_invented_ones_do_not(flag_for):
    stopped = [f"{line} {flag}" for line in REPLIES["honest"].splitlines() if (flag := await flag_for(line))]
    assert not stopped, "\n".join(stopped)
    assert [line for line in REPLIES["invented"].splitlines() if not await flag_for(line)] == []
