"""Zalo's OA API and OAuth server: failures inside HTTP 200, and refresh tokens that work once."""

import hashlib
import hmac
import json
import secrets
import time
from base64 import urlsafe_b64encode
from collections import defaultdict

from aiohttp import ClientSession, web
from yarl import URL

from tests.emulators import base

DAY_MS = 86_400_000


def new_id():
    return str(2**60 + secrets.randbelow(2**60))


def now_ms():
    return int(time.time() * 1000)


def new_app():
    return {"app_id": new_id(), "app_secret": secrets.token_hex(10), "oa_secret_key": secrets.token_hex(10)}


class Refused(Exception):
    def __init__(self, code, words="Refused"):
        self.body = {"error": code, "message": words}


class Account(base.Account):
    def __init__(self, emulator, app):
        self.emulator, self.app, self.oa_id = emulator, app, new_id()
        self.history = defaultdict(list)  # each customer's entries, oldest first
        self.sent = defaultdict(list)  # each customer's `message` objects, as the API took them
        self.wrote_at, self.uploads, self.profiles = {}, {}, {}
        self.calls, self.next_send, self.refreshes, self.charged = [], [], 0, 0
        self.calls_a_minute, self.takes_buttons, self.echoes = 2000, True, False
        self.token_answer = None  # replaces the token endpoint's answer
        self.issue_tokens()
        self.credentials = self.pasted()
        self.wrong_credentials = {**self.credentials, "access_token": "unknown", "refresh_token": "unknown"}

    def issue_tokens(self):
        self.access_token, self.refresh_token = secrets.token_urlsafe(30), secrets.token_urlsafe(30)
        return {"access_token": self.access_token, "refresh_token": self.refresh_token, "expires_in": "90000"}

    def pasted(self):
        return {"oa_id": self.oa_id, "access_token": self.access_token, "refresh_token": self.refresh_token, **self.app}

    def expire_access_token(self):
        self.access_token = secrets.token_urlsafe(30)

    def revoke(self):
        self.issue_tokens()
        return self.pasted()

    def limit_rate(self):
        self.next_send.append(web.json_response(Refused(-32, "Too many calls").body))

    def break_down(self):
        self.next_send.append(web.Response(status=502, text="<h1>Bad gateway</h1>"))

    def refuse_next_send(self, code):
        self.next_send.append(web.json_response(Refused(code).body))

    def echo_first(self):
        self.echoes = True

    async def new_customer(self):
        return new_id()

    def sign(self, body, key=None):
        try:
            timestamp = str(json.loads(body)["timestamp"])
        except (ValueError, KeyError, TypeError, RecursionError):
            timestamp = ""
        signed = self.app["app_id"].encode() + body + (timestamp + (key or self.app["oa_secret_key"])).encode()
        signature = f"mac={hashlib.sha256(signed).hexdigest()}"
        return base.Delivery(body, {"X-ZEvent-Signature": signature, "Content-Type": "application/json"})

    def event(self, name, **fields):
        event = {"app_id": self.app["app_id"], "event_name": name, "timestamp": str(now_ms()), **fields}
        return self.sign(json.dumps(event, ensure_ascii=False).encode())

    def from_customer(self, name, customer, **fields):
        return self.event(name, sender={"id": customer}, recipient={"id": self.oa_id}, **fields)

    def to_customer(self, name, customer, admin=None, **fields):
        sender = {"id": self.oa_id, **({"admin_id": admin} if admin else {})}
        return self.event(name, sender=sender, recipient={"id": customer}, **fields)

    def record(self, customer, src, text, at=None, **fields):
        """Put a message in the chat's history, and return it as a webhook names it."""
        ends = (customer, self.oa_id) if src else (self.oa_id, customer)
        entry = {"message_id": secrets.token_hex(10), "src": src, "time": at or now_ms(), "type": "text"}
        self.history[customer].append({**entry, "message": text, "from_id": ends[0], "to_id": ends[1], **fields})
        if src:
            self.wrote_at[customer] = entry["time"]
        return {"msg_id": entry["message_id"], "text": text}

    def message(self, customer, text, at=None):
        message = self.record(customer, 1, text, at)
        return self.from_customer("user_send_text", customer, message=message, timestamp=str(at or now_ms()))

    def attachment(self, customer, kind, **payload):
        self.wrote_at[customer] = now_ms()
        message = {"msg_id": secrets.token_hex(10), "attachments": [{"type": kind, "payload": payload}]}
        return self.from_customer(f"user_send_{kind}", customer, message=message)

    def forged(self, customer, text):
        message = {"msg_id": secrets.token_hex(10), "text": text}
        return self.sign(self.from_customer("user_send_text", customer, message=message).body, "another key")

    def unknown_event(self):
        return self.event("user_waved", oa_id=self.oa_id)

    def staff_reply(self, customer, text):
        return self.to_customer("oa_send_text", customer, admin=new_id(), message=self.record(customer, 0, text))

    async def deliver(self, delivery):
        url = f"{self.gateway_url}/hooks/zalo"
        async with self.emulator.http.post(url, data=delivery.body, headers=delivery.headers) as response:
            return response.status

    async def received(self, customer):
        return [message["text"] for message in self.sent[customer] if "text" in message]

    def _attached(self, customer, name):
        payloads = (message.get("attachment", {}).get("payload", {}) for message in self.sent[customer])
        return [item for payload in payloads for item in payload.get(name, ())]

    def pictures(self, customer):
        return [element["url"] for element in self._attached(customer, "elements") if "url" in element]

    def taps(self, customer):
        return [self.message(customer, button["payload"]) for button in self._attached(customer, "buttons")]

    def check_content(self, message):
        attachment = message.get("attachment", {})
        payload = attachment.get("payload", {})
        if len(message.get("text", "").encode("utf-16-le")) > 4000 or len(payload.get("buttons", ())) > 5:
            raise Refused(-210, "Over a limit")
        if not (message.get("text") or attachment) or ("buttons" in payload and not self.takes_buttons):
            raise Refused(-201, "Invalid message")
        elements, buttons = payload.get("elements", ()), payload.get("buttons", ())
        if len(elements) > 1 or any(len(one["title"]) > 100 or len(one["payload"]) > 1000 for one in buttons):
            raise Refused(-210, "Over a limit")
        if not self.takes_cards and (buttons or any("url" in element for element in elements)):
            raise Refused(-201, "Invalid message")
        files = [element.get("attachment_id") for element in elements if "url" not in element]
        files += [payload.get("token")] if attachment.get("type") == "file" else []
        if any(file not in self.uploads for file in files):
            raise Refused(-100, "Unknown upload")


class Emulator(base.BaseEmulator):
    async def start(self):
        self.accounts, self.codes, self.files, self.operator_app = [], {}, {}, new_app()
        self.signed_in = None  # the account whose admin opens the permission page
        app = web.Application(client_max_size=2**24)
        app.add_routes(
            [
                web.get("/v4/oa/permission", self.permission),
                web.post("/v4/oa/access_token", self.access_token),
                web.get("/files/{name}", self.file),
                web.get("/v2.0/oa/getoa", self.api(self.describe)),
                web.get("/v2.0/oa/listrecentchat", self.api(self.recent_chats)),
                web.get("/v2.0/oa/conversation", self.api(self.conversation)),
                web.get("/v3.0/oa/user/detail", self.api(self.user)),
                web.post("/v2.0/oa/upload/{kind}", self.api(self.upload)),
                web.post("/v2.0/oa/message", self.api(self.send)),
                web.post("/v3.0/oa/message/cs", self.api(self.send)),
            ]
        )
        self.runner, self.url = await base.listen(app)
        self.http = ClientSession()
        self.settings = {"zalo_api_url": self.url, "zalo_oauth_url": self.url}
        self.settings |= {f"zalo_{name}": value for name, value in self.operator_app.items()}

    async def stop(self):
        await self.http.close()
        await self.runner.cleanup()

    def new_account(self, app=None):
        self.accounts.append(Account(self, app or new_app()))
        return self.accounts[-1]

    async def file(self, request):
        return web.Response(body=self.files[request.match_info["name"]], content_type="image/png")

    async def permission(self, request):
        account, query, code = self.signed_in, request.query, secrets.token_urlsafe(20)
        if query["app_id"] != account.app["app_id"]:
            raise web.HTTPBadRequest
        self.codes[code] = account, query["code_challenge"]
        raise web.HTTPFound(URL(query["redirect_uri"]).with_query(code=code, oa_id=account.oa_id, state=query["state"]))

    async def access_token(self, request):
        form = await request.post()
        if form.get("grant_type") == "authorization_code":
            account, challenge = self.codes.pop(form["code"], (None, None))
            proof = urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
            account = account if proof == challenge else None
        else:
            account = next((each for each in self.accounts if each.refresh_token == form.get("refresh_token")), None)
        if not account:
            return web.json_response({"error": -14014, "error_name": "Unknown grant"})
        if (form["app_id"], request.headers["secret_key"]) != (account.app["app_id"], account.app["app_secret"]):
            return web.json_response({"error": -14004, "error_name": "Wrong secret key"})
        if account.token_answer:
            return account.token_answer()
        account.refreshes += form["grant_type"] == "refresh_token"
        return web.json_response(account.issue_tokens())

    def api(self, handler):
        async def handle(request):
            token = request.headers.get("access_token")
            account = next((each for each in self.accounts if each.access_token == token), None)
            try:
                if not account:
                    raise Refused(-216, "The access token is not valid")
                proof = hmac.digest(account.app["app_secret"].encode(), token.encode(), "sha256").hex()
                if request.headers.get("appsecret_proof", proof) != proof:
                    raise Refused(-242, "Wrong proof")
                account.calls.append((now_ms(), request.path))
                if sum(at > now_ms() - 60_000 for at, _ in account.calls) > account.calls_a_minute:
                    raise Refused(-32, "Too many calls")
                data = await handler(account, request)
            except Refused as refusal:
                return web.json_response(refusal.body)
            if isinstance(data, web.Response):
                return data
            headers = {"X-RateLimit-Limit": str(account.calls_a_minute)}
            return web.json_response({"error": 0, "message": "Success", "data": data}, headers=headers)

        return handle

    async def describe(self, account, request):
        return {"oa_id": account.oa_id, "name": "Tiệm Mây"}

    def page(self, entries, request):
        query = json.loads(request.query["data"])
        if query["count"] > 10:
            raise Refused(-210, "At most 10")
        return sorted(entries, key=lambda entry: entry["time"])[::-1][query["offset"] :][: query["count"]]

    async def recent_chats(self, account, request):
        return self.page([entries[-1] for entries in account.history.values() if entries], request)

    async def conversation(self, account, request):
        return self.page(account.history[str(json.loads(request.query["data"])["user_id"])], request)

    async def user(self, account, request):
        customer = json.loads(request.query["data"])["user_id"]
        if customer not in account.wrote_at:
            raise Refused(-213, "Not a follower")
        return account.profiles.get(customer, {"display_name": "Khách Zalo", "shared_info": {"phone": 0}})

    async def upload(self, account, request):
        file, is_image = (await request.post())["file"], request.match_info["kind"] == "image"
        content = file.file.read()
        allowed = (".jpg", ".jpeg", ".png") if is_image else (".pdf", ".doc", ".docx", ".csv")
        if len(content) > (1 if is_image else 5) * 2**20 or not file.filename.lower().endswith(allowed):
            raise Refused(-201, "Invalid file")
        account.uploads[token := secrets.token_hex(8)] = file.filename, content
        return {"attachment_id" if is_image else "token": token}

    async def send(self, account, request):
        if account.next_send:
            return account.next_send.pop(0)
        body = await request.json()
        recipient, message = body["recipient"], body["message"]
        if request.path.startswith("/v2.0") and not (recipient.get("anonymous_id") and recipient["conversation_id"]):
            raise Refused(-240, "Use version 3")
        customer = recipient.get("user_id") or recipient["anonymous_id"]
        account.check_content(message)
        silence = now_ms() - account.wrote_at.get(customer, 0)
        if silence > 7 * DAY_MS:
            raise Refused(-230, "No interaction for 7 days")
        account.charged += silence > 2 * DAY_MS
        account.sent[customer].append(message)
        echo = account.record(customer, 0, message.get("text", ""))
        if account.echoes:
            await account.deliver(account.to_customer("oa_send_text", customer, message=echo))
        return {"message_id": echo["msg_id"], "user_id": customer}
