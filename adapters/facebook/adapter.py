"""One connected Page."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from adapters.common.fields import id_in, object_in, objects_in, text_in
from adapters.contract import Identity, Profiler, Screener, Services, Typist
from adapters.errors import Failure, PlatformError
from adapters.events import Event, Json, Person, Trouble
from adapters.facebook import catch_up, sending
from adapters.facebook.comments import Posts, read_comment
from adapters.facebook.manifest import MANIFEST
from adapters.facebook.messages import read_event
from adapters.facebook.page import INSTAGRAM, MESSENGER, POST, MetaApp, PageCredentials, PageOptions
from adapters.facebook.sign_in import FacebookLogin
from adapters.facebook.subscription import PAGE_FIELDS, point_app_here
from adapters.meta.graph import Graph, GraphError, if_permitted
from adapters.meta.times import moment
from adapters.meta.webhook import MetaAdapter, on_standby, require_public_url
from adapters.outgoing import Chat, Outgoing, Rules

_THREADS = {"page": MESSENGER, "instagram": INSTAGRAM}


class Facebook(MetaAdapter[PageCredentials, PageOptions], Screener, Typist, Profiler, FacebookLogin):
    manifest = MANIFEST
    credentials_type = PageCredentials
    options_type = PageOptions
    hook_path = "/hooks/facebook"
    send_rate = 250
    typing_lasts = 20

    @property
    def app(self) -> MetaApp:
        return MetaApp.of_page(self.account.credentials, self.services.settings)

    @property
    def app_secret(self) -> str:
        return self.app.secret

    @property
    def graph(self) -> Graph:
        return self.app.graph(self.services, self.account.credentials.page_access_token)

    @cached_property
    def _posts(self) -> Posts:
        return Posts()

    @classmethod
    async def identify(cls, credentials: PageCredentials, services: Services) -> Identity:
        app = MetaApp.of_page(credentials, services.settings)
        if not app.secret:
            raise PlatformError(Failure.CREDENTIALS, advice="adapters.facebook.no_app_secret")
        graph = app.graph(services, credentials.page_access_token)
        # Any token can read a Page by its id. Only the Page's own token has that id as "me".
        page = await graph.confirm("me", credentials.page_id, "id,name", "adapters.facebook.unconfirmed")
        linked_id = None
        with suppress(PlatformError):
            linked_id = await _instagram_id(graph)
        return Identity(credentials.page_id, text_in(page, "name") or credentials.page_id, linked_id)

    @classmethod
    def split(cls, payload: Json) -> Iterator[tuple[str, Json]]:
        thread = _THREADS.get(text_in(payload, "object"))
        for entry in objects_in(payload, "entry") if thread is not None else ():
            for section in ("messaging", "standby", "changes"):
                events = objects_in(entry, section)
                if len(events) > 1:
                    events.sort(key=_time_of)
                for event in events:
                    yield id_in(entry, "id"), {"thread": thread, "section": section, "event": event}

    def parse(self, item: Json) -> list[Event]:
        if item["section"] == "changes":
            return read_comment(item["event"], self.account)
        events = read_event(item["event"], item["thread"], self.account, self.app.id)
        return on_standby(events) if item["section"] == "standby" else events

    async def screen(self, events: list[Event]) -> list[Event]:
        await self._posts.describe(events, self.graph)
        return events

    def rules(self, thread: str) -> Rules:
        return sending.rules_for(thread)

    async def send(self, message: Outgoing) -> str | None:
        return await sending.send(self.graph, self.account.external_id, message)

    async def show_typing(self, chat: Chat) -> None:
        if not chat.thread.startswith(POST):
            body = {"recipient": {"id": chat.customer_id}, "sender_action": "typing_on"}
            await self.graph.request("POST", self.account.external_id, "messages", body=body)

    async def profile(self, customer_id: str, thread: str) -> Person | None:
        if thread.startswith(POST):  # a comment names its author, and Meta tells no more until they write
            return None
        found: Json = {}
        fields = "name,username,profile_pic" if thread == INSTAGRAM else "name,first_name,last_name,profile_pic"
        with if_permitted():
            found = await self.graph.get(customer_id, fields=fields)
        in_parts = f"{text_in(found, 'first_name')} {text_in(found, 'last_name')}".strip()
        name = text_in(found, "name") or in_parts or text_in(found, "username")
        return Person(customer_id, name, text_in(found, "profile_pic") or None) if name else None

    async def follow_up(self, task: Json) -> None:
        try:
            await self.graph.request("POST", task["hide"], query={"is_hidden": "true"})
        except GraphError as error:
            if error.failure is Failure.ACCOUNT:
                warning = PlatformError(Failure.ACCOUNT, error.detail, advice="adapters.facebook.cannot_hide")
                await self.host.submit([Trouble(f"{task['hide']}:not hidden", warning)])
            elif error.failure is not Failure.REJECTED:  # rejected: it is deleted or hidden already
                raise

    async def upkeep(self) -> None:
        """Each step is tried even if another fails; the first failure is the one to tell."""
        failures = []
        for step in (self._subscribe, self._point_app_here, self._catch_up, self._check_instagram):
            try:
                await step()
            except PlatformError as error:
                if error.failure is Failure.CREDENTIALS:
                    raise
                failures.append(error)
        if failures:
            raise failures[0]

    async def release(self) -> None:
        await self.graph.request("DELETE", self.account.external_id, "subscribed_apps")

    async def _subscribe(self) -> None:
        await self.graph.subscribe(
            self.account.external_id, "adapters.facebook.not_subscribed", subscribed_fields=PAGE_FIELDS
        )

    async def _point_app_here(self) -> None:
        url = require_public_url(self.account.webhook_url)
        if self.app.id:
            cursor = await self.host.cursor() or {}
            await point_app_here(self.services, self.app, self.account, url, cursor.get("callback_url"))
            if cursor.get("callback_url") != url:
                await self.host.submit([], {**cursor, "callback_url": url})

    async def _catch_up(self) -> None:
        for thread in (MESSENGER, INSTAGRAM) if self.account.linked_id else (MESSENGER,):
            cursor, name = await self.host.cursor() or {}, thread or "messenger"
            since, until = catch_up.span(self.account, moment(cursor.get(name)))
            if since >= until:
                continue
            with if_permitted():
                async for messages in catch_up.missed(self.graph, self.account, thread, since, until):
                    await self.host.submit(messages)
                await self.host.submit([], {**cursor, name: until.isoformat()})

    async def _check_instagram(self) -> None:
        with if_permitted():
            if await _instagram_id(self.graph) not in (None, self.account.linked_id):
                raise PlatformError(Failure.ACCOUNT, advice="adapters.facebook.instagram_changed")


async def _instagram_id(graph: Graph) -> str | None:
    page = await graph.get("me", fields="instagram_business_account")
    return id_in(object_in(page, "instagram_business_account"), "id") or None


def _time_of(event: Json) -> float:
    at = moment(event.get("timestamp"))
    return at.timestamp() if at else 0
