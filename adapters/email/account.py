"""What a shop gives to connect a mailbox."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from adapters.contract import Credentials, Options

_ATOMS = r"""[^\s@<>()\[\],;:"\\\x00-\x1f\x7f]"""
_ADDRESS = re.compile(f"{_ATOMS}{{1,128}}@{_ATOMS}{{1,255}}")


def is_address(text: str) -> bool:
    return _ADDRESS.fullmatch(text) is not None


def _address(text: str) -> str:
    if not is_address(text):
        raise ValueError("is not an email address")
    return text.lower()


def _host(text: str) -> str:
    if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63}){0,10}\.?|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*", text):
        raise ValueError("must be a host name such as imap.gmail.com, with no scheme or port")
    return text.lower().rstrip(".")


Address = Annotated[str, AfterValidator(_address)]
HostName = Annotated[str, AfterValidator(_host)]
Port = Annotated[int, Field(ge=1, le=65535)]
Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", max_length=8192)]
Position = tuple[int, int]  # a folder's UIDVALIDITY, and the last UID read from it


class EmailCredentials(Credentials):
    imap_host: HostName
    smtp_host: HostName
    username: Line
    password: Annotated[Line, StringConstraints(strip_whitespace=False)] | None = None
    address: Address | None = None
    imap_port: Port | None = None
    smtp_port: Port | None = None
    security: Literal["tls", "none"] = "tls"
    smtp_starttls: bool | None = None  # by default, on every port but 465

    provider: Literal["google", "microsoft"] | None = None
    client_id: Line | None = None
    client_secret: Line | None = None
    refresh_token: Line | None = None
    tenant: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]{0,250}$")] = "common"

    # Set by the adapter.
    access_token: str | None = None
    expires_at: int = 0
    baseline: dict[str, Position] | None = None  # where each folder stood on connecting

    @model_validator(mode="after")
    def _complete(self) -> Self:
        oauth = (self.provider, self.client_id, self.refresh_token)
        if any(oauth) if self.password else not all(oauth):
            raise ValueError("give either password, or provider, client_id and refresh_token")
        if not is_address(self.own_address):
            raise ValueError("give address, since the username is not an email address")
        if self.security == "tls" and self.imap_port == 143:
            raise ValueError("imap_port 143 does not start with TLS; use 993")
        return self

    @property
    def own_address(self) -> str:
        if self.address or "@" in self.username:
            return self.address or self.username.lower()
        return f"{self.username.lower()}@{self.smtp_host}" if self.security == "none" else ""


class EmailOptions(Options):
    sender_name: Annotated[Line, Field(max_length=100)] | None = None  # by default, the platform's name
    greeting: Annotated[str, Field(max_length=200)] | None = None  # {name} is the customer's; empty for none
    signature: Annotated[str, Field(max_length=1000)] | None = None
    aliases: Annotated[list[Address], Field(max_length=50)] = Field(default_factory=list)
    contact_forms: Annotated[list[Address], Field(max_length=50)] = Field(default_factory=list)
    group_addresses: Annotated[list[Address], Field(max_length=50)] = Field(default_factory=list)
    read_sent: bool = True
