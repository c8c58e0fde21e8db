"""Takes the small shop and the large through every call in turn, several times, and reports the medians."""

import asyncio
import sys
from datetime import timedelta
from statistics import median

from benchmarks.wide.http import knowledge, people, platforms, selling, talk
from benchmarks.wide.http.install import furnished
from benchmarks.wide.http.visit import TABLE, Visit
from benchmarks.wide.report import GROWTH, Timing, report
from gateway.services.inbox.lists import index_quiet_conversations
from tests.emulators.model import running_model

ROUNDS = 5


async def other_reads(visit: Visit) -> None:
    """A read that needs only the usual ids is timed with no word of it here."""
    for name in TABLE:
        if name.startswith("GET") and name not in visit.called:
            for _ in range(3):  # PostgreSQL may settle on another plan after a statement's fifth run
                await visit(name)


async def clear_up(visit: Visit) -> None:
    """As a worker would have by now."""
    await visit.bookcase.db.execute("TRUNCATE pgqueuer, outbox")
    await index_quiet_conversations(visit.bookcase.db, timedelta(0))
    visit.model.requests.clear()


CHAPTERS = (
    *(people.signing_in, people.team, people.shop, people.operator),
    *(talk.lists, talk.thread, talk.mishaps, talk.templates),
    *(knowledge.documents, knowledge.products, knowledge.answers, knowledge.gaps, knowledge.learning),
    *(selling.rules, selling.orders, selling.deliveries),
    *(platforms.connecting, platforms.studio),
    *(clear_up, other_reads),
)


def timings(small: Visit, large: Visit) -> list[Timing]:
    return [
        Timing(label, median(small.seconds[label]), median(seconds), GROWTH if label in large.growing else 1)
        for label, seconds in large.seconds.items()
    ]


async def main() -> int:
    async with (
        running_model() as model,
        furnished(1, model) as small,
        furnished(GROWTH, model) as large,
    ):
        for _ in range(ROUNDS):
            small.called.clear()
            large.called.clear()
            for chapter in CHAPTERS:
                await chapter(small)
                await chapter(large)
            if untimed := TABLE.keys() - large.called:
                raise SystemExit(f"No chapter calls {', '.join(sorted(untimed))}.")
    print(f"{len(TABLE)} routes\n")
    return report(timings(small, large))


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
