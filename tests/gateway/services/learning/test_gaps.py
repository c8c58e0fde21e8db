from tests.emulators.base import eventually
from tests.emulators.model import Answer
from tests.harness import ask

WRAPPING, PARKING = "Shop có gói quà không?", "Có chỗ đậu ô tô không?"


async def asked(desk, *texts):
    """Each by a customer of its own."""
    for text in texts:
        await ask(desk.bot, customer := await desk.bot.new_customer(), text)
    return customer


async def listed(desk, **query):
    return (await desk.shop.get(f"{desk.shop.assistant}/gaps", params=query))["items"]


async def test_one_approval_teaches_what_staff_replied(desk):
    await asked(desk, PARKING, "shop co goi qua ko", "Phí ship bao nhiêu?", WRAPPING)
    customer = await asked(desk, "Mình tên là Hoa, sđt 0901234567. Có gói quà k ạ?")
    await desk.shop.reply(customer, "Dạ chị Hoa, phí gói quà là 15.000đ ạ. Em sẽ gọi 0901234567 nhé.")
    first, second = await desk.shop.items(f"{desk.shop.assistant}/gaps")
    assert (first["count"], first["answer"]) == (3, "Dạ chị, phí gói quà là 15.000đ ạ.")
    assert "Hoa" not in str(first) and "0901234567" not in str(first)
    assert (second["count"], second["question"], second["answer"]) == (1, PARKING, None)
    assert "15.000" not in str(await desk.shop.post(f"{desk.shop.assistant}/search", {"query": WRAPPING}))

    await desk.shop.post(f"/gaps/{first['id']}/approve")
    await desk.shop.post(f"/gaps/{first['id']}/approve", expect=409)
    assert await desk.ask("co goi qua khong shop") == first["answer"]
    await desk.shop.post(f"/gaps/{second['id']}/approve", expect=400)
    await desk.shop.post(f"/gaps/{second['id']}/approve", {"answer": "Dạ có bãi xe bên cạnh ạ."})
    assert await desk.ask(PARKING) == "Dạ có bãi xe bên cạnh ạ."
    assert await listed(desk) == []


async def test_a_proposal_that_nobody_saw_is_not_approved(desk):
    customer = await asked(desk, WRAPPING)
    (gap,) = await listed(desk)
    await desk.shop.reply(customer, "Dạ có ạ, phí 15.000đ.")
    assert (await desk.shop.post(f"/gaps/{gap['id']}/approve", expect=409))["error"]["code"] == "proposal_changed"
    await (await desk.gateway.sign_up()).post(f"/gaps/{gap['id']}/approve", expect=404)
    await (await desk.shop.invite("agent")).post(f"/gaps/{gap['id']}/approve", expect=403)


async def test_a_gap_leaves_while_dismissed_or_answered(desk):
    await asked(desk, WRAPPING, PARKING)
    parking, wrapping = await listed(desk)
    await desk.shop.post(f"/gaps/{parking['id']}/dismiss")
    await asked(desk, "co cho dau o to k")
    await desk.shop.teach({WRAPPING: "Dạ có ạ."})
    assert await listed(desk) == []
    assert [gap["count"] for gap in await listed(desk, status="dismissed")] == [2]

    await desk.shop.post(f"/gaps/{parking['id']}/restore")
    (document,) = await desk.shop.items(f"{desk.shop.assistant}/documents")
    await desk.shop.delete(f"/documents/{document['id']}")
    assert [gap["id"] for gap in await desk.shop.items(f"{desk.shop.assistant}/gaps")] == [
        parking["id"],
        wrapping["id"],
    ]
    await desk.gateway.db.execute("DELETE FROM contacts")
    assert await listed(desk) == []


async def test_a_gap_leaves_when_the_model_can_answer_from_prose(model_desk):
    model_desk.model.will(Answer("Em chưa rõ ạ.", confidence=0.1))
    await asked(model_desk, WRAPPING)
    assert len(await listed(model_desk)) == 1
    await model_desk.shop.upload("Mọi đơn đều được gói quà bằng giấy kraft.".encode(), "qua.txt")

    async def is_gone():
        return not await listed(model_desk)

    await eventually(is_gone)
    calls = len(model_desk.model.calls())
    await model_desk.shop.teach({"Wifi?": "Mật khẩu ở quầy."})
    assert (await listed(model_desk), len(model_desk.model.calls())) == ([], calls)


async def test_an_edited_gap_is_taught_and_returns_when_its_answer_is_deleted(desk):
    await asked(desk, "Chào shop! Có gói quà không? Mình là Hương")
    (gap,) = await listed(desk)
    assert (gap["kind"], gap["question"]) == ("faq", "Có gói quà không?")
    edited = {"question": "Có đóng hộp để biếu không?", "answer": "Dạ có ạ."}
    taught = await desk.shop.post(f"/gaps/{gap['id']}/approve", edited)
    assert await desk.ask(edited["question"]) == "Dạ có ạ."
    await desk.shop.teach({"Wifi?": "Mật khẩu ở quầy."})
    assert await listed(desk) == []
    await desk.shop.post(f"/gaps/{gap['id']}/approve", edited, expect=409)

    await desk.shop.delete(f"/chunks/{taught['chunk_id']}")
    assert [(one["id"], one["question"]) for one in await listed(desk)] == [(gap["id"], gap["question"])]
    await desk.shop.post(f"/gaps/{gap['id']}/approve", {"answer": "Dạ có ạ."})
    assert await listed(desk) == []


async def test_stock_and_prices_are_left_to_the_catalogue(desk):
    for text in ("cái này còn không?", "Nồi chiên Philips giá bao nhiêu?"):
        await desk.shop.reply(await asked(desk, text), "Dạ hết rồi ạ")
    (gap,) = await listed(desk)
    assert (gap["kind"], gap["question"], gap["answer"]) == ("catalogue", "Nồi chiên Philips giá bao nhiêu?", None)
    await desk.shop.post(f"/gaps/{gap['id']}/approve", expect=400)
    await desk.shop.upload("Tên sản phẩm,Giá\nNồi chiên Philips,1990000\n".encode(), "hang.csv")
    assert await listed(desk) == []
