"""Telling staff what needs them: grouped, and to each person what is theirs."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from config.settings import Settings
from config.texts import translate
from gateway.infra.mail import send_mail
from gateway.services.inbox.display_names import customer_name, one_line, short_name
from gateway.services.messages.parts import compose
from gateway.services.platforms.connections import Connections
from storage import jobs
from storage.accounts import tenants, users
from storage.accounts.users import User
from storage.db.database import Database, Row, transaction
from storage.db.signals import Signals
from storage.inbox import alerts, conversations
from storage.pipeline import outbox

LISTED = 5
CHECKS_AFTER = (2, 8, 30)  # seconds; a platform may report a failure some time after it took the message
WARN_BEFORE = timedelta(hours=2)


@dataclass(frozen=True, slots=True)
class Alerts:
    db: Database
    settings: Settings
    signals: Signals
    connections: Connections

    async def announce_waiting(self) -> None:
        for tenant_id in await alerts.tenants_due(self.db):
            async with transaction(self.db) as connection:
                waiting, team = await alerts.take(connection, tenant_id), await users.of_tenant(connection, tenant_id)
                linked = {user.id for user in team if await alerts.chats_of(connection, user.id)}
                for user in team:
                    theirs = [
                        alert
                        for alert in waiting
                        if _concerns(user, alert, is_assignee_linked=alert["assigned_to"] in linked)
                    ]
                    if theirs:
                        arguments = {"user_id": user.id, "text": _wording(theirs, user.language), "tried": []}
                        await jobs.enqueue(connection, "deliver_alert", tenant_id, arguments)

    async def deliver(self, alert: dict[str, Any]) -> None:
        """Tries each of the person's linked chats in turn, and then email. `alert` is the job's arguments."""
        if not (user := await users.by_id(self.db, UUID(alert["user_id"]))):
            return
        text, tried = alert["text"], alert["tried"]
        for chat in await alerts.chats_of(self.db, user.id):
            if str(chat["id"]) not in tried and (connection := await self.connections.get(chat["platform_id"])):
                parts = compose(connection.adapter.rules(chat["thread"]), text)
                sent = {**alert, "tried": [*tried, chat["id"]], "message_id": parts[0]["id"], "checks": 0}
                async with transaction(self.db) as db:
                    await outbox.add(db, chat["id"], None, parts)
                    await jobs.enqueue(db, "check_alert", user.tenant_id, sent, delay=CHECKS_AFTER[0])
                self.signals.wake_one("outbox")
                return
        if user.role == "owner" or await alerts.has_linked_chat(self.db, user.id):
            await self._by_email(user, text)

    async def check(self, alert: dict[str, Any]) -> None:
        """Goes on to the next chat if the alert has not gone out."""
        if not (user := await users.by_id(self.db, UUID(alert["user_id"]))):
            return
        checks = alert["checks"] + 1
        status = (await conversations.message(self.db, UUID(alert["tried"][-1]), UUID(alert["message_id"])))["status"]
        is_last = checks == len(CHECKS_AFTER)
        if status == "failed" or (is_last and status in ("pending", "sending")):
            await jobs.enqueue(self.db, "deliver_alert", user.tenant_id, alert)
        elif not is_last and status not in ("delivered", "read"):
            arguments = {**alert, "checks": checks}
            await jobs.enqueue(self.db, "check_alert", user.tenant_id, arguments, delay=CHECKS_AFTER[checks])

    async def _by_email(self, user: User, text: str) -> None:
        shop = await tenants.get(self.db, user.tenant_id)
        if shop["settings"]["notifications"]["email"] and self.settings.smtp_url:
            await send_mail(
                self.settings, user.email, translate("alerts.subject", user.language, shop=shop["name"]), text
            )

    async def warn_of_closing_windows(self) -> None:
        now = datetime.now(UTC)
        for row in await alerts.waiting_customers(self.db):
            connection = await self.connections.get(row["platform_id"])
            if connection and (window := connection.adapter.rules(row["thread"]).window):
                closes_at = row["customer_wrote_at"] + window
                if closes_at - WARN_BEFORE <= now < closes_at:
                    minutes = str(int((closes_at - now).total_seconds() // 60))
                    once = f"window {row['id']} {closes_at.isoformat()}"
                    await alerts.add(self.db, row["tenant_id"], "window_closing", minutes, once, row["id"])


def _concerns(user: User, alert: Row, is_assignee_linked: bool) -> bool:
    if alert["kind"] == "window_closing":
        return user.role == "owner"
    if alert["kind"] == "budget":
        return user.may("settings")
    return alert["about_user"] != user.id and (not is_assignee_linked or alert["assigned_to"] == user.id)


def _wording(waiting: list[Row], language: str) -> str:
    blocks = []
    for alert in waiting[:LISTED]:
        values = {"platform": one_line(alert["platform_name"] or "", 40), "detail": one_line(alert["detail"], 300)}
        if alert["conversation_id"]:
            values |= {"customer": customer_name(alert["contact"]), "code": short_name(alert["conversation_id"])}
        if alert["kind"] == "handoff":
            values["reason"] = translate(f"alerts.{alert['handoff_reason']}", language)
        name = f"budget_{alert['detail']}" if alert["kind"] == "budget" else alert["kind"]
        blocks.append(translate(f"alerts.{name}", language, **values))
    if len(waiting) > LISTED:
        blocks.append(translate("alerts.more", language, count=len(waiting) - LISTED))
    return "\n\n".join(blocks)
