"""HTTP calls to a platform, with failures typed and no URL in them: tokens travel in URLs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import orjson
from aiohttp import ClientConnectorError, ClientError, ClientSession, ClientTimeout, ConnectionTimeoutError

from adapters.contract import Download
from adapters.errors import Failure, PlatformError
from adapters.events import Json

MAX_BYTES = 50 * 2**20
_DOWNLOAD_TIMEOUT = ClientTimeout(total=120, sock_connect=5)


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int
    headers: Mapping[str, str]
    body: Json  # empty unless the platform sent a JSON object


def transport_error(error: BaseException) -> PlatformError:
    never_left = isinstance(error, ClientConnectorError | ConnectionTimeoutError)
    return PlatformError(Failure.RETRY if never_left else Failure.UNKNOWN_OUTCOME, type(error).__name__)


async def call(
    http: ClientSession,
    method: str,
    url: str,
    *,
    body: Json | None = None,
    headers: Mapping[str, str] | None = None,
    **request: Any,
) -> HttpResponse:
    """Send `body` as UTF-8 JSON. Any status is an answer: each platform has its own way to say no."""
    if body is not None:
        request["data"], headers = orjson.dumps(body), {"Content-Type": "application/json", **(headers or {})}
    try:
        async with http.request(method, url, headers=headers, allow_redirects=False, **request) as response:
            content = await response.read()
    except (ClientError, TimeoutError) as error:
        raise transport_error(error) from None
    except ValueError:
        raise PlatformError(Failure.CREDENTIALS, "they hold characters that cannot be sent") from None
    try:
        parsed = json.loads(content)
    except ValueError:
        parsed = None
    return HttpResponse(response.status, response.headers, parsed if isinstance(parsed, dict) else {})


async def download(http: ClientSession, url: str, headers: Mapping[str, str] | None = None) -> Download:
    """Media from a platform's own host. The operator set it, so unlike a URL in a message it may be private."""
    try:
        async with http.get(url, headers=headers, timeout=_DOWNLOAD_TIMEOUT, allow_redirects=False) as response:
            if response.status != 200:
                may_pass = response.status in (202, 429) or response.status >= 500
                raise PlatformError(Failure.RETRY if may_pass else Failure.REJECTED, f"HTTP {response.status}")
            content = bytearray()
            async for piece in response.content.iter_any():
                content += piece
                if max(len(content), response.content_length or 0) > MAX_BYTES:
                    raise PlatformError(Failure.REJECTED, f"larger than {MAX_BYTES // 2**20} MB")
            return Download(bytes(content), response.content_type)
    except (ClientError, TimeoutError) as error:
        raise PlatformError(Failure.RETRY, type(error).__name__) from None
