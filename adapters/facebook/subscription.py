"""Having Meta send a Page's events here. It stops after an hour of failed deliveries, so this is repeated."""

from adapters.common.fields import objects_in
from adapters.contract import Services
from adapters.errors import Failure
from adapters.events import Json
from adapters.facebook.page import MetaApp, Page
from adapters.meta.graph import Graph, GraphError, if_permitted
from adapters.meta.webhook import misdirected, verify_token

PAGE_FIELDS = (
    "messages,message_echoes,message_deliveries,message_reads,message_reactions,message_edits,messaging_postbacks,"
    "messaging_referrals,messaging_handovers,messaging_policy_enforcement,standby,feed"
)
_INSTAGRAM_FIELDS = "messages,messaging_postbacks,messaging_seen,message_reactions,messaging_referral,standby"


async def point_app_here(services: Services, app: MetaApp, page: Page, url: str, former_url: object) -> None:
    """Set the app's callback where it has none, or still has our former one. Another server's is never taken."""
    graph = Graph(services, f"{app.id}|{app.secret}")
    listed: Json = {}
    try:
        with if_permitted():
            listed = await graph.get(app.id, "subscriptions")
    except GraphError as error:
        if error.failure is not Failure.CREDENTIALS:  # a mistyped app id says nothing about the Page's token
            raise
    if "data" not in listed:
        return
    current = {str(subscription.get("object")): subscription for subscription in objects_in(listed, "data")}
    wanted = {"page": PAGE_FIELDS} | ({"instagram": _INSTAGRAM_FIELDS} if page.linked_id else {})
    for topic, fields in wanted.items():
        subscription = current.get(topic, {})
        callback = subscription.get("callback_url")
        if callback == url and subscription.get("active", True):
            continue
        if callback not in (None, url, former_url):
            raise misdirected(url)
        query = {"object": topic, "callback_url": url, "fields": fields}
        try:
            await graph.request(
                "POST", app.id, "subscriptions", query=query, data={"verify_token": verify_token(services)}
            )
        except GraphError as error:
            raise error if error.failure.is_passing else misdirected(url) from None
