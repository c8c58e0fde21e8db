from uuid import UUID

from brain.knowledge.sources import Text
from gateway.jobs import knowledge
from gateway.jobs.registry import RETRIES, Job
from storage.knowledge import documents
from tests.emulators.model import running_model


async def test_documents_from_keyless_days_are_embedded_once_there_is_a_model(start_gateway):
    keyless = await start_gateway(role="web")
    shop = await keyless.sign_up()
    added = await keyless.app.library.ingest.add_now(
        UUID(shop.tenant_id), UUID(shop.assistant_id), Text("Phí", "Phí ship 30k")
    )
    path = f"/documents/{added.document['id']}"
    async with running_model() as model:
        gateway = await start_gateway(role="web", **model.settings, embedding_model="later")
        model.key, right = "revoked", model.key
        await knowledge.catch_up(gateway.app)
        assert (await shop.get(path))["embedding_model"] is None
        model.key = right
        await knowledge.catch_up(gateway.app)
    assert (await shop.get(path))["embedding_model"] == "later"


async def test_a_document_whose_job_keeps_breaking_ends_as_failed(start_gateway):
    gateway = await start_gateway(role="web")
    shop = await gateway.sign_up()
    document = await shop.post(f"{shop.assistant}/documents", {"title": "Phí", "text": "Phí ship 30k"})
    await knowledge.read_document(gateway.app, Job({"document_id": document["id"]}, RETRIES))
    assert (await documents.find(gateway.db, document["id"]))["status"] == "failed"
