"""Limits on guessing a secret. They are counted here, so that neither more processes nor a restart gives more tries."""

import math
from dataclasses import dataclass
from datetime import timedelta

from config.errors import TooFast
from storage.accounts.tokens import digest
from storage.db.database import Queries

REFILLS_IN = timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class Guesses:
    """Allows each caller a burst of `most`, which refills evenly. A try is taken before it is checked."""

    name: str
    most: int

    def _key(self, caller: object) -> bytes:
        return digest(f"{self.name} {caller}")

    async def take(self, db: Queries, caller: object) -> None:
        each = REFILLS_IN / self.most
        if not await db.fetchval(
            """INSERT INTO attempts AS a VALUES ($1, clock_timestamp() + $2)
               ON CONFLICT (key) DO UPDATE SET drained_at = greatest(a.drained_at, clock_timestamp()) + $2
               WHERE a.drained_at + $2 <= clock_timestamp() + $3 RETURNING true""",
            *(self._key(caller), each, REFILLS_IN),
        ):
            seconds = math.ceil(each.total_seconds())
            raise TooFast(f"Too many wrong tries; try again in {seconds} s.", retry_after=seconds)

    async def give_back(self, db: Queries, caller: object) -> None:
        """For a try that was right."""
        await db.execute(
            "UPDATE attempts SET drained_at = drained_at - $2::interval WHERE key = $1",
            *(self._key(caller), REFILLS_IN / self.most),
        )

    async def forget(self, db: Queries, caller: object) -> None:
        await db.execute("DELETE FROM attempts WHERE key = $1", self._key(caller))


PASSWORDS_OF_EMAIL = Guesses("email", 10)
SECRETS_FROM_ADDRESS = Guesses("address", 100)
LINK_CODES_FROM_CHAT = Guesses("chat", 5)
