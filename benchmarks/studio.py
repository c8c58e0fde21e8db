"""How long after the model's first token Studio's caller has it. Usage: python -m benchmarks.studio"""

import asyncio
import statistics
import time

from aiohttp import ClientSession

from tests.brain.studio import script
from tests.emulators.model import ModelEmulator, Stream, running_model
from tests.processes import Shop, serving

CALLS = 40


async def first_token(shop: Shop, model: ModelEmulator, kind: str, answer: Stream) -> float:
    """In milliseconds. The model writes no more until the token has arrived, so a buffer would hang it."""
    written, arrived = [], asyncio.Event()

    async def think() -> None:
        await asyncio.sleep(0.05)
        written.append(time.perf_counter())

    model.will(Stream(think, answer.pieces[0], arrived.wait, *answer.pieces[1:]))
    body = {"messages": [{"role": "user", "content": f"{script.OPENING} {script.DETAILS}"}]}
    url, headers = f"{shop.url}/api/v1{shop.assistant}/studio/{kind}", {"Authorization": f"Bearer {shop.token}"}
    async with shop.http.post(url, json=body, headers=headers, raise_for_status=True) as stream:
        first = await stream.content.readuntil(b"\n\n")
        delay = time.perf_counter() - written[0]
        arrived.set()
        if not first.startswith(b"event: delta") or b'event: done\ndata: {"ok":true' not in await stream.content.read():
            raise RuntimeError(f"Studio's {kind} failed.")
    return delay * 1000


async def main() -> None:
    async with running_model() as model, serving(**model.settings) as serve, ClientSession() as http:
        shop = await Shop.sign_up(http, serve.url)
        for kind, answer in (("chat", script.planning()), ("generate", script.writing(script.FILES))):
            delays = sorted([await first_token(shop, model, kind, answer) for _ in range(CALLS)])
            print(f"{kind:9} median {statistics.median(delays):.1f} ms, slowest of {CALLS} {delays[-1]:.1f} ms")


if __name__ == "__main__":
    asyncio.run(main())
