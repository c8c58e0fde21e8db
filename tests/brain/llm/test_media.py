import base64

import pytest

from brain.llm.chat import ChatModel
from brain.llm.media import Describer
from tests.emulators.model import Answer, Failure


@pytest.fixture
def describe(connect):
    client, settings = connect()
    describer = Describer(client, ChatModel(client, settings), settings)
    return lambda content, mime_type: describer.describe(content, mime_type, None, "Vietnamese")


async def test_describes_a_photo(model, describe):
    model.will(Answer("<think>Hm.</think>Một chiếc áo trắng"))
    text, usage = await describe(b"pixels", "image/jpeg")
    assert (text, usage.input_tokens) == ("Một chiếc áo trắng", 200)
    assert f"data:image/jpeg;base64,{base64.b64encode(b'pixels').decode()}" in model.calls()[0].prompt


async def test_transcribes_a_voice_note(model, describe):
    text, _ = await describe(b"sound", "audio/ogg; codecs=opus")
    assert text == model.transcript
    assert model.calls("transcriptions")[0].body == {"model": "whisper-1", "file": b"sound", "filename": "voice.ogg"}


async def test_an_api_that_cannot_is_asked_once(model, describe):
    model.transcript = None
    model.default = Failure(400, message="This model takes no image input.")
    for _ in range(2):
        assert await describe(b"pixels", "image/png") is None
        assert await describe(b"sound", "audio/mpeg") is None
    assert len(model.requests) == 2


async def test_one_broken_file_leaves_the_feature_on(model, describe):
    model.will(Failure(400, "image_parse_error", "The image is damaged."))
    assert await describe(b"junk", "image/png") is None
    assert await describe(b"pixels", "image/png") is not None


async def test_other_files_are_not_sent(model, describe):
    assert await describe(b"%PDF", "application/pdf") is None
    assert await describe(b"", "image/png") is None
    assert model.requests == []
