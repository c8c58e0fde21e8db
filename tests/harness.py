"""A whole gateway in the test's own process, and shops that use it through its API."""

import json
from contextlib import AsyncExitStack
from uuid import uuid4

import aiohttp

from config.settings import Settings
from gateway.lifecycle import open_app
from gateway.server import bind, serving
from tests.emulators.base import eventually

PASSWORD = "correct horse battery"
FAQ = {
    "Phí ship bao nhiêu?": "Dạ phí ship toàn quốc là 30.000đ ạ.",
    "Shop mở cửa lúc mấy giờ?": "Dạ shop mở cửa từ 9 giờ sáng ạ.",
    "Chính sách đổi trả thế nào?": "Dạ shop nhận đổi trả trong 7 ngày ạ.",
}


class Client:
    """Calls under /api/v1. `expect` is the status; by default any 2xx."""

    def __init__(self, http, url, token=None):
        self.http, self.url, self.token = http, url, token

    async def call(self, method, path, body=None, *, expect=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        async with self.http.request(
            method, f"{self.url}/api/v1{path}", json=body, headers=headers, **options
        ) as answer:
            text = await answer.text()
        assert answer.status == expect if expect else answer.status // 100 == 2, f"{answer.status} {text}"
        return json.loads(text) if answer.content_type == "application/json" else text

    async def get(self, path, **options):
        return await self.call("GET", path, **options)

    async def post(self, path, body=None, **options):
        return await self.call("POST", path, body, **options)

    async def patch(self, path, body, **options):
        return await self.call("PATCH", path, body, **options)

    async def delete(self, path, **options):
        return await self.call("DELETE", path, **options)

    async def items(self, path):
        found, cursor = [], None
        while True:
            page = await self.get(path, params={"limit": 200, **({"cursor": cursor} if cursor else {})})
            found += page["items"]
            if not (cursor := page["next"]):
                return found

    async def sign_up(self, name="Tiệm Thử", **fields):
        """A shop whose assistant answers with no quiet time."""
        form = {"name": name, "email": f"{uuid4().hex}@example.com", "password": PASSWORD, **fields}
        shop = Shop(self.http, self.url, await self.post("/signup", form), form["email"])
        if "invitation" not in fields:
            await shop.configure(auto_reply_delay_ms=0)
        return shop


def form(content, filename, content_type="application/octet-stream", **fields):
    data = aiohttp.FormData(fields, quote_fields=False)
    data.add_field("file", content, filename=filename, content_type=content_type)
    return data


class Shop(Client):
    def __init__(self, http, url, session, email):
        super().__init__(http, url, session["token"])
        self.tenant_id, self.assistant_id, self.user_id = (
            session["tenant_id"],
            session["assistant_id"],
            session["user_id"],
        )
        self.email, self.assistant = email, f"/assistants/{session['assistant_id']}"

    async def configure(self, **config):
        return await self.patch(self.assistant, {"config": config})

    async def upload(self, content, filename):
        """The document, once it is ready or has failed."""
        document = await self.post(f"{self.assistant}/documents", data=form(content, filename))

        async def settled():
            now = await self.get(f"/documents/{document['id']}")
            return now["status"] in ("ready", "failed") and now

        return await eventually(settled, 60)

    async def teach(self, faq=FAQ):
        """Quicker than an upload, which starts a process to read the file."""
        for question, answer in faq.items():
            await self.post(f"{self.assistant}/answers", {"question": question, "answer": answer})

    async def evaluate(self, data=None, **body):
        """The test with its `rows`, once it has ended."""
        return await self.evaluated(await self.post(f"{self.assistant}/evaluations", body or None, data=data))

    async def evaluated(self, test):
        async def ended():
            return (now := await self.get(f"/evaluations/{test['id']}"))["status"] != "running" and now

        return await eventually(ended, 60) | {"rows": await self.items(f"/evaluations/{test['id']}/rows")}

    async def connect(self, type_name, account, **fields):
        """Connect an emulator's account, with AI mode on unless told otherwise."""
        body = {"type": type_name, "name": type_name, "credentials": account.credentials, "ai_mode_enabled": True}
        account.gateway_url = self.url
        account.platform = await self.post(f"{self.assistant}/platforms", body | fields)
        return account.platform

    async def conversations(self):
        return await self.items(f"{self.assistant}/conversations")

    async def conversation(self, customer):
        """The customer's newest conversation, once there is one."""

        async def find():
            return next((c for c in await self.conversations() if c["contact"]["external_id"] == customer), None)

        return await eventually(find)

    async def messages(self, customer, count=0):
        """Those of the customer's newest conversation, once there are `count`."""
        path = f"/conversations/{(await self.conversation(customer))['id']}/messages"

        async def enough():
            return len(found := await self.items(path)) >= count and found

        return await eventually(enough)

    async def suggestions(self, customer):
        return await self.items(f"/conversations/{(await self.conversation(customer))['id']}/suggestions")

    async def reply(self, customer, text="", **fields):
        path = f"/conversations/{(await self.conversation(customer))['id']}/messages"
        return await self.post(path, {"text": text, **fields})

    async def invite(self, role):
        """A colleague with that role."""
        invitation = (await self.post("/invitations", {"role": role}))["invitation"]
        return await Client(self.http, self.url).sign_up(role, invitation=invitation)

    async def link(self, account):
        """A new customer of the account, who is this user's own chat."""
        chat = await account.new_customer()
        await ask(account, chat, f"/link {(await self.post('/me/link-codes'))['code']}")
        return chat


async def say(account, customer, text):
    delivery = account.message(customer, text)
    assert await account.deliver(delivery) // 100 == 2
    return delivery


async def received(account, customer, count):
    """All that the customer has received, once that is `count` messages."""

    async def enough():
        return len(texts := await account.received(customer)) >= count and texts

    return await eventually(enough)


async def ask(account, customer, text):
    """Write, and give the next message that the customer receives."""
    before = len(await account.received(customer))
    await say(account, customer, text)
    return (await received(account, customer, before + 1))[before]


class Gateway(Client):
    """Sign-up is open, private hosts are allowed and the public URL is its own, unless the settings say otherwise."""

    @classmethod
    async def start(cls, settings, *, role="all", port=0, **changes):
        listener = bind("127.0.0.1", port)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        usual = {"open_signup": True, "allow_private_hosts": True, "public_url": url}
        async with AsyncExitStack() as stack:
            stack.callback(listener.close)
            app = await stack.enter_async_context(
                open_app(Settings(_env_file=None, **{**settings.model_dump(), **usual, **changes}))
            )
            await stack.enter_async_context(serving(app, listener, role))
            gateway = cls(await stack.enter_async_context(aiohttp.ClientSession()), url)
            gateway.app, gateway.db, gateway._stack = app, app.db, stack.pop_all()
        return gateway

    async def stop(self):
        await self._stack.aclose()

    async def settle(self):
        """Wait until no turn is owed and nothing waits to be sent: what has not happened by then will not."""
        query = """SELECT NOT EXISTS (SELECT FROM turns) AND NOT EXISTS (
                       SELECT FROM outbox o JOIN platforms p ON p.id = o.platform_id WHERE p.status = 'active')"""
        await eventually(lambda: self.db.fetchval(query))
