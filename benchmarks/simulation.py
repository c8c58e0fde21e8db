"""A seeded simulation: does the strategy that sells come to lead the suggestions?

Run with `python -m benchmarks.simulation [--seed N] [--plot FILE.svg]`. The gateway and its database are real. Viber
and the model are emulators, staff always accept the first suggestion, and customers buy by a coin that favours one
strategy.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import mean

import uvloop

from config.settings import Settings
from tests.emulators import viber
from tests.emulators.model import running_model
from tests.gateway.services.learning.simulation import CUSTOMERS_A_DAY, DAYS, LEAST_GAIN, Run, simulate
from tests.harness import Gateway


def plot(runs: dict[str, Run]) -> str:
    """Conversion so far, against conversations."""
    total = DAYS * CUSTOMERS_A_DAY
    drawn = [
        '<rect width="640" height="280" fill="#fff"/>',
        '<text x="50" y="18">Conversion so far (simulation)</text>',
    ]
    for percent in range(0, 41, 10):
        y = 240 - 5 * percent
        drawn.append(
            f'<path d="M50 {y}H450" stroke="#ddd"/><text x="44" y="{y + 4}" text-anchor="end">{percent}%</text>'
        )
    drawn += [
        f'<text x="{50 + 400 * n // total}" y="256" text-anchor="middle">{n}</text>' for n in range(0, total + 1, 100)
    ]
    drawn.append('<text x="250" y="274" text-anchor="middle">conversations</text>')
    for place, (name, run) in enumerate(runs.items()):
        colour = ("#0b62c4", "#c2570c", "#777")[place]
        counts = range(CUSTOMERS_A_DAY, total + 1, CUSTOMERS_A_DAY)
        points = " ".join(f"{50 + 400 * n // total},{240 - 500 * mean(run.sales[:n]):.0f}" for n in counts)
        drawn.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        drawn.append(f'<text x="460" y="{90 + 20 * place}" fill="{colour}">{name}</text>')
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 280" font-family="sans-serif" font-size="12">'
    return "\n".join([opening, *drawn, "</svg>\n"])


async def measure(home: Path, seed: int) -> list[tuple[Run, Run]]:
    """With learning and without, for the second and then the third suggestion of day one as the best."""
    platform = viber.Emulator()
    await platform.start()
    async with running_model() as model:
        gateway = await Gateway.start(Settings(_env_file=None, home=home), **platform.settings, **model.settings)
        try:
            runs = [
                await simulate(gateway, platform, model, place, learning=learning, seed=seed)
                for place in (1, 2)
                for learning in (True, False)
            ]
        finally:
            await gateway.stop()
            await platform.stop()
    return list(zip(runs[::2], runs[1::2], strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        pairs = uvloop.run(measure(Path(folder) / "home", options.seed))
    for on, off in pairs:
        print(
            f"Best: {on.best}. Leading at the end: {on.last_leader}, of {len(set(on.leads))} strategies tried. "
            f"Conversion {mean(on.sales):.1%} with learning, {mean(off.sales):.1%} without: "
            f"{sum(on.sales) / sum(off.sales):.2f} times."
        )
    if options.plot:
        (second, off), (third, _) = pairs
        curves = {"learning, 2nd strategy sells": second, "learning, 3rd strategy sells": third, "learning off": off}
        options.plot.write_text(plot(curves))
    return int(any(on.last_leader != on.best or sum(on.sales) < LEAST_GAIN * sum(off.sales) for on, off in pairs))


if __name__ == "__main__":
    sys.exit(main())
