import asyncio

import numpy as np
import pytest

from brain.llm import embeddings
from brain.llm.client import embedding_client
from brain.llm.errors import ModelError
from config.settings import Settings
from tests.emulators.model import Failure, bag_of_words, running_model


@pytest.fixture
async def api():
    async with running_model() as model:
        settings = Settings(_env_file=None, **model.settings)
        model.embedder = embeddings.Embedder(embedding_client(settings), settings)
        yield model
        await model.embedder.close()


def are_vectors_of(embedded, texts):
    return np.allclose(embedded.vectors, [bag_of_words(text, 64) for text in texts], atol=1e-6)


async def test_waiting_searches_share_a_request(api):
    asked = [[f"câu {n}", f"hỏi {n}"] for n in range(20)]
    answers = await asyncio.gather(*map(api.embedder.questions, asked))
    assert all(map(are_vectors_of, answers, asked))
    assert len(api.calls("embeddings")) == 1


async def test_a_providers_cap_on_inputs_is_found_once(api):
    api.max_inputs = 10
    texts = [f"dòng {n}" for n in range(100)]
    assert are_vectors_of(await api.embedder.embed(texts), texts)
    assert sum(len(call.body["input"]) > 10 for call in api.calls("embeddings")) == 3


async def test_requests_keep_within_the_size_limits(api):
    assert len((await api.embedder.embed(["ế " * 9000] * 50 + [" "])).vectors) == 51
    assert len(api.calls("embeddings")) == 2
    api.max_input_bytes = 1000
    assert are_vectors_of(await api.embedder.embed(["ab " * 1024]), ["ab"])


async def test_an_api_without_base64_is_asked_for_numbers(api):
    api.will(Failure(400, param="encoding_format"), on="embeddings")
    assert are_vectors_of(await api.embedder.embed(["a"]), ["a"])


@pytest.mark.parametrize(
    "data",
    [None, [], [{"embedding": "?"}] * 2, [{"embedding": [1]}, {"embedding": [1, 2]}], [{"embedding": [None]}] * 2],
)
async def test_a_malformed_answer_is_a_model_error(api, data):
    api.will({"data": data}, on="embeddings")
    with pytest.raises(ModelError):
        await api.embedder.embed(["a", "b"])


async def test_no_search_waits_for_the_call_that_finds_the_api_back(api, monkeypatch):
    monkeypatch.setattr(embeddings, "_FIRST_REST", 0.01)
    api.will(Failure(503), on="embeddings")
    while await api.embedder.questions(["a"]) is None:  # noqa: ASYNC110
        await asyncio.sleep(0.005)
    assert [call.body["input"] for call in api.calls("embeddings")] == [["a"], ["xin chào"], ["a"]]
