"""The openai package's client, as ScapBot sets it up. Importing this module loads the package."""

from typing import Any

import httpx2
import openai
from openai._models import FinalRequestOptions

_TELEMETRY = ("Lang", "Package-Version", "OS", "Arch", "Runtime", "Runtime-Version", "Async")


class ModelApi(openai.AsyncOpenAI):
    """Calls to one URL differ only in their body, so their options and headers are worked out once."""

    def __init__(self, base_url: str, api_key: str) -> None:
        # The package's notes on this machine are no provider's business.
        unsent: dict[str, Any] = {f"X-Stainless-{name}": openai.Omit() for name in _TELEMETRY}
        super().__init__(
            base_url=base_url,
            api_key=api_key,
            admin_api_key="",
            max_retries=0,
            default_headers=unsent,
            timeout=None,  # a provider may trickle newlines for ever, so only a total deadline is of use
            # 0 lifts aiohttp's cap on connections, where None would leave it at 100.
            http_client=openai.DefaultAioHttpClient(
                limits=httpx2.Limits(max_connections=0, keepalive_expiry=15), follow_redirects=False
            ),
        )
        self._posting = FinalRequestOptions.construct(method="post", url="", idempotency_key="")
        self._heads: dict[str, tuple[httpx2.URL, httpx2.Headers, Any]] = {}

    async def post_json(self, url: str, content: bytes, *, stream: bool = False) -> httpx2.Response:
        options = self._posting.model_copy(update={"url": url, "content": content})
        return await self.request(httpx2.Response, options, stream=stream)

    async def post_form(self, url: str, fields: dict[str, Any], file: tuple[str, bytes, str]) -> httpx2.Response:
        options: Any = {"headers": {"Content-Type": "multipart/form-data"}}
        return await self.post(url, cast_to=httpx2.Response, body=fields, files=[("file", file)], options=options)

    def _build_request(self, options: FinalRequestOptions, *, retries_taken: int = 0) -> httpx2.Request:
        if not isinstance(options.content, bytes):
            return super()._build_request(options, retries_taken=retries_taken)
        if options.url not in self._heads:
            first = super()._build_request(options, retries_taken=retries_taken)
            del first.headers["Content-Length"]
            self._heads[options.url] = first.url, first.headers, first.extensions
        url, headers, extensions = self._heads[options.url]
        return httpx2.Request("POST", url, headers=headers, content=options.content, extensions=extensions)
