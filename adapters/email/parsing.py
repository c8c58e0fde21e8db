"""A mail from the inbox or the Sent folder, as the gateway's events."""

import hashlib
import logging
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from adapters.contract import Account
from adapters.email import robots
from adapters.email.account import EmailCredentials, EmailOptions
from adapters.email.markup import html_text
from adapters.email.mime import Mail
from adapters.email.quotes import own_words
from adapters.email.threads import OWN_ID, message_ids, thread_of
from adapters.errors import Failure, PlatformError
from adapters.events import Event, MessageEvent, Person, Receipt
from config.texts import translate

log = logging.getLogger(__name__)

OWN_HEADER = "X-ScapBot-Message"  # still there if a server replaces the Message-ID
UNKNOWN_SENDER = "unknown@sender.invalid"
REPLY_PREFIX = re.compile(r"((re|tl|trả lời|aw)(\[\d+\])? ?: ?)+", re.I)
_FORWARD_PREFIX = re.compile(r"(fwd?|ct|chuyển tiếp) ?:", re.I)
_FAILED = re.compile(rb"^Action: failed\s+(?:\S.*\n){0,3}?Status: (5\.\d{1,3}\.\d{1,3})", re.I | re.M)
_CLOCK_SLACK, _FRESH = timedelta(minutes=5), timedelta(days=1)
_ORIGINAL_LENGTH = 20_000


@dataclass(frozen=True, slots=True)
class FetchedMail:
    content: bytes
    received_at: datetime
    is_sent: bool = False  # found in the Sent folder
    is_whole: bool = True  # False: too large, so only its headers


class MailParser:
    def __init__(self, account: Account[EmailCredentials, EmailOptions]) -> None:
        self._account, self._options = account, account.options
        credentials = account.credentials
        self._own = {credentials.own_address, credentials.username.lower(), *self._options.aliases}

    def parse(self, fetched: FetchedMail) -> list[Event]:
        """Never raises: one bad mail must not hold up those behind it."""
        read = self._sent if fetched.is_sent else self._received
        for with_body in (True, False) if fetched.is_whole else (False,):
            try:
                return read(Mail(fetched.content, headers_only=not with_body), fetched, with_body)
            except Exception as error:  # noqa: BLE001
                log.warning("A mail for platform %s could not be read: %s", self._account.id, type(error).__name__)
        return []

    def _received(self, mail: Mail, fetched: FetchedMail, with_body: bool) -> list[Event]:
        name, address = mail.mailbox("From")
        # Anyone else's Reply-To could aim the shop's replies at a stranger.
        is_form = address in self._options.contact_forms and not _is_ours(mail)
        if is_form and (customer := mail.mailbox("Reply-To"))[1]:
            name, address = customer
        person = Person(address or UNKNOWN_SENDER, name or None, email=address or None)
        message = self._message(mail, fetched, person, with_body)
        ancestors = _ancestors(mail)
        message.reply_context = {
            "subject": mail.subject,
            "name": name,
            "parent": message.external_id,
            "ancestors": ancestors[:1] + ancestors[1:][-10:],
        }
        if reason := self._reason_for_silence(mail, fetched, address, is_form):
            message.needs_answer, message.metadata["not_answered"] = False, reason
        return [message, *_failed_deliveries(message.key, fetched.content)] if reason == "bounce" else [message]

    def _reason_for_silence(self, mail: Mail, fetched: FetchedMail, address: str, is_form: bool) -> str | None:
        groups = self._options.group_addresses
        if reason := robots.reason_for_silence(mail, address, is_form=is_form, groups=groups):
            return reason
        if not address:
            return "no_sender"
        if address in self._own or address in groups or _is_ours(mail):
            return "own_mail"
        # Old mail that someone moves into the inbox gets a new UID, and keeps its date.
        if fetched.received_at < max(self._account.connected_at - _CLOCK_SLACK, datetime.now(UTC) - _FRESH):
            return "old"
        return None

    def _sent(self, mail: Mail, fetched: FetchedMail, with_body: bool) -> list[Event]:
        """Only replies: the shop's other mail is none of the gateway's business."""
        address = mail.mailbox("To")[1]
        is_reply = _ancestors(mail) and not _FORWARD_PREFIX.match(mail.subject)
        is_old = fetched.received_at < self._account.connected_at - _CLOCK_SLACK
        if not (is_reply and address) or address in self._own or is_old or _is_ours(mail):
            return []
        message = self._message(mail, fetched, Person(address, email=address), with_body)
        message.author = "automation" if robots.is_auto_reply(mail) else "staff"
        message.needs_answer = message.opens_window = False
        return [message]

    def _message(self, mail: Mail, fetched: FetchedMail, customer: Person, with_body: bool) -> MessageEvent:
        ancestors = _ancestors(mail)
        message_id = next(iter(message_ids(mail.header("Message-ID"))), None)
        identity = message_id or hashlib.sha256(fetched.content).hexdigest()
        # With the customer in it, nobody can use up the key of another's mail.
        key = hashlib.sha256(f"{fetched.is_sent} {customer.id} {identity}".encode(errors="replace")).hexdigest()
        body, original = _body(mail) if with_body else (translate("adapters.email.unread", self._account.language), "")
        files = mail.files()
        text = _with_subject(mail.subject, body, is_reply=bool(ancestors))
        return MessageEvent(
            key,
            customer,
            text,
            "unsupported" if not with_body else files[0].kind if files and not body else "text",
            thread=thread_of([*ancestors, identity]),
            external_id=message_id,
            reply_to=ancestors[-1] if ancestors else None,
            sent_at=min(fetched.received_at, datetime.now(UTC)),
            media=files,
            metadata={"subject": mail.subject},
            raw={"text": original[:_ORIGINAL_LENGTH]} if original != body else None,
        )


def _is_ours(mail: Mail) -> bool:
    return bool(mail.header(OWN_HEADER) or OWN_ID.match(mail.header("Message-ID")))


def _ancestors(mail: Mail) -> list[str]:
    return list(dict.fromkeys(message_ids(mail.header("References")) + message_ids(mail.header("In-Reply-To"))[:1]))


def _body(mail: Mail) -> tuple[str, str]:
    """The writer's own words, and the whole text."""
    whole = plain = mail.body("text/plain")
    if not plain.strip():
        html = mail.body("text/html")
        whole, plain = html_text(html, keep_quotes=True), html_text(html, keep_quotes=False)
    whole = whole.strip()
    if _FORWARD_PREFIX.match(mail.subject):
        return whole, whole
    # A mail may say it all in its subject or with a file. Otherwise, better the quote than nothing.
    return own_words(plain) or ("" if mail.files() or (mail.subject and not _ancestors(mail)) else whole), whole


def _with_subject(subject: str, body: str, *, is_reply: bool) -> str:
    """Many put the question itself in the subject. A reply's subject only repeats it."""
    if prefix := REPLY_PREFIX.match(subject):
        subject = "" if is_reply else subject[prefix.end() :]
    return body if " ".join(body[:4000].split()).startswith(subject) else f"{subject}\n\n{body}".strip()


def _failed_deliveries(key: str, bounce: bytes) -> list[Event]:
    """A bounce quotes the headers of the mail that failed, and ours name their place in the outbox."""
    failed = _FAILED.search(bounce)
    own = re.search(rb"^%s: ([0-9a-f]{32})" % OWN_HEADER.encode(), bounce, re.I | re.M)
    if not (failed and own):
        return []
    status = failed[1].decode("ascii")
    error = PlatformError(Failure.RECIPIENT_GONE, f"SMTP {status}", advice="adapters.email.bounced")
    return [Receipt(f"{key}:failed", "failed", outbox_id=UUID(own[1].decode("ascii")), error=error)]
