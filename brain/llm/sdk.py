"""The openai package's client, as ScapBot sets it up. Importing this module loads the package."""

from typing import Any

import httpx2
import openai

_TELEMETRY = ("Lang", "Package-Version", "OS", "Arch", "Runtime", "Runtime-Version", "Async")


class ModelApi(openai.AsyncOpenAI):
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

    async def post_json(self, url: str, content: bytes, *, stream: bool = False) -> httpx2.Response:
        return await self.post(url, cast_to=httpx2.Response, content=content, stream=stream)

    async def post_form(self, url: str, fields: dict[str, Any], file: tuple[str, bytes, str]) -> httpx2.Response:
        options: Any = {"headers": {"Content-Type": "multipart/form-data"}}
        return await self.post(url, cast_to=httpx2.Response, body=fields, files=[("file", file)], options=options)
