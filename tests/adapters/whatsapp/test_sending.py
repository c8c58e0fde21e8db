import pytest

from adapters.errors import Failure
from adapters.outgoing import Chat, PlatformTemplate
from tests.adapters.meta.support import attachment, failure_of, outgoing, read


async def test_a_business_scoped_id_and_a_phone_number_each_reach_their_customer(adapter, number, customer):
    other = await number.new_customer()
    number.message(other, "Alo")
    await adapter.send(outgoing(customer, "Một"))
    await adapter.send(outgoing(number.phones[other], "Hai"))
    assert number.texts == {customer: ["Một"], other: ["Hai"]}


async def test_a_status_names_the_outbox_message(adapter, number, customer):
    message = outgoing(customer)
    wamid = await adapter.send(message)
    [receipt] = read(adapter, number.status(number.sent[0], "delivered"))
    assert (receipt.outbox_id, receipt.target, receipt.customer_id) == (message.id, wamid, customer)


@pytest.mark.parametrize(
    ("text", "choices", "shape"),
    [("Màu nào ạ?", ["Đỏ", "Đỏ", "Xanh"], "button"), ("Size nào ạ?", list("SMLX"), "list"), ("ạ" * 1025, ["Đỏ"], None)],
    ids=["buttons", "list", "too long for either"],
)
async def test_choices_go_in_the_same_message(adapter, number, customer, text, choices, shape):
    await adapter.send(outgoing(customer, text, choices=choices))
    [sent] = number.sent
    assert sent.get("interactive", {}).get("type") == shape
    assert await number.received(customer) == [text if shape else f"{text}\n• Đỏ"]


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        (attachment("image/png", url=None), "image"),
        (attachment("application/pdf", url=None), "document"),
        (attachment("image/webp"), "text"),
        (attachment("image/png", 6 * 10**6), "text"),
        (attachment("application/zip"), "text"),
    ],
)
async def test_a_file_goes_with_its_caption_or_else_as_a_link(adapter, number, customer, file, kind):
    await adapter.send(outgoing(customer, "Mẫu đây ạ", attachment=file))
    assert [sent["type"] for sent in number.sent] == [kind]
    assert await number.received(customer) == [f"Mẫu đây ạ\n{file.url}" if kind == "text" else "Mẫu đây ạ"]


async def test_a_template_reaches_a_customer_outside_the_window(adapter, number):
    customer = await number.new_customer()
    await adapter.send(
        outgoing(customer, "", by_staff=True, template=PlatformTemplate("don_hang", "vi", ["DH7\nđã gửi"]))
    )
    assert await number.received(customer) == ["don_hang DH7 đã gửi"]
    unknown = outgoing(customer, "", by_staff=True, template=PlatformTemplate("khac", "vi"))
    assert (await failure_of(adapter.send(unknown))).failure is Failure.REJECTED


@pytest.mark.parametrize(
    ("code", "failure"),
    [
        (130429, Failure.RATE_LIMITED),
        (131056, Failure.RETRY),
        (131016, Failure.RETRY),
        (0, Failure.CREDENTIALS),
        (131047, Failure.WINDOW_CLOSED),
        (131030, Failure.RECIPIENT_GONE),
        (131031, Failure.ACCOUNT),
        (131009, Failure.REJECTED),
    ],
)
async def test_errors_all_come_as_http_400_and_are_judged_by_their_codes(adapter, number, customer, code, failure):
    number.refuse_next(code)
    assert (await failure_of(adapter.send(outgoing(customer)))).failure is failure


async def test_typing_needs_the_customers_last_message(adapter, number, customer):
    [message] = read(adapter, number.message(customer, "Alo"))
    await adapter.show_typing(Chat(customer))
    await adapter.show_typing(Chat(customer, context=message.reply_context))
    assert number.typing == [message.external_id]
