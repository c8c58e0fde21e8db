"""Viber's Bot API on loopback: errors inside HTTP 200, the check during registration, and its limits."""

import base64
import hmac
import json
import random
import secrets
import time
from urllib.parse import urlsplit

from aiohttp import ClientError, web

from tests.emulators.base import Delivery, utf16_units
from tests.emulators.signed import SigningAccount, SigningEmulator

MAX_BODY_BYTES = 30_000


class Refused(Exception):
    def __init__(self, status, words):
        self.body = {"status": status, "status_message": words, "message_token": new_token()}


def require(condition, status=3, words="badData"):
    if not condition:
        raise Refused(status, words)


def new_token():
    return random.randrange(5 * 10**18, 7 * 10**18)


def buttons_of(body):
    return [*body.get("rich_media", {}).get("Buttons", ()), *body.get("keyboard", {}).get("Buttons", ())]


def check_rich_media(body):
    """Viber would show cells that do not fill their blocks askew. Here they are refused."""
    media = body["rich_media"]
    columns, rows, filled = media["ButtonsGroupColumns"], media["ButtonsGroupRows"], 0
    require(body["min_api_version"] >= 2 and media["Type"] == "rich_media" and 1 <= columns <= 6 and 1 <= rows <= 7)
    for cell in media["Buttons"]:
        require(cell["Columns"] <= columns and cell["Rows"] > 0 and (cell.get("Text") or cell.get("Image")))
        require(filled % (columns * rows) + cell["Columns"] * cell["Rows"] <= columns * rows)
        filled += cell["Columns"] * cell["Rows"]
    require(filled % (columns * rows) == 0 and 0 < filled <= 6 * columns * rows)


class Account(SigningAccount):
    def __init__(self, emulator):
        super().__init__(emulator)
        self.id = f"pa:{new_token()}"
        self.credentials, self.wrong_credentials = self._new_secret(), {"auth_token": secrets.token_hex(24)}
        self.event_types, self.users, self.subscribers = [], {}, set()
        self.sent = []  # each accepted body, with its `message_token`
        self._mishaps = []

    def _new_secret(self):
        self.token = "-".join(secrets.token_hex(8) for _ in range(3))
        self.emulator.accounts[self.token] = self
        return {"auth_token": self.token}

    # What customers do

    async def new_customer(self, name="Lan"):
        customer = "/+" + base64.b64encode(secrets.token_bytes(16)).decode()[2:]
        self.users[customer] = {"id": customer, "name": name, "language": "vi", "country": "VN", "api_version": 10}
        return customer

    def new_file(self, content):
        self.emulator.files[name := secrets.token_hex(8)] = content
        return f"{self.emulator.url}/media/{name}"

    def callback(self, event, **fields):
        return self.signed(
            {"event": event, "timestamp": int(time.time() * 1000), "message_token": new_token(), **fields}
        )

    def message(self, customer, text=None, **content):
        self.subscribers.add(customer)
        return self.callback("message", sender=self.users[customer], message=content or {"type": "text", "text": text})

    def receipt(self, event, sent, **fields):
        assert event in self.event_types, "Viber sends only the events that were asked for"
        return self.callback(event, message_token=sent["message_token"], user_id=sent["receiver"], **fields)

    def unknown_event(self):
        return self.callback("hologram", user_id="abc=")

    def sign(self, body, secret=None):
        signature = hmac.digest((secret or self.token).encode(), body, "sha256").hex()
        return Delivery(body, {"x-viber-content-signature": signature})

    async def received(self, customer):
        return [sent["text"] for sent in self.sent if sent["receiver"] == customer and sent["type"] == "text"]

    def _buttons(self, customer):
        return [button for sent in self.sent if sent["receiver"] == customer for button in buttons_of(sent)]

    def pictures(self, customer):
        return [button["Image"] for button in self._buttons(customer) if "Image" in button]

    def taps(self, customer):
        replies = (button for button in self._buttons(customer) if button["ActionType"] == "reply")
        return [self.message(customer, button["ActionBody"]) for button in replies]

    # How the platform misbehaves

    def refuse(self, status, words="refused"):
        self._mishaps.append(Refused(status, words))

    def limit_rate(self):
        self.refuse(12, "tooManyRequests")

    def break_down(self):
        self._mishaps.append(web.HTTPBadGateway())

    def revoke(self):
        del self.emulator.accounts[self.token]
        return self._new_secret()

    # The API

    async def get_account_info(self, body):
        return {"id": self.id, "name": "Tiệm Mây", "uri": "tiemmay", "subscribers_count": len(self.subscribers)}

    async def set_webhook(self, body):
        if body["url"]:
            try:
                status = await self.post(body["url"], self.callback("webhook"))
            except ClientError:
                status = None
            require(status == 200, 1, "invalidUrl")
        self.webhook_url, self.event_types = body["url"], body.get("event_types", [])
        return {"event_types": self.event_types}

    async def send_message(self, body):
        if self._mishaps:
            raise self._mishaps.pop(0)
        require(self.webhook_url, 10, "webhookNotSet")
        require(body["receiver"].endswith("="), 999, "Bad receiver ID")
        require(body["receiver"] in self.users, 5, "receiverNotRegistered")
        require(body["receiver"] in self.subscribers, 6, "notSubscribed")
        require(1 <= utf16_units(body["sender"]["name"]) <= 28)
        if body["type"] == "text":
            require(1 <= utf16_units(body["text"]) <= 7000)
        elif body["type"] == "picture":
            require(urlsplit(body["media"]).path.endswith((".jpg", ".jpeg", ".png")) and len(body["text"]) <= 120)
        elif body["type"] == "rich_media":
            check_rich_media(body)
        else:
            require(body["type"] == "file" and body["media"] and 0 < body["size"] <= 50 * 2**20)
            require(len(body["file_name"]) <= 256 and not body["file_name"].endswith(".exe"))
        require(len(body.get("keyboard", {}).get("Buttons", ())) <= 24 and (self.takes_cards or not buttons_of(body)))
        require(all(button["ActionBody"] and len(button.get("Text", "")) <= 250 for button in buttons_of(body)))
        self.sent.append({**body, "message_token": new_token()})
        return {"message_token": self.sent[-1]["message_token"], "billing_status": 1}


class Emulator(SigningEmulator):
    async def start(self):
        self.files = {}
        app = web.Application()
        app.router.add_post("/pa/{method:get_account_info|set_webhook|send_message}", self._call)
        app.router.add_get("/media/{name}", self._media)
        await self.serve(app)
        self.settings = {"viber_api_url": self.url}

    def new_account(self):
        return Account(self)

    async def _call(self, request):
        content, method = await request.read(), request.match_info["method"]
        try:
            require(account := self.accounts.get(request.headers.get("X-Viber-Auth-Token")), 2, "invalidAuthToken")
            require(len(content) <= MAX_BODY_BYTES)
            account.calls.append((method, body := json.loads(content)))
            return web.json_response({"status": 0, "status_message": "ok", **await getattr(account, method)(body)})
        except KeyError:
            return web.json_response(Refused(4, "missingData").body)
        except Refused as refusal:
            return web.json_response(refusal.body)

    async def _media(self, request):
        return web.Response(body=self.files[request.match_info["name"]], content_type="image/jpeg")
