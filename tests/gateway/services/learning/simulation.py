"""Staff accept each first suggestion, and customers buy by a seeded coin that favours one strategy."""

import asyncio
import random
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from tests.emulators.model import Answer, ModelEmulator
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
