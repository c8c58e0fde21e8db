"""A tiny made-up platform, to show that a folder and a registry entry are all that one takes."""

from typing import Literal

from adapters.common.transport import call
from adapters.contract import Adapter, Credentials, Identity, Options, Receiver
from adapters.errors import Failure, PlatformError
from adapters.events import MessageEvent, Person
from adapters.manifest import FormField, Manifest
from adapters.outgoing import Rules
from config.settings import PackageSettings


class PigeonSettings(PackageSettings):
    pigeon_api_url: str = "http://pigeon.invalid"


class PigeonCredentials(Credentials):
    loft: str
    key: str
    keeper: str | None = None


class PigeonOptions(Options):
    pace: Literal["slow", "fast"] = "slow"


MANIFEST = Manifest(
    package=__name__,
    name="Pigeon Post",
    icon='<circle cx="12" cy="12" r="7"/>',
    color="#8a2be2",
    credentials=(FormField("loft", readable=True), FormField("key", "secret"), FormField("keeper", folded=True)),
    options=(FormField("pace", "choice"),),
    settings=PigeonSettings,
    aliases=("bo cau",),
)


async def _post(services, credentials, path, body):
    url = f"{PigeonSettings.of(services.settings).pigeon_api_url}/{path}"
    answer = await call(services.http, "POST", url, body=body, headers={"X-Key": credentials.key})
    if answer.status != 200:
        raise PlatformError(Failure.CREDENTIALS, advice=MANIFEST.text_key("wrong_key"))


class Pigeon(Adapter[PigeonCredentials, PigeonOptions], Receiver):
    manifest = MANIFEST
    credentials_type = PigeonCredentials
    options_type = PigeonOptions

    @classmethod
    async def identify(cls, credentials, services):
        await _post(services, credentials, "check", {})
        return Identity(credentials.loft, credentials.loft)

    def rules(self, thread):
        return Rules(text_limit=500)

    async def send(self, message):
        body = {"to": message.chat.customer_id, "text": message.text}
        await _post(self.services, self.account.credentials, "send", body)

    def verify(self, webhook):
        return webhook.header_is("X-Key", self.account.credentials.key)

    def parse(self, item):
        return [MessageEvent(item["id"], Person(item["from"]), item["text"])]
