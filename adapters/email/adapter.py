"""One mailbox. The mail libraries are imported when a mailbox first needs them."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from adapters.contract import Adapter, Identity, Listener, Services
from adapters.email import oauth
from adapters.email.account import EmailCredentials, EmailOptions, is_address
from adapters.email.manifest import MANIFEST
from adapters.email.network import checked_address
from adapters.email.threads import own_message_id
from adapters.errors import Failure, PlatformError
from adapters.outgoing import Outgoing, Rules

_TEXT_LIMIT = 100_000
_RULES = Rules(text_limit=_TEXT_LIMIT, caption_limit=_TEXT_LIMIT, media=frozenset({"image", "file"}))
_FILE_BYTES = 18 * 2**20  # the usual limit of 25 MB, once encoded


class Email(Adapter[EmailCredentials, EmailOptions], Listener):
    manifest = MANIFEST
    credentials_type = EmailCredentials
    options_type = EmailOptions
    send_rate = 2
    takes_commands = False  # anyone can write any From

    _can_send = False

    @classmethod
    async def identify(cls, credentials: EmailCredentials, services: Services) -> Identity:
        from adapters.email.watching import open_folders

        for host in (credentials.imap_host, credentials.smtp_host):
            await checked_address(services, host, credentials.security)
        if not credentials.password:  # a stored access token would say nothing about a new refresh token
            credentials = await oauth.refreshed(services, credentials)
        # Taken here and not on first listening, or mail that arrives in between would count as old.
        async with open_folders(services, credentials, asyncio.Event()) as folders:
            baseline = credentials.baseline or {role: folder.end for role, folder in folders.items()}
        return Identity(
            f"{credentials.imap_host}/{credentials.username.lower()}",
            credentials.own_address,
            credentials=credentials.model_copy(update={"baseline": baseline}),
        )

    def rules(self, thread: str) -> Rules:
        return _RULES

    async def listen(self) -> None:
        from adapters.email.watching import Watcher, open_folders

        async def watch(credentials: EmailCredentials) -> None:
            changed, with_sent = asyncio.Event(), self.account.options.read_sent
            async with open_folders(self.services, credentials, changed, with_sent=with_sent) as folders:
                await Watcher(self.account, self.host, folders).run(changed)

        await self._signed_in(watch)

    async def send(self, message: Outgoing) -> str:
        from adapters.email import smtp
        from adapters.email.composing import compose

        recipient = message.chat.customer_id
        if not is_address(recipient) or recipient.endswith(".invalid"):
            raise PlatformError(Failure.REJECTED, advice="adapters.email.no_address")
        if message.attachment and message.attachment.size > _FILE_BYTES:
            message = message.with_link()
        message_id = own_message_id(message.id, message.chat.thread, self.account.credentials.own_address)
        content = await compose(self.account, message, message_id)
        await self._signed_in(lambda credentials: smtp.send(self.services, credentials, recipient, content))
        self._can_send = True
        return message_id

    async def upkeep(self) -> None:
        """Warn of wrong SMTP settings before a customer's reply depends on them."""
        from adapters.email import smtp

        async def sign_in(credentials: EmailCredentials) -> None:
            async with smtp.connect(self.services, credentials):
                self._can_send = True

        try:
            if not self._can_send:
                await self._signed_in(sign_in)
        except PlatformError as error:
            raise PlatformError(Failure.ACCOUNT, error.detail, advice="adapters.email.cannot_send") from None

    async def _signed_in(self, work: Callable[[EmailCredentials], Awaitable[None]]) -> None:
        """Does `work` with an access token that is renewed when due, and once more if it is refused."""
        if oauth.needs_token(self.account.credentials):
            await self._renew_token()
        try:
            await work(self.account.credentials)
        except PlatformError as error:
            if error.failure is not Failure.CREDENTIALS or self.account.credentials.password:
                raise
            await self._renew_token()
            await work(self.account.credentials)

    async def _renew_token(self) -> None:
        refresh = partial(oauth.refreshed, self.services)
        self.account.credentials = await self.host.rotate(self.account.credentials, refresh)
