"""Whether the assistant may send.

`may_send` in storage/routines/conversations.sql judges all that staff can change while a reply is on its way, so that
the second look and a send's claim stay one statement each. This adds what no table holds, before a reply is written.
"""

from datetime import datetime

from config.assistant import AiModeConfig, WorkingHours


def may_send(
    stored_verdict: bool, ai_mode: AiModeConfig, hours: WorkingHours, now: datetime, *, is_out_of_replies: bool = False
) -> bool:
    """`stored_verdict` is the SQL function's. `is_out_of_replies`: the thread has had the one reply it allows."""
    if not stored_verdict or is_out_of_replies:
        return False
    is_staffs_shift = ai_mode.outside_working_hours_only and hours.enabled and hours.next_opening(now) is None
    return not is_staffs_shift
