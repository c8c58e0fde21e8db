"""The calls that try a password or a link, each within its rate limit."""

from uuid import UUID

from config.errors import Forbidden, Unauthorized
from config.settings import Settings
from config.throttle import Throttle, network_of
from gateway.services.accounts import sessions
from storage.accounts.attempts import PASSWORDS_OF_EMAIL, SECRETS_FROM_ADDRESS
from storage.accounts.users import User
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

    async def reset_password(self, address: str, code: str, password: str) -> sessions.Session:
        await SECRETS_FROM_ADDRESS.take(self._db, network_of(address))
        return await sessions.reset_password(self._db, code, password)

    async def change_password(self, address: str, user: User, change: sessions.PasswordChange) -> sessions.Session:
        user.require_in_person()
        try:
            proof = await self.log_in(address, user.email, change.current, user.tenant_id)
        except Unauthorized:
            raise Forbidden("The current password is wrong.", code="wrong_current_password") from None
        return await sessions.replace_password(self._db, user, proof, change)

    async def log_in(self, address: str, email: str, password: str, tenant_id: UUID | None) -> sessions.Session:
        await SECRETS_FROM_ADDRESS.take(self._db, network := network_of(address))
        await PASSWORDS_OF_EMAIL.take(self._db, email)
        session = await sessions.log_in(self._db, email, password, tenant_id)
        await SECRETS_FROM_ADDRESS.give_back(self._db, network)
        await PASSWORDS_OF_EMAIL.give_back(self._db, email)
        return session
