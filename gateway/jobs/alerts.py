"""Getting an alert to one person: by each of their linked chats in turn, and then by email."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

from config.texts import translate
from gateway.app import App
from gateway.infra.mail import send_mail
from gateway.jobs.registry import Job, Jobs
from gateway.services.messages.parts import compose
from storage.accounts import tenants, users
from storage.accounts.users import User
from storage.db.database import transaction
from storage.inbox import alerts, conversations
from storage.jobs import enqueue
from storage.pipeline import outbox

jobs = Jobs()

CHECKS_AFTER = (2, 8, 30)  # seconds; a platform may report a failure some time after it took the message
WARN_BEFORE = timedelta(hours=2)


@jobs.job("deliver_alert")
async def deliver_alert(app: App, job: Job) -> None:
    if not (user := await users.by_id(app.db, job.id("user_id"))):
        return
    text, tried = job.arguments["text"], job.arguments["tried"]
    for chat in await alerts.chats_of(app.db, user.id):
        if str(chat["id"]) not in tried and (connection := await app.connections.get(chat["platform_id"])):
            parts = compose(connection.adapter.rules(chat["thread"]), text)
            sent = {**job.arguments, "tried": [*tried, chat["id"]], "message_id": parts[0]["id"], "checks": 0}
            async with transaction(app.db) as db:
                await outbox.add(db, chat["id"], None, parts)
                await enqueue(db, "check_alert", user.tenant_id, sent, delay=CHECKS_AFTER[0])
            app.signals.wake_one("outbox")
            return
    if user.role == "owner" or await alerts.has_linked_chat(app.db, user.id):
        await _by_email(app, user, text)


@jobs.job("check_alert")
async def check_alert(app: App, job: Job) -> None:
    if not (user := await users.by_id(app.db, job.id("user_id"))):
        return
    checks = job.arguments["checks"] + 1
    status = (await conversations.message(app.db, UUID(job.arguments["tried"][-1]), job.id("message_id")))["status"]
    is_last = checks == len(CHECKS_AFTER)
    if status == "failed" or (is_last and status in ("pending", "sending")):
        await enqueue(app.db, "deliver_alert", user.tenant_id, job.arguments)
    elif not is_last and status not in ("delivered", "read"):
        arguments = {**job.arguments, "checks": checks}
        await enqueue(app.db, "check_alert", user.tenant_id, arguments, delay=CHECKS_AFTER[checks])


async def _by_email(app: App, user: User, text: str) -> None:
    shop = await tenants.get(app.db, user.tenant_id)
    if shop["settings"]["notifications"]["email"] and app.settings.smtp_url:
        await send_mail(app.settings, user.email, translate("alerts.subject", user.language, shop=shop["name"]), text)


@jobs.schedule("warn_of_closing_windows", "*/5 * * * *")
async def warn_of_closing_windows(app: App) -> None:
    now = datetime.now(UTC)
    for row in await alerts.waiting_customers(app.db):
        connection = await app.connections.get(row["platform_id"])
        if connection and (window := connection.adapter.rules(row["thread"]).window):
            closes_at = row["customer_wrote_at"] + window
            if closes_at - WARN_BEFORE <= now < closes_at:
                minutes = str(int((closes_at - now).total_seconds() // 60))
                once = f"window {row['id']} {closes_at.isoformat()}"
                await alerts.add(app.db, row["tenant_id"], "window_closing", minutes, once, row["id"])
