"""How the source may use libraries, where ruff cannot tell."""

import ast
import importlib
import inspect
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
OWN = PYPROJECT["tool"]["importlinter"]["root_packages"]
SOURCE = {path: ast.parse(path.read_bytes()) for folder in OWN for path in (ROOT / folder).rglob("*.py")}


def is_own(name):
    return name.partition(".")[0] in OWN


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def library_imports():
    """Dotted names, those inside functions too."""
    names = set()
    for node in (node for tree in SOURCE.values() for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return {name for name in names if not is_own(name)}


def test_every_library_that_the_source_imports_is_declared():
    declared = {canonicalize_name(Requirement(line).name) for line in PYPROJECT["project"]["dependencies"]}
    providers = packages_distributions()
    imported = {name.partition(".")[0] for name in library_imports()} - sys.stdlib_module_names
    assert "aiohttp" in imported
    assert not {name for name in imported if declared.isdisjoint(map(canonicalize_name, providers.get(name, [])))}


@pytest.mark.parametrize("lock", ["runtime", "checks"])
def test_the_lock_pins_each_dependency_within_its_range(lock):
    project = PYPROJECT["project"]
    pins = [Requirement(line) for line in (ROOT / "requirements" / f"{lock}.txt").read_text().splitlines()]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"].get(lock, [])):
        versions = [exact.version for pin in pins if pin.name == wanted.name for exact in pin.specifier]
        assert versions and all(version in wanted.specifier for version in versions), wanted


def test_nothing_private_is_imported_from_a_library():
    assert not [name for name in library_imports() if any(map(is_private, name.split(".")))]


def test_no_private_method_of_a_library_is_overridden():
    overridden = []
    for path, tree in SOURCE.items():
        for node in (node for node in tree.body if isinstance(node, ast.ClassDef) and node.bases):
            module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
            subclass = getattr(importlib.import_module(module), node.name)
            bases = [base for base in subclass.__mro__ if not is_own(base.__module__)]
            overridden += [
                f"{module}.{node.name}.{name}"
                for name, member in vars(subclass).items()
                if is_private(name) and inspect.isfunction(member) and is_own(member.__module__)
                if any(name in vars(base) for base in bases)
            ]
    assert not overridden
