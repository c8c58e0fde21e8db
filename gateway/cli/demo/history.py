"""Inventing the month from config/sample/history.toml. The same seed gives the same month."""

import csv
import random
from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal
from importlib.resources import files
from uuid import UUID, uuid4

from brain.orders.draft import OrderLine
from brain.orders.pricing import work_out
from config.patterns import DIRECT, starter_files
from config.selling import Selling
from gateway.cli.demo.chat import Json, SampleChat
from storage.operations.sample import Rows

DAYS = 30


def _table(name: str) -> list[list[str]]:
    return list(csv.reader(files("config.sample").joinpath(name).read_text(encoding="utf-8").splitlines(True)))[1:]


def _dong(amount: Decimal | None) -> str:
    return f"{amount:,.0f}đ".replace(",", ".")


class SampleHistory:
    def __init__(self, script: Json, selling: Selling, platform: Json, staff_id: UUID, now: datetime) -> None:
        self._script, self._platform, self._staff_id, self._now = script, platform, staff_id, now
        self._rows: Rows = defaultdict(list)
        self._dice, self._selling = random.Random(7), selling
        self._faq = {row[0]: row[1] for row in _table("faq.csv")}
        self._wordings = {pattern.key: pattern.wording.vi for pattern in starter_files()[None].patterns}
        self._products = [
            OrderLine(
                sku=sku, name=name, variant=variant or None, unit_price=Decimal(price.strip("đ").replace(".", ""))
            )
            for sku, name, variant, price, _ in _table("products.csv")
        ]

    def tell(self) -> Rows:
        dice = self._dice
        for age in range(DAYS, 0, -1):
            for _ in range(dice.randint(4, 8) + (DAYS - age) // 6):
                self._visit(self._begin(timedelta(days=age - dice.uniform(0, 0.95))), age)
        self._complain(self._begin(timedelta(minutes=12)))
        self._puzzle(self._begin(timedelta(minutes=4)), self._script["gaps"][0])
        return self._rows

    def _begin(self, ago: timedelta) -> SampleChat:
        script, dice = self._script, self._dice
        name = f"{dice.choice(script['families'])} {dice.choice(script['names'])} {script['mark']}"
        return SampleChat(self._rows, self._platform, self._staff_id, name, self._now - ago)

    def _visit(self, chat: SampleChat, age: int) -> None:
        script, dice = self._script, self._dice
        if (luck := dice.random()) < 0.03:
            self._complain(chat)
            chat.reply(script["complaint"]["answer"], dice.uniform(60, 400))
        elif luck < 0.03 + 0.004 * age:
            gap = dice.choices(script["gaps"], [len(gap["asked"]) for gap in script["gaps"]])[0]
            self._puzzle(chat, gap)
            chat.reply(gap["answer"], dice.uniform(60, 600))
        elif luck > 0.94:  # a regular, whom staff serve by themselves
            self._order(chat, dice.choice(self._products), age)
        else:
            self._shop(chat, age)
        if age > 2:
            chat.row |= {"status": "closed", "closed_at": chat.now}

    def _complain(self, chat: SampleChat) -> None:
        complaint = self._script["complaint"]
        chat.ask(complaint["asked"], 0, sentiment=-0.8)
        offered = {
            self._wordings[key]: key for key in ("apologise_and_listen", "ask_order_reference", "ask_wanted_remedy")
        }
        chat.hand_over(complaint["wait"], "negative", "complaint", offered)

    def _puzzle(self, chat: SampleChat, gap: Json) -> None:
        chat.ask(self._dice.choice(gap["asked"]), 0)
        chat.hand_over(self._script["wait"], "unknown", "other", {})

    def _shop(self, chat: SampleChat, age: int) -> None:
        script, dice = self._script, self._dice
        product, price, question = dice.choice(self._products), script["price"], dice.choice(script["questions"])
        strategy = dice.choice(price["strategies"])
        chat.ask(price["asked"].format(product=product.name.lower()), 0)
        self._answer(
            chat, price["answer"].format(product=product.name, price=_dong(product.unit_price)), "price", strategy
        )
        if dice.random() < 0.7:
            chat.ask(question["asked"], dice.uniform(20, 90))
            self._answer(chat, self._faq[question["faq"]], question["intent"], dice.choice(question["strategies"]))
        if has_ordered := dice.random() < (0.42 if strategy == price["strategies"][0] else 0.18):
            self._order(chat, product, age)
        if dice.random() < 0.4:
            chat.ask(dice.choice(script["thanks"]), dice.uniform(10, 60), sentiment=0.7)
            if has_ordered:  # a word that came after the order must not be credited with it
                chat.reply(script["welcome"], dice.uniform(10, 60))
            else:
                chat.answer(script["welcome"], "thanks", DIRECT, dice.uniform(0.5, 1.5))

    def _answer(self, chat: SampleChat, fact: str, intent: str, strategy: str) -> None:
        dice, text = self._dice, f"{fact} {self._wordings.get(strategy, '')}".strip()
        if dice.random() < 0.72:
            chat.answer(text, intent, strategy, dice.uniform(0.5, 1.5))
        else:
            action = dice.choices(("accepted", "edited", "rejected", "ignored"), (68, 20, 6, 6))[0]
            sent = {"accepted": text, "edited": text + self._script["edit"]}.get(action, fact + self._script["edit"])
            chat.suggest(text, intent, strategy, action, sent, dice.uniform(25, 300))

    def _order(self, chat: SampleChat, product: OrderLine, age: int) -> None:
        script, dice = self._script, self._dice
        code, phone = f"MAU{len(self._rows['orders']) + 1:04}", f"0000{dice.randrange(10**6):06}"
        address = script["address"].format(number=dice.randint(1, 200), place=dice.choice(script["places"]))
        totals = work_out([product], address, None, self._selling, chat.now.date())
        chat.ask(script["ordering"].format(product=product.title, phone=phone, address=address), dice.uniform(30, 200))
        chat.reply(script["ordered"].format(code=code, product=product.title, total=_dong(totals.total)), 60)
        chat.contact["phone"] = phone
        status = "created" if age <= 2 else dice.choices(("completed", "cancelled", "returned"), (88, 8, 4))[0]
        ended = chat.now + timedelta(days=0 if status == "created" else 2)
        order = chat.scope | totals.model_dump(mode="json") | {"id": uuid4(), "contact_id": chat.contact["id"]}
        order |= {
            "code": code,
            "status": status,
            "currency": "VND",
            "confirmed_by": "staff",
            "rules": self._selling.model_dump(mode="json", exclude_defaults=True),
        }
        order |= {"name": chat.contact["name"], "phone": phone, "address": address, "created_at": chat.now}
        order |= {"updated_at": ended, "completed_at": ended if status == "completed" else None}
        self._rows["orders"].append(order)
        place = {"order_id": order["id"], "position": 1, "assistant_id": order["assistant_id"]}
        self._rows["order_lines"].append(product.model_dump(mode="json") | place)
