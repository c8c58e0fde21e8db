import asyncio

import asyncpg
from hypothesis import given
from hypothesis import strategies as st

from storage.db import batching
from storage.db.batching import Batcher

ITEMS = range(batching.MAX_BATCH + 100)


@given(
    poisoned=st.sets(st.sampled_from(ITEMS), max_size=3), outage_at=st.integers(0, 30), deadlock_at=st.integers(0, 30)
)
def test_nothing_is_stored_past_a_gap_and_poison_fails_alone(poisoned, outage_at, deadlock_at):
    stored, writes = [], iter(range(10_000))

    async def write(items):
        if (number := next(writes)) == outage_at:
            raise ConnectionError
        if number == deadlock_at:
            raise asyncpg.DeadlockDetectedError
        if poisoned.intersection(items):
            raise asyncpg.ForeignKeyViolationError
        stored.extend(items)
        return items

    async def add_all():
        batcher = Batcher(write)
        return await asyncio.gather(*map(batcher.add, ITEMS), return_exceptions=True)

    loop = asyncio.new_event_loop()
    results = loop.run_until_complete(add_all())
    loop.close()
    cut = next((item for item in ITEMS if isinstance(results[item], ConnectionError)), len(ITEMS))
    assert stored == [item for item in ITEMS[:cut] if item not in poisoned]
    assert stored == [result for result in results if isinstance(result, int)]
