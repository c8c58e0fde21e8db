"""One Zalo Official Account."""

import hashlib
import time
from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property

from aiohttp import web

from adapters.common.fields import id_in, object_in, text_in
from adapters.contract import Adapter, Directory, Grant, Identity, OAuth, Profiler, Receiver, Services, Webhook
from adapters.errors import Failure, PlatformError
from adapters.events import Event, Json, Person
from adapters.outgoing import CardRules, Outgoing, Rules
from adapters.zalo import sending, tokens
from adapters.zalo.account import ZaloApp, ZaloCredentials, ZaloOptions
from adapters.zalo.api import ZaloApi, describe_account
from adapters.zalo.catch_up import CatchUp
from adapters.zalo.fields import phone_in
from adapters.zalo.manifest import MANIFEST
from adapters.zalo.parsing import ANONYMOUS, account_id, parse_event
from adapters.zalo.verification import verification_route
from config.settings import Settings

FREE_WINDOW, PAID_WINDOW = timedelta(hours=48), timedelta(days=7)
_CARDS = CardRules(5, buttons="with_text", pictures="apart", most_pictures=1)  # a message holds one picture
_SIGNATURE = "X-ZEvent-Signature"


class Zalo(Adapter[ZaloCredentials, ZaloOptions], Receiver, Profiler, OAuth):
    manifest = MANIFEST
    credentials_type = ZaloCredentials
    options_type = ZaloOptions
    send_rate = 1.5  # within the smallest package's 100 calls a minute
    shares_url = True
    bad_signature_status = 200  # the console saves a URL only if its unsigned test gets 200

    @cached_property
    def _api(self) -> ZaloApi:
        return ZaloApi(self.account, self.services, self.host)

    @property
    def _app(self) -> ZaloApp:
        return ZaloApp.of(self.account.credentials, self.services.settings)

    @classmethod
    async def identify(cls, credentials: ZaloCredentials, services: Services) -> Identity:
        app = ZaloApp.of(credentials, services.settings)
        try:
            oa_id, name = await describe_account(services, app, credentials.access_token)
        except PlatformError as error:
            # A connected account's refresh token is spent only through `Host.rotate`.
            if error.failure is not Failure.CREDENTIALS or credentials.expires_at is not None:
                raise
            credentials = await tokens.refreshed(services, credentials)
            oa_id, name = await describe_account(services, app, credentials.access_token)
        if oa_id != credentials.oa_id:
            raise PlatformError(Failure.CREDENTIALS, f"oa_id {oa_id}", advice="adapters.zalo.other_account")
        expires_at = credentials.expires_at or int(time.time()) + tokens.ASSUMED_REMAINDER
        return Identity(oa_id, name, credentials=credentials.expiring_at(expires_at))

    @classmethod
    def authorize_url(cls, settings: Settings, redirect_uri: str, state: str, verifier: str) -> str:
        return tokens.permission_url(settings, redirect_uri, state, verifier)

    @classmethod
    async def exchange(cls, services: Services, redirect_uri: str, code: str, verifier: str) -> list[Grant]:
        app = tokens.operator_app(services.settings)
        pair, expires_at = await tokens.request_tokens(
            services, app, grant_type="authorization_code", code=code, code_verifier=verifier
        )
        oa_id, name = await describe_account(services, app, pair["access_token"])
        return [Grant(name, ZaloCredentials(oa_id=oa_id, **pair).expiring_at(expires_at))]

    @classmethod
    def routes(cls, services: Services, directory: Directory) -> Iterable[web.RouteDef]:
        return [verification_route(services, directory)]

    @classmethod
    def split(cls, payload: Json) -> Iterable[tuple[str, Json]]:
        return [(oa_id, payload)] if (oa_id := account_id(payload)) else []

    @classmethod
    def is_for_whole_app(cls, payload: Json) -> bool:
        return text_in(payload, "event_name") == "user_withdraw"

    def verify(self, webhook: Webhook) -> bool:
        try:
            app = self._app
        except PlatformError:
            return False
        event = webhook.payload
        signed = webhook.body + (id_in(event, "timestamp") + app.webhook_key).encode(errors="replace")
        # The echo of another app's send names that app, and may be signed with either id.
        for app_id in dict.fromkeys((app.id, id_in(event, "app_id"))):
            digest = hashlib.sha256(app_id.encode(errors="replace") + signed).hexdigest()
            if webhook.header_is(_SIGNATURE, f"mac={digest}") or webhook.header_is(_SIGNATURE, digest):
                return True
        return False

    def parse(self, item: Json) -> list[Event]:
        return parse_event(item, self._app.id)

    def rules(self, thread: str) -> Rules:
        is_rich = thread != ANONYMOUS
        return Rules(
            text_limit=sending.TEXT_LIMIT,
            media=frozenset({"image", "file"} if is_rich else ()),
            choices=5 if is_rich else 0,
            choice_limit=sending.BUTTON_LIMIT,
            cards=_CARDS if is_rich else None,
            window=PAID_WINDOW if self.account.options.paid_messages else FREE_WINDOW,
            staff_window=PAID_WINDOW,
        )

    async def send(self, message: Outgoing) -> str | None:
        return await sending.send(self._api, message)

    async def profile(self, customer_id: str, thread: str) -> Person | None:
        if thread == ANONYMOUS:
            return None
        try:
            found = object_in(await self._api.get("/v3.0/oa/user/detail", user_id=customer_id), "data")
        except PlatformError as error:
            if error.failure in (Failure.RECIPIENT_GONE, Failure.REJECTED):
                return None
            raise
        shared = object_in(found, "shared_info")
        return Person(
            customer_id,
            name=text_in(found, "display_name") or text_in(shared, "name") or None,
            avatar_url=id_in(object_in(found, "avatars"), "240") or text_in(found, "avatar") or None,
            phone=phone_in(shared, "phone"),
            metadata={name: found[name] for name in ("user_is_follower", "is_sensitive") if name in found},
        )

    async def upkeep(self) -> None:
        refusal = await self._refresh_early()
        await CatchUp(self._api, self.host, self.account.connected_at).run()
        if refusal:
            raise refusal

    async def _refresh_early(self) -> PlatformError | None:
        """Its failure is only a warning, since the access token has hours left."""
        if tokens.is_due(self.account.credentials):
            try:
                await self._api.rotate(self.account.credentials)
            except PlatformError as error:
                if error.failure is Failure.CREDENTIALS:
                    return PlatformError(Failure.ACCOUNT, error.detail, advice="adapters.zalo.reconnect_soon")
                return error
        return None
