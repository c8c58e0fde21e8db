"""Telling staff what needs them: grouped, and to each person what is theirs."""

from config.texts import translate
from gateway.app import App
from gateway.services.inbox.display_names import customer_name, one_line, short_name
from storage import jobs
from storage.accounts import users
from storage.accounts.users import User
from storage.db.database import Row, transaction
from storage.inbox import alerts

LISTED = 5


async def announce_waiting(app: App) -> None:
    for tenant_id in await alerts.tenants_due(app.db):
        async with transaction(app.db) as connection:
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
            values |= {"customer": customer_name(alert), "code": short_name(alert["conversation_id"])}
        if alert["kind"] == "handoff":
            values["reason"] = translate(f"alerts.{alert['handoff_reason']}", language)
        name = f"budget_{alert['detail']}" if alert["kind"] == "budget" else alert["kind"]
        blocks.append(translate(f"alerts.{name}", language, **values))
    if len(waiting) > LISTED:
        blocks.append(translate("alerts.more", language, count=len(waiting) - LISTED))
    return "\n\n".join(blocks)
