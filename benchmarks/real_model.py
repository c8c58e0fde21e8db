"""Whole turns of the sample shop against a real OpenAI-compatible server, and ScapBot's own CPU time for each.

Run with `python -m benchmarks.real_model [ROUNDS]`. The server is the one that the SCAPBOT_LLM_ settings name.
"""

import asyncio
import sys
import tempfile
import time
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from brain.knowledge.library import Library
from brain.knowledge.sources import File
from brain.reply.brain import Brain
from brain.types import AssistantProfile, Decision, Message, TurnInput
from config.assistant import AssistantConfig
from config.settings import Settings, load_settings
from gateway.infra.fetching import Fetcher
from storage.accounts import tenants
from storage.assistants import assistants
from storage.db.database import Database, open_database
from storage.files import FileStore

# Each question, and whether staff will choose the reply.
QUESTIONS = [("How much is shipping?", False), ("ao so mi linen gia bao nhieu", False), ("Can I return a dress?", True)]


async def sample_assistant(db: Database, library: Library) -> AssistantProfile:
    tenant_id = await tenants.add(db, "Tiệm Mây", "owner@tiemmay.example", {})
    assert tenant_id
    assistant_id = await assistants.add(db, tenant_id, "Mây", "may", "general", {})
    assert assistant_id
    for name in ("faq.csv", "products.csv"):
        await library.ingest.add_now(tenant_id, assistant_id, File(name, (files("config.sample") / name).read_bytes()))
    version = (await assistants.get(db, assistant_id))["knowledge_version"]
    return AssistantProfile(assistant_id, tenant_id, "Tiệm Mây", AssistantConfig(), version)


def show(question: str, decision: Decision) -> None:
    tokens = ", ".join(f"{usage.input_tokens} in and {usage.output_tokens} out" for usage in decision.usage)
    estimate = decision.context.token_count if decision.context else 0
    print(f"{question}\n  {decision.handoff or 'reply'}, confidence {decision.confidence}, {decision.generation_ms} ms")
    print(
        f"  tokens: {tokens} (estimated {estimate} in)\n  suggestions: {decision.suggestions}\n  flag: {decision.flag}"
    )


async def run(settings: Settings, rounds: int) -> None:
    async with open_database(settings) as db:
        fetcher = Fetcher(allow_private=False)
        library = Library(db, FileStore(settings), settings, fetcher.fetch)
        brain = Brain(settings, db, library)
        print("Model check:", await brain.check_model() or "passed")
        assistant = await sample_assistant(db, library)

        async def ask(question: str, for_staff: bool) -> Decision:
            return await brain.decide(
                TurnInput(assistant, [Message("customer", question)], [], datetime.now(UTC), for_staff)
            )

        for question, for_staff in QUESTIONS:
            show(question, await ask(question, for_staff))
        if rounds:
            started = time.process_time()
            for _ in range(rounds):
                await asyncio.gather(*(ask(*question) for question in QUESTIONS))
            print(f"CPU for a turn: {(time.process_time() - started) * 1000 / rounds / len(QUESTIONS):.2f} ms")
        for part in (brain, library, fetcher):
            await part.close()


def main() -> None:
    settings = load_settings()
    if not (settings.llm_base_url or settings.llm_api_key):
        sys.exit("Set SCAPBOT_LLM_BASE_URL or SCAPBOT_LLM_API_KEY.")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # under root, the database runs as another user
        scratch = {"home": Path(folder) / "home", "database_url": None, "files_url": None}
        asyncio.run(run(settings.model_copy(update=scratch), int(sys.argv[1]) if sys.argv[1:] else 0))


if __name__ == "__main__":
    main()
