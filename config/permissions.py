"""Who may do what. The API and chat commands both ask here."""

from typing import Literal

Role = Literal["owner", "admin", "manager", "agent"]
Permission = Literal["chat", "knowledge", "ai_mode", "stats", "settings", "platforms", "team"]
# What one person may be given beyond their role. None of these leads to further rights.
Grant = Literal["knowledge", "ai_mode", "stats"]

_AGENT: frozenset[Permission] = frozenset({"chat"})
_MANAGER = _AGENT.union(("knowledge", "ai_mode", "stats"))
_ADMIN = _MANAGER.union(("settings", "platforms", "team"))

PERMISSIONS: dict[Role, frozenset[str]] = {"agent": _AGENT, "manager": _MANAGER, "admin": _ADMIN, "owner": _ADMIN}
RANKS: tuple[Role, ...] = ("agent", "manager", "admin", "owner")
