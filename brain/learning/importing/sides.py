"""Telling the shop from its customers."""

from collections import Counter

from brain.learning.importing.chats import ImportedChat, name_key
from brain.time_slices import time_sliced
from config.errors import Refusal

_NAMES_SHOWN = 6


def assign_sides(chats: list[ImportedChat], named: tuple[str, ...]) -> None:
    """Gives every line its side, or refuses. A wrong guess would offer customers' words as the shop's answers."""
    senders = [dict.fromkeys(line.sender for line in chat.lines) for chat in time_sliced(chats)]
    reach = Counter(sender for each in senders for sender in each)
    wanted = set(map(name_key, named))
    shop = {sender for sender in time_sliced(reach) if name_key(sender) in wanted}
    if missing := [name for name in named if name_key(name) not in set(map(name_key, shop))]:
        raise _unclear(f"Nobody called '{missing[0][:60]}' wrote in these chats", reach)
    if not named:
        shop = {line.sender for chat in time_sliced(chats) for line in chat.lines if line.by_shop}
        leaders = reach.most_common(2)
        if len(leaders) == 2 and leaders[0][1] > max(leaders[1][1], len(chats) / 2):
            leader = leaders[0][0]
            if not any(line.by_shop is False and line.sender == leader for chat in chats for line in chat.lines):
                shop.add(leader)
    for chat in time_sliced(chats):
        _settle_chat(chat, shop, reach, is_named=bool(named))


def _settle_chat(chat: ImportedChat, shop: set[str], reach: Counter[str], *, is_named: bool) -> None:
    if is_named and any(line.by_shop is False and line.sender in shop for line in chat.lines):
        for line in chat.lines:  # it was exported from the customer's side
            line.by_shop = line.sender in shop
    has_customer = any(line.by_shop is False for line in chat.lines)
    open_senders = {line.sender for line in chat.lines if line.by_shop is None} - shop
    if open_senders and not has_customer and (len(open_senders) > 1 or not shop):
        raise _unclear(f"It is not clear who the shop is in the chat '{(chat.customer or chat.key)[:60]}'", reach)
    for line in chat.lines:
        if line.by_shop is None:
            line.by_shop = has_customer or line.sender in shop
    chat.customer = (
        next((line.sender for line in chat.lines if not line.by_shop), "") if open_senders else chat.customer
    )


def _unclear(why: str, reach: Counter[str]) -> Refusal:
    senders = [sender[:60] for sender, _ in reach.most_common(_NAMES_SHOWN)]
    return Refusal(
        f"{why}. Give each name that the shop wrote under as `shop`; senders include {', '.join(senders)}.",
        code="shop_unknown",
        senders=senders,
    )
