from config.patterns import starter_files

STRATEGIES = {pattern.key: pattern.strategy.vi for pattern in starter_files()["beauty"].patterns}
PAIN = "Làm cái đó có đau không?"


async def test_a_pattern_steers_only_its_own_trade_and_intent(start_gateway, model):
    shop = await (await start_gateway(**model.settings)).sign_up(industry="beauty")

    async def steering(text):
        await shop.post(f"{shop.assistant}/chat", {"messages": [{"role": "user", "content": text}]})
        return [key for key, strategy in STRATEGIES.items() if strategy in model.calls()[-1].prompt]

    await shop.teach({"Có serum không?": "Dạ có serum và kem dưỡng ạ."})
    assert await steering("Kiện của tôi giờ đang nằm đâu rồi, rất cần") == []
    assert await steering(PAIN) == []
    assert await steering("Cho mình đổi trả") == ["seal_intact"]

    await shop.teach({"Có triệt lông không?": "Dạ có, mình đặt lịch trước nhé."})
    assert await steering(PAIN) == ["comfort_worry"]
    assert await steering("Kiện của tôi giờ đang nằm đâu rồi, rất cần") == []

    (document,) = await shop.items(f"{shop.assistant}/documents")
    await shop.delete(f"/documents/{document['id']}")
    assert await steering(PAIN) == []
    await shop.patch(f"{shop.assistant}/patterns/comfort_worry", {"is_pinned": True})
    assert await steering(PAIN) == ["comfort_worry"]
