"""One attempt to send one claimed message, and what its outcome means."""

import asyncio
import logging
import random
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from adapters.errors import Failure, PlatformError
from adapters.outgoing import Card, Chat, Outgoing, OutgoingFile, PlatformTemplate, Rules
from config.texts import translate
from gateway.infra.signing import FOR_PLATFORMS, Signer
from gateway.services.platforms.connection import PlatformConnection
from gateway.services.platforms.connections import Connections
from storage.db.database import OUTAGES
from storage.files import FileStore
from storage.pipeline.outbox import CARDS, ClaimedSend, SendStatus, SettledSend

MAX_ATTEMPTS = 125  # about an hour of back-off
MAX_BACK_OFF = 30
ECHO_SECONDS = 3  # time for an echo or a receipt to settle a send whose outcome is unknown
MAX_REPEATS = 4  # of such a send, over two minutes: a rare double beats silence, but each try may have arrived
CARDS_SECONDS = 5  # the conversation's next message waits behind them
ATTEMPTS_WITH_CARDS = 2  # in case they are what makes the platform fail
log = logging.getLogger(__name__)


class SendAttempt(NamedTuple):
    result: SettledSend
    told_to_wait: float | None = None  # seconds, if the platform named them and the send will be tried again


@dataclass(frozen=True, slots=True)
class Sender:
    connections: Connections
    files: FileStore
    signer: Signer
    public_url: str | None

    async def attempt(self, connection: PlatformConnection, claimed: ClaimedSend) -> SendAttempt:
        if claimed.is_settled:
            return SendAttempt(_result(claimed, "sent"))
        if claimed.is_withdrawn:
            reason = translate("failures.withdrawn", connection.language)
            return SendAttempt(_result(claimed, "failed") | {"error_code": "withdrawn", "error_message": reason})
        rules = connection.adapter.rules(claimed.thread)
        if claimed.content_type == CARDS:
            return SendAttempt(await self._attempt_cards(connection, claimed, rules))
        try:
            message = self._outgoing(claimed, rules)
            _check_window(message, rules)
            return SendAttempt(await _send(connection, claimed, message))
        except PlatformError as refusal:
            error = refusal
        except FileNotFoundError:
            error = PlatformError(Failure.REJECTED, "its file is no longer in the file store")
        except OUTAGES:
            raise
        except Exception as fault:
            log.exception("The %s adapter failed while sending.", connection.type)
            error = PlatformError(Failure.UNKNOWN_OUTCOME, type(fault).__name__)

        log.info("Message %s was not sent: %s", claimed.message_id, error)
        if error.failure is Failure.CREDENTIALS:
            await self.connections.report(connection, error)
            await self.connections.reload(connection.id)
        elif error.failure in (Failure.ACCOUNT, Failure.QUOTA, Failure.THREAD_OWNED):
            await self.connections.report(connection, error, timedelta(days=1))
        retry_in = _retry_in(error, claimed, rules)
        result = _result(claimed, "failed" if retry_in is None else "pending")
        result |= {
            "retry_in": retry_in,
            "error_code": error.failure.value,
            "error_message": error.explain(connection.language),
        }
        return SendAttempt(result, retry_in if error.failure is Failure.RATE_LIMITED and error.retry_after else None)

    async def _attempt_cards(self, connection: PlatformConnection, claimed: ClaimedSend, rules: Rules) -> SettledSend:
        """Cards get one short attempt. Their failure is no news of the account, and is not retried."""
        error = PlatformError(Failure.UNKNOWN_OUTCOME)
        try:
            if not claimed.maybe_sent:
                message = replace(self._outgoing(claimed, rules), text="")
                _check_window(message, rules)
                external_id = await asyncio.wait_for(connection.adapter.send(message), CARDS_SECONDS)
                return _result(claimed, "sent") | {"external_id": external_id}
        except PlatformError as refusal:
            error = refusal
        except TimeoutError:
            pass
        except Exception:
            log.exception("The %s adapter failed while sending cards.", connection.type)
        log.info("The cards of message %s were not sent: %s", claimed.message_id, error)
        return _result(claimed, "failed") | {"error_code": error.failure.value, "error_message": error.detail[:300]}

    def _outgoing(self, claimed: ClaimedSend, rules: Rules) -> Outgoing:
        metadata = claimed.metadata
        message = Outgoing(
            id=claimed.message_id,
            chat=Chat(claimed.customer_id, claimed.thread, claimed.reply_context or {}, claimed.customer_wrote_at),
            text=claimed.content,
            by_staff=claimed.by_staff,
            choices=metadata.get("choices", []),
            cards=[Card(**card) for card in metadata.get("cards", ())],
            template=PlatformTemplate(**metadata["template"]) if "template" in metadata else None,
            maybe_sent=claimed.maybe_sent,
        )
        if file := claimed.attachment:
            base = self.public_url
            url = base and base + self.signer.file_path(file["id"], file["filename"], FOR_PLATFORMS)
            read = partial(self.files.get, file["path"])
            message.attachment = OutgoingFile(
                file["kind"], file["filename"], file["mime_type"], file["size"], url, read
            )
            if file["kind"] not in rules.media:
                return message.with_link()
        return message


async def _send(connection: PlatformConnection, claimed: ClaimedSend, message: Outgoing) -> SettledSend:
    """An assistant's text that is refused with its cards or buttons goes at once without them."""
    result = _result(claimed, "sent")
    if message.by_staff or not (message.cards or message.choices):
        return result | {"external_id": await connection.adapter.send(message)}
    if claimed.attempts <= ATTEMPTS_WITH_CARDS:
        try:
            return result | {"external_id": await connection.adapter.send(message)}
        except PlatformError as error:
            if error.failure not in (Failure.REJECTED, Failure.ACCOUNT, Failure.QUOTA):
                raise
    bare = replace(message, cards=[], choices=[], attachment=None if message.cards else message.attachment)
    return result | {"external_id": await connection.adapter.send(bare), "is_bare": True}


def _result(claimed: ClaimedSend, status: SendStatus) -> SettledSend:
    return {"conversation_id": claimed.conversation_id, "seq": claimed.seq, "lease": claimed.lease, "status": status}


def _retry_in(error: PlatformError, claimed: ClaimedSend, rules: Rules) -> float | None:
    if error.failure is Failure.CREDENTIALS:
        return 1  # it is not claimed again until the platform is reconnected
    if not error.failure.is_passing or claimed.attempts >= MAX_ATTEMPTS:
        return None
    if error.failure is Failure.UNKNOWN_OUTCOME and not rules.idempotent:
        repeats = claimed.unknown_outcomes
        return ECHO_SECONDS * 3.0**repeats if repeats < MAX_REPEATS else None
    back_off = min(0.5 * 2.0 ** (claimed.attempts - 1), MAX_BACK_OFF) * random.uniform(0.8, 1.2)
    return min(error.retry_after, 3600) if error.retry_after else back_off


def _check_window(message: Outgoing, rules: Rules) -> None:
    window = (rules.staff_window or rules.window) if message.by_staff else rules.window
    wrote_at = message.chat.customer_wrote_at
    if window and wrote_at and not message.template and datetime.now(UTC) - wrote_at > window:
        raise PlatformError(Failure.WINDOW_CLOSED)
