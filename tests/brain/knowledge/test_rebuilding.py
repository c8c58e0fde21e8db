# ruff: noqa: F811
"""An index that is built on an earlier one must be as good as new."""

from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import uuid4
from zoneinfo import ZoneInfo

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.catalogue.variant import DatedPrice, Variant
from brain.documents.content import Chunk
from brain.knowledge.embedding import embed_document
from brain.knowledge.hits import IndexEntry
from brain.knowledge.index import Index, Match
from brain.knowledge.reloading import reloaded
from brain.knowledge.vector_search import ExactVectors
from brain.matching.matchers import matchers_of
from brain.orders.live_catalogue import LiveCatalogue
from brain.orders.sale import Sale
from storage.knowledge import vectors
from tests.brain.knowledge.shop import CATALOGUE, FAQ, open_shop  # noqa: F401

WORDS = ["dâu", "đậu", "dau", "bảo", "báo", "hành", "áo", "warranty", "ship", "ip15", "at01", "12", "–"]
phrases = st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join)


def entry(chunk):
    return IndexEntry(uuid4(), uuid4(), "", chunk)


def faq(questions, answer):
    return entry(Chunk("\n".join([*questions, answer]), "faq", questions=questions, answer=answer))


def product(name, sku=None, stock=None):
    return entry(Chunk(f"Tên: {name}\nTồn kho: {stock}", "product", product=Variant(name, sku, stock=stock)))


entries = st.one_of(
    phrases.map(Chunk).map(entry),
    st.builds(faq, st.lists(phrases, min_size=1, max_size=3), phrases),
    st.builds(product, phrases, st.sampled_from([None, "AT-01", "IP15"])),
)


@settings(max_examples=300, deadline=None)
@given(st.data())
def test_it_finds_the_same_as_a_new_index_after_any_changes(data):
    index = None
    for _ in range(4):
        kept = [each for each in (index.entries if index else []) if data.draw(st.integers(0, 3)) < 3]
        now = data.draw(st.permutations(kept + data.draw(st.lists(entries, max_size=4))))
        index, new = Index(now, earlier=index), Index(now)
        for question in [*WORDS, "waranty", "baohanh", *(each.chunk.text for each in now)]:
            found, wanted = index.match(question), new.match(question)
            np.testing.assert_allclose(found.scores, wanted.scores, rtol=1e-6)
            assert (found.strength, found.named) == (wanted.strength, wanted.named)
            assert index.knows(question) == new.knows(question)


def test_accents_come_only_from_what_is_there_now():
    kept, gone = entry(Chunk("sữa tươi và bánh mì nóng giòn")), entry(Chunk("chè đậu"))
    index = Index([kept, gone])
    assert index.restore_accents("che dau") == "chè đậu"
    assert Index([kept], earlier=index).restore_accents("che dau sua") == "che dau sữa"
    assert Index([entry(Chunk("chè dâu")), kept], earlier=index).restore_accents("che dau") == "chè dâu"


def test_words_that_are_gone_do_not_pile_up():
    kept, index = entry(Chunk("áo thun")), None
    for round in range(100):
        index = Index([kept, entry(Chunk(" ".join(str(100 * round + n) for n in range(100))))], earlier=index)
    assert index.nbytes < 4 * Index(index.entries).nbytes


async def test_the_matchers_follow_each_change():
    shipping, hours, shirt = faq(["Phí ship?"], "30k"), faq(["Mấy giờ mở cửa?"], "8h"), product("Áo thun")
    first = await matchers_of(index := Index([shipping, hours, shirt]))
    second = await matchers_of(index := Index([faq(["Phí ship?"], "40k"), hours, shirt], earlier=index))
    assert second.catalogue is first.catalogue
    assert [match.entry.answer for match in second.faq.match("phí ship")] == ["40k"]
    third = await matchers_of(Index([hours, faq(["Có chỗ đậu xe không?"], "8h")], earlier=index))
    assert third.faq.match("có chỗ đậu xe không")[0].entry.answer == "8h"
    assert second.catalogue.look_up("áo thun") and not third.catalogue.look_up("áo thun")


def test_stock_is_followed_across_indexes_that_share_a_product():
    shirt, twin = product("Áo thun", stock=5), product("Áo thun", stock=5)

    def shown(index, loaded, available):
        sale = Sale(None, UTC, available=available, loaded=loaded)
        index.shared_instance(LiveCatalogue).follow(index, sale, datetime.now(UTC))
        return shirt.chunk.product.stock, shirt.chunk.text.split()[-1]

    old = Index([shirt])
    assert shown(old, 1, {shirt.chunk_id: 3}) == (3, "3")
    new = Index([shirt, twin], earlier=old)
    assert len(new) == 1
    assert shown(old, 2, {shirt.chunk_id: 2}) == (2, "2")
    assert shown(new, 1, {shirt.chunk_id: 3}) == (2, "2")
    assert shown(new, 4, {}) == (5, "5")
    assert shown(old, 3, {shirt.chunk_id: 1}) == (5, "5")


async def test_only_changed_chunks_are_loaded_again(open_shop):
    shop = await open_shop()
    prices, answers = await shop.add("a.csv", CATALOGUE), await shop.add("b.csv", FAQ)
    edited, removed, *others = [chunk["id"] for chunk in await shop.chunks(prices)]
    old = await reloaded(shop.db, shop.id, None, accents=False)
    await shop.library.edit(shop.tenant_id, edited, {"price": Decimal(1000)})
    await shop.library.edit(shop.tenant_id, removed, None)
    await shop.db.execute("UPDATE documents SET title = 'Hỏi đáp' WHERE id = $1", answers.document["id"])

    new = await reloaded(shop.db, shop.id, old, accents=False)
    assert new.entries == (await reloaded(shop.db, shop.id, None, accents=False)).entries
    assert new.entries[new.places[edited]].chunk.product.price == 1000 and removed not in new.places
    assert others and [each.chunk_id for each in new.entries if any(each is held for held in old.entries)] == others


async def test_another_process_drops_a_deleted_document_at_once_and_keeps_the_rest(open_shop):
    shop = await open_shop()
    other = await open_shop(like=shop)
    await shop.add("a.csv", CATALOGUE)
    answers = await shop.add("b.csv", FAQ)
    [[before, *_]] = (await other.find("quan jean")).hits
    assert "7 ngày" in (await other.texts("doi tra"))[0]
    await shop.library.ingest.delete(answers.document)
    assert not any("7 ngày" in text for text in await other.texts("doi tra"))
    assert (await other.find("quan jean")).hits[0][0].chunk is before.chunk


async def test_only_changed_vectors_are_loaded_again(open_shop, model):
    shop = await open_shop(**model.settings)
    prices = await shop.add("a.csv", CATALOGUE)
    await shop.add("b.csv", FAQ)
    space, _ = await vectors.newest_space(shop.db, shop.id, shop.library.embedder.model)
    old = ExactVectors(space, await reloaded(shop.db, shop.id, None, accents=True), await vectors.load(shop.db, space))
    edited, removed, *_ = [chunk["id"] for chunk in await shop.chunks(prices)]
    await shop.library.edit(shop.tenant_id, edited, {"name": "Nón lá"})
    await shop.library.edit(shop.tenant_id, removed, None)
    await embed_document(shop.db, shop.library.embedder, prices.document["id"])

    index, rows = await reloaded(shop.db, shop.id, None, accents=True), await vectors.load(shop.db, space, old.held)
    assert [row[0] for row in rows if row[2]] == [edited]
    merged, new = ExactVectors(space, index, rows, old), ExactVectors(space, index, await vectors.load(shop.db, space))
    question, match = (await shop.library.embedder.embed(["nón lá"])).vectors[0], Match(np.zeros(len(index)), 0, [])
    near = await merged.nearness(question, match)
    assert near.argmax() == index.places[edited] and near.tolist() == (await new.nearness(question, match)).tolist()


def test_a_sale_price_holds_on_its_days_in_the_shops_zone():
    sale = DatedPrice(Decimal(80_000), date(2027, 1, 10), date(2027, 1, 11))
    shirt = entry(Chunk("Áo", "product", product=Variant("Áo", price=Decimal(100_000), currency="VND", sale=sale)))
    index, selling = Index([shirt]), Sale(None, ZoneInfo("Asia/Ho_Chi_Minh"))
    for moment, price in [("09T16:59", 100), ("09T17:00", 80), ("11T16:59", 80), ("11T17:00", 100)]:
        index.shared_instance(LiveCatalogue).follow(index, selling, datetime.fromisoformat(f"2027-01-{moment}Z"))
        assert shirt.chunk.product.price == price * 1000
    assert "100.000đ" in shirt.chunk.text and "80.000" not in shirt.chunk.text
