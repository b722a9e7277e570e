"""How often each 95% interval holds its estimand, in simulations that meet its assumptions.

    python -m benchmarks.coverage [--runs 500] [--only classic|cross-fitted]

With 500 runs, an interval that is exactly right lands between 92% and 98% nearly always.
"""

import argparse

from tests.effects.worlds import CLASSIC, CROSS_FITTED, GROUPS, coverage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--only", choices=["classic", "cross-fitted"])
    options = parser.parse_args()
    cases = {"classic": CLASSIC, "cross-fitted": CROSS_FITTED, None: CLASSIC + CROSS_FITTED}
    print("| Estimator | Rows | Equal variances | Unequal variances | Runs refused |")
    print("| --- | --- | --- | --- | --- |")
    for case in cases[options.only]:
        (equal, refused), (unequal, more) = (coverage(case, options.runs, u) for u in (False, True))
        for name in equal:
            label = f"{case.name}, group {name}" if name in GROUPS else case.name
            cells = f"{case.world.rows:,} | {equal[name]:.1%} | {unequal[name]:.1%}"
            print(f"| {label} | {cells} | {refused + more} of {2 * options.runs:,} |", flush=True)


if __name__ == "__main__":
    main()
