# ruff: noqa: F811
import asyncio

from brain.knowledge.embedding import embed_document
from storage.knowledge import vectors
from storage.knowledge.changes import current_version
from tests.brain.knowledge.shop import CATALOGUE, FAQ, open_shop  # noqa: F401
from tests.emulators.model import Failure, Trickle


def embedded(model):
    texts = [text for call in model.calls("embeddings") for text in call.body["input"]]
    model.requests.clear()
    return texts


async def test_each_question_of_a_burst_has_its_own_results(open_shop, model):
    shop = await open_shop(**model.settings)
    empty = await shop.find("xin chào")
    assert empty.hits == [[]] and len(empty.vector[1]) == 2 * model.dimensions and empty.embedding_tokens
    await shop.add("a.csv", CATALOGUE)
    await shop.add("b.csv", FAQ)
    embedded(model)
    found = await shop.find("phi giao hang bn", "quan jean", "con mau den k", context="áo thun")
    assert [hits[0].chunk.answer or hits[0].chunk.product.sku for hits in found.hits] == [
        *("Phí giao hàng là 30.000đ.", "QJ-001", "QJ-001")
    ]
    assert embedded(model) == ["phí giao hàng bao nhiêu", "quần jean", "quần jean còn màu đen không"]
    assert (await shop.find("jean", embed=False)).vector is None and not embedded(model)


async def test_meaning_finds_what_shares_no_word(open_shop, model):
    shop = await open_shop(**model.settings)
    await shop.add("b.csv", FAQ)
    assert await shop.texts("refund", embed=False) == []
    model.will(lambda body: model._embed({"input": ["Có được đổi trả không?"]}), on="embeddings")
    assert "7 ngày" in (await shop.texts("refund"))[0]


async def test_only_changed_chunks_are_embedded_again(open_shop, model):
    shop = await open_shop(**model.settings)
    added = await shop.add("a.csv", CATALOGUE)
    embedded(model)
    await shop.add("a.csv", CATALOGUE.replace("150.000", "99.000").replace("ống rộng", "ống đứng"))
    [text] = embedded(model)  # a new price needs no new vector
    assert "ống đứng" in text
    await shop.library.edit(shop.tenant_id, (await shop.chunks(added))[0]["id"], {"name": "Áo phông"})
    await embed_document(shop.db, shop.library.embedder, added.document["id"])
    [text] = embedded(model)
    assert "Áo phông" in text
    await shop.library.ingest.delete(added.document)
    assert await shop.db.fetchval("SELECT count(*) FROM document_embeddings") == 0


async def test_words_carry_on_while_embeddings_fail_and_vectors_catch_up(open_shop, model):
    shop = await open_shop(**model.settings, embedding_deadline=0.1)
    model.will(Failure(404, "model_not_found"), Trickle(), on="embeddings")
    added = await shop.add("b.csv", FAQ)
    assert (added.document["status"], added.document["embedding_model"]) == ("ready", None)
    for _ in range(5):
        assert "7 ngày" in (await shop.texts("doi tra"))[0]
    assert len(model.calls("embeddings")) == 2

    [waiting] = await vectors.incomplete_documents(shop.db, shop.library.embedder.model, None)
    index = await shop.library.index(shop.id, await current_version(shop.db, shop.id))
    await embed_document(shop.db, shop.library.embedder, waiting["id"])
    cached = await shop.library.indexes.get(shop.id, await current_version(shop.db, shop.id))
    assert cached.vectors and cached.index is index
    assert await vectors.incomplete_documents(shop.db, shop.library.embedder.model, model.dimensions) == []


async def test_vectors_of_another_model_or_size_are_never_compared(open_shop, model):
    old = await open_shop(**model.settings)
    added = await old.add("b.csv", FAQ)
    for name, model.dimensions in (("newer", 64), ("newer", 32)):
        shop = await open_shop(like=old, **model.settings, embedding_model=name)
        assert await shop.texts("unheard") == []
        assert await vectors.incomplete_documents(shop.db, name, shop.library.embedder.dimensions)
        await embed_document(shop.db, shop.library.embedder, added.document["id"])
        assert await shop.texts("unheard")
        spaces = await shop.db.fetch("SELECT DISTINCT model_used, dimensions FROM document_embeddings")
        assert list(map(tuple, spaces)) == [(name, model.dimensions)]


async def test_a_large_assistant_gets_an_index_of_its_own_until_it_empties(open_shop, model):
    exact = await open_shop(**model.settings)
    large = await open_shop(like=exact, **model.settings, knowledge_hnsw_from=50)
    small = await open_shop(**model.settings)
    added = await exact.add("a.csv", "Tên,Giá\n" + "".join(f"Mẫu m{n} kiểu k{n % 7},{n + 1}00k\n" for n in range(60)))
    await small.add("b.csv", FAQ)
    name = exact.library.embedder.model

    async def indexes():
        await vectors.keep_indexes(exact.db, name, 50)
        return [row[0] for row in await exact.db.fetch("SELECT indexdef FROM pg_indexes WHERE indexdef ~ 'hnsw'")]

    [definition] = await indexes()
    assert str(exact.id) in definition and await indexes() == [definition]
    assert (await large.texts("m17 kiểu k3"))[0] == (await exact.texts("m17 kiểu k3"))[0]
    assert len(await large.texts("unheard")) == 5
    await exact.library.ingest.delete(added.document)
    assert await indexes() == []


async def test_one_build_serves_all_who_wait_and_the_cache_keeps_to_its_budget(open_shop):
    shops = [await open_shop(knowledge_cache_mb=1) for _ in range(2)]
    library = shops[0].library
    for shop in shops:
        await shop.add("a.csv", "Tên,Giá\n" + "".join(f"Mẫu {n},100k\n" for n in range(500)))
        version = await current_version(shop.db, shop.id)
        impatient = asyncio.create_task(library.index(shop.id, version))
        waiting = asyncio.gather(*(library.index(shop.id, version) for _ in range(5)))
        await asyncio.sleep(0)
        impatient.cancel()
        assert len(set(map(id, await waiting))) == 1
    assert [shop.id in library.indexes for shop in shops] == [False, True]
    assert 2**19 < library.indexes.nbytes <= 2**20
