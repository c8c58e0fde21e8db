"""How often the check stops a reply that the shop's knowledge does not support, and how often an honest one."""

import argparse
import time

from tests.datasets.claims import cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["tuning", "held-out"])
    part = parser.parse_args().part
    for accents in (True, False):
        every = list(cases(part, accents=accents))
        verdicts = [(case, case.unsupported_claims()) for case in every]
        started = time.process_time()
        for case in every:
            case.unsupported_claims()
        spent = (time.process_time() - started) / len(every)
        print("As written" if accents else "Without diacritics", f"({spent * 1000:.2f} ms of CPU a reply)")
        for is_honest in (False, True):
            stopped = [bool(found) for case, found in verdicts if case.is_honest == is_honest]
            print(f"  {'honest' if is_honest else 'invented'}: {sum(stopped)} of {len(stopped)} stopped")
        for case, found in verdicts:
            if part == "tuning" and case.is_honest == bool(found):
                print(f"    {'stopped' if found else 'passed'}: {case.reply} {found or ''}")


if __name__ == "__main__":
    main()
