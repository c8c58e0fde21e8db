"""Connecting by signing in at the platform: there, back, and a choice among the accounts found."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from adapters.contract import OAuth, Services
from adapters.errors import PlatformError
from adapters.registry import adapter_type
from config.errors import Forbidden, Refusal
from gateway.services.access import requires
from gateway.services.platforms.forms import NewPlatform, Platform
from gateway.services.platforms.manage import Platforms
from storage.accounts import tokens, users
from storage.accounts.users import User
from storage.assistants import assistants
from storage.db.database import Database
from storage.vault import Vault

LASTS = timedelta(minutes=15)


@dataclass(frozen=True, slots=True)
class Choice:
    """The accounts that a sign-in gave, kept encrypted under a single-use token until one is picked."""

    token: str
    names: list[str]
    shop: str
    assistant: str


def _kind(type_name: str) -> type[OAuth]:
    kind = adapter_type(type_name)
    if not issubclass(kind, OAuth):
        raise Refusal(f"A {type_name} platform connects with pasted credentials, not by signing in.")
    return kind


@dataclass(frozen=True, slots=True)
class PlatformSignIn:
    db: Database
    vault: Vault
    services: Services
    platforms: Platforms

    @requires("platforms")
    async def begin(self, user: User, assistant_id: UUID, type_name: str) -> str:
        kind, redirect_uri, verifier = _kind(type_name), self._redirect_uri(type_name), secrets.token_hex(22)[:43]
        state = await self._remember(user, {"type": type_name, "assistant_id": str(assistant_id), "verifier": verifier})
        return kind.authorize_url(self.services.settings, redirect_uri, state, verifier)

    async def come_back(self, type_name: str, token: str, code: str) -> Choice:
        """Nothing is connected yet: whoever signed in first sees which shop would get the account."""
        user, state = await self._recall(type_name, token, "verifier")
        if not code:
            raise Refusal("The sign-in was cancelled; start connecting again.", code="oauth_cancelled")
        try:
            grants = await _kind(type_name).exchange(
                self.services, self._redirect_uri(type_name), code, state.pop("verifier")
            )
        except PlatformError as error:
            raise Refusal(error.explain(user.language)) from None
        state["grants"] = [
            (grant.name, grant.credentials.model_dump(mode="json", exclude_none=True)) for grant in grants
        ]
        return await self._choice(user, state)

    async def pick(self, type_name: str, token: str, index: int, move: bool) -> tuple[Platform | Refusal, Choice]:
        """The connected platform or the reason why not, and the same accounts to choose from again."""
        user, state = await self._recall(type_name, token, "grants")
        result: Platform | Refusal = Refusal("Choose one of the accounts.")
        if 0 <= index < len(state["grants"]):
            new = NewPlatform(type=type_name, credentials=state["grants"][index][1], move=move)
            try:
                result = await self.platforms.connect(user, UUID(state["assistant_id"]), new)
            except Refusal as refusal:
                result = refusal
        return result, await self._choice(user, state)

    def _redirect_uri(self, type_name: str) -> str:
        if not self.services.settings.public_url:
            raise Refusal("Connecting by signing in needs SCAPBOT_PUBLIC_URL.")
        return f"{self.services.settings.public_url}/oauth/{type_name}/callback"

    async def _remember(self, user: User, state: dict[str, Any]) -> str:
        return await tokens.issue(self.db, "oauth", LASTS, user_id=user.id, data={"sealed": self.vault.seal(state)})

    async def _recall(self, type_name: str, token: str, step: str) -> tuple[User, dict[str, Any]]:
        if row := await tokens.redeem(self.db, token, "oauth"):
            user, state = await users.by_id(self.db, row["user_id"]), self.vault.open(row["data"]["sealed"])
            if user and user.may("platforms") and state["type"] == type_name and step in state:
                return user, state
        raise Forbidden("This sign-in has been used or has expired; start connecting again.", code="oauth_expired")

    async def _choice(self, user: User, state: dict[str, Any]) -> Choice:
        assistant = await assistants.get(self.db, UUID(state["assistant_id"]))
        names = [name for name, _ in state["grants"]]
        return Choice(await self._remember(user, state), names, assistant["shop_name"], assistant["name"])
