"""Media from a platform's own host. The operator set that host, so unlike a URL in a message it may be private."""

from collections.abc import Mapping

from aiohttp import ClientError, ClientSession, ClientTimeout

from adapters.contract import Download
from adapters.errors import Failure, PlatformError

MAX_BYTES = 50 * 2**20
_TIMEOUT = ClientTimeout(total=120, sock_connect=5)


async def download(http: ClientSession, url: str, headers: Mapping[str, str] | None = None) -> Download:
    try:
        async with http.get(url, headers=headers, timeout=_TIMEOUT, allow_redirects=False) as response:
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
