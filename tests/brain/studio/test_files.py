import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.studio.files import MAX_FILE_BYTES, BlockReader, as_blocks
from config.errors import Refusal
from tests.brain.studio.script import FILES


def read(*pieces):
    reader = BlockReader()
    steps = [step for piece in pieces for step in reader.feed(piece)] + list(reader.close())
    return {step.path: step.text for step in steps if step.status == "written"}


@given(st.integers(1, 400), st.sampled_from(["\n", "\r\n"]))
def test_files_are_the_same_wherever_the_stream_breaks(size, line_end):
    text = f"Đây ạ.\n{as_blocks(FILES)}".replace("\n", line_end)
    assert read(*(text[at : at + size] for at in range(0, len(text), size))) == FILES


def test_a_code_fence_is_no_part_of_a_file():
    assert read("```\n=== FILE site/a.css ===\n```css\na {}\n```\n=== END ===\n```") == {"site/a.css": "a {}\n"}


@pytest.mark.parametrize(
    "path",
    ["../x.html", "/site/a.html", "site/../../a.html", "site\\a.html", "site/a.js", "project.json", "pack/a.csv"],
)
@pytest.mark.parametrize("verb", ["FILE", "DELETE"])
def test_only_the_projects_own_paths_are_taken(verb, path):
    with pytest.raises(Refusal) as raised:
        read(f"=== {verb} {path} ===\nx\n=== END ===")
    assert raised.value.code == "bad_path"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("=== LINK site/a.html ===\n", "bad_path"),
        ("=== FILE site/a.html ===\n<p>", "unfinished"),
        ("=== FILE site/a.html ===\n=== FILE site/b.html ===\n=== END ===", "unfinished"),
        ("=== FILE site/a.html ===\n" + "ế" * (MAX_FILE_BYTES // 2), "file_too_large"),
    ],
    ids=["link", "cut", "nested", "large"],
)
def test_a_broken_answer_is_refused(text, code):
    with pytest.raises(Refusal) as raised:
        read(text)
    assert raised.value.code == code
