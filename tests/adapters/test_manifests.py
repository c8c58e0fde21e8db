"""Each manifest agrees with its adapter, and the rest of the source leaves a platform's facts to it."""

import ast
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from adapters.registry import ADAPTERS, adapter_type, manifests
from config.texts import texts_of, translate
from gateway.console import platform_forms
from gateway.console.platform_assets import platform_assets

ROOT = Path(__file__).parents[2]

# These are everyday words too, so they count only where they are used as a type.
EVERYDAY = ("email", "line", "website")
# Files that name a platform for a reason of their own, which a new platform does not touch.
MAY_NAME = {
    "brain/": {"zalo"},  # shops write it before a phone number
    "config/lexicons/subjects.toml": {"zalo"},  # and customers ask for that number
    "brain/learning/importing/": {"facebook", "telegram"},  # formats of exported chats
    "gateway/console/templates/knowledge/imports.html": {"facebook", "telegram"},
    "config/texts/knowledge_page.toml": {"facebook", "telegram"},
    "gateway/cli/demo/": {"website"},  # the demo and Studio set up a widget
    "config/sample/": {"website"},
    "gateway/console/templates/studio.html": {"website"},
}


def code_of(path):
    """A file's text; for Python, without comments and docstrings."""
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        return text
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree)


def types_named(code):
    """Types are in lower case, which tells them from names in a sentence."""

    def pattern(name):
        if name not in EVERYDAY:
            return rf"(?<![a-z]){name}(?![a-z])"
        return rf"""(type\W{{1,3}}(==|!=|:|in \()|^type =) ?["']{name}["']|(adapters|platform)\.{name}\b"""

    return {name for name in ADAPTERS if re.search(pattern(name), code, re.M)}


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("zalo_api_url: str", {"zalo"}),
        ("row['type'] == 'line'", {"line"}),
        (".platform.email { color: red }", {"email"}),
        ("from adapters.website import Website", {"website"}),
        ("""<input type="email"> for line in lines: 'Telegram is quick'""", set()),
    ],
)
def test_the_search_tells_a_type_from_a_word(code, named):
    assert types_named(code) == named


def test_no_source_outside_adapters_names_a_platform():
    found = {}
    for folder in ("gateway", "brain", "storage", "config"):
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in (".py", ".sql", ".toml", ".html", ".css", ".js", ".svg"):
                name = path.relative_to(ROOT).as_posix()
                allowed = set().union(*(types for start, types in MAY_NAME.items() if name.startswith(start)))
                if types := types_named(code_of(path)) - allowed:
                    found[name] = types
    assert found == {}


@pytest.mark.parametrize("name", ADAPTERS)
def test_the_forms_ask_for_what_the_models_need(name):
    kind = adapter_type(name)
    fields, asked = kind.credentials_type.model_fields, platform_forms.credentials(name)
    assert {control.name for control in asked} <= set(fields)
    required = {control.name for control in asked if control.is_required}
    assert {field for field, info in fields.items() if info.is_required()} <= required
    assert {field.name for field in kind.manifest.options} == set(kind.options_type.model_fields)


@pytest.mark.parametrize("name", ADAPTERS)
def test_secrets_are_masked_and_never_readable(name):
    for field in manifests()[name].credentials:
        if re.search("token|secret|password", field.name):
            assert (field.kind, field.readable) == ("secret", False), field.name


@pytest.mark.parametrize("name", ADAPTERS)
def test_every_text_is_there_in_both_languages(name):
    manifest = manifests()[name]
    keys = [manifest.text_key(text) for text in ("about", "needs", "steps")]
    for control in platform_forms.credentials(name) + platform_forms.options(name):
        keys += [control.label, *control.choices.values()]
    assert all(translate(key, language) for key in keys for language in ("vi", "en"))
    assert set(texts_of(manifest.package, "vi")) == set(texts_of(manifest.package, "en"))


def test_every_text_that_an_adapter_names_exists():
    code = "".join(code_of(path) for path in (ROOT / "adapters").rglob("*.py"))
    keys = re.findall(r"'(adapters\.\w+)\.(\w+)'", code)
    assert keys and [(subject, text) for subject, text in keys if text not in texts_of(subject, "vi")] == []


def test_no_two_platforms_answer_to_one_word():
    words = [word for name, manifest in manifests().items() for word in (name, *manifest.aliases)]
    assert len(words) == len(set(words))


def test_the_sprite_is_well_formed_and_has_every_icon():
    sprite = ElementTree.fromstring(platform_assets()["platforms.svg"])
    assert [symbol.get("id") for symbol in sprite if len(symbol)] == list(ADAPTERS)
