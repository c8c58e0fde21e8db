"""A rate limit for each of many callers, in bounded memory."""

import ipaddress
import math
import time
from collections import OrderedDict
from collections.abc import Hashable

from config.errors import TooFast

MAX_CALLERS = 50_000


def network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose addresses from."""
    try:
        ip = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(ip.ipv4_mapped or ipaddress.IPv6Address(int(ip) >> 64 << 64))


class Throttle:
    """Allows a burst of `calls`, which refills over `seconds`."""

    def __init__(self, calls: int, seconds: float) -> None:
        self._interval, self._seconds = seconds / calls, seconds
        self._drained_at: OrderedDict[Hashable, float] = OrderedDict()

    def take(self, caller: Hashable) -> None:
        now = time.monotonic()
        drained_at = max(self._drained_at.get(caller, now), now) + self._interval
        if (wait := drained_at - now - self._seconds) > 1e-6:
            seconds = math.ceil(wait)
            raise TooFast(f"Too many requests; try again in {seconds} s.", retry_after=seconds)
        self._drained_at[caller] = drained_at
        self._drained_at.move_to_end(caller)
        if len(self._drained_at) > MAX_CALLERS:
            self._drained_at.popitem(last=False)

    def give_back(self, caller: Hashable) -> None:
        """For a call that turned out not to count, such as a sign-in that succeeded."""
        if caller in self._drained_at:
            self._drained_at[caller] -= self._interval
