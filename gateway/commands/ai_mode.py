"""`/ai on|off|status [platform|all] [duration]`."""

import re
from datetime import timedelta

from adapters.registry import resolve_alias
from config.folding import fold
from gateway.commands.caller import Caller
from gateway.services.platforms.forms import Platform

_ACTIONS = {"on": True, "bat": True, "mo": True, "off": False, "tat": False, "status": None, "trangthai": None}
_ALL = ("all", "tat ca", "tatca", "het")
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "giay"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes", "p", "ph", "phut"), 60),
    **dict.fromkeys(("h", "hr", "hour", "hours", "g", "gio", "tieng"), 3600),
    **dict.fromkeys(("d", "day", "days", "ngay"), 86_400),
}
_AMOUNT = rf"(\d{{1,4}}(?:[.,]\d{{1,2}})?) ?({'|'.join(sorted(_UNITS, key=len, reverse=True))})(?![a-z])"
_DURATION = re.compile(rf"(?:^| )(?:(?:for|trong) )?((?:{_AMOUNT} ?){{1,3}})(\d\d?)?$")
_LONGEST = timedelta(days=365)


def split_duration(words: str) -> tuple[str, timedelta | None]:
    """The words before a closing duration such as 30m, 2 gio or 1h30, and that duration."""
    if not (found := _DURATION.search(words)):
        return words, None
    amounts = [(float(number.replace(",", ".")), _UNITS[unit]) for number, unit in re.findall(_AMOUNT, found[1])]
    if minutes := found[4]:
        if amounts[-1][1] != 3600:
            return words, None
        amounts.append((int(minutes), 60))
    length = timedelta(seconds=sum(number * unit for number, unit in amounts))
    return (words[: found.start()], length) if timedelta() < length <= _LONGEST else (words, None)


async def switch(caller: Caller, argument: str) -> str:
    platforms, user = caller.app.platforms, caller.user
    action, _, rest = " ".join(fold(argument[:300]).split()).replace("trang thai", "status").partition(" ")
    if (action or "status") not in _ACTIONS:
        return caller.translate("help_ai")
    enable = _ACTIONS.get(action)
    known = await platforms.listed(user)
    name, length = (rest, None) if _named(caller, known, rest) else split_duration(rest)
    if not (chosen := _named(caller, known, name)):
        return caller.translate("ai_which", platforms=", ".join(one.name for one in known))
    if enable is not None:
        await platforms.switch_ai_mode(
            user, [one.id for one in chosen], enable, caller.now() + length if length else None
        )
    return "\n".join([_state(caller, await platforms.get(user, one.id)) for one in chosen])


def _named(caller: Caller, known: list[Platform], name: str) -> list[Platform]:
    if not name:
        return [one for one in known if one.id == caller.connection.id]
    if name in _ALL:
        return known
    by_type = [one for one in known if one.type == resolve_alias(name)]
    return by_type or [one for one in known if name in (" ".join(fold(one.name).split()), str(one.id))]


def _state(caller: Caller, platform: Platform) -> str:
    line = caller.translate("ai_on" if platform.ai_mode_enabled else "ai_off", platform=platform.name)
    if until := platform.ai_mode_until:
        line += " " + caller.translate("ai_until", time=until.astimezone(caller.now().tzinfo))
    return f"{line} ⚠️ {platform.error_message}" if platform.error_message else line
