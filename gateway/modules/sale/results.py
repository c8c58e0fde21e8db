"""What became of orders and conversations, as a POS or staff report it."""

from collections.abc import Mapping
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints, field_validator

from config.assistant import Strict
from config.errors import Refusal
from config.selling import Money, Number
from gateway.modules.sale import orders
from gateway.modules.sale.forms import Ending
from gateway.services.access import requires
from storage.accounts.users import User
from storage.db.database import Database
from storage.learning import outcomes

MAX_AT_ONCE = 1000
Reference = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class NewOutcome(Strict):
    type: outcomes.OutcomeType
    outcome_id: Reference = Field(description="Your own id for it, or the id or code of one of the shop's orders.")
    value: Money | None = Field(None, description="For one of the shop's orders, its total counts instead.")

    @field_validator("value", mode="before")
    @classmethod
    def _in_cents(cls, value: object) -> object:
        """A caller's arithmetic gives such floats as 0.30000000000000004."""
        return round(value, 2) if isinstance(value, float) else value


class Outcome(BaseModel):
    """As it now stands."""

    type: str
    outcome_id: str
    value: Number | None
    order_id: UUID | None = None


class Unmoved(BaseModel):
    order: str
    reason: str
    code: str = Field(description="The kind of reason, to translate it by.")


class Moves(BaseModel):
    completed: list[str] = Field([], description="The codes of the orders that now are.")
    cancelled: list[str] = []
    returned: list[str] = []
    skipped: list[Unmoved] = []


@requires()
async def report(db: Database, user: User, conversation_id: UUID, new: NewOutcome) -> Outcome:
    if (order_id := (await orders.find(db, user.tenant_id, [new.outcome_id])).get(new.outcome_id)) is None:
        return Outcome(**await outcomes.record(db, conversation_id, new.type, new.outcome_id, new.value))
    if not new.type.startswith("order_"):
        raise Refusal("type: this outcome_id is an order's, so its type must begin with order_.")
    order = await orders.advance(db, order_id, new.type.removeprefix("order_"))
    return Outcome(type=f"order_{order.status}", outcome_id=new.outcome_id, value=order.total, order_id=order_id)


@requires()
async def move_many(db: Database, user: User, wanted: Mapping[str, Ending]) -> Moves:
    """Orders are named by id or code. One that cannot move holds up no other."""
    ids = await orders.find(db, user.tenant_id, list(wanted))
    standing = {
        status: await orders.advance_all(db, [ids[name] for name in ids if wanted[name] == status], status)
        for status in set(wanted.values())
    }
    moves = Moves()
    for name, status in wanted.items():
        if name not in ids or (order := standing[status].get(ids[name])) is None:
            moves.skipped.append(Unmoved(order=name, reason="There is no such order.", code="not_found"))
        elif order.status == status:
            getattr(moves, status).append(order.code)
        else:
            moves.skipped.append(
                Unmoved(order=order.code, reason=f"It is already {order.status}.", code="order_closed")
            )
    return moves
