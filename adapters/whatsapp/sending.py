"""One answer as one WhatsApp message, since each is billed: a caption and buttons travel with the text."""

from datetime import timedelta

from aiohttp import FormData

from adapters.common.fields import id_in, objects_in
from adapters.common.text import shortened
from adapters.errors import Failure, PlatformError
from adapters.events import Json
from adapters.meta.graph import Graph, GraphError
from adapters.meta.taps import tap_payload
from adapters.meta.webhook import mark
from adapters.outgoing import Card, CardRules, Outgoing, OutgoingFile, PlatformTemplate, Rules, utf16_units
from adapters.whatsapp.messages import advised
from config.texts import translate

_INTERACTIVE_LIMIT = 1024
RULES = Rules(
    text_limit=4096,
    caption_limit=1024,
    media=frozenset({"image", "file"}),
    choices=10,
    # A linked picture that Meta cannot fetch fails the whole message, after it was accepted. A row's id holds 200.
    cards=CardRules(10, buttons="with_text", pictures="attached", tap_limit=180, text_limit=_INTERACTIVE_LIMIT),
    window=timedelta(hours=24),
    templates=True,
)
_BUTTONS = 3  # more choices go as a list
_ROW_TITLE_LIMIT, _ROW_DESCRIPTION_LIMIT, _FOOTER_LIMIT = 24, 72, 60
_IMAGE_BYTES = 5 * 10**6
_TOO_FAST_FOR_CUSTOMER, _CUSTOMER_PACE_SECONDS = 131056, 6


async def send(graph: Graph, number: str, message: Outgoing, language: str) -> str | None:
    customer = message.chat.customer_id
    # A business-scoped id in `to` is accepted and never delivered; a number without + may get the shop's country code.
    address = {"to": f"+{customer}"} if customer.isdecimal() else {"recipient": customer}
    kind, content = await _content(graph, number, message, language)
    body = {"messaging_product": "whatsapp", "recipient_type": "individual", **address, "type": kind, kind: content}
    try:
        answer = await graph.request(
            "POST", number, "messages", body=body | {"biz_opaque_callback_data": mark(message.id)}
        )
    except GraphError as error:
        if error.code == _TOO_FAST_FOR_CUSTOMER:  # the number's other customers need not wait
            raise PlatformError(Failure.RETRY, error.detail, retry_after=_CUSTOMER_PACE_SECONDS) from None
        raise advised(error) from None
    return next((id_in(sent, "id") or None for sent in objects_in(answer, "messages")), None)


async def _content(graph: Graph, number: str, message: Outgoing, language: str) -> tuple[str, Json]:
    if message.template:
        return "template", _template(message.template)
    if file := message.attachment:
        if media_id := await _upload(graph, number, file):
            if message.cards and _is_photo(file):
                header = {"type": "image", "image": {"id": media_id}}
                return "interactive", _with_cards(message, language) | {"header": header}
            caption = _with_choices_listed(message, RULES.caption_limit)
            content = {"id": media_id} | ({"caption": caption} if caption else {})
            return ("image", content) if _is_photo(file) else ("document", content | {"filename": file.filename})
        message = message.with_link()
    if message.cards and utf16_units(message.text) <= _INTERACTIVE_LIMIT:
        return "interactive", _with_cards(message, language)
    if message.choices and 0 < utf16_units(message.text) <= _INTERACTIVE_LIMIT:
        return "interactive", _interactive(message, language)
    text = _with_choices_listed(message, RULES.text_limit)
    return "text", {"body": text, "preview_url": "https://" in text}


def _with_choices_listed(message: Outgoing, limit: int) -> str:
    listed = message.with_listed_choices().text
    return listed if utf16_units(listed) <= limit else message.text


def _interactive(message: Outgoing, language: str) -> Json:
    # WhatsApp refuses the whole message if two titles are the same.
    rows = [{"id": str(place), "title": title} for place, title in enumerate(dict.fromkeys(message.choices), 1)]
    return _buttons(message.text, rows) if len(rows) <= _BUTTONS else _list(message.text, rows, language)


def _with_cards(message: Outgoing, language: str) -> Json:
    first, *others = message.cards
    if not others:
        # The reply may also name what is sold out, so the button's product is named under it.
        button = {"id": tap_payload(first.tap), "title": first.label}
        return _buttons(message.text, [button]) | {"footer": {"text": shortened(first.title, _FOOTER_LIMIT)}}
    return _list(message.text, [_row(place, card) for place, card in enumerate(message.cards, 1)], language)


def _row(place: int, card: Card) -> Json:
    """The name comes again in the description, which has room for more of it."""
    price = f" · {card.price}" if card.price else ""
    return {
        "id": tap_payload(card.tap),
        "title": shortened(f"{place}. {card.title}", _ROW_TITLE_LIMIT),
        "description": shortened(card.title, _ROW_DESCRIPTION_LIMIT - utf16_units(price)) + price,
    }


def _buttons(text: str, rows: list[Json]) -> Json:
    buttons = [{"type": "reply", "reply": row} for row in rows]
    return {"type": "button", "body": {"text": text}, "action": {"buttons": buttons}}


def _list(text: str, rows: list[Json], language: str) -> Json:
    action = {"button": translate("adapters.whatsapp.choose", language), "sections": [{"rows": rows}]}
    return {"type": "list", "body": {"text": text}, "action": action}


def _template(template: PlatformTemplate) -> Json:
    content: Json = {"name": template.name, "language": {"code": template.language}}
    if template.parameters:  # a line break or a run of spaces in one is refused
        values = [{"type": "text", "text": " ".join(value.split())} for value in template.parameters]
        content["components"] = [{"type": "body", "parameters": values}]
    return content


def _is_photo(file: OutgoingFile) -> bool:
    return file.kind == "image" and file.mime_type in ("image/jpeg", "image/png") and file.size <= _IMAGE_BYTES


async def _upload(graph: Graph, number: str, file: OutgoingFile) -> str | None:
    """None for a file that WhatsApp will not take. Uploading says so at once, where a link would fail only later."""
    if file.mime_type.startswith(("image/", "audio/", "video/")) and not _is_photo(file):
        return None
    form = FormData({"messaging_product": "whatsapp", "type": file.mime_type})
    form.add_field("file", await file.read(), filename=file.filename, content_type=file.mime_type)
    try:
        return id_in(await graph.request("POST", number, "media", data=form), "id") or None
    except PlatformError as error:
        if error.failure is Failure.REJECTED:
            return None
        if error.failure is Failure.UNKNOWN_OUTCOME:  # of the upload: the message itself has not left
            raise PlatformError(Failure.RETRY, error.detail) from None
        raise
