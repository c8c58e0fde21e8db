import asyncio
import os
import random
import signal
from contextlib import suppress
from functools import cache

import pytest

from brain.documents import MAX_FILE_BYTES, limits, read_file
from config.errors import Refusal, TooLarge
from tests.brain.documents import samples
from tests.brain.documents.samples import CATALOGUE, WRITERS, read

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


@cache
def catalogue(extension):
    return WRITERS[extension](CATALOGUE)


@pytest.fixture
def children(monkeypatch):
    """Each child with its environment, stopped at birth so that the test decides its fate."""
    started = asyncio.Queue()
    spawn = asyncio.create_subprocess_exec

    async def spawn_stopped(*command, **options):
        child = await spawn(*command, **options)
        child.send_signal(signal.SIGSTOP)
        started.put_nowait((child, options["env"]))
        return child

    monkeypatch.setattr(asyncio, "create_subprocess_exec", spawn_stopped)
    return started


async def test_the_child_returns_exactly_what_was_read():
    content = "Giá đã gồm VAT.\n".encode() + samples.as_csv([*CATALOGUE, *CATALOGUE[1:] * 100, ["", "", "", "5k", "1"]])
    assert await read_file(content, "bảng giá's.CSV") == read(content, "a.csv")


async def test_a_refusal_comes_back_from_the_child():
    with pytest.raises(Refusal, match="broken") as refusal:
        await read_file(b"%PDF-1.7 and no more", "a.pdf")
    assert refusal.value.code == "broken"


async def test_children_are_few_hold_no_secrets_and_die_on_cancellation(children, monkeypatch):
    monkeypatch.setenv("SCAPBOT_SECRET_KEY", "hush")
    tasks = [asyncio.create_task(read_file(b"text " * 200_000, "a.txt")) for _ in range(limits.MAX_AT_ONCE + 2)]
    started = [await children.get() for _ in range(limits.MAX_AT_ONCE)]
    await asyncio.sleep(0.05)
    assert children.empty()
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    for child, environment in started:
        assert "hush" not in environment.values()
        with pytest.raises(ProcessLookupError):
            os.kill(child.pid, 0)


async def test_a_stalled_child_is_killed(children, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.05)
    with pytest.raises(TooLarge, match="too long"):
        await read_file(b"text", "a.txt")
    assert children.get_nowait()[0].returncode == -signal.SIGKILL


@pytest.mark.parametrize(("death", "cause"), [(signal.SIGKILL, "memory"), (signal.SIGTERM, "broken")])
async def test_a_dead_child_is_a_refusal(children, death, cause):
    task = asyncio.create_task(read_file(b"text " * 200_000, "a.txt"))
    child, _ = await children.get()
    os.kill(child.pid, death)
    with suppress(ProcessLookupError):
        os.kill(child.pid, signal.SIGCONT)
    with pytest.raises(Refusal, match=cause):
        await task


async def test_a_large_file_is_refused_unread(children):
    with pytest.raises(TooLarge, match="50 MB"):
        await read_file(bytes(MAX_FILE_BYTES + 1), "a.txt")
    assert children.empty()


@pytest.mark.parametrize(
    ("limit", "extension", "cause"),
    [
        *(("MAX_ROWS", extension, "rows") for extension in WRITERS),
        ("MAX_CELLS", "xlsx", "cells"),
        ("MAX_CHARACTERS", "csv", "characters"),
        ("MAX_PAGES", "pdf", "pages"),
        ("MAX_UNPACKED_BYTES", "docx", "unpacks"),
    ],
)
def test_limits(monkeypatch, limit, extension, cause):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(TooLarge, match=cause):
        read(catalogue(extension), f"a.{extension}")


REFUSED = [
    ("a.txt", b" \r\n", "empty"),
    ("a.txt", b"\xef\xbb\xbf", "empty"),
    ("a.csv", "Tên,Giá\n".encode(), "empty"),
    ("a.doc", OLE, "unsupported"),
    ("a.docx", OLE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ("a.ods", samples.ods("", manifest="<m:encryption-data/>"), "encrypted"),
    ("a.xls", OLE, "broken"),
    ("a.xlsx", b"not a workbook", "broken"),
    ("a.txt", bytes(range(32)) * 9, "broken"),
    ("a.pdf", b"\x89PNG\r\n", "unsupported"),
    ("a.zip", samples.zipped({"a.txt": "a"}), "unsupported"),
    ("a.json", b"{}", "unsupported"),
    ("a.txt", "Khaùch haøng ñöôïc ñoåi traû saûn phaåm trong voøng baûy ngaøy".encode(), "garbled"),
]


@pytest.mark.parametrize(("filename", "content", "code"), REFUSED, ids=[f"{name}-{code}" for name, _, code in REFUSED])
def test_a_refusal_names_the_cause(filename, content, code):
    with pytest.raises(Refusal, match=code.removeprefix("un")) as refusal:
        read(content, filename)
    assert refusal.value.code == code


@pytest.mark.parametrize("extension", WRITERS)
def test_a_damaged_file_is_read_or_refused(extension):
    whole, dice = catalogue(extension), random.Random(1)
    for _ in range(25):
        at = dice.randrange(len(whole))
        for damaged in (whole[:at], whole[:at] + dice.randbytes(4) + whole[at + 4 :]):
            with suppress(Refusal):
                assert read(damaged, f"a.{extension}").chunks
