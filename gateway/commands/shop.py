"""`/teach` and `/stats`."""

import re

from gateway.commands.caller import Caller
from storage import platforms
from storage.analytics import metrics

# In order of trust: an answer may hold a line break or a question mark of its own.
_SEPARATORS = (
    re.compile(r"\s*(?:\||=>|->|→)\s*"),
    re.compile(r"\s*\n\s*"),
    re.compile(r"\s+=\s+"),
    re.compile(r"(?<=\?)\s+"),
)


async def teach(caller: Caller, argument: str) -> str:
    pairs = (separator.split(argument, maxsplit=1) for separator in _SEPARATORS)
    if not (pair := next((pair for pair in pairs if len(pair) == 2), None)) or not all(pair):
        return caller.translate("help_teach")
    question, answer = pair
    platform = await platforms.get(caller.app.db, caller.connection.id)
    await caller.app.library.teach(platform["assistant_id"], caller.user.tenant_id, question, answer)
    return caller.translate("taught", question=question, answer=answer)


async def stats_today(caller: Caller, _: str) -> str:
    midnight = caller.now().replace(hour=0, minute=0, second=0, microsecond=0)
    return caller.translate(
        "stats", day=midnight, **await metrics.since(caller.app.db, caller.user.tenant_id, midnight)
    )
