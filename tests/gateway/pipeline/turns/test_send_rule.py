"""Whether the assistant may send: the SQL function and the Python one together."""

from datetime import UTC, datetime, timedelta

from config.assistant import AiModeConfig, WorkingHours
from gateway.services.messages.send_rule import may_send

NIGHTS = {"ai_mode_config": {"auto_reply": True, "outside_working_hours_only": True}}
MONDAYS = {"enabled": True, "timezone": "UTC", "schedule": {"mon": {"start": "08:00", "end": "17:00"}}}
AT_WORK, AT_NIGHT = datetime(2026, 1, 5, 9, tzinfo=UTC), datetime(2026, 1, 5, 22, tzinfo=UTC)

# What differs from an open conversation in AI mode whose message 5 waits; whether a reply may go, and a notice.
CASES = {
    "nothing": ({}, True, True),
    "AI mode is off": ({"platform": {"ai_mode_enabled": False}}, False, False),
    "auto reply is off": ({"platform": {"ai_mode_config": {"auto_reply": False}}}, False, True),
    "disconnected": ({"platform": {"status": "disconnected"}}, False, True),
    "a dead token, whose replies wait": ({"platform": {"status": "error"}}, True, True),
    "suspended": ({"platform": {"is_suspended": True}}, False, True),
    "closed": ({"conversation": {"status": "closed"}}, False, True),
    "paused": ({"conversation": {"paused_until": "infinity"}}, False, True),
    "a pause has ended": ({"conversation": {"paused_until": "2020-01-01"}}, True, True),
    "staff replied before it": ({"conversation": {"staff_seq": 4}}, True, True),
    "staff have dealt with it": ({"conversation": {"staff_seq": 5}}, False, False),
    "staff replied after it": ({"conversation": {"staff_seq": 6}}, False, False),
    "written 59 minutes ago": ({"minutes": 59}, True, True),
    "written 61 minutes ago": ({"minutes": 61}, False, False),
    "its one reply has gone": ({"is_out_of_replies": True}, False, False),
    "staff are at work, and share it": ({"hours": MONDAYS}, True, True),
    "nights only, by day": ({"platform": NIGHTS, "hours": MONDAYS}, False, False),
    "nights only, at night": ({"platform": NIGHTS, "hours": MONDAYS, "now": AT_NIGHT}, True, True),
    "nights only, with no hours": ({"platform": NIGHTS}, True, True),
}


async def verdict(db, case, is_notice):
    conversation = {"status": "open", "staff_seq": 0} | case.get("conversation", {})
    platform = {"ai_mode_enabled": True, "status": "active", "is_suspended": False}
    platform |= {"ai_mode_config": {"auto_reply": True}} | case.get("platform", {})
    stored = await db.fetchval(
        """SELECT may_send(jsonb_populate_record(NULL::conversations, $1), jsonb_populate_record(NULL::platforms, $2),
                           5, $3, now() - $4::interval)""",
        *(conversation, platform, is_notice, timedelta(minutes=case.get("minutes", 0))),
    )
    assert stored is not None
    ai_mode, hours = AiModeConfig(**platform["ai_mode_config"]), WorkingHours(**case.get("hours", {}))
    now = case.get("now", AT_WORK)
    return may_send(stored, ai_mode, hours, now, is_out_of_replies=case.get("is_out_of_replies", False))


async def test_the_send_rule(database):
    found = {
        name: (case, await verdict(database, case, False), await verdict(database, case, True))
        for name, (case, _, _) in CASES.items()
    }
    assert found == CASES
