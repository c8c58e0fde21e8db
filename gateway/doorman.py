"""Rate limits on the calls that need no token."""

from uuid import UUID

from config.settings import Settings
from config.throttle import Throttle
from gateway import accounts
from storage.database import Database


class Doorman:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._is_open = db, settings.open_signup
        self._sign_ups = Throttle(600, 600)
        self._failures_by_address = Throttle(100, 600)
        self._failures_by_email = Throttle(10, 600)

    async def sign_up(self, address: str, form: accounts.SignUp) -> accounts.Session:
        self._sign_ups.take(address)
        # Signing up with a known email tries its password, just as signing in does.
        self._failures_by_email.take(form.email)
        session = await accounts.sign_up(self._db, form, is_open=self._is_open)
        self._failures_by_email.give_back(form.email)
        return session

    def try_link(self, address: str) -> None:
        self._failures_by_address.take(address)

    async def log_in(self, address: str, email: str, password: str, tenant_id: UUID | None) -> accounts.Session:
        self._failures_by_address.take(address)
        self._failures_by_email.take(email)
        session = await accounts.log_in(self._db, email, password, tenant_id)
        self._failures_by_address.give_back(address)
        self._failures_by_email.give_back(email)
        return session
