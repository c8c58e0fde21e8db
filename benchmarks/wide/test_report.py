import pytest

from benchmarks.wide.report import Timing, report


@pytest.mark.parametrize(
    ("row", "status"),
    [
        (("in step", 0.1, 1.1), 0),
        (("squared", 0.1, 10), 1),
        (("too small to tell", 0.0001, 0.01), 0),
        (Timing("a page that reads the whole shop", 0.02, 0.2, growth=1), 1),
    ],
)
def test_only_growth_past_the_input_fails(row, status):
    assert report([row]) == status


def test_the_slowest_comes_first(capsys):
    report([("quick", 0.001, 0.002), ("slow", 0.1, 0.5)])
    lines = capsys.readouterr().out.splitlines()
    assert lines[2] == "| slow | 100.0 ms | 500.0 ms | 5.0× | 10× |"
    assert lines[-1] == "2 timed. Small: median 50.5 ms, worst 100.0 ms. Large: median 251.0 ms, worst 500.0 ms."
