"""A mail provider made of real servers: pymap for IMAP and aiosmtpd for SMTP, with a token endpoint for XOAUTH2."""

import asyncio
import re
import secrets
from argparse import Namespace
from base64 import b64decode
from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import make_msgid

from aiohttp import web
from aiosmtpd.smtp import SMTP, AuthResult
from proxyprotocol.sock import SocketInfoLocal
from pymap.backend.dict import Config, Login
from pymap.backend.dict.filter import FilterSet
from pymap.backend.dict.mailbox import MailboxSet
from pymap.concurrent import Subsystem
from pymap.imap import IMAPServer
from pymap.parsing.message import AppendMessage
from pymap.user import UserMetadata
from pysasl.hashing import Cleartext

from tests.emulators import base

_WRITING = policy.SMTP.clone(max_line_length=998)
_FRAME = re.compile(r"\A(Chào|Hello) [^\n]*,\n\n|\n\n(Trân trọng|Best regards),\n[^\n]*\Z")


def letter(sender, to, text, subject="", **headers):
    """A well-formed mail. Underscores in a header's name become hyphens, and None leaves it out."""
    mail = EmailMessage(_WRITING)
    headers = {"From": sender, "To": to, "Subject": subject, "Message_ID": make_msgid(domain="mail.example"), **headers}
    for name, value in headers.items():
        if value is not None:
            mail[name.replace("_", "-")] = value
    mail.set_content(text)
    return mail


def body_of(mail):
    return mail.get_body().get_content().replace("\r\n", "\n").strip()


class Account(base.Account):
    def __init__(self, emulator):
        self.emulator, self.address = emulator, f"shop-{secrets.token_hex(5)}@shop.example"
        self.folders, self.outbox, self.threads = MailboxSet(), [], {}
        self.next_data, self.copies_to_sent = [], False
        self.refresh_token, self.access_token = secrets.token_hex(8), None
        emulator.config.set_cache[self.address] = self.folders, FilterSet()
        self.credentials = self._new_password()
        self.wrong_credentials = {**self.credentials, "password": "not it"}

    def _new_password(self):
        emulator, self.password = self.emulator, f'p "{secrets.token_hex(8)}\\'
        emulator.login.users_dict[self.address] = UserMetadata(emulator.config, self.address, password=self.password)
        return {**emulator.servers, "username": self.address, "password": self.password}

    def oauth_credentials(self, provider):
        grant = {"provider": provider, "client_id": "client", "refresh_token": self.refresh_token}
        return {**self.emulator.servers, "username": self.address, **grant}

    def revoke(self):
        return self._new_password()

    def limit_rate(self):
        self.next_data.append("450 4.2.1 Sending too fast")

    def break_down(self):
        self.next_data.append("451 4.3.0 Local error")

    async def new_customer(self):
        return f"khach-{secrets.token_hex(5)}@mail.example"

    def _in_thread(self, customer, sender, to, text):
        """Each customer keeps to one thread, whose subject is the start of its first mail."""
        subject, ids = self.threads.setdefault(customer, (" ".join(text.split()[:6])[:60], []))
        headers = {"In_Reply_To": ids[-1], "References": " ".join(ids[:1] + ids[1:][-5:])} if ids else {}
        mail = letter(sender, to, text, f"Re: {subject}" if ids else subject, **headers)
        ids.append(mail["Message-ID"])
        return mail.as_bytes()

    def message(self, customer, text):
        return base.Delivery(self._in_thread(customer, customer, self.address, text))

    def staff_reply(self, customer, text):
        return base.Delivery(self._in_thread(customer, self.address, customer, text), {"folder": "Sent"})

    async def folder(self, name="INBOX"):
        with suppress(ValueError):
            await self.folders.add_mailbox("Sent")
        return await self.folders.get_mailbox(name)

    async def put(self, mail, folder="INBOX", at=None):
        appended = AppendMessage(bytes(mail), at or datetime.now(UTC), frozenset())
        await (await self.folder(folder)).append(appended, recent=True)

    async def deliver(self, delivery):
        await self.put(delivery.body, delivery.headers.get("folder", "INBOX"))
        return 200

    async def renumber(self):
        """As after a move to another server: the same mail under a new UIDVALIDITY, with lower UIDs."""
        inbox = await self.folder()
        mails = list(inbox._messages.values())
        inbox._messages.clear()
        inbox._uid_validity, inbox._max_uid = inbox._uid_validity + 1, 0
        for mail in mails:
            await self.put(mail._content, at=mail.internal_date)

    def mails_to(self, customer):
        return [mail for recipients, mail in self.outbox if recipients == [customer]]

    async def received(self, customer):
        """Without the greeting and the signature."""
        return [mail.said for mail in self.mails_to(customer)]


class _Commands:
    """Stands before pymap's reader to add XOAUTH2, which it lacks, and to drop a connection on cue."""

    def __init__(self, emulator, reader, writer):
        self.emulator, self.reader, self.writer, self.readexactly = emulator, reader, writer, reader.readexactly

    async def readline(self):
        line = await self.reader.readline()
        if self.emulator.drop_on and self.emulator.drop_on in line:
            self.emulator.drop_on = None
            self.writer.transport.abort()
            return b""
        tag, found, token = line.partition(b" AUTHENTICATE XOAUTH2 ")
        if not found:
            return line
        if account := self.emulator.bearer_of(token):
            password = account.password.encode()
            return b"%s LOGIN %s {%d+}\r\n%s\r\n" % (tag, account.address.encode(), len(password), password)
        self.writer.write(b"+ e30=\r\n")
        await self.reader.readline()
        return tag + b" LOGIN nobody nothing\r\n"


class Emulator(base.BaseEmulator):
    def __init__(self, tls=None, starttls=True, idle=True):
        self.tls, self.starttls, self.idle = tls, starttls, idle
        self.accounts, self.connections, self.drop_on = {}, {}, None

    async def start(self):
        self.config = Config(
            Namespace(proxy_protocol=None),
            host=None,
            port=0,
            demo_data=False,
            demo_user="",
            demo_password="",
            tls_enabled=False,
            hash_context=Cleartext(),
            cpu_subsystem=Subsystem.for_asyncio(),
            invalid_user_sleep=0,
        )
        self.login = Login(self.config)
        self.imap = await asyncio.start_server(self._serve_imap, "127.0.0.1", 0, ssl=self.tls)
        implicit_tls = None if self.starttls else self.tls
        self.smtp = await asyncio.get_running_loop().create_server(self._smtp, "127.0.0.1", 0, ssl=implicit_tls)
        host = "localhost" if self.tls else "127.0.0.1"
        self.servers = {"imap_host": host, "smtp_host": host, "security": "tls" if self.tls else "none"}
        self.servers["imap_port"], self.servers["smtp_port"] = (
            server.sockets[0].getsockname()[1] for server in (self.imap, self.smtp)
        )
        app = web.Application()
        app.add_routes([web.post("/token", self._token), web.post("/common/oauth2/v2.0/token", self._token)])
        self.runner, url = await base.listen(app)
        self.settings = {"allow_private_hosts": True, "google_oauth_url": url, "microsoft_oauth_url": url}

    async def stop(self):
        self.imap.close()
        self.smtp.close()
        await self.drop_connections()
        await self.runner.cleanup()

    def new_account(self):
        account = Account(self)
        self.accounts[account.address] = account
        return account

    async def drop_connections(self):
        tasks = list(self.connections.values())
        for writer in list(self.connections):
            writer.transport.abort()
        if tasks:
            await asyncio.wait(tasks, timeout=2)

    def bearer_of(self, encoded):
        user, token = re.fullmatch("user=(.*)\1auth=Bearer (.*)\1\1", b64decode(encoded).decode()).groups()
        return self.accounts[user] if self.accounts[user].access_token == token else None

    async def _token(self, request):
        form = await request.post()
        account = next((each for each in self.accounts.values() if each.refresh_token == form["refresh_token"]), None)
        if not account or (form["grant_type"], form["client_id"]) != ("refresh_token", "client"):
            return web.json_response({"error": "invalid_grant"}, status=400)
        account.access_token, renewed = secrets.token_hex(8), {}
        if request.path != "/token":
            account.refresh_token = renewed["refresh_token"] = secrets.token_hex(8)
        return web.json_response({"access_token": account.access_token, "expires_in": 3599, **renewed})

    async def _serve_imap(self, reader, writer):
        self.connections[writer] = asyncio.current_task()
        for account in list(self.accounts.values()):
            await account.folder()
        if not self.idle:
            write = writer.write
            writer.write = lambda data: write(bytes(data).replace(b" IDLE", b""))
        try:
            with suppress(OSError, EOFError):
                commands = _Commands(self, reader, writer)
                await IMAPServer(self.login, self.config)(commands, writer, SocketInfoLocal(writer))
        finally:
            del self.connections[writer]

    def _smtp(self):
        upgrade = self.tls if self.starttls else None
        return SMTP(
            self,
            hostname="mail.example",
            tls_context=upgrade,
            require_starttls=bool(upgrade),
            auth_require_tls=bool(upgrade),
            authenticator=self._check_password,
            enable_SMTPUTF8=True,
        )

    def _check_password(self, server, session, envelope, mechanism, given):
        account = self.accounts.get(given.login.decode())
        is_right = bool(account) and account.password == given.password.decode()
        return AuthResult(success=is_right, handled=False, auth_data=account)

    async def auth_XOAUTH2(self, server, arguments):
        account = self.bearer_of(arguments[1])
        return AuthResult(success=bool(account), handled=False, auth_data=account)

    async def handle_MAIL(self, server, session, envelope, address, options):
        if not session.authenticated:
            return "530 5.7.0 Sign in first"
        if address != session.auth_data.address:
            return "553 5.7.1 Not your address"
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 5.1.1 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        account = session.auth_data
        answer = account.next_data.pop(0) if account.next_data else "250 OK"
        if answer in ("250 OK", "drop"):
            mail = message_from_bytes(envelope.content, policy=policy.default)
            mail.wire, mail.said = envelope.content, _FRAME.sub("", body_of(mail))
            account.outbox.append((envelope.rcpt_tos, mail))
            if envelope.rcpt_tos[0] in account.threads:
                account.threads[envelope.rcpt_tos[0]][1].append(mail["Message-ID"])
            if account.copies_to_sent:
                await account.put(envelope.content, "Sent")
        if answer == "drop":
            server.transport.abort()
        return answer
