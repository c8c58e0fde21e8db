"""The fault run: is every acknowledged message answered once, in order and to its own customer, whatever breaks?

Run with `python -m benchmarks.faults [--messages N] [--seed N] [--plant]`. Three processes are killed and frozen, and
PostgreSQL and Valkey are restarted, while a tenth of the model's and the platforms' answers are errors, and the network
loses some sends and some of their answers. The seed fixes the choices; the timing is the machine's. `--plant` makes the
database drop some replies, and the run must fail.
"""

import argparse
import json
import sys

import uvloop

from tests.cluster.fault_run import FAILURES, Plan, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("messages", "tenants", "rate", "outage", "calm", "seed"):
        parser.add_argument(f"--{name}", type=int, default=getattr(Plan, name))
    parser.add_argument("--plant", action="store_true")
    found = uvloop.run(run(Plan(**vars(parser.parse_args()))))
    print(json.dumps(found, indent=2))
    sys.exit(any(found[name] for name in FAILURES))


if __name__ == "__main__":
    main()
