import asyncio
import json

import pytest

from brain.llm.chat import ModelRequest
from brain.llm.errors import Fault, ModelError
from brain.llm.streaming import StreamingChat
from tests.emulators.model import Content, Failure, HangUp, Stream, Trickle


class Listener:
    def __init__(self, connect, **settings):
        self.chat, self.shown = StreamingChat(*connect(**settings)), []
        self.question = ModelRequest([{"role": "user", "content": "Chào shop, " * 20}], str)

    async def show(self, text):
        self.shown.append(text)

    async def hear(self):
        return await self.chat.stream(self.question, self.show)


async def test_text_is_passed_on_before_the_rest_is_written(model, connect):
    listener, heard = Listener(connect), asyncio.Event()

    async def show(text):
        heard.set()

    model.will(Stream("Dạ ", heard.wait, "vâng"))
    assert await listener.chat.stream(listener.question, show) == "Dạ vâng"
    assert [(used.input_tokens, used.output_tokens) for used in listener.question.usage] == [(200, 30)]


async def test_a_piece_may_end_inside_a_letter(model, connect):
    text = "Việt\u2028Nam\x85ơi"
    event = f"data:{json.dumps({'choices': [{'delta': {'content': text}}]}, ensure_ascii=False)}\r\n\r\n".encode()
    model.will(Stream(*(piece for byte in event for piece in (bytes([byte]), lambda: asyncio.sleep(0.001)))))
    assert await Listener(connect).hear() == text


@pytest.mark.parametrize("size", [1, 3, 100])
async def test_thoughts_are_never_shown(model, connect, size):
    text, listener = "\n<think>a < b, </thin k> so</think>\n\n<b>Dạ", Listener(connect)
    pieces = [text[at : at + size] for at in range(0, len(text), size)]
    model.will(Stream({"choices": [{"delta": {"reasoning": "hmm"}}]}, *pieces))
    assert await listener.hear() == "".join(listener.shown) == "<b>Dạ"


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        (Stream("Dạ phí", end=None), Fault.UNAVAILABLE),
        (Stream("Dạ phí", lambda: asyncio.sleep(0.05), end=HangUp), Fault.UNAVAILABLE),
        (Stream("Dạ phí", {"error": {"code": 402, "message": "no"}}, end=None), Fault.OUT_OF_CREDIT),
        (Stream("Dạ phí", end="length"), Fault.CUT_SHORT),
        (Stream("Dạ phí", "x" * 20_000), Fault.CUT_SHORT),
        (Stream("Dạ phí", end="content_filter"), Fault.REFUSED),
    ],
)
async def test_a_cut_stream_is_a_failure_that_is_counted_and_not_repeated(model, connect, step, fault):
    listener = Listener(connect, llm_fallback_model="other")
    model.will(step)
    with pytest.raises(ModelError) as raised:
        await listener.hear()
    (used,) = listener.question.usage
    assert (raised.value.fault, listener.shown, len(model.calls())) == (fault, ["Dạ phí"], 1)
    assert used.input_tokens > 50 and used.output_tokens > 0


async def test_until_text_is_shown_it_adapts_tries_again_and_falls_back(model, connect):
    listener = Listener(connect, llm_fallback_model="other")
    model.refused_parameters = {"stream_options", "max_completion_tokens"}
    model.will(Failure(503), Failure(404), Stream("Dạ"))
    assert await listener.hear() == "Dạ"
    assert [used.model for used in listener.question.usage] == ["other"]


async def test_a_server_that_cannot_stream_is_heard(model, connect):
    model.will(Content("Dạ vâng"))
    assert await Listener(connect).hear() == "Dạ vâng"


async def test_keep_alives_do_not_hold_a_stream_open(model, connect):
    model.will(Trickle())
    with pytest.raises(ModelError) as raised:
        await Listener(connect, llm_deadline=0.05).hear()
    assert raised.value.fault is Fault.TIMEOUT
