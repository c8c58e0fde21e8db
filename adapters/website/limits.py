"""How much a visitor, and an address, may ask of one gateway process."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from config.errors import TooFast
from config.throttle import Throttle

TEXT_LIMIT = 4000  # characters
FILE_LIMIT = 10 * 2**20
JSON_LIMIT = 64 * 2**10  # holds the longest text with every character escaped


class Allowance:
    """So many calls in a time for each visitor, and more for their address, which a carrier shares among many."""

    def __init__(self, *, visitor: int, address: int, seconds: float) -> None:
        self._visitors, self._addresses = Throttle(visitor, seconds), Throttle(address, seconds)

    def take(self, visitor: str, address: str) -> None:
        # The visitor first, so that one who floods does not use up their neighbours' share.
        self._visitors.take(visitor)
        self._addresses.take(address)


class ConnectionLimit:
    """Bounds what one address holds at once."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._held: Counter[str] = Counter()

    @contextmanager
    def hold(self, address: str) -> Iterator[None]:
        if self._held[address] >= self._most:
            raise TooFast("Too many requests are open from this address.", retry_after=5)
        self._held[address] += 1
        try:
            yield
        finally:
            self._held[address] -= 1
            if not self._held[address]:
                del self._held[address]


class Limits:
    def __init__(self) -> None:
        self.calls = Throttle(6000, 60)
        self.messages = Allowance(visitor=40, address=1200, seconds=60)
        self.files = Allowance(visitor=30, address=200, seconds=3600)
        self.streams = Allowance(visitor=120, address=3000, seconds=60)
        self.open_streams = ConnectionLimit(1000)
        self.open_uploads = ConnectionLimit(16)  # each is held in memory
