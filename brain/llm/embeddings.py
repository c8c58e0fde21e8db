"""Texts as unit vectors: documents in batches, and the questions of waiting searches in one shared request."""

import asyncio
import base64
import logging
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.llm.client import ModelClient
from brain.llm.errors import Fault, ModelError
from config.settings import Settings

log = logging.getLogger(__name__)
Matrix = NDArray[np.float32]

BATCH_SECONDS = 60
_PROBE = "xin chào"
_PROBE_SECONDS = 5
# A token is at least a byte, so these stay within OpenAI's 8,192 tokens a text and 300,000 a request.
_TEXT_BYTES, _REQUEST_BYTES = 8000, 280_000
_GATHER_SECONDS = 0.02
_FIRST_REST, _LONGEST_REST = 1.0, 30.0


@dataclass(slots=True)
class Embedded:
    vectors: Matrix  # a row for each text
    tokens: int


class Embedder:
    def __init__(self, client: ModelClient, settings: Settings) -> None:
        self.model = settings.embedding_model
        self.dimensions: int | None = None  # of the API's latest answer
        self.batch_size = settings.embedding_batch_size
        self._client = client
        self._deadline = settings.embedding_deadline
        self._options: dict[str, Any] = {"encoding_format": "base64"}
        if settings.embedding_dimensions:
            self._options["dimensions"] = settings.embedding_dimensions
        self._waiting: list[tuple[list[str], asyncio.Future[Embedded | None]]] = []
        self._calls: set[asyncio.Task[None]] = set()
        self._rest = 0.0  # above 0 while the API counts as down
        self._rest_until = 0.0

    async def close(self) -> None:
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
        await self._client.close()

    @property
    def is_down(self) -> bool:
        return self._rest > 0

    async def probe(self) -> int:
        """The size of the model's vectors. A short call finds an API that hangs sooner than a whole batch would."""
        if self.dimensions is None or self.is_down:
            return int((await self.embed([_PROBE], _PROBE_SECONDS)).vectors.shape[1])
        return self.dimensions

    async def embed(self, texts: list[str], timeout: float = BATCH_SECONDS) -> Embedded:
        """Raises `ModelError`. The timeout is for each request."""
        texts = [text.encode(errors="replace")[:_TEXT_BYTES].decode(errors="ignore").strip() or "?" for text in texts]
        parts: list[Embedded] = []
        while texts:
            sizes = np.cumsum([len(text.encode()) for text in texts[: self.batch_size]])
            count = int(sizes.searchsorted(_REQUEST_BYTES))
            parts.append(await self._fitting(texts[:count], timeout))
            texts = texts[count:]
        return _joined(parts)

    async def questions(self, texts: list[str]) -> Embedded | None:
        """None when the API is down or slow. Once it is known to be, nobody waits for it."""
        if self.is_down:
            if not self._calls and time.monotonic() >= self._rest_until:
                self._start()
            return None
        answer: asyncio.Future[Embedded | None] = asyncio.get_running_loop().create_future()
        self._waiting.append((texts, answer))
        if len(self._waiting) == 1:
            self._start()
        return await answer

    def _start(self) -> None:
        call = asyncio.create_task(self._serve(_GATHER_SECONDS if self._calls else 0))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)

    async def _serve(self, gather: float) -> None:
        await asyncio.sleep(gather)
        waiting, self._waiting = self._waiting, []
        texts = [text for asked, _ in waiting for text in asked] or [_PROBE]
        batches = (texts[start : start + self.batch_size] for start in range(0, len(texts), self.batch_size))
        try:
            async with asyncio.timeout(self._deadline):
                whole = _joined(await asyncio.gather(*(self.embed(batch, self._deadline) for batch in batches)))
            self._rest, start = 0, 0
            for asked, answer in waiting:
                if not answer.done():
                    share = round(whole.tokens * len(asked) / len(texts))
                    answer.set_result(Embedded(whole.vectors[start : start + len(asked)], share))
                start += len(asked)
        except (ModelError, TimeoutError) as error:
            self._give_rest(error if isinstance(error, ModelError) else ModelError(Fault.TIMEOUT))
        finally:
            for _, answer in waiting:
                if not answer.done():
                    answer.set_result(None)

    def _give_rest(self, error: ModelError) -> None:
        if not self.is_down:
            log.warning("Searching by words alone until embeddings work again. %s", error)
        if time.monotonic() >= self._rest_until or not self.is_down:
            self._rest = min(max(2 * self._rest, _FIRST_REST), _LONGEST_REST)
            self._rest_until = time.monotonic() + max(self._rest, min(error.retry_after or 0, _LONGEST_REST))

    async def _fitting(self, texts: list[str], timeout: float) -> Embedded:
        """Finds a provider's limits by halving what it refuses."""
        try:
            return await self._request(texts, timeout)
        except ModelError as error:
            if error.fault not in (Fault.TOO_LONG, Fault.BAD_REQUEST):
                raise
            if error.names("encoding_format", "base64") and self._options.pop("encoding_format", None):
                return await self._fitting(texts, timeout)
            if len(texts) == 1 and len(texts[0]) < 200:
                raise
        if len(texts) == 1:
            return await self._fitting([texts[0][: len(texts[0]) // 2]], timeout)
        half = len(texts) // 2
        first = await self._fitting(texts[:half], timeout)
        # Not below 8, as the cause may have been one long text.
        self.batch_size = min(self.batch_size, max(half, 8))
        return _joined([first, await self.embed(texts[half:], timeout)])

    async def _request(self, texts: list[str], timeout: float) -> Embedded:
        body = {"model": self.model, "input": texts, **self._options}
        answer = await self._client.post("/embeddings", body, timeout=timeout)
        try:
            by_index = {item.get("index", place): item["embedding"] for place, item in enumerate(answer["data"])}
            vectors = np.array([_vector(by_index[index]) for index in range(len(texts))], np.float32)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
            tokens = int((answer.get("usage") or {}).get("prompt_tokens") or 0)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ModelError(Fault.UNUSABLE) from None
        if len(by_index) != len(texts) or vectors.ndim != 2 or not vectors.size or not np.isfinite(lengths).all():
            raise ModelError(Fault.UNUSABLE)
        self.dimensions = vectors.shape[1]
        return Embedded(vectors / np.maximum(lengths, 1e-12), tokens)


def _vector(given: Any) -> Any:
    # Some servers send numbers whatever was asked for.
    return np.frombuffer(base64.b64decode(given), "<f4") if isinstance(given, str) else given


def _joined(parts: list[Embedded]) -> Embedded:
    if len({part.vectors.shape[1] for part in parts}) != 1:
        raise ModelError(Fault.UNUSABLE)
    return Embedded(np.concatenate([part.vectors for part in parts]), sum(part.tokens for part in parts))
