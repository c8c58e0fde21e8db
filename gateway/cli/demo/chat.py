"""One invented conversation, as the rows that a real one would have left."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from storage.operations.sample import Rows

Json = dict[str, Any]


class SampleChat:
    def __init__(self, rows: Rows, platform: Json, staff_id: UUID, name: str, start: datetime) -> None:
        self.now, self._rows, self._staff_id = start, rows, staff_id
        self.contact: Json = {"id": (contact_id := uuid4()), "external_id": f"sample-{contact_id}", "name": name}
        self.contact |= {"tenant_id": platform["tenant_id"], "platform_id": platform["id"], "language": "vi"}
        self.contact |= {"first_contact": start, "created_at": start}
        shop = {"tenant_id": platform["tenant_id"], "assistant_id": platform["assistant_id"]}
        self.row: Json = shop | {"id": uuid4(), "platform_id": platform["id"], "contact_id": contact_id}
        self.row |= {"created_at": start, "status": "open"}
        self.row |= dict.fromkeys(("message_count", "unread_count", "priority", "staff_seq"), 0)
        self.row |= dict.fromkeys(("ai_handled_count", "human_handled_count"), 0)
        self.scope: Json = shop | {"conversation_id": self.row["id"]}
        self._asked: Json = {}
        rows["contacts"].append(self.contact)
        rows["conversations"].append(self.row)

    def _say(self, sender: str, text: str, seconds: float) -> Json:
        self.now += timedelta(seconds=seconds)
        seq, is_inbound = self.row["message_count"] + 1, sender == "contact"
        message = self.scope | {
            "id": uuid4(),
            "platform_id": self.row["platform_id"],
            "seq": seq,
            "direction": "inbound" if is_inbound else "outbound",
            "content_type": "text",
            "content": text,
            "sender_type": sender,
            "sender_id": {"contact": self.contact["id"], "agent": self._staff_id}.get(sender),
            "status": "received" if is_inbound else "read",
            "handled_by": None if is_inbound else "human" if sender == "agent" else "ai",
            "created_at": self.now,
        }
        self._rows["messages"].append(message)
        self.row |= {"message_count": seq, "answered_seq": seq, "last_message_preview": text[:160]}
        self.row |= {"last_message_at": self.now, "updated_at": self.now}
        self.contact |= {"message_count": seq, "last_contact": self.now}
        return message

    def ask(self, text: str, seconds: float, sentiment: float = 0) -> None:
        self._asked = self._say("contact", text, seconds)
        self.row["customer_wrote_at"] = self.now
        feeling = {"entity_type": "message", "entity_id": self._asked["id"], "sentiment": sentiment, "confidence": 0.9}
        self._rows["sentiment_scores"].append(self.scope | feeling | {"entity_time": self.now, "created_at": self.now})

    def _decide(self, offered: dict[str, str], intent: str, **fields: Any) -> Json:
        """`offered` gives each suggestion's strategy."""
        suggestion = self.scope | {
            "id": uuid4(),
            "trigger_message_id": self._asked["id"],
            "trigger_message_time": self._asked["created_at"],
            "suggestions": list(offered),
            "patterns_used": [f"{intent}:{strategy}" for strategy in offered.values()],
            "intent": intent,
            "confidence": 0.9 if offered else 0.2,
            "model_used": "sample",
            "auto_sent": False,
            "created_at": self.now,
            **fields,
        }
        self._rows["ai_suggestions"].append(suggestion)
        self.row["intent"] = intent
        return suggestion

    def _judge(self, suggestion: Json, action: str, message: Json, **fields: Any) -> None:
        verdict = {"suggestion_id": suggestion["id"], "action": action, "pattern_key": suggestion["patterns_used"][0]}
        sent = {"is_auto": suggestion["auto_sent"], "message_id": message["id"], "created_at": self.now}
        self._rows["ai_feedback"].append(self.scope | verdict | sent | fields)

    def answer(self, text: str, intent: str, strategy: str, seconds: float) -> None:
        message = self._say("ai", text, seconds)
        self._judge(self._decide({text: strategy}, intent, auto_sent=True), "accepted", message)
        self.row["ai_handled_count"] += 1

    def reply(self, text: str, seconds: float) -> Json:
        message = self._say("agent", text, seconds)
        self.row |= {"staff_seq": message["seq"], "handoff_reason": None, "handoff_at": None}
        self.row |= {"priority": 0, "unread_count": 0, "human_handled_count": self.row["human_handled_count"] + 1}
        return message

    def suggest(self, text: str, intent: str, strategy: str, action: str, sent: str, seconds: float) -> None:
        suggestion = self._decide({text: strategy}, intent, seen_at=self.now)
        edited = sent if action == "edited" else None
        message = self.reply(sent, seconds)
        self._judge(suggestion, action, message, user_id=self._staff_id, suggestion_text=text, edited_text=edited)

    def hand_over(self, notice: str, reason: str, intent: str, offered: dict[str, str]) -> None:
        self._say("system", notice, 1)
        self._decide(offered, intent, handoff_reason=reason)
        self.row |= {"handoff_reason": reason, "handoff_at": self.now, "unread_count": 1}
        self.row["priority"] = 1
        if reason == "negative":
            self.row |= {"priority": 3, "paused_until": self.now + timedelta(minutes=30)}
