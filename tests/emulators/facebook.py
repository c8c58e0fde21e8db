"""The Graph API as a Page sees it: Messenger, Instagram, comments, the Conversations API and Facebook Login."""

import secrets
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlencode

from tests.emulators import meta
from tests.emulators.meta import App, Refused, new_id, require

DAY = 24 * 3600
PAGE_INBOX = 263902037430900


def _iso(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}+0000"


def _check_generic(payload):
    require(payload["template_type"] == "generic" and 0 < len(payload["elements"]) <= 10)
    for element in payload["elements"]:
        buttons = element.get("buttons", ())
        require(len(element) > 1 and all(element.values()) and len(buttons) <= 3)
        require(len(element["title"]) <= 80 and len(element.get("subtitle", "")) <= 80)
        require(all(len(button["title"]) <= 20 and len(button["payload"]) <= 1000 for button in buttons))


@dataclass
class User:
    pages: list
    scopes: list
    long_lived: bool = False


class Account(meta.Account):
    hook, topic, token_name = "facebook", "page", "page_access_token"

    def __init__(self, emulator, app=None, *, instagram=False):
        super().__init__(emulator, app)
        self.name, self.instagram_id = f"Tiệm Mây {self.id[-4:]}", new_id() if instagram else None
        self.on_instagram, self.profiles, self.history, self.comments, self.posts = set(), {}, {}, {}, {}
        self.subscribed, self.has_human_agent, self.in_portfolio = [], True, False
        emulator.tokens[f"{self.app.id}|{self.app.secret}"] = self.app, self.app

    @property
    def credentials(self):
        return {"page_id": self.id, "page_access_token": self.token, "app_secret": self.app.secret}

    async def new_customer(self, *, instagram=False):
        customer = new_id()
        self.profiles[customer] = {"name": "Đỗ Thu Hà", "first_name": "Hà", "last_name": "Đỗ Thu"}
        if instagram:
            self.on_instagram.add(customer)
            self.profiles[customer] = {"username": "ha.do"}
        return customer

    def limit_rate(self):
        self.refuse_next(613)

    # What Meta tells the gateway

    def side(self, customer):
        return ("instagram", self.instagram_id) if customer in self.on_instagram else ("page", self.id)

    def entry(self, customer, text):
        return self._entry(customer, {"message": self.record(customer, text)})

    def message(self, customer, text, *, ago=0, section="messaging"):
        return self.event(customer, {"message": self.record(customer, text, ago=ago)}, ago=ago, section=section)

    def event(self, customer, content, **how):
        return self.app.delivery(self.side(customer)[0], [self._entry(customer, content, **how)])

    def _entry(self, customer, content, *, ago=0, section="messaging", from_page=False):
        own, now = self.side(customer)[1], round((time.time() - ago) * 1000)
        sender, recipient = (own, customer) if from_page else (customer, own)
        event = {"sender": {"id": sender}, "recipient": {"id": recipient}, "timestamp": now, **content}
        return {"id": own, "time": now, section: [event]}

    def record(self, customer, text, *, ago=0, from_page=False, **listed):
        """A message that the Conversations API lists, whether or not its webhook is ever delivered."""
        mid, at = f"m_{secrets.token_urlsafe(24)}", time.time() - ago
        people = [{"id": customer, "name": "Đỗ Thu Hà"}, {"id": self.side(customer)[1], "name": self.name}]
        sender, recipient = people[::-1] if from_page else people
        item = {"id": mid, "message": text, "from": sender, "to": {"data": [recipient]}, **listed}
        self.history.setdefault(customer, []).append((at, item))
        if not from_page:
            self.wrote_at[customer] = max(at, self.wrote_at.get(customer, 0))
        return {"mid": mid, "text": text}

    def echo(self, customer, message, **marks):
        marks = {} if customer in self.on_instagram else marks
        return self.event(customer, {"message": {**message, "is_echo": True, **marks}}, from_page=True)

    def staff_reply(self, customer, text, app_id=PAGE_INBOX):
        return self.echo(customer, self.record(customer, text, from_page=True), app_id=app_id)

    def _messages_to(self, customer):
        return [sent["message"] for sent in self.sent if sent["recipient"].get("id") == customer]

    def _elements(self, message):
        return message.get("attachment", {}).get("payload", {}).get("elements", ())

    def pictures(self, customer):
        elements = (element for message in self._messages_to(customer) for element in self._elements(message))
        return [element["image_url"] for element in elements if "image_url" in element]

    def taps(self, customer):
        events = []
        for message in self._messages_to(customer):
            for button in (button for element in self._elements(message) for button in element.get("buttons", ())):
                events.append({"postback": {"mid": new_id(), "title": button["title"], "payload": button["payload"]}})
            for reply in message.get("quick_replies", ()):
                tap = {"mid": new_id(), "text": reply["title"], "quick_reply": {"payload": reply["payload"]}}
                events.append({"message": tap})
        return [self.event(customer, event) for event in events]

    def unknown_event(self):
        return self.event(new_id(), {"hologram": {"id": "1"}})

    def new_post(self, text):
        post = f"{self.id}_{new_id()}"
        self.posts[post] = text
        return post

    def comment(self, customer, text, post, *, ago=0, **more):
        comment_id, at = more.get("comment_id") or f"{post.split('_')[1]}_{new_id()}", time.time() - ago
        self.comments.setdefault(comment_id, {"by": customer, "at": at, "replied": False, "hidden": False})
        value = {"item": "comment", "verb": "add", "comment_id": comment_id, "post_id": post, "parent_id": post}
        value |= {"from": {"id": customer, "name": "Đỗ Thu Hà"}, "message": text, "created_time": int(at), **more}
        return self.app.delivery("page", [{"id": self.id, "changes": [{"field": "feed", "value": value}]}])

    # What the gateway asks of Meta

    async def send(self, body):
        if "sender_action" in body:
            require(set(body) == {"recipient", "sender_action"})
            self.typing.append(body["recipient"]["id"])
            return {"recipient_id": body["recipient"]["id"]}
        self.raise_if_told()
        comment = self._open_comment(body["recipient"]) if "comment_id" in body["recipient"] else None
        customer, content = comment["by"] if comment else self._open_window(body), body["message"]
        self._check_content(content, customer in self.on_instagram)
        require(self.takes_cards or not (self._elements(content) or "quick_replies" in content))
        if comment:
            comment["replied"] = True
        self.sent.append(body)
        if "text" in content:
            self.texts.setdefault(customer, []).append(content["text"])
        message = self.record(customer, content.get("text", ""), from_page=True)
        if content.get("attachment", {}).get("type") == "template":
            payload = {"generic": {"elements": content["attachment"]["payload"]["elements"]}}
            message = {"mid": message["mid"], "attachments": [{"type": "template", "payload": payload}]}
        self.last_echo = self.echo(customer, message, app_id=int(self.app.id), metadata=content.get("metadata"))
        if self.answers_last:
            await self.deliver(self.last_echo)
        return {"recipient_id": customer, "message_id": message["mid"]}

    def _open_comment(self, recipient):
        comment = self.comments.get(recipient["comment_id"])
        require(comment, 100, 2534025)
        require(not comment["replied"], 10900)
        require(time.time() - comment["at"] < 7 * DAY, 10903)
        return comment

    def _open_window(self, body):
        customer, tag = body["recipient"]["id"], body.get("tag")
        require(customer in self.profiles or customer in self.wrote_at, 100, 2018001)
        require(tag in (None, "HUMAN_AGENT"), 100, 1893061)
        require(body["messaging_type"] == ("MESSAGE_TAG" if tag else "RESPONSE"))
        require(not tag or self.has_human_agent, 100, 2018276)
        is_open = time.time() - self.wrote_at.get(customer, 0) < (7 * DAY if tag else DAY)
        require(is_open, 10, 2534022 if customer in self.on_instagram else 2018278)
        return customer

    @staticmethod
    def _check_content(content, on_instagram):
        require(bool(content.get("text")) != ("attachment" in content))
        text, replies = content.get("text", ""), content.get("quick_replies", [])
        require(len(text.encode()) <= 1000 if on_instagram else len(text.encode("utf-16-le")) < 4000)
        require(len(replies) <= 13 and all(0 < len(reply["title"]) <= 20 and reply["payload"] for reply in replies))
        attachment = content.get("attachment")
        if attachment and attachment["type"] == "template":
            _check_generic(attachment["payload"])
        elif attachment:
            require(attachment["payload"]["url"].startswith("http"), 100, 2018008)

    def listed_messages(self, customer):
        newest_first = sorted(self.history[customer], key=lambda pair: -pair[0])
        return [{**item, "created_time": _iso(at)} for at, item in newest_first]


class Emulator(meta.Emulator):
    page_size = 25

    async def start(self):
        await super().start()
        self.operator_app, self.codes = App(), {}
        self.operator_settings = {"meta_app_id": self.operator_app.id, "meta_app_secret": self.operator_app.secret}

    def new_account(self, app=None, **features):
        return Account(self, app, **features)

    def approve(self, authorize_url, pages):
        """The owner signs in and ticks some Pages. Returns the URL that their browser is sent back to."""
        query, code = dict(parse_qsl(authorize_url.partition("?")[2])), secrets.token_hex(12)
        assert query["client_id"] == self.operator_app.id
        self.codes[code] = query["redirect_uri"], User(pages, query["scope"].split(","))
        return f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"

    async def answer(self, call):
        match call.owner, call.method, call.path:
            case None, "GET", ("oauth", "access_token"):
                return self._exchange(call.params)
            case User(), "GET", ("me",):
                return {"id": "42", "name": "Chủ tiệm"}
            case User() as user, "GET", ("me", "accounts"):
                return self._listing(self._pages_of(user), call.path, call.params)
            case App() as app, _, (app_id, "subscriptions") if app_id == app.id:
                return await self._subscriptions(app, call)
            case Account() as page, _, _:
                return await self._answer_page(page, call)
        raise Refused(100, 33)

    async def _answer_page(self, page, call):
        node, *edge = call.path
        match call.method, "me" if node == page.id else node, *edge:
            case "GET", "me":
                wants_instagram = page.instagram_id and "instagram_business_account" in call.params["fields"]
                linked = {"instagram_business_account": {"id": page.instagram_id}} if wants_instagram else {}
                return {"id": page.id, "name": page.name, **linked}
            case "POST", "me", "messages":
                return await page.send(call.body)
            case "POST" | "DELETE", "me", "subscribed_apps":
                page.subscribed = call.params["subscribed_fields"].split(",") if call.method == "POST" else []
                return {"success": True}
            case "GET", "me", "conversations":
                return self._listing(self._conversations(page, call.params["platform"]), call.path, call.params)
            case "GET", conversation, "messages" if conversation[2:] in page.history:
                return self._listing(page.listed_messages(conversation[2:]), call.path, call.params)
            case "GET", _ if node in page.profiles:
                return {"id": node, **page.profiles[node]}
            case "GET", _ if node in page.posts:
                return {"id": node, "message": page.posts[node]}
            case "POST", _ if node in page.comments:
                page.comments[node]["hidden"] = call.params["is_hidden"] == "true"
                return {"success": True}
            case "GET", _ if any(getattr(owner, "id", None) == node for _, owner in self.tokens.values()):
                return {"id": node, "name": "Any token can read a Page"}
        raise Refused(100, 33)

    def _listing(self, items, path, params):
        start = int(params.get("after", 0))
        end = start + self.page_size
        later = f"{self.settings['meta_api_url']}/{'/'.join(path)}?{urlencode({**params, 'after': end})}"
        return {"data": items[start:end], "paging": {"next": later} if items[end:] else {}}

    def _conversations(self, page, platform):
        found = []
        for customer in page.history:
            if (customer in page.on_instagram) == (platform == "instagram"):
                messages, name = page.listed_messages(customer), f"t_{customer}"
                listing = self._listing(messages, (name, "messages"), {})
                found.append({"id": name, "updated_time": messages[0]["created_time"], "messages": listing})
        return sorted(found, key=lambda conversation: conversation["updated_time"], reverse=True)

    def _exchange(self, params):
        require((params["client_id"], params["client_secret"]) == (self.operator_app.id, self.operator_app.secret), 1)
        if params.get("grant_type") == "fb_exchange_token":
            brief = self.tokens[params["fb_exchange_token"]][1]
            user = User(brief.pages, brief.scopes, long_lived=True)
        else:
            redirect_uri, user = self.codes.pop(params["code"], (None, None))
            require(redirect_uri == params["redirect_uri"], 100, 36009)
        return {"access_token": self.issue(self.operator_app, user), "token_type": "bearer", "expires_in": 3600}

    @staticmethod
    def _pages_of(user):
        seen = [page for page in user.pages if not page.in_portfolio or "business_management" in user.scopes]
        return [{"id": p.id, "name": p.name, "access_token": p.token if user.long_lived else "expired"} for p in seen]

    async def _subscriptions(self, app, call):
        if call.method == "GET":
            return {"data": [{"object": topic, **found} for topic, found in app.subscriptions.items()]}
        url, challenge = call.params["callback_url"], new_id()
        require(url.startswith("http://127.0.0.1:"), 2200)  # the emulator calls nothing beyond loopback
        query = {"hub.mode": "subscribe", "hub.verify_token": call.params["verify_token"], "hub.challenge": challenge}
        async with self.http.get(url, params=query) as response:
            require(await response.text() == challenge, 2200)
        app.subscriptions[call.params["object"]] = {"callback_url": url, "active": True}
        return {"success": True}
