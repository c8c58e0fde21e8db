"""How well keyless mode tells complaints from other messages.

python -m benchmarks.complaints [COMMENTS.jsonl] [--show]

The file has lines of {"text": ..., "label": ...}, where the label "negative" marks a complaint.
"""

import argparse
import json
import tomllib
from pathlib import Path

from brain.text.signals import read_signals
from config.assistant import AiModeConfig
from tests.datasets import DATA

THRESHOLD = AiModeConfig().escalate_threshold


def flagged(text: str) -> bool:
    return read_signals([text]).sentiment < THRESHOLD


def report_f1(name: str, comments: list[dict[str, str]]) -> None:
    pairs = [(flagged(comment["text"]), comment["label"] == "negative") for comment in comments]
    found = pairs.count((True, True))
    raised, real = found + pairs.count((True, False)), found + pairs.count((False, True))
    print(
        f"{name}: {len(pairs)} comments, precision {found / max(raised, 1):.2f}, recall {found / max(real, 1):.2f},"
        f" F1 {2 * found / max(raised + real, 1):.3f}"
    )


def report_share(name: str, texts: list[str], *, complaints: bool, show: bool) -> None:
    raised = [text for text in texts if flagged(text)]
    print(f"{name}: flagged {len(raised)} of {len(texts)} ({len(raised) / len(texts):.1%})")
    for text in texts if show else ():
        if (text in raised) != complaints:
            print(f"    {text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comments", nargs="?", type=Path)
    parser.add_argument("--show", action="store_true", help="list the mistakes on the shop messages")
    arguments = parser.parse_args()
    if arguments.comments:
        comments = [json.loads(line) for line in arguments.comments.read_text(encoding="utf-8").splitlines()]
        report_f1("lines 1, 3, 5...", comments[::2])
        report_f1("lines 2, 4, 6...", comments[1::2])
    lists = tomllib.loads((DATA / "complaints.toml").read_text(encoding="utf-8"))
    report_share(
        "product and delivery complaints", lists["complaints"].splitlines(), complaints=True, show=arguments.show
    )
    report_share(
        "questions that sound like one", lists["lookalikes"].splitlines(), complaints=False, show=arguments.show
    )
    for path in sorted(DATA.glob("keyless-*.toml"), reverse=True):
        shops = tomllib.loads(path.read_text(encoding="utf-8"))["shops"]
        ordinary = [text for shop in shops for entry in shop["entries"] for text in entry["messages"].splitlines()]
        report_share(f"ordinary questions of {path.name}", ordinary, complaints=False, show=arguments.show)


if __name__ == "__main__":
    main()
