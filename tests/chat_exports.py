"""Past chats, written the way that each platform exports them."""

import json
import zipfile
from datetime import UTC, datetime, timedelta
from io import BytesIO

SHOP = "Tiệm Mây"
THEN = (datetime.now(UTC) - timedelta(days=400)).replace(day=20, hour=3, minute=0, second=0, microsecond=0)
CHATS = {
    "Nguyễn Thị Lan": ["Shop có gói quà không ạ?", "Dạ chị Lan ơi, shop gói quà với phí 15.000đ ạ."],
    "Trần Bình": ["shop co goi qua k", "Dạ shop gói quà với phí 15.000đ ạ.", "Ok nhé 👍"],
}


def lines(customer, texts):
    """The customer writes first, and they take turns."""
    return [((customer, SHOP)[n % 2], text, THEN + timedelta(minutes=n)) for n, text in enumerate(texts)]


def facebook(customer, texts, **changes):
    def mangled(text):
        return text.encode().decode("latin-1")

    thread = {
        "participants": [{"name": mangled(customer)}, {"name": mangled(SHOP)}],
        "messages": [
            {"sender_name": mangled(sender), "timestamp_ms": int(at.timestamp() * 1000), "content": mangled(text)}
            for sender, text, at in reversed(lines(customer, texts))
        ],
        "title": mangled(customer),
        "thread_path": f"inbox/khach_{10**8 + sum(customer.encode())}",
    }
    return json.dumps(thread | changes).encode()


def zipped(files):
    with zipfile.ZipFile(content := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def facebook_zip(chats=CHATS):
    files = {f"messages/inbox/{n}/message_1.json": facebook(*chat) for n, chat in enumerate(chats.items())}
    return zipped(files | {"messages/inbox/0/photos/1.jpg": b"\xff\xd8\xff", "profile/about.json": b"{}"})


def telegram(chats=CHATS):
    listed = [
        {
            "name": customer,
            "type": "personal_chat",
            "id": number,
            "messages": [
                {
                    "type": "message",
                    "date_unixtime": str(int(at.timestamp())),
                    "from": sender,
                    "from_id": f"user{1 if sender == SHOP else number}",
                    "text": [{"type": "bold", "text": text[:2]}, text[2:]],
                }
                for sender, text, at in lines(customer, texts)
            ],
        }
        for number, (customer, texts) in enumerate(chats.items(), 100)
    ]
    return json.dumps({"chats": {"list": listed}}, ensure_ascii=False).encode()


def csv(chats=CHATS, header="conversation,sender,time,message", time="%Y-%m-%d %H:%M", encoding="utf-8"):
    """Times are Vietnam's."""
    separator = ";" if ";" in header else ","
    rows = [
        separator.join((f"c{number}", sender, f"{at + timedelta(hours=7):{time}}", f'"{text}"'))
        for number, (customer, texts) in enumerate(chats.items())
        for sender, text, at in lines(customer, texts)
    ]
    return "\r\n".join([header, *rows]).encode(encoding)
