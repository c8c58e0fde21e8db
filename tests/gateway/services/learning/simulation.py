"""A seeded simulation: does the strategy that sells come to lead the suggestions?

Run with `python -m benchmarks.simulation [--seed N] [--plot FILE.svg]`. The gateway and its database are real. Viber
and the model are emulators, staff always accept the first suggestion, and customers buy by a coin that favours one
strategy.
"""

import argparse
import asyncio
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import uvloop

from config.settings import Settings
from tests.emulators import viber
from tests.emulators.model import Answer, ModelEmulator, running_model
from tests.harness import Gateway, received, say

QUESTION = "Cái này giá bao nhiêu vậy shop?"
DAYS, CUSTOMERS_A_DAY = 20, 25  # the learning job runs after each day
BUYING_AFTER_BEST, BUYING_OTHERWISE = 0.35, 0.1
LEAST_GAIN = 1.5


@dataclass
class Run:
    best: str
    leads: list[str]  # the strategy of each conversation's first suggestion
    sales: list[bool]

    @property
    def last_leader(self) -> str:
        return Counter(self.leads[-CUSTOMERS_A_DAY:]).most_common(1)[0][0]


def obedient(strategies: dict[str, str]) -> Any:
    """A model that follows each approach in its prompt, and names it in the reply."""

    def answer(body: dict[str, Any]) -> Answer:
        asked = re.findall(r"^- For the [\w ]+: (.+)$", body["messages"][0]["content"], re.M)
        first, *others = (strategies[strategy] for strategy in asked)
        return Answer(first, alternatives=others, intent="price")

    return answer


async def simulate(
    gateway: Gateway, platform: Any, model: ModelEmulator, best_place: int, *, learning: bool, seed: int
) -> Run:
    """`best_place` is where the strategy that sells stands among the three suggestions of day one, from 0."""
    shop, account = await gateway.sign_up(), platform.new_account()
    await shop.connect("viber", account, ai_mode_enabled=False, send_rate=0)
    starters = await shop.items(f"{shop.assistant}/patterns")
    model.default = obedient({pattern["strategy"]: pattern["pattern_key"].replace("_", " ") for pattern in starters})

    await shop.configure(learning=False)
    await say(account, probe := await account.new_customer(), QUESTION)
    await gateway.settle()
    run = Run((await shop.suggestions(probe))[0]["suggestions"][best_place], [], [])
    await shop.configure(learning=learning)

    async def serve(customer: str, conversation_id: str) -> tuple[str, bool]:
        path = f"/conversations/{conversation_id}"
        (offered,) = await shop.items(f"{path}/suggestions")
        await shop.post(f"/suggestions/{offered['id']}/feedback", {"action": "accepted"})
        (heard,) = await received(account, customer, 1)
        buys = random.Random(customer).random() < (BUYING_AFTER_BEST if heard == run.best else BUYING_OTHERWISE)
        if buys:
            await shop.post(f"{path}/outcomes", {"type": "order_completed", "outcome_id": customer, "value": 300_000})
        return heard, buys

    for day in range(DAYS):
        customers = [f"seed{seed}-day{day}-{number}=" for number in range(CUSTOMERS_A_DAY)]
        account.users |= {customer: {"id": customer, "name": "Khách", "api_version": 10} for customer in customers}
        await asyncio.gather(*(say(account, customer, QUESTION) for customer in customers))
        await gateway.settle()
        newest = await shop.get(f"{shop.assistant}/conversations", params={"limit": CUSTOMERS_A_DAY})
        ids = {conversation["contact"]["external_id"]: conversation["id"] for conversation in newest["items"]}
        for heard, buys in await asyncio.gather(*(serve(customer, ids[customer]) for customer in customers)):
            run.leads.append(heard)
            run.sales.append(buys)
        await shop.post(f"{shop.assistant}/learn")
        model.requests.clear()
    return run


def plot(runs: dict[str, Run]) -> str:
    """Conversion so far, against conversations."""
    total = DAYS * CUSTOMERS_A_DAY
    drawn = [
        '<rect width="640" height="280" fill="#fff"/>',
        '<text x="50" y="18">Conversion so far (simulation)</text>',
    ]
    for percent in range(0, 41, 10):
        y = 240 - 5 * percent
        drawn.append(
            f'<path d="M50 {y}H450" stroke="#ddd"/><text x="44" y="{y + 4}" text-anchor="end">{percent}%</text>'
        )
    drawn += [
        f'<text x="{50 + 400 * n // total}" y="256" text-anchor="middle">{n}</text>' for n in range(0, total + 1, 100)
    ]
    drawn.append('<text x="250" y="274" text-anchor="middle">conversations</text>')
    for place, (name, run) in enumerate(runs.items()):
        colour = ("#0b62c4", "#c2570c", "#777")[place]
        counts = range(CUSTOMERS_A_DAY, total + 1, CUSTOMERS_A_DAY)
        points = " ".join(f"{50 + 400 * n // total},{240 - 500 * mean(run.sales[:n]):.0f}" for n in counts)
        drawn.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        drawn.append(f'<text x="460" y="{90 + 20 * place}" fill="{colour}">{name}</text>')
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 280" font-family="sans-serif" font-size="12">'
    return "\n".join([opening, *drawn, "</svg>\n"])


async def measure(home: Path, seed: int) -> list[tuple[Run, Run]]:
    """With learning and without, for the second and then the third suggestion of day one as the best."""
    platform = viber.Emulator()
    await platform.start()
    async with running_model() as model:
        gateway = await Gateway.start(Settings(_env_file=None, home=home), **platform.settings, **model.settings)
        try:
            runs = [
                await simulate(gateway, platform, model, place, learning=learning, seed=seed)
                for place in (1, 2)
                for learning in (True, False)
            ]
        finally:
            await gateway.stop()
            await platform.stop()
    return list(zip(runs[::2], runs[1::2], strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        pairs = uvloop.run(measure(Path(folder) / "home", options.seed))
    for on, off in pairs:
        print(
            f"Best: {on.best}. Leading at the end: {on.last_leader}, of {len(set(on.leads))} strategies tried. "
            f"Conversion {mean(on.sales):.1%} with learning, {mean(off.sales):.1%} without: "
            f"{sum(on.sales) / sum(off.sales):.2f} times."
        )
    if options.plot:
        (second, off), (third, _) = pairs
        curves = {"learning, 2nd strategy sells": second, "learning, 3rd strategy sells": third, "learning off": off}
        options.plot.write_text(plot(curves))
    return int(any(on.last_leader != on.best or sum(on.sales) < LEAST_GAIN * sum(off.sales) for on, off in pairs))


if __name__ == "__main__":
    sys.exit(main())
