"""`/teach` and `/stats`."""

import re

from gateway.commands.caller import Caller
from gateway.services.analytics import report
from gateway.services.knowledge import chunks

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
    app, user = caller.app, caller.user
    platform = await app.platforms.get(user, caller.connection.id)
    taught = await chunks.teach(app.db, app.library, app.price_conflicts, user, platform.assistant_id, question, answer)
    done = caller.translate("taught", question=question, answer=answer)
    return f"{done}\n\n{taught.price_warning.message[user.language]}" if taught.price_warning else done


async def stats_today(caller: Caller, _: str) -> str:
    midnight = caller.now().replace(hour=0, minute=0, second=0, microsecond=0)
    return caller.translate("stats", day=midnight, **await report.since(caller.app.db, caller.user, midnight))
