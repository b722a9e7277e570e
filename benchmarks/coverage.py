"""How often each 95% interval holds its estimand, in simulations whose truth is known.

    python -m benchmarks.coverage [TABLE ...] [--runs 500] [--learner-runs 200]

An interval that is exactly right nearly always lands within 92% to 98% in 500 runs, and within 90%
to 99% in 200.
"""

import argparse
from itertools import product

from causalkit import effects
from tests.effects import designs
from tests.effects.worlds import CLASSIC, CROSS_FITTED, GROUPS, Case, coverage

FIRST_SEED = 10_000  # the methods were developed on seeds below 1,000
LEARNERS = [effects.aipw, effects.double_ml]
EVERY = [*designs.AVERAGES, *designs.SLOPES]
DESIGNS = {
    "clusters": [
        (designs.CLUSTERS, EVERY),
        ({"12 pairs of clusters": designs.paired_clusters}, EVERY[1:]),
    ],
    "options": [(designs.WEIGHTS_AND_ARMS, designs.SLOPES), (designs.VARYING, designs.AVERAGES)],
    "events": [(designs.FEW_EVENTS, EVERY), (designs.FEW_EVENTS_AS_A_RATIO, designs.AVERAGES)],
    "rough": [(designs.ROUGH, LEARNERS)],
    "untuned": [(designs.UNTUNED, LEARNERS)],
}


def show_worlds(cases: list[Case], runs: int) -> None:
    print("| Estimator | Rows | Equal variances | Unequal variances | Runs refused |")
    print("| --- | --- | --- | --- | --- |")
    for case in cases:
        (equal, refused), (unequal, more) = (coverage(case, runs, u) for u in (False, True))
        for name in equal:
            label = f"{case.name}, group {name}" if name in GROUPS else case.name
            cells = f"{case.world.rows:,} | {equal[name]:.1%} | {unequal[name]:.1%}"
            print(f"| {label} | {cells} | {refused + more} of {2 * runs:,} |", flush=True)


def show_designs(groups: list[tuple[dict, list]], runs: int, learner_runs: int) -> None:
    print("| Design | Estimator | Covers | Bias | Standard error | Refused | Even when trimmed |")
    print("| --- " * 7 + "|")
    for group, methods in groups:
        for (name, design), method in product(group.items(), methods):
            seeds = range(FIRST_SEED, FIRST_SEED + (learner_runs if method in LEARNERS else runs))
            found = designs.outcomes(design, method, seeds)
            sizes = f"{found['error'].mean():+.3f} | {found['std_error'].median():.3f}"
            refused = f"{found['refused'].mean():.1%} | {found['covers'].is_null().mean():.1%}"
            cells = f"{found['covers'].mean():.1%} | {sizes} | {refused}"
            print(f"| {name} | {method.__name__} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", default=["classic", "cross-fitted", *DESIGNS])
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--learner-runs", type=int, default=200, help="for cross-fitted estimators")
    options = parser.parse_args()
    for table in options.tables:
        print(f"\n### {table}\n")
        if table == "classic":
            show_worlds(CLASSIC, options.runs)
        elif table == "cross-fitted":
            show_worlds(CROSS_FITTED, options.learner_runs)
        else:
            show_designs(DESIGNS[table], options.runs, options.learner_runs)


if __name__ == "__main__":
    main()
