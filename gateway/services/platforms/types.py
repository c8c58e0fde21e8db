"""The kinds of platform that can be connected, and how."""

from adapters.contract import OAuth, Receiver, Services
from adapters.registry import ADAPTERS, adapter_type
from config.errors import Refusal
from config.settings import Settings
from gateway.infra.addresses import OwnAddress
from gateway.services.access import requires
from gateway.services.platforms.connections import webhook_url
from gateway.services.platforms.forms import PlatformType
from storage.accounts.users import User


@requires("platforms")
async def listed(services: Services, address: OwnAddress, user: User) -> list[PlatformType]:
    return [await get(services, address, user, name) for name in ADAPTERS]


@requires("platforms")
async def get(services: Services, address: OwnAddress, user: User, name: str) -> PlatformType:
    kind = adapter_type(name)
    shares_url = issubclass(kind, Receiver) and kind.shares_url
    return PlatformType(
        type=name,
        credentials=kind.credentials_type.model_json_schema(),
        options=kind.options_type.model_json_schema(),
        oauth=issubclass(kind, OAuth),
        oauth_ready=issubclass(kind, OAuth) and _can_sign_in(kind, services.settings),
        webhook_url=webhook_url(services.settings, name, "") if shares_url else None,
        setup=kind.setup(services, address.base_url, None),
    )


def _can_sign_in(kind: type[OAuth], settings: Settings) -> bool:
    try:
        return bool(settings.public_url and kind.authorize_url(settings, settings.public_url, "", ""))
    except Refusal:
        return False
