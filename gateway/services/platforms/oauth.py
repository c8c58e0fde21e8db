"""Connecting by signing in at the platform: there, back, and a choice among the accounts found."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from adapters.contract import OAuth
from adapters.errors import PlatformError
from adapters.registry import adapter_type
from config.errors import Forbidden, Refusal
from gateway.app import App
from gateway.services.platforms import manage
from storage.accounts import tokens, users
from storage.accounts.users import User
from storage.assistants import assistants
from storage.db.database import Row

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


def _redirect_uri(app: App, type_name: str) -> str:
    if not app.settings.public_url:
        raise Refusal("Connecting by signing in needs SCAPBOT_PUBLIC_URL.")
    return f"{app.settings.public_url}/oauth/{type_name}/callback"


async def _remember(app: App, user: User, state: dict[str, Any]) -> str:
    return await tokens.issue(app.db, "oauth", LASTS, user_id=user.id, data={"sealed": app.vault.seal(state)})


async def _recall(app: App, type_name: str, token: str, step: str) -> tuple[User, dict[str, Any]]:
    if row := await tokens.redeem(app.db, token, "oauth"):
        user, state = await users.by_id(app.db, row["user_id"]), app.vault.open(row["data"]["sealed"])
        if user and user.may("platforms") and state["type"] == type_name and step in state:
            return user, state
    raise Forbidden("This sign-in has been used or has expired; start connecting again.", code="oauth_expired")


async def begin(app: App, user: User, assistant_id: UUID, type_name: str) -> str:
    kind, redirect_uri, verifier = _kind(type_name), _redirect_uri(app, type_name), secrets.token_hex(22)[:43]
    state = await _remember(app, user, {"type": type_name, "assistant_id": str(assistant_id), "verifier": verifier})
    return kind.authorize_url(app.settings, redirect_uri, state, verifier)


async def come_back(app: App, type_name: str, token: str, code: str) -> Choice:
    """Nothing is connected yet: whoever signed in first sees which shop would get the account."""
    user, state = await _recall(app, type_name, token, "verifier")
    if not code:
        raise Refusal("The sign-in was cancelled; start connecting again.", code="oauth_cancelled")
    try:
        grants = await _kind(type_name).exchange(
            app.outside, _redirect_uri(app, type_name), code, state.pop("verifier")
        )
    except PlatformError as error:
        raise Refusal(error.explain(user.language)) from None
    state["grants"] = [(grant.name, grant.credentials.model_dump(mode="json", exclude_none=True)) for grant in grants]
    return await _choice(app, user, state)


async def _choice(app: App, user: User, state: dict[str, Any]) -> Choice:
    assistant = await assistants.get(app.db, UUID(state["assistant_id"]))
    names = [name for name, _ in state["grants"]]
    return Choice(await _remember(app, user, state), names, assistant["shop_name"], assistant["name"])


async def pick(app: App, type_name: str, token: str, index: int, move: bool) -> tuple[Row | Refusal, Choice]:
    """The connected platform or the reason why not, and the same accounts to choose from again."""
    user, state = await _recall(app, type_name, token, "grants")
    result: Row | Refusal = Refusal("Choose one of the accounts.")
    if 0 <= index < len(state["grants"]):
        new = manage.NewPlatform(type=type_name, credentials=state["grants"][index][1], move=move)
        try:
            result = await manage.connect(app, user.tenant_id, UUID(state["assistant_id"]), new)
        except Refusal as refusal:
            result = refusal
    return result, await _choice(app, user, state)
