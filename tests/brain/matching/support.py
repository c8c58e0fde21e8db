from datetime import UTC, datetime
from decimal import Decimal
from uuid import uuid4

from brain.catalogue.describing import describe
from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.knowledge.hits import Findings, IndexEntry
from brain.knowledge.index import Index
from brain.matching.answer import answer_keyless
from brain.matching.catalogue import Catalogue
from brain.matching.order_request import read_order
from brain.text.signals import read_signals
from brain.types import AssistantProfile, Message, TurnInput
from config.assistant import AssistantConfig


def faq(answer, *questions, image_url=None):
    return Chunk("\n".join([*questions, answer]), "faq", questions=list(questions), answer=answer, image_url=image_url)


def product(name, price, *, variant=None, stock=5, sku=None, currency="VND", image_url=None, **fields):
    sold = Variant(name, sku, variant, price and Decimal(price), stock, image_url, currency=currency, **fields)
    return Chunk(describe(sold), "product", product=sold)


def shop(*chunks):
    return Index(
        IndexEntry(uuid4(), uuid4(), "Shop", chunk, key=uuid4().hex if chunk.product else "") for chunk in chunks
    )


async def draft(index, *messages, history=(), templates=(), config=None, **turn_input):
    burst = [Message("customer", message) if isinstance(message, str) else message for message in messages]
    texts = [said.text for said in burst]
    assistant = AssistantProfile(uuid4(), uuid4(), "Mây", config or AssistantConfig(), 1)
    told = TurnInput(assistant, burst, [Message(*said) for said in history], datetime.now(UTC), **turn_input)
    findings = Findings([index.search(text) for text in texts])
    return await answer_keyless(told, read_signals(texts), index, findings, templates)


async def sent(index, *messages, **turn_input):
    """What the customer gets under the default threshold."""
    drafted = await draft(index, *messages, **turn_input)
    return drafted.reply if drafted.confidence >= AssistantConfig().confidence_threshold else None


def ordered(index, text, standing=()):
    catalogue = Catalogue([entry for entry in index.entries if entry.chunk.product])
    return read_order(text, catalogue, None, list(standing), "VND")
