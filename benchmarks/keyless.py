"""How often keyless mode answers, and how often it is right, beside a BM25 margin.

python -m benchmarks.keyless [SHOPS.toml ...] [--show] [--foreign QUESTIONS.jsonl ...]
"""

import argparse
import asyncio
import json
import time
from collections.abc import Iterable
from pathlib import Path

from brain.text.signals import read_signals
from tests.datasets import DATA
from tests.datasets.keyless import Outcome, ask, load_shops

MARGINS = (0.3, 0.5, 0.7)


def report(name: str, outcomes: list[Outcome], sent: Iterable[str | None]) -> None:
    verdicts = [answer == outcome.wanted for outcome, answer in zip(outcomes, sent, strict=True) if answer]
    answerable = sum(outcome.wanted is not None for outcome in outcomes)
    right = sum(verdicts)
    print(
        f"  {name:18} sent {len(verdicts):4}, right {right:4}: precision {right / max(len(verdicts), 1):6.1%},"
        f" coverage {right / max(answerable, 1):6.1%} of answerable, {len(verdicts) / len(outcomes):6.1%} of all sent"
    )


async def measure(path: Path, foreign: list[Path], show: bool) -> None:
    shops = load_shops(path)
    outcomes = [await ask(shop.index, *message) for shop in shops for message in shop.messages]
    print(f"{path.name}: {len(outcomes)} messages, {sum(not outcome.wanted for outcome in outcomes)} unanswerable")
    report("keyless", outcomes, (outcome.sent for outcome in outcomes))
    for margin in MARGINS:
        report(f"BM25 margin {margin}", outcomes, (one.nearest if one.margin >= margin else None for one in outcomes))
    for outcome in outcomes if show else ():
        if outcome.sent != outcome.wanted:
            print(f"    {'WRONG' if outcome.sent else 'missed'}: {outcome.message} -> {outcome.sent or ''}")
    for file in foreign:
        questions = [json.loads(line)["question"] for line in file.read_text(encoding="utf-8").splitlines()]
        answered = [bool((await ask(shop.index, question, None)).sent) for shop in shops for question in questions]
        print(f"  {file.name}: answered {sum(answered)} of {len(answered)} questions on other subjects")

    messages = [(shop.index, message) for shop in shops for message, _ in shop.messages]
    started = time.process_time()
    for _, message in messages * 10:
        read_signals([message])
    print(f"  read_signals: {(time.process_time() - started) / len(messages) / 10 * 1e6:.0f} µs of CPU a message")
    started = time.process_time()
    for index, message in messages:
        await ask(index, message, None)
    print(f"  signals, search and answer: {(time.process_time() - started) / len(messages) * 1e6:.0f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="*", type=Path, default=sorted(DATA.glob("keyless-*.toml"), reverse=True))
    parser.add_argument("--show", action="store_true", help="list each wrong and missed answer")
    parser.add_argument("--foreign", nargs="*", type=Path, default=[], help='JSON Lines of {"question": ...}')
    arguments = parser.parse_args()
    for path in arguments.shops:
        asyncio.run(measure(path, arguments.foreign, arguments.show))


if __name__ == "__main__":
    main()
