import asyncio
import logging
import subprocess
import sys
import traceback

import pytest

from brain.llm.client import OPENAI_URL, chat_client, embedding_client
from brain.llm.errors import Fault, ModelError
from config.settings import Settings
from tests.emulators.base import eventually
from tests.emulators.model import Answer, Body, Failure, HangUp, Trickle, running_model

BODY = {"model": "emulated", "messages": [{"role": "user", "content": "Chào"}]}


def post(client, timeout=10):
    return client.post("/chat/completions", BODY, timeout=timeout)


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        (Failure(503), Fault.UNAVAILABLE),
        (Failure(408), Fault.UNAVAILABLE),
        (Failure(429, "rate_limit_exceeded"), Fault.RATE_LIMITED),
        (Failure(429, "insufficient_quota"), Fault.OUT_OF_CREDIT),
        (Failure(429, extra={"type": "insufficient_quota"}), Fault.OUT_OF_CREDIT),
        (Failure(402, 402), Fault.OUT_OF_CREDIT),
        (Failure(403, 403), Fault.REFUSED),
        (Failure(400, 400, extra={"metadata": {"error_type": "context_length_exceeded"}}), Fault.TOO_LONG),
        (Failure(400, extra={"error_type": "model_not_found"}), Fault.NOT_FOUND),
        (Failure(200, 402), Fault.OUT_OF_CREDIT),
        (Failure(200, 502), Fault.UNAVAILABLE),
        (Body(b'{"error": "no such model"}', 404), Fault.NOT_FOUND),
        (Body(b"<html>Bad gateway</html>", 502), Fault.UNAVAILABLE),
        (Body(b"<html>Sign in</html>"), Fault.UNAVAILABLE),
        (Body(b"[]"), Fault.UNAVAILABLE),
        (Body(b"not gzip", headers={"Content-Encoding": "gzip"}), Fault.UNAVAILABLE),
        (HangUp(), Fault.UNAVAILABLE),
    ],
)
async def test_each_failure_has_its_kind_and_is_tried_once(model, connect, step, fault):
    model.will(step)
    with pytest.raises(ModelError) as caught:
        await post(connect()[0])
    assert (caught.value.fault, len(model.requests)) == (fault, 1)


async def test_newlines_ahead_of_the_body_are_no_fault(model, connect):
    model.will(Body(b'\n\n \n{"choices": [1]}'))
    assert await post(connect()[0]) == {"choices": [1]}


async def test_endless_newlines_meet_the_deadline(model, connect):
    model.will(Trickle())
    with pytest.raises(ModelError, match="in time"):
        await post(connect()[0], timeout=0.2)


async def test_a_key_that_the_provider_quotes_reaches_no_error_or_log(connect, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(ModelError) as caught:
        await post(connect(llm_api_key="sk-wrong-3141")[0])
    assert caught.value.fault is Fault.BAD_KEY
    assert "3141" not in caplog.text + repr(caught.value) + "".join(traceback.format_exception_only(caught.value))


@pytest.mark.parametrize("key", ["sk-một", "sk-a\nb"])
async def test_a_garbled_key_is_a_bad_key(connect, key):
    with pytest.raises(ModelError, match="refused the key"):
        await post(connect(llm_api_key=key)[0])


async def test_the_key_follows_no_redirect(model, connect):
    async with running_model() as elsewhere:
        model.will(Body(b"", 307, {"Location": f"{elsewhere.url}/chat/completions"}))
        with pytest.raises(ModelError):
            await post(connect()[0])
        assert elsewhere.requests == []


async def test_a_server_without_a_key_gets_none_from_the_environment(model, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-another-host")
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "sk-for-another-host")
    model.key = None
    await post(connect(llm_api_key=None)[0])
    assert "another-host" not in str(model.requests[0].headers)


async def test_a_key_alone_means_openai():
    client = chat_client(Settings(_env_file=None, llm_api_key="sk-unused"))
    assert client.base_url == OPENAI_URL
    await client.close()
    assert embedding_client(Settings(_env_file=None, llm_api_key="sk-unused", embedding_model="")) is None


def test_keyless_mode_imports_neither_the_client_library_nor_tracing():
    code = (
        "import sys; from brain.reply.brain import Brain; from config.settings import Settings;"
        "Brain(Settings(_env_file=None), None, None); print({'openai', 'opentelemetry'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


async def test_waiting_calls_do_not_queue_for_connections(model, connect):
    release = asyncio.Event()

    async def held(_):
        await release.wait()
        return Answer()

    model.default = held
    client, _ = connect()
    calls = asyncio.gather(*(post(client, 30) for _ in range(130)))
    await eventually(lambda: len(model.requests) == 130)
    release.set()
    assert len(await calls) == 130
