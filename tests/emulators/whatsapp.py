"""The WhatsApp Cloud API. As there, some sends are accepted and only fail later, in a status."""

import secrets
import time

from tests.emulators import meta
from tests.emulators.meta import Refused, new_id, require

DAY = 24 * 3600
_FILE_TYPES = ("image/jpeg", "image/png", "application/pdf", "text/plain")


def new_wamid():
    return f"wamid.{secrets.token_urlsafe(30)}=="


def _fits(text, limit):
    require(0 < len(text.encode("utf-16-le")) // 2 <= limit)
    return text


def _options(action):
    rows = [row for section in action.get("sections", ()) for row in section["rows"]]
    return rows or [button["reply"] for button in action["buttons"]]


class Account(meta.Account):
    hook, topic, token_name = "whatsapp", "whatsapp_business_account", "access_token"

    def __init__(self, emulator, app=None, waba_id=None):
        super().__init__(emulator, app)
        self.waba_id, self.subscribed = waba_id or new_id(), False
        self.phones, self.media, self.templates = {}, {}, {("don_hang", "vi"): 1}
        self.details = {"id": self.id, "display_phone_number": "+84 28 7100 0100", "verified_name": "Tiệm Mây"}

    @property
    def credentials(self):
        secret = {"access_token": self.token, "app_secret": self.app.secret}
        return {"phone_number_id": self.id, "waba_id": self.waba_id, **secret}

    async def new_customer(self, *, phone=True):
        customer = f"VN.{new_id()}"
        self.phones[customer] = f"849{new_id()[-8:]}" if phone else None
        return customer

    def limit_rate(self):
        self.refuse_next(130429)

    # What Meta tells the gateway

    def _entry(self, value, field="messages"):
        metadata = {"display_phone_number": "842871000100", "phone_number_id": self.id}
        value = {"messaging_product": "whatsapp", "metadata": metadata, **value}
        return {"id": self.waba_id, "changes": [{"field": field, "value": value}]}

    def change(self, value, field="messages"):
        return self.app.delivery(self.topic, [self._entry(value, field)])

    def _names(self, customer, id_key, phone_key):
        phone = self.phones.get(customer)
        return {id_key: customer, **({phone_key: phone} if phone else {})}

    def _inbound(self, customer, kind, body, ago=0, **more):
        self.wrote_at[customer] = time.time() - ago
        message = {"id": new_wamid(), "timestamp": str(int(self.wrote_at[customer])), "type": kind, kind: body, **more}
        contact = {"profile": {"name": "Thu Hà"}, **self._names(customer, "user_id", "wa_id")}
        return {"contacts": [contact], "messages": [{**self._names(customer, "from_user_id", "from"), **message}]}

    def entry(self, customer, text):
        return self._entry(self._inbound(customer, "text", {"body": text}))

    def inbound(self, customer, kind, body, *, field="messages", **more):
        return self.change(self._inbound(customer, kind, body, **more), field)

    def staff_reply(self, customer, text):
        echo = {"id": new_wamid(), "timestamp": str(int(time.time())), "type": "text", "text": {"body": text}}
        echo |= {"from": "842871000100", **self._names(customer, "to_user_id", "to")}
        return self.change({"message_echoes": [echo]}, "smb_message_echoes")

    def status(self, sent, name, code=None):
        status = {"id": sent["wamid"], "status": name, "timestamp": str(int(time.time()))}
        status |= self._names(sent["customer"], "recipient_user_id", "recipient_id")
        status |= {"biz_opaque_callback_data": sent.get("biz_opaque_callback_data")}
        return self.change({"statuses": [status | ({"errors": [{"code": code, "title": "Failed"}]} if code else {})]})

    def taps(self, customer):
        shown = [sent["interactive"] for sent in self.sent if sent["customer"] == customer and "interactive" in sent]
        taps = [(f"{one['type']}_reply", option) for one in shown for option in _options(one["action"])]
        return [self.inbound(customer, "interactive", {"type": kind, kind: option}) for kind, option in taps]

    def unknown_event(self):
        return self.change({"holograms": [{"id": "1"}]}, "holograms")

    def add_media(self, content, mime_type):
        media_id = new_id()
        self.media[media_id] = self.emulator.host_file(content, mime_type, self.token)
        return media_id

    # What the gateway asks of Meta

    async def send(self, body):
        require(body.get("messaging_product") == "whatsapp")
        if body.get("status") == "read":
            self.typing.append(body["message_id"])
            return {"success": True}
        self.raise_if_told()
        text, customer = self._text_of(body["type"], body[body["type"]]), self._addressee(body)
        sent = {**body, "wamid": new_wamid(), "customer": customer}
        self.sent.append(sent)
        is_open = body["type"] == "template" or time.time() - self.wrote_at.get(customer, 0) < DAY
        sent["error"] = None if customer and is_open else 131047 if customer else 131026
        if not sent["error"]:
            self.texts.setdefault(customer, []).append(text)
        if self.answers_last:
            await self.deliver(self.status(sent, "failed" if sent["error"] else "delivered", sent["error"]))
        return {"messaging_product": "whatsapp", "messages": [{"id": sent["wamid"]}]}

    def _addressee(self, body):
        if "to" in body:
            return next((customer for customer, phone in self.phones.items() if f"+{phone}" == body["to"]), None)
        return body["recipient"] if body["recipient"] in self.phones or body["recipient"] in self.wrote_at else None

    def _text_of(self, kind, content):
        if kind == "text":
            return _fits(content["body"], 4096)
        if kind == "template":
            values = [value["text"] for part in content.get("components", ()) for value in part["parameters"]]
            expected = self.templates.get((content["name"], content["language"]["code"]))
            require(expected is not None, 132001)
            require(len(values) == expected, 132000)
            require(not any("\n" in value for value in values), 132018)
            return " ".join([content["name"], *values])
        if kind == "interactive":
            require(self.takes_cards, 131009)
            self._check_choices(content["type"], content["action"])
            if header := content.get("header"):
                require(content["type"] == "button" and header["image"]["id"] in self.media, 131009)
            if footer := content.get("footer"):
                _fits(footer["text"], 60)
            return _fits(content["body"]["text"], 1024)
        require(content["id"] in self.media, 131053)
        return _fits(content["caption"], 1024) if "caption" in content else ""

    @staticmethod
    def _check_choices(kind, action):
        if kind == "button":
            titles, most = [_fits(button["reply"]["title"], 20) for button in action["buttons"]], 3
        else:
            _fits(action["button"], 20)
            titles, most = [_fits(row["title"], 24) for part in action["sections"] for row in part["rows"]], 10
        ids = [_fits(option["id"], 256 if kind == "button" else 200) for option in _options(action)]
        require(len(set(ids)) == len(ids) and all(len(one.get("description", "")) <= 72 for one in _options(action)))
        require(0 < len(titles) <= most and len(set(titles)) == len(titles), 131009)


class Emulator(meta.Emulator):
    def new_account(self, app=None, waba_id=None):
        return Account(self, app, waba_id)

    async def answer(self, call):
        number = call.owner
        match call.method, *call.path:
            case "GET", number.id:
                return {name: number.details[name] for name in number.details.keys() & call.params["fields"].split(",")}
            case "POST", number.id, "messages":
                return await number.send(call.body)
            case "POST", number.id, "media":
                file = call.params["file"]
                require(call.params["messaging_product"] == "whatsapp" and file.content_type in _FILE_TYPES)
                return {"id": number.add_media(file.file.read(), file.content_type)}
            case "POST", number.waba_id, "subscribed_apps":
                number.subscribed = True
                return {"success": True}
            case "GET", media_id if media_id in number.media:
                return {"id": media_id, "url": number.media[media_id]}
        raise Refused(100, 33)
