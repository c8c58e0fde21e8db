import asyncio
import gc
import os
from contextlib import AsyncExitStack
from uuid import uuid4

import asyncpg
import pytest
from argon2 import PasswordHasher, profiles
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from adapters.registry import manifests
from config.settings import Settings
from gateway.cli.running import GC_THRESHOLDS
from storage.db.binaries import POSTGRES_VERSION
from storage.db.database import open_database
from storage.db.embedded import EmbeddedServer
from tests.emulators import facebook, telegram
from tests.emulators.model import running_model
from tests.outages import Faults
from tests.valkey_server import running_valkey

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("SCAPBOT_")]:
    del os.environ[name]

# No test may reach a real platform, even by mistake: an address that is not set leads nowhere.
NOWHERE = {
    name: "http://nowhere.invalid"
    for model in (Settings, *(manifest.settings for manifest in manifests().values()))
    for name, field in model.model_fields.items()
    if str(field.default).startswith("https://")
}


def pytest_addoption(parser):
    parser.addoption("--postgres", default=POSTGRES_VERSION, help="The major version of the tests' database server.")


def pytest_collection_finish():
    """Otherwise every full collection walks all that was imported."""
    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)


@pytest.fixture(scope="session", autouse=True)
def cheap_password_hashes():
    """Only in this process: a test that starts `scapbot` gets the real cost."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gateway.services.accounts.passwords._hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))
        yield


@pytest.fixture(scope="session")
async def postgres(tmp_path_factory, pytestconfig):
    """A server with a migrated database, `postgres`, which each test copies. Gives a database's URL by its name."""
    home = tmp_path_factory.mktemp("postgres")
    server = EmbeddedServer(home, pytestconfig.getoption("postgres"), fsync="off")
    await asyncio.to_thread(server.join)
    async with open_database(Settings(_env_file=None, home=home, database_url=server.url())):
        pass
    yield server.url
    await asyncio.to_thread(server.leave)


@pytest.fixture
async def settings(postgres, tmp_path):
    """Settings for a database and a home of the test's own."""
    name = f"test_{uuid4().hex}"
    admin = await asyncpg.connect(postgres("template1"))
    await admin.execute(f"CREATE DATABASE {name} TEMPLATE postgres STRATEGY file_copy")
    yield Settings(_env_file=None, home=tmp_path / "home", database_url=postgres(name), **NOWHERE)
    await admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    await admin.close()


@pytest.fixture
async def database(settings):
    async with open_database(settings) as db:
        yield db


@pytest.fixture
async def model():
    async with running_model() as emulator:
        yield emulator


@pytest.fixture
async def start_gateway(settings):
    """Starts a whole gateway in this process; see `tests.harness.Gateway`. Several share the test's database."""
    from tests.harness import Gateway

    async with AsyncExitStack() as stack:

        async def start(**changes):
            gateway = await Gateway.start(settings, **changes)
            stack.push_async_callback(gateway.stop)
            return gateway

        yield start


@pytest.fixture
async def valkey():
    async with running_valkey() as server:
        yield server


@pytest.fixture
async def platforms():
    """Gives the Facebook and Telegram emulators, and the settings that lead to both."""
    emulators = facebook.Emulator(), telegram.Emulator()
    for emulator in emulators:
        await emulator.start()
    yield *emulators, emulators[0].settings | emulators[1].settings
    for emulator in emulators:
        await emulator.stop()


@pytest.fixture
async def faults(postgres, settings):
    admin = await asyncpg.connect(postgres("template1"))
    yield Faults(admin, settings.database_url.get_secret_value())
    await admin.close()
