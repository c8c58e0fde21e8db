"""How often search finds the passage that a question was written from.

    python -m benchmarks.recall FOLDER [--collection xquad-vi] [--embeddings http://127.0.0.1:8089/v1]

Each passage is ingested as a document of its own, titled only by its id.
"""

import argparse
import asyncio
import unicodedata
from pathlib import Path
from uuid import UUID

import numpy as np

from benchmarks.bookcase import bookcase, collection
from brain.knowledge.hits import Hit
from brain.knowledge.index import Match
from brain.knowledge.library import Library
from brain.knowledge.sources import Text
from storage.knowledge.changes import current_version

BATCH = 64


def without_diacritics(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.replace("đ", "d").replace("Đ", "D"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


async def search(library: Library, assistant: UUID, version: int, method: str, asked: list[str]) -> list[list[Hit]]:
    if method != "dense only":
        found = await asyncio.gather(*(library.find(assistant, version, [q], embed=method == "hybrid") for q in asked))
        if method == "hybrid" and not all(findings.vector for findings in found):
            raise SystemExit("The embeddings API failed.")
        return [findings.hits[0] for findings in found]
    # The same vectors, with each question embedded as it was typed.
    cached = await library.indexes.get(assistant, version)
    assert library.embedder and cached.vectors
    no_words = Match(np.zeros(len(cached.index)), 0, [])
    vectors = (await library.embedder.embed(asked)).vectors
    return [cached.index.best(await cached.vectors.nearness(vector, no_words), [], 5) for vector in vectors]


async def measure(options: argparse.Namespace) -> None:
    passages, questions = collection(options.folder, options.collection)
    settings = {"embedding_base_url": options.embeddings, "embedding_model": options.model, "embedding_deadline": 120}
    async with bookcase() as case, case.library(**settings) as library:
        assistant, documents = await case.assistant(), {}
        for passage in passages:
            documents[passage["id"]] = (await case.add(library, assistant, Text(passage["id"], passage["text"])))["id"]
        version = await current_version(case.db, assistant)
        wanted = [documents[question["passage_id"]] for question in questions]
        print(f"{options.collection}: {len(passages)} passages, {len(questions)} questions; recall@1 / recall@5 in %")
        print(f"{'':12}{'as written':>16}{'no diacritics':>16}")
        for method in ["keyless", "hybrid", "dense only"] if options.embeddings else ["keyless"]:
            cells = []
            for typed in (str, without_diacritics):
                asked, found = [typed(question["question"]) for question in questions], []
                for start in range(0, len(asked), BATCH):
                    found += await search(library, assistant, version, method, asked[start : start + BATCH])
                right = [[hit.document_id == want for hit in hits] for hits, want in zip(found, wanted, strict=True)]
                cells.append(" / ".join(f"{100 * np.mean([any(r[:k]) for r in right]):.1f}" for k in (1, 5)))
            print(f"{method:12}{cells[0]:>16}{cells[1]:>16}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--collection", default="xquad-vi")
    parser.add_argument("--embeddings", help="the base URL of an OpenAI-compatible API that needs no key")
    parser.add_argument("--model", default="paraphrase-multilingual-MiniLM-L12-v2")
    asyncio.run(measure(parser.parse_args()))
