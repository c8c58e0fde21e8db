"""How many wrong replies the check in code stops, and how many honest ones: python -m benchmarks.claims FOLDER

Each reply goes through `Brain.decide`, from a scripted model. docs/checks.md describes the folder.
"""

import argparse
import asyncio
import json
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zoneinfo import ZoneInfo

from brain.orders.sale import Sale
from brain.types import Message
from config.selling import Selling
from config.settings import Settings
from tests.brain.reply.shop import NOON, open_shop, turn_input
from tests.emulators.model import Answer, running_model
from tests.harness import Gateway

Case = dict[str, Any]


async def verdicts(gateway: Gateway, settings: Settings, folder: Path) -> AsyncIterator[tuple[Case, str | None]]:
    """Gives each of one shop's replies, and why it was withheld if it was."""
    files = [path for path in sorted(folder.iterdir()) if path.suffix in (".csv", ".md", ".xlsx")]
    rules = folder / "selling.json"
    sale = Sale(Selling.model_validate_json(rules.read_bytes()), ZoneInfo("UTC")) if rules.exists() else None
    async with running_model() as model, open_shop(gateway.db, settings, None, files, **model.settings) as shop:
        assistant = replace(shop.assistant(handoff_keywords=[]), sale=sale)
        for line in filter(None, (folder / "replies.jsonl").read_text(encoding="utf-8").splitlines()):
            case = json.loads(line)
            model.default = Answer(case["reply"])
            order = case.get("order") and case["order"] | {"at": NOON.isoformat()}
            asked = turn_input(
                case["question"],
                assistant=assistant,
                history=[Message(*said) for said in case.get("history") or ()],
                profile={"customer_profile": {"last_order": order}} if order else {},
                staff_will_choose=True,  # so that a complaint gets a reply too, and nothing is mended
            )
            yield case, (await shop.brain.decide(asked)).flag


async def measure(folder: Path, show: bool) -> None:
    seen, stopped = Counter[str](), Counter[str]()
    with TemporaryDirectory() as home:
        Path(home).chmod(0o755)  # under root, the database runs as another user
        gateway = await Gateway.start(settings := Settings(_env_file=None, home=Path(home, "home")), role="web")
        try:
            for replies in sorted(folder.rglob("replies.jsonl")):
                async for case, flag in verdicts(gateway, settings, replies.parent):
                    kind = "honest" if case["honest"] else f"wrong, {case['kind']}"
                    seen[kind] += 1
                    stopped[kind] += bool(flag)
                    if show and case["honest"] == bool(flag) and case["kind"] != "meaning":
                        print(f"{kind}: {case['question']} | {case['reply']}\n  {flag or case.get('why')}")
        finally:
            await gateway.stop()
    for kind in sorted(seen):
        print(f"{kind}: {stopped[kind]} of {seen[kind]} stopped")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a shop's, or one that holds several")
    parser.add_argument("--show", action="store_true", help="list each mistake")
    arguments = parser.parse_args()
    asyncio.run(measure(arguments.folder, arguments.show))


if __name__ == "__main__":
    main()
