"""The second step of a turn: what the shop's knowledge, its catalogue and its records hold for it."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from brain.knowledge.hits import Findings, Hit
from brain.knowledge.library import Library
from brain.reply.turn import Turn
from brain.types import LookupResult

_LONGEST_QUESTION = 1000


async def search_burst(library: Library, turn: Turn, *, limit: int, embed: bool) -> Findings:
    """The whole burst comes last, and so gives the vector; its messages may each ask something else."""
    turn_input = turn.input
    asked = [
        f"{message.text} {message.media_text}" if message.media_text else message.text
        for message in turn_input.unanswered
    ]
    questions = [*asked[-3:], "\n".join(asked)] if len(asked) > 1 else asked
    earlier = [turn_input.referral, turn_input.pinned.get("order"), *(one.text for one in turn_input.history[-2:])]
    context = "\n".join(text[:300] for text in earlier if text)
    return await search(library, turn, questions, context=context, limit=limit, embed=embed)


async def search(
    library: Library, turn: Turn, questions: Sequence[str], *, limit: int, context: str = "", embed: bool = False
) -> Findings:
    """Gives the passages as customers are told them, with today's prices."""
    assistant, asked = turn.input.assistant, [question[:_LONGEST_QUESTION] for question in questions]
    found = await library.find(
        assistant.id, assistant.knowledge_version, asked, context=context, limit=limit, embed=embed
    )
    found.hits = await turn.prices.hits(found.hits)
    return found


def merged(findings: Findings) -> list[Hit]:
    """The best hit of each question, then the second of each, and so on."""
    ranked = chain(*zip_longest(*reversed(findings.hits)))
    return list({hit.chunk_id: hit for hit in ranked if hit}.values())


async def customer_records(turn: Turn, *, whatever_is_asked: bool = False) -> LookupResult | None:
    """What modules know of this customer, in the shop's own words."""
    contact_id, lookups = turn.input.contact_id, turn.input.assistant.lookups
    asked = [one for one in lookups if whatever_is_asked or one.is_wanted(turn.signals.intent, turn.text)]
    found = [result for one in asked if contact_id and (result := await one.find(contact_id, turn.language, turn.text))]
    if not found:
        return None
    is_whole = all(one.is_whole for one in found) and not turn.input.draft  # beside a draft, "my order" may be that
    return LookupResult("\n".join(one.text for one in found), is_whole, any(one.needs_staff for one in found))
