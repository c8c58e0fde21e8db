"""The one client for OpenAI-compatible APIs. It makes a single attempt; callers decide what to try again."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
import orjson
from pydantic import SecretStr

from brain.llm.errors import Fault, ModelError, classify
from config.settings import Settings

Json = dict[str, Any]
OPENAI_URL = "https://api.openai.com/v1"
MAX_EVENT = 2**21  # bytes


class ModelClient:
    def __init__(self, base_url: str, api_key: SecretStr | None) -> None:
        import httpx2
        import openai

        from brain.llm.sdk import ModelApi

        self.base_url = base_url
        self._refused = openai.APIStatusError
        # The aiohttp transport lets some of aiohttp's own errors through.
        self._broken = (openai.APIError, httpx2.HTTPError, httpx2.InvalidURL, aiohttp.ClientError, OSError)
        # The package insists on a key, and would take one meant for another host from OPENAI_API_KEY.
        self._api = ModelApi(base_url, api_key.get_secret_value().strip() if api_key else "none")

    async def post(self, path: str, body: Json, *, timeout: float) -> Json:
        """Raises `ModelError` for every failure, an error inside HTTP 200 included."""
        return await self._within(timeout, self._api.post_json(self.base_url + path, orjson.dumps(body)))

    async def upload(self, path: str, fields: Json, file: tuple[str, bytes, str], *, timeout: float) -> Json:
        """`file` is a name, the content and its media type."""
        return await self._within(timeout, self._api.post_form(self.base_url + path, fields, file))

    async def stream(self, path: str, body: Json, *, silence: float) -> AsyncGenerator[Json, None]:
        """Each server-sent event, which must come within `silence` seconds of the last; keep-alives do not count."""
        clock = asyncio.get_running_loop().time
        with self._failures():
            async with asyncio.timeout_at(deadline := clock() + silence):
                response = await self._api.post_json(self.base_url + path, orjson.dumps(body), stream=True)
            try:
                is_whole = "json" in response.headers.get("content-type", "")  # from a server that cannot stream
                pieces, rest = response.aiter_bytes(), b""
                while len(rest) <= MAX_EVENT:
                    async with asyncio.timeout_at(deadline):
                        piece = await anext(pieces, None)
                    if piece is None:
                        if is_whole:
                            yield _answer(rest, response)
                        return
                    # Split as bytes: a piece may end inside a letter, and text has more line ends than this one.
                    *lines, rest = [rest + piece] if is_whole else (rest + piece).split(b"\n")
                    for data in (line[5:].strip() for line in lines if line.startswith(b"data:")):
                        if data == b"[DONE]":
                            return
                        if data:
                            yield _answer(data, response)
                            deadline = clock() + silence
                raise ModelError(Fault.UNUSABLE)
            finally:
                await response.aclose()

    async def close(self) -> None:
        await self._api.close()

    async def _within(self, timeout: float, call: Awaitable[Any]) -> Json:
        with self._failures():
            async with asyncio.timeout(timeout):
                response = await call
        return _answer(response.content, response)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except self._refused as error:
            raise classify(error.status_code, error.body, error.response.headers) from None
        except TimeoutError:
            raise ModelError(Fault.TIMEOUT) from None
        except self._broken:
            raise ModelError(Fault.UNAVAILABLE) from None
        except ValueError:  # a key that cannot stand in a header
            raise ModelError(Fault.BAD_KEY) from None


def _answer(content: bytes, response: Any) -> Json:
    try:
        answer = orjson.loads(content)
    except orjson.JSONDecodeError:
        answer = None
    if not isinstance(answer, dict):
        raise ModelError(Fault.UNAVAILABLE, response.status_code)
    if answer.get("error"):
        raise classify(response.status_code, answer["error"], response.headers)
    return answer


def chat_client(settings: Settings) -> ModelClient | None:
    """None in keyless mode."""
    return _client(settings.llm_base_url, settings.llm_api_key)


def embedding_client(settings: Settings) -> ModelClient | None:
    """None when embeddings are off."""
    if not settings.embedding_model:
        return None
    return _client(
        settings.embedding_base_url or settings.llm_base_url, settings.embedding_api_key or settings.llm_api_key
    )


def _client(base_url: str | None, api_key: SecretStr | None) -> ModelClient | None:
    return ModelClient(base_url or OPENAI_URL, api_key) if base_url or api_key else None
