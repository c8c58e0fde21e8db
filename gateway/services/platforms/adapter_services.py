"""What the gateway offers to adapters (`adapters.contract.Services`)."""

from aiohttp import web

from config.settings import Settings
from gateway.infra.addresses import client_address
from gateway.infra.http_client import HttpClient
from gateway.infra.signing import Signer


class AdapterServices:
    def __init__(self, settings: Settings, http: HttpClient, signer: Signer) -> None:
        self.settings, self.http = settings, http.session
        self.fetch, self.resolve, self.derive_key = http.fetch, http.resolve, signer.derive_key

    def client_address(self, request: web.Request) -> str:
        return client_address(request, self.settings)
