"""The Telegram Bot API on loopback, with its limits and errors, for any number of bots."""

import asyncio
import json
import random
import re
import secrets
import time
from contextlib import suppress
from itertools import count
from urllib.parse import urlsplit

from aiohttp import ClientError, ClientSession, web

from tests.emulators import base
from tests.emulators.base import Delivery, eventually

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
JSON_ARGUMENTS = {"chat_id", "offset", "limit", "timeout", "max_connections", "message_thread_id"}
JSON_ARGUMENTS |= {"reply_markup", "allowed_updates", "drop_pending_updates"}
DAY = 24 * 3600


class Refused(Exception):
    def __init__(self, code, description, **parameters):
        self.code = code
        self.body = {"ok": False, "error_code": code, "description": description}
        if parameters:
            self.body["parameters"] = parameters


def require(condition, description):
    if not condition:
        raise Refused(400, f"Bad Request: {description}")


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Account(base.Account):
    """One bot. It pushes updates while a webhook is set, and queues them for `getUpdates` otherwise.

    For tests of the gateway: `hold_sends()` and `release_sends()`, `send_delay`, `sends_waiting`, `refuse(...)`,
    `lose_answer()`, `block(customer)`, and the records `sent`, `typing` and `calls`.
    """

    def __init__(self, emulator):
        self.emulator = emulator
        self.id = random.randrange(10**9, 10**12)
        self.user = {"id": self.id, "is_bot": True, "first_name": "Tiệm Mây", "username": f"may{self.id}_bot"}
        self.credentials = self._new_token()
        self.wrong_credentials = {"bot_token": f"{self.id}:{secrets.token_urlsafe(26)}"}
        self.platform, self.gateway_url = {}, None
        self.webhook, self.webhook_error = {}, {}
        self._secrets = [""]  # then one for each registration
        self.pending = []  # updates that no offset has confirmed
        self.last_update_id = random.randrange(10**8, 10**9)
        self.calls = []  # (method, arguments), refused ones too
        self.sent = []  # the arguments of each accepted send, with its `message_id`
        self.typing = []  # a customer for each typing call
        self.settled_taps = []
        self.send_delay = 0  # seconds before each send is accepted
        self.sends_waiting = 0  # those that have arrived, and are held or delayed
        self.chats, self.blocked, self.moved, self.files, self.connections = {}, set(), {}, {}, {}
        self._business_wrote_at, self._open_taps, self._refusals = {}, set(), []
        self._answers_to_lose, self._poll = 0, None
        self._message_ids = count(1)
        self._gate = asyncio.Event()
        self._gate.set()

    def _new_token(self):
        self.token = f"{self.id}:{secrets.token_urlsafe(26)}"
        self.emulator.bots[self.token] = self
        return {"bot_token": self.token}

    # What customers do

    async def new_customer(self, name="Lan"):
        chat_id = random.randrange(10**9, 2**52)
        self.chats[chat_id] = {"id": chat_id, "type": "private", "first_name": name}
        return str(chat_id)

    def new_group(self):
        chat_id = -random.randrange(10**12, 2 * 10**12)
        self.chats[chat_id] = {"id": chat_id, "type": "supergroup", "title": "Khách quen"}
        return self.chats[chat_id]

    def new_file(self, content, name="photos/file_1.jpg"):
        file_id = secrets.token_urlsafe(20)
        self.files[file_id] = (f"{len(self.files)}/{name}", content)
        return {"file_id": file_id, "file_unique_id": file_id[:8], "file_size": len(content)}

    def connect_business(self, owner, can_reply=True):
        """`owner` attaches the bot to their own account. Returns the connection's id."""
        connection_id = secrets.token_urlsafe(18)
        self.connections[connection_id] = {
            "id": connection_id,
            "user": self.person(owner),
            "user_chat_id": int(owner),
            "date": int(time.time()),
            "is_enabled": True,
            "rights": {"can_reply": can_reply},
        }
        return connection_id

    def person(self, customer):
        name = self.chats[int(customer)]["first_name"]
        return {"id": int(customer), "is_bot": False, "first_name": name, "language_code": "vi"}

    def body(self, customer, **fields):
        """A message object from a customer, in their chat with the bot unless `fields` say otherwise."""
        head = {"message_id": next(self._message_ids), "date": int(time.time()), "chat": self.chats[int(customer)]}
        return {**head, "from": self.person(customer), **fields}

    def update(self, **fields):
        self.last_update_id += 1
        return self.sign(json.dumps({"update_id": self.last_update_id, **fields}).encode())

    def message(self, customer, text=None, **fields):
        return self.update(message=self.body(customer, **({} if text is None else {"text": text}), **fields))

    def edit(self, delivery, text):
        original = json.loads(delivery.body)["message"]
        return self.update(edited_message={**original, "text": text, "edit_date": int(time.time())})

    def business_message(self, connection_id, customer, text, by_owner=False, **fields):
        body = self.body(customer, text=text, business_connection_id=connection_id, **fields)
        if by_owner:
            body["from"] = self.connections[connection_id]["user"]
        else:
            self._business_wrote_at[connection_id, int(customer)] = body["date"]
        return self.update(business_message=body)

    def tap(self, customer, label):
        """Tap a button under the last message with buttons that the customer got."""
        sent = next(s for s in reversed(self.sent) if s["chat_id"] == int(customer) and "reply_markup" in s)
        button = next(b for row in sent["reply_markup"]["inline_keyboard"] for b in row if b["text"] == label)
        return self._tap(customer, sent, button)

    def taps(self, customer):
        keyboards = [sent for sent in self.sent if sent["chat_id"] == int(customer) and "reply_markup" in sent]
        rows = [(sent, row) for sent in keyboards for row in sent["reply_markup"]["inline_keyboard"]]
        return [self._tap(customer, sent, button) for sent, row in rows for button in row]

    def pictures(self, customer):
        return [s["photo"] for s in self.sent if s["chat_id"] == int(customer) and isinstance(s.get("photo"), str)]

    def _tap(self, customer, sent, button):
        self._open_taps.add(tap_id := str(random.getrandbits(62)))
        query = {"id": tap_id, "from": self.person(customer), "chat_instance": "7", "data": button["callback_data"]}
        return self.update(callback_query={**query, "message": self._as_message(sent)})

    def block(self, customer):
        self.blocked.add(int(customer))

    def sign(self, body):
        """Telegram only repeats a secret. `deliver` brings it up to date, since it may be registered later."""
        return Delivery(body, {SECRET_HEADER: self._secrets[-1]})

    def forged(self, customer, text):
        return Delivery(self.message(customer, text).body, {SECRET_HEADER: "another-secret"})

    def unknown_event(self):
        return self.update(hologram_call={"id": "1"})

    async def deliver(self, delivery):
        """Waits for the first registration if the platform has a `webhook_url`."""
        if self.platform.get("webhook_url"):
            await eventually(lambda: len(self._secrets) > 1)
        if not self.webhook:
            self.pending.append(json.loads(delivery.body))
            self._end_poll()
            return 200
        headers = {"Content-Type": "application/json", **delivery.headers}
        if headers.get(SECRET_HEADER) in self._secrets:
            headers[SECRET_HEADER] = self._secrets[-1]
        url = self.gateway_url + urlsplit(self.webhook["url"]).path if self.gateway_url else self.webhook["url"]
        async with self.emulator.http.post(url, data=delivery.body, headers=headers) as response:
            assert response.status != 200 or b'"method"' not in await response.read(), "Telegram would run this call"
            return response.status

    async def received(self, customer):
        return [sent.get("text", sent.get("caption", "")) for sent in self.sent if sent["chat_id"] == int(customer)]

    # How the platform misbehaves

    def hold_sends(self):
        self._gate.clear()

    def release_sends(self):
        self._gate.set()

    def refuse(self, code, description, *, method="send", **parameters):
        """Refuse the next send, or the next call of `method`."""
        self._refusals.append((method, Refused(code, description, **parameters)))

    def limit_rate(self):
        self.refuse(429, "Too Many Requests: retry after 1", retry_after=1)

    def break_down(self):
        self.refuse(502, "Bad Gateway")

    def lose_answer(self):
        """Accept the next send, and drop the connection in place of an answer."""
        self._answers_to_lose += 1

    def revoke(self):
        del self.emulator.bots[self.token]
        self._end_poll(Refused(401, "Unauthorized"))
        return self._new_token()

    # The API

    async def answer(self, request, method, arguments):
        self.calls.append((method, arguments))
        is_send = method in ("sendMessage", "sendPhoto", "sendMediaGroup", "sendDocument")
        if is_send:
            self.sends_waiting += 1
            try:
                await self._gate.wait()
                await asyncio.sleep(self.send_delay)
            finally:
                self.sends_waiting -= 1
        for entry in self._refusals:
            if entry[0] == method or (is_send and entry[0] == "send"):
                self._refusals.remove(entry)
                raise entry[1]
        if not (handler := getattr(self, "api_" + re.sub("([A-Z])", r"_\1", method).lower(), None)):
            raise Refused(404, "Not Found")
        result = await handler(**arguments)
        if is_send and self._answers_to_lose:
            self._answers_to_lose -= 1
            request.transport.abort()
        return result

    async def api_get_me(self):
        return self.user

    async def api_set_webhook(self, url, drop_pending_updates=False, **options):
        require(re.match(r"https://|http://(127\.0\.0\.1|localhost)[:/]", url), "bad webhook: HTTPS url is required")
        require(re.fullmatch(r"[\w-]{1,256}", options.get("secret_token", "-"), re.ASCII), "secret token is invalid")
        require(1 <= options.get("max_connections", 40) <= 100, "max_connections is invalid")
        await self.api_delete_webhook(drop_pending_updates)
        self.webhook = {"url": url, **options}
        self._secrets.append(options.get("secret_token", ""))
        self._end_poll(Refused(409, "Conflict: terminated by setWebhook request"))
        if self.pending:
            self.emulator.pushers.append(asyncio.create_task(self._push_backlog()))
        return True

    async def _push_backlog(self):
        while self.pending and self.webhook:
            update = self.pending[0]
            with suppress(ClientError):
                if await self.deliver(self.sign(json.dumps(update).encode())) == 200:
                    self.pending = [other for other in self.pending if other is not update]
                    continue
            await asyncio.sleep(0.1)

    async def api_delete_webhook(self, drop_pending_updates=False):
        self.webhook = {}
        if drop_pending_updates:
            self.pending = []
        return True

    async def api_get_webhook_info(self):
        info = {"url": self.webhook.get("url", ""), "pending_update_count": len(self.pending)}
        return {**info, "has_custom_certificate": False, **self.webhook_error}

    async def api_get_updates(self, offset=0, limit=100, timeout=0, allowed_updates=None):
        if self.webhook:
            raise Refused(409, "Conflict: can't use getUpdates method while webhook is active")
        self._end_poll(Refused(409, "Conflict: terminated by other getUpdates request"))
        self.pending = [update for update in self.pending if update["update_id"] >= offset]
        if not self.pending:
            self._poll = asyncio.get_running_loop().create_future()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._poll, min(timeout, self.emulator.longest_poll))
        return [update for update in self.pending if update["update_id"] >= offset][: min(limit, 100)]

    def _end_poll(self, refusal=None):
        if self._poll and not self._poll.done():
            self._poll.set_exception(refusal) if refusal else self._poll.set_result(None)

    async def api_get_business_connection(self, business_connection_id):
        require(business_connection_id in self.connections, "business connection not found")
        return self.connections[business_connection_id]

    async def api_get_file(self, file_id):
        require(file_id in self.files, "invalid file_id")
        path, content = self.files[file_id]
        require(len(content) <= 20 * 2**20, "file is too big")
        return {"file_id": file_id, "file_unique_id": file_id[:8], "file_size": len(content), "file_path": path}

    async def api_answer_callback_query(self, callback_query_id, **_):
        require(callback_query_id in self._open_taps, "query is too old and response timeout expired")
        self._open_taps.remove(callback_query_id)
        self.settled_taps.append(callback_query_id)
        return True

    async def api_send_chat_action(self, action, **address):
        self._check_address(**address)
        require(action == "typing", "wrong parameter action in request")
        self.typing.append(str(address["chat_id"]))
        return True

    async def api_send_message(self, text="", **rest):
        require(text.strip(), "message text is empty")
        require(units(text) <= 4096, "message is too long")
        require(not rest.get("parse_mode") or not any(text.count(m) % 2 for m in "*_`"), "can't parse entities")
        return self._accept(text=text, **rest)

    async def api_send_photo(self, photo, **rest):
        if isinstance(photo, str):
            require(self.takes_cards and photo.startswith("http"), "failed to get HTTP URL content")
            return self._accept(photo=photo, **rest)
        require(photo["content"].startswith((b"\xff\xd8", b"\x89PNG", b"RIFF")), "IMAGE_PROCESS_FAILED")
        require(len(photo["content"]) <= 10 * 2**20, "file is too big")
        return self._accept(photo=photo, **rest)

    async def api_send_media_group(self, media, **address):
        require(2 <= len(media) <= 10 and "reply_markup" not in address, "wrong number of messages in the album")
        require(all(one["type"] == "photo" for one in media), "unsupported media type")
        return [await self.api_send_photo(one["media"], caption=one["caption"], **address) for one in media]

    async def api_send_document(self, document, **rest):
        require(document["content"], "file must be non-empty")
        return self._accept(document=document, **rest)

    def _check_address(self, chat_id, business_connection_id=None, **_):
        if chat_id in self.moved:
            description = "Bad Request: group chat was upgraded to a supergroup chat"
            raise Refused(400, description, migrate_to_chat_id=self.moved[chat_id])
        require(chat_id in self.chats, "chat not found")
        if business_connection_id:
            connection = self.connections.get(business_connection_id)
            require(connection and connection["rights"]["can_reply"], "BUSINESS_CONNECTION_INVALID")
            wrote_at = self._business_wrote_at.get((business_connection_id, chat_id), 0)
            require(time.time() - wrote_at < DAY, "BUSINESS_PEER_USAGE_MISSING")
        elif chat_id in self.blocked:
            raise Refused(403, "Forbidden: bot was blocked by the user")

    def _accept(self, **arguments):
        self._check_address(**arguments)
        require(units(arguments.get("caption", "")) <= 1024, "message caption is too long")
        require(self.takes_cards or "reply_markup" not in arguments, "REPLY_MARKUP_INVALID")
        for row in arguments.get("reply_markup", {}).get("inline_keyboard", ()):
            require(all(1 <= len(button["callback_data"].encode()) <= 64 for button in row), "BUTTON_DATA_INVALID")
        self.sent.append({**arguments, "message_id": next(self._message_ids)})
        return self._as_message(self.sent[-1])

    def _as_message(self, sent):
        shown = ("message_id", "text", "caption", "reply_markup", "business_connection_id")
        head = {"date": int(time.time()), "chat": self.chats[sent["chat_id"]], "from": self.user}
        return head | {name: sent[name] for name in shown if name in sent}


class Emulator(base.BaseEmulator):
    longest_poll = 50  # seconds

    async def start(self):
        self.bots, self.pushers = {}, []
        app = web.Application(client_max_size=51 * 2**20)
        app.router.add_route("*", "/bot{token}/{method}", self._call)
        app.router.add_get("/file/bot{token}/{path:.+}", self._file)
        self._runner, self.url = await base.listen(app)
        self.settings = {"telegram_api_url": self.url}
        self.http = ClientSession()

    async def stop(self):
        for task in self.pushers:
            task.cancel()
        await self.http.close()
        await self._runner.cleanup()

    def new_account(self):
        return Account(self)

    async def _call(self, request):
        try:
            arguments = await self._arguments(request)
            if not (bot := self.bots.get(request.match_info["token"])):
                raise Refused(401, "Unauthorized")
            result = await bot.answer(request, request.match_info["method"], arguments)
        except Refused as refusal:
            return web.json_response(refusal.body, status=refusal.code)
        return web.json_response({"ok": True, "result": result})

    @staticmethod
    async def _arguments(request):
        if request.content_type == "application/json":
            return await request.json()
        arguments = {}
        for name, value in {**request.query, **await request.post()}.items():
            if isinstance(value, web.FileField):
                with value.file as file:
                    arguments[name] = {"filename": value.filename, "content": file.read()}
            else:
                arguments[name] = json.loads(value) if name in JSON_ARGUMENTS else value
        return arguments

    async def _file(self, request):
        bot = self.bots.get(request.match_info["token"])
        content = dict(bot.files.values()).get(request.match_info["path"]) if bot else None
        return web.Response(status=404) if content is None else web.Response(body=content)
