"""What the Facebook and WhatsApp emulators share: apps, tokens and their proofs, error bodies and signed deliveries."""

import hmac
import json
import secrets
from abc import abstractmethod
from dataclasses import dataclass, field

from aiohttp import ClientSession, web

from tests.emulators import base
from tests.emulators.base import Delivery

VERSION = "v26.0"


def new_id():
    return str(10**15 + secrets.randbelow(9 * 10**15))


class Refused(Exception):
    def __init__(self, code, subcode=None, *, status=400, message="Refused by the emulator"):
        self.status = status
        self.error = {"message": f"(#{code}) {message}", "type": "OAuthException", "code": code, "fbtrace_id": "t"}
        if subcode:
            self.error["error_subcode"] = subcode


def require(condition, code=100, subcode=None):
    if not condition:
        raise Refused(code, subcode)


@dataclass
class App:
    id: str = field(default_factory=new_id)
    secret: str = field(default_factory=lambda: secrets.token_hex(16))
    subscriptions: dict = field(default_factory=dict)

    def sign(self, body):
        signature = hmac.digest(self.secret.encode(), body, "sha256").hex()
        return Delivery(body, {"Content-Type": "application/json", "X-Hub-Signature-256": f"sha256={signature}"})

    def delivery(self, topic, entries):
        """Meta escapes slashes and everything outside ASCII, and signs those very bytes."""
        text = json.dumps({"object": topic, "entry": entries}, separators=(",", ":"))
        return self.sign(text.replace("/", "\\/").encode())


@dataclass
class Call:
    method: str
    path: tuple
    params: dict  # of the query and of a form
    body: dict
    owner: object  # whom the token stands for


class Emulator(base.BaseEmulator):
    async def start(self):
        self.tokens, self.files, self.calls, self.refusals = {}, {}, [], {}
        application = web.Application(client_max_size=2**27)
        application.router.add_get("/files/{name}", self._file)
        application.router.add_route("*", f"/{VERSION}/{{path:.*}}", self._graph)
        self._runner, self.url = await base.listen(application)
        self.http = ClientSession()
        self.settings = {"meta_api_url": f"{self.url}/{VERSION}"}

    async def stop(self):
        await self.http.close()
        await self._runner.cleanup()

    @abstractmethod
    async def answer(self, call): ...

    def issue(self, app, owner):
        token = f"EAA{secrets.token_hex(20)}"
        self.tokens[token] = app, owner
        return token

    def host_file(self, content, mime_type, token=None):
        name = new_id()
        self.files[name] = content, mime_type, token
        return f"{self.url}/files/{name}"

    async def _file(self, request):
        content, mime_type, token = self.files[request.match_info["name"]]
        if token and request.headers.get("Authorization") != f"Bearer {token}":
            raise web.HTTPUnauthorized
        return web.Response(body=content, content_type=mime_type)

    async def _graph(self, request):
        is_json = request.content_type == "application/json"
        body = await request.json() if is_json else {}
        params = {**request.query, **({} if is_json else await request.post())}
        call = Call(request.method, tuple(request.match_info["path"].split("/")), params, body, None)
        self.calls.append(call)
        try:
            if call.path[0] != "oauth":
                call.owner = self._authenticate(request, params)
            if refusal := self.refusals.get(call.path):
                raise refusal
            return web.json_response(await self.answer(call))
        except Refused as refusal:
            return web.json_response({"error": refusal.error}, status=refusal.status)

    def _authenticate(self, request, params):
        token = params.get("access_token") or request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in self.tokens:
            raise Refused(190, message=f"Malformed access token {token}")
        app, owner = self.tokens[token]
        # As at Meta, a proof is checked only if one is given.
        proof = hmac.digest(app.secret.encode(), token.encode(), "sha256").hex()
        require(params.get("appsecret_proof", proof) == proof)
        return owner


class Account(base.Account):
    hook = topic = token_name = ""

    def __init__(self, emulator, app=None):
        self.emulator, self.app, self.id = emulator, app or App(), new_id()
        self.token = emulator.issue(self.app, self)
        self.wrote_at = {}  # by customer, in seconds
        self.sent, self.typing, self.next_refusals = [], [], []
        self.texts = {}
        self.answers_last = False

    @abstractmethod
    def entry(self, customer, text):
        """One entry of a delivery, with a new text message."""

    @property
    def wrong_credentials(self):
        return {**self.credentials, self.token_name: "EAAnever-issued"}

    def message(self, customer, text):
        return self.batch([(customer, text)])

    def batch(self, pairs):
        return self.app.delivery(self.topic, [self.entry(customer, text) for customer, text in pairs])

    def sign(self, body):
        return self.app.sign(body)

    def forged(self, customer, text):
        return App().sign(self.message(customer, text).body)

    async def deliver(self, delivery):
        url = f"{self.gateway_url}/hooks/{self.hook}"
        async with self.emulator.http.post(url, data=delivery.body, headers=delivery.headers) as response:
            return response.status

    async def received(self, customer):
        return list(self.texts.get(customer, ()))

    def echo_first(self):
        self.answers_last = True

    def refuse_next(self, code, subcode=None, status=400):
        self.next_refusals.append(Refused(code, subcode, status=status))

    def break_down(self):
        self.refuse_next(2, status=500)

    def revoke(self):
        del self.emulator.tokens[self.token]
        self.token = self.emulator.issue(self.app, self)
        return self.credentials

    def raise_if_told(self):
        if self.next_refusals:
            raise self.next_refusals.pop(0)
