"""The manual keeps up with the code."""

import re
from pathlib import Path

import pytest

from adapters.registry import manifests
from config.assistant import AiModeConfig, AssistantConfig
from config.settings import Settings
from config.shop import ShopSettings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_every_setting_and_key_is_in_the_configuration_page():
    page = (ROOT / "docs/configuration.md").read_text()
    models = (Settings, *(manifest.settings for manifest in manifests().values()))
    settings = {f"SCAPBOT_{name.upper()}" for model in models for name in model.model_fields}
    assert set(re.findall(r"SCAPBOT_\w+", page)) == settings
    keys = [key for model in (AssistantConfig, AiModeConfig, ShopSettings) for key in model.model_fields]
    assert [key for key in keys if f"`{key}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
