"""PostgreSQL ignores a key that its type lacks, and a claimed row is read by position."""

from typing import get_type_hints, is_typeddict

import pytest

from storage.pipeline.outbox import ClaimedSend, ReplyPart, SettledSend
from storage.pipeline.turn_rows import ClaimedTurn, FinishedTurn

TYPES = {
    "claimed_turn": ClaimedTurn,
    "finished_turn": FinishedTurn,
    "reply_part": ReplyPart,
    "claimed_send": ClaimedSend,
    "settled_send": SettledSend,
}


@pytest.mark.parametrize("name", TYPES)
async def test_a_row_type_has_the_fields_of_its_sql_type(database, name):
    columns = await database.fetchval(
        "SELECT array_agg(attname ORDER BY attnum) FROM pg_attribute WHERE attrelid = $1::text::regclass", name
    )
    arranged = sorted if is_typeddict(TYPES[name]) else list
    assert arranged(get_type_hints(TYPES[name])) == arranged(columns)
