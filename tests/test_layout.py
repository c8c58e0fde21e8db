"""The tree stays sorted. import-linter holds the order of its rooms."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("folder", ["gateway", "storage"])
def test_few_files_lie_loose(folder):
    assert len(list((ROOT / folder).glob("*.py"))) <= 8


def test_a_class_has_a_name_of_its_own():
    sources = [
        file
        for folder in ("gateway", "adapters", "brain", "storage", "config")
        for file in (ROOT / folder).rglob("*.py")
    ]
    names = Counter(name for file in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", file.read_text()))
    assert names["App"] == 1
    assert [name for name, count in names.items() if count > 1] == []
