"""Commits worked-out turns, each after its second look."""

from collections.abc import Awaitable

from adapters.outgoing import Rules
from gateway.infra.tasks import through_outage
from gateway.pipeline.turns.outcome import PendingOrder, TurnOutcome
from gateway.services.messages.parts import compose
from gateway.services.module_hooks import CheckoutResult
from storage.db.batching import Batcher
from storage.db.database import Database, savepoint, transaction
from storage.pipeline import turns
from storage.pipeline.turn_rows import FinishedTurn, TurnVerdict


class TurnFinisher:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._batches: Batcher[tuple[FinishedTurn, bytes | None], TurnVerdict] = Batcher(
            lambda batch: through_outage(lambda: turns.finish(db, batch)), gather=True
        )

    @property
    def unwritten(self) -> int:
        """Turns that wait for the next batch."""
        return len(self._batches)

    def finish(self, outcome: TurnOutcome) -> Awaitable[TurnVerdict]:
        """A turn with an order is a batch of its own, so that a slow or failing order holds up no other turn."""
        if outcome.order:
            return self._finish_with_order(outcome, outcome.order)
        return self._batches.add((outcome.row, outcome.vector))

    async def _finish_with_order(self, outcome: TurnOutcome, order: PendingOrder) -> TurnVerdict:
        """The order stands only if the reply that tells of it is queued in the same commit."""
        row = outcome.row
        async with transaction(self._db) as connection:
            undo = await savepoint(connection)
            result = await order.ordering.check_out(connection, order.confirmed)
            _apply(result, outcome, order.rules)
            (verdict,) = await turns.finish(connection, [(row, outcome.vector)])
            if result.status != "placed" or verdict == "reply":
                return verdict
            # Not even a suggestion may tell of an order that is undone, so the turn is worked out afresh.
            await undo()
            await turns.release(connection, row["conversation_id"], row["lease"], 0, failed=False)
            return "lost" if verdict == "lost" else "redo"


def _apply(result: CheckoutResult, outcome: TurnOutcome, rules: Rules) -> None:
    """Changes the outcome, which would read the order back once more, to say how the checkout went."""
    row = outcome.row
    if result.reply:
        row |= {"parts": compose(rules, result.reply), "suggestions": [result.reply]}
    if result.for_staff:
        row |= {"handoff": "unknown", "question": result.for_staff, "is_notice": True, "calls_staff": True}
    if result.status == "superseded":
        row |= {"plan": "suggest", "suggestions": [], "order_draft": None}
    elif result.status == "placed":
        row |= {"order_draft": None, "contact_changes": None}  # the order has written both
        outcome.vector = None  # its confirmation is no answer to recall for a later question
