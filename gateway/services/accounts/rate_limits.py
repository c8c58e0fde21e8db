"""Rate limits on the calls that need no token."""

from uuid import UUID

from config.settings import Settings
from config.throttle import Throttle, network_of
from gateway.services.accounts import sessions
from storage.accounts.attempts import PASSWORDS_OF_EMAIL, SECRETS_FROM_ADDRESS
from storage.db.database import Database


class AuthRateLimiter:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._is_open = db, settings.open_signup
        self._sign_ups = Throttle(600, 600)

    async def sign_up(self, address: str, form: sessions.SignUp) -> sessions.Session:
        self._sign_ups.take(network_of(address))
        # Signing up with a known email tries its password, just as signing in does.
        await PASSWORDS_OF_EMAIL.take(self._db, form.email)
        session = await sessions.sign_up(self._db, form, is_open=self._is_open)
        await PASSWORDS_OF_EMAIL.give_back(self._db, form.email)
        return session

    async def try_link(self, address: str) -> None:
        await SECRETS_FROM_ADDRESS.take(self._db, network_of(address))

    async def log_in(self, address: str, email: str, password: str, tenant_id: UUID | None) -> sessions.Session:
        await SECRETS_FROM_ADDRESS.take(self._db, network := network_of(address))
        await PASSWORDS_OF_EMAIL.take(self._db, email)
        session = await sessions.log_in(self._db, email, password, tenant_id)
        await SECRETS_FROM_ADDRESS.give_back(self._db, network)
        await PASSWORDS_OF_EMAIL.give_back(self._db, email)
        return session
