"""LINE's Messaging API on loopback: single-use reply tokens, retry keys, a push quota, and its limits."""

import base64
import hmac
import json
import random
import re
import secrets
import time
from uuid import UUID

from aiohttp import ClientError, web

from tests.emulators.base import Delivery, utf16_units
from tests.emulators.signed import SigningAccount, SigningEmulator

SECURE_URL = re.compile(r"https://|http://127\.0\.0\.1:")


class Refused(Exception):
    def __init__(self, status, message, **more):
        self.status, self.body = status, {"message": message, **more}


def require(condition, place, message):
    if not condition:
        raise Refused(400, "The request body has 1 error(s)", details=[{"message": message, "property": place}])


def new_id():
    return str(random.randrange(10**17, 10**18))


def nodes(tree, kind):
    """The objects of one type, anywhere in a message."""
    if isinstance(tree, dict):
        return [tree] * (tree.get("type") == kind) + nodes(list(tree.values()), kind)
    return [node for branch in tree for node in nodes(branch, kind)] if isinstance(tree, list) else []


def check_flex(message):
    require(1 <= utf16_units(message["altText"]) <= 1500, "altText", "Length must be between 1 and 1500")
    require(1 <= len(nodes(message, "bubble")) <= 12, "contents", "Size must be between 1 and 12")
    require(len(json.dumps(message["contents"], ensure_ascii=False).encode()) <= 50_000, "contents", "Too large")
    require(all(text["text"] for text in nodes(message, "text")), "text", "Must be non-empty text")
    for image in nodes(message, "image"):
        require(image["url"].startswith("https://") and len(image["url"]) <= 2000, "url", "Invalid uri")
    for action in nodes(message["contents"], "message"):
        require(0 < len(action["label"]) <= 40 and 0 < utf16_units(action["text"]) <= 300, "action", "Invalid action")


class Account(SigningAccount):
    def __init__(self, emulator):
        super().__init__(emulator)
        self.id, self.secret = f"U{secrets.token_hex(16)}", secrets.token_hex(16)
        self.credentials = self._new_token()
        self.wrong_credentials = {**self.credentials, "channel_access_token": secrets.token_urlsafe(60)}
        self.webhook_active, self.quota = True, 10**6
        self.sent = []  # (way, recipient, messages) for each request that reached someone
        self.typing = []
        self.profiles, self.blocked, self.files, self.reply_tokens = {}, set(), {}, {}
        self._accepted_keys, self._refusals, self._spoilers = {}, [], []

    def _new_token(self):
        self.token = base64.b64encode(secrets.token_bytes(100)).decode()
        self.emulator.accounts[self.token] = self
        return {"channel_access_token": self.token, "channel_secret": self.secret}

    # What customers do

    async def new_customer(self, name="Lan"):
        customer = f"U{secrets.token_hex(16)}"
        self.profiles[customer] = {"userId": customer, "displayName": name, "language": "vi"}
        return customer

    def new_file(self, content, mime_type="image/jpeg"):
        """Its message id. No content stands for a video that is not ready."""
        self.files[message_id := new_id()] = (content, mime_type)
        return message_id

    def event(self, customer, kind, *, group=None, **fields):
        source = {"type": "group", "groupId": group} if group else {"type": "user"}
        event = {"type": kind, "mode": "active", "timestamp": int(time.time() * 1000), **fields}
        event |= {"webhookEventId": secrets.token_hex(13).upper(), "source": {**source, "userId": customer}}
        if kind in ("message", "follow", "postback") and event["mode"] == "active":
            event["replyToken"] = secrets.token_hex(16)
            self.reply_tokens[event["replyToken"]] = (group or customer, time.time() + 60)
        return {"deliveryContext": {"isRedelivery": False}, **event}

    def text_event(self, customer, text, **fields):
        return self.event(customer, "message", message={"type": "text", "id": new_id(), "text": text}, **fields)

    def batch(self, *events):
        return self.signed({"destination": self.id, "events": events})

    def message(self, customer, text):
        return self.batch(self.text_event(customer, text))

    def unknown_event(self):
        return self.batch(self.event(f"U{secrets.token_hex(16)}", "hologram"))

    def sign(self, body, secret=None):
        digest = hmac.digest((secret or self.secret).encode(), body, "sha256")
        return Delivery(body, {"x-line-signature": base64.b64encode(digest).decode()})

    async def received(self, customer):
        return [m["text"] for _, to, messages in self.sent if to == customer for m in messages if "text" in m]

    def _nodes(self, customer, kind):
        return nodes([messages for _, to, messages in self.sent if to == customer], kind)

    def pictures(self, customer):
        return [image["url"] for image in self._nodes(customer, "image") if "url" in image]

    def taps(self, customer):
        return [self.message(customer, action["text"]) for action in self._nodes(customer, "message")]

    # How the platform misbehaves

    def limit_rate(self):
        self._refusals.append(Refused(429, "The API rate limit has been exceeded. Try again later."))

    def break_down(self):
        self._refusals.append(Refused(500, "Internal server error"))

    def lose_answer(self, status=None):
        """Accept the next send, then answer with `status` or drop the connection."""
        self._spoilers.append(status)

    def revoke(self):
        del self.emulator.accounts[self.token]
        return self._new_token()

    # The API

    async def info(self, request, body):
        return {"userId": self.id, "basicId": "@may", "displayName": "Tiệm Mây", "chatMode": "bot"}

    async def set_endpoint(self, request, body):
        require(SECURE_URL.match(body["endpoint"]) and len(body["endpoint"]) <= 500, "endpoint", "Invalid URL")
        self.webhook_url = body["endpoint"]
        return {}

    async def get_endpoint(self, request, body):
        if not self.webhook_url:
            raise Refused(404, "Webhook endpoint not found")
        return {"endpoint": self.webhook_url, "active": self.webhook_active}

    async def test_endpoint(self, request, body):
        try:
            status = await self.post(body.get("endpoint", self.webhook_url), self.batch())
        except ClientError:
            return {"success": False, "statusCode": 0, "reason": "COULD_NOT_CONNECT"}
        return {
            "success": status == 200,
            "statusCode": status,
            "reason": "OK" if status == 200 else "ERROR_STATUS_CODE",
        }

    async def reply(self, request, body):
        self._check_send(body["messages"])
        to, expires = self.reply_tokens.pop(body["replyToken"], (None, 0))
        if time.time() > expires:
            raise Refused(400, "Invalid reply token")
        return self._answer(request, self._accept("reply", to, body["messages"]))

    async def push(self, request, body):
        self._check_send(body["messages"])
        key = UUID(request.headers.get("X-Line-Retry-Key") or secrets.token_hex(16))
        if key in self._accepted_keys:
            raise Refused(409, "The retry key is already accepted", **self._accepted_keys[key])
        if body["to"] not in self.profiles and not body["to"].startswith("C"):
            raise Refused(400, "Failed to send messages")
        if self.quota < 1:
            raise Refused(429, "You have reached your monthly limit.")
        self.quota -= 1
        self._accepted_keys[key] = self._accept("push", body["to"], body["messages"])
        return self._answer(request, self._accepted_keys[key])

    def _check_send(self, messages):
        if self._refusals:
            raise self._refusals.pop(0)
        require(1 <= len(messages) <= 5, "messages", "Size must be between 1 and 5")
        for message in messages:
            if message["type"] == "text":
                require(1 <= utf16_units(message["text"]) <= 5000, "text", "Length must be between 1 and 5000")
            elif message["type"] == "flex":
                check_flex(message)
            else:
                urls = message["originalContentUrl"], message["previewImageUrl"]
                require(all(map(SECURE_URL.match, urls)), "originalContentUrl", "Must be a valid HTTPS URL")
            items = message.get("quickReply", {}).get("items", ())
            require(self.takes_cards or not (items or message["type"] == "flex"), "messages", "Invalid message")
            require(len(items) <= 13, "quickReply.items", "Size must be between 1 and 13")
            require(all(len(item["action"]["label"]) <= 20 for item in items), "label", "Must not be longer than 20")

    def _accept(self, way, to, messages):
        if to not in self.blocked:
            self.sent.append((way, to, messages))
        return {"sentMessages": [{"id": new_id()} for _ in messages]}

    def _answer(self, request, result):
        if self._spoilers:
            if status := self._spoilers.pop(0):
                raise Refused(status, "Internal server error")
            request.transport.abort()
        return result

    async def loading(self, request, body):
        require(body["chatId"] in self.profiles, "chatId", "Only user id is acceptable")
        require(body["loadingSeconds"] in range(5, 61, 5), "loadingSeconds", "Must be a multiple of 5")
        self.typing.append(body["chatId"])
        return web.json_response({}, status=202)

    async def profile(self, request, body):
        customer = request.match_info["id"]
        if customer not in self.profiles or customer in self.blocked:
            raise Refused(404, "Not found")
        return self.profiles[customer]

    async def content(self, request, body):
        if request.match_info["id"] not in self.files:
            raise Refused(404, "Not found")
        content, mime_type = self.files[request.match_info["id"]]
        return web.Response(body=content, content_type=mime_type, status=200 if content else 202)


ROUTES = [
    ("GET", "/v2/bot/info", Account.info),
    ("PUT", "/v2/bot/channel/webhook/endpoint", Account.set_endpoint),
    ("GET", "/v2/bot/channel/webhook/endpoint", Account.get_endpoint),
    ("POST", "/v2/bot/channel/webhook/test", Account.test_endpoint),
    ("POST", "/v2/bot/message/reply", Account.reply),
    ("POST", "/v2/bot/message/push", Account.push),
    ("POST", "/v2/bot/chat/loading/start", Account.loading),
    ("GET", "/v2/bot/profile/{id}", Account.profile),
    ("GET", "/v2/bot/{kind:group|room}/{place}/member/{id}", Account.profile),
    ("GET", "/data/v2/bot/message/{id}/content", Account.content),
]


class Emulator(SigningEmulator):
    async def start(self):
        app = web.Application(client_max_size=2 * 2**20)
        app.add_routes(web.route(method, path, self._guarded(action)) for method, path, action in ROUTES)
        await self.serve(app)
        self.settings = {"line_api_url": self.url, "line_data_url": f"{self.url}/data"}

    def new_account(self):
        return Account(self)

    def _guarded(self, action):
        async def handle(request):
            try:
                if not (account := self.accounts.get(request.headers.get("Authorization", "").removeprefix("Bearer "))):
                    raise Refused(401, "Authentication failed. Confirm that the access token is valid.")
                body = await request.json() if request.can_read_body else None
                account.calls.append((action.__name__, body))
                if "X-Line-Retry-Key" in request.headers and action is not Account.push:
                    raise Refused(400, "The retry key is not supported by this endpoint")
                result = await action(account, request, body)
            except Refused as refusal:
                headers = {"x-line-request-id": secrets.token_hex(8)}
                return web.json_response(refusal.body, status=refusal.status, headers=headers)
            return web.json_response(result) if isinstance(result, dict) else result

        return handle
