"""Settings that a package declares for itself are read as the core's are."""

import pytest
from pydantic import SecretStr

from config.errors import Refusal
from config.settings import PackageSettings, Settings, load_settings
from tests.data import scapbot


class CourierSettings(PackageSettings):
    courier_api_url: str = "https://courier.invalid"
    courier_key: SecretStr | None = None
    courier_tries: int = 3


@pytest.fixture
def dotenv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".env"


def test_the_environment_overrides_the_file(dotenv, monkeypatch):
    dotenv.write_text("SCAPBOT_COURIER_KEY=from-file\nSCAPBOT_COURIER_TRIES=5\nSCAPBOT_BACKUPS_KEPT=2\n")
    monkeypatch.setenv("SCAPBOT_COURIER_TRIES", "7")
    monkeypatch.setenv("scapbot_courier_api_url", " http://127.0.0.1:1/ ")
    own = CourierSettings.of(settings := load_settings())
    assert (own.courier_key.get_secret_value(), own.courier_tries) == ("from-file", 7)
    assert (own.courier_api_url, settings.backups_kept) == ("http://127.0.0.1:1", 2)


@pytest.mark.parametrize(
    "line", ["SCAPBOT_COURIER_TRIES=", "SCAPBOT_COURIER_TRIES=' '", "SCAPBOT_COURIER_TRIES", "COURIER_TRIES=9"]
)
def test_a_blank_or_unprefixed_name_leaves_the_default(dotenv, line):
    dotenv.write_text(line)
    assert CourierSettings.of(load_settings()).courier_tries == 3


def test_values_never_print():
    settings = Settings(_env_file=None, courier_key="hunter2", courier_tries="hunter2")
    with pytest.raises(Refusal, match=r"^SCAPBOT_COURIER_TRIES: ") as refusal:
        CourierSettings.of(settings)
    assert "hunter2" not in f"{settings!r} {settings.model_dump()} {settings.model_dump_json()} {refusal.value}"


async def test_a_platforms_wrong_setting_stops_a_command_at_its_start(settings):
    status, _, errors = await scapbot(settings, "doctor", zalo_site_verification="short")
    assert status == 1 and errors.startswith("SCAPBOT_ZALO_SITE_VERIFICATION: ")
