"""How often true graphs are rejected, and false ones caught: python -m benchmarks.validation

Each cell is the share of samples in which some claim is rejected at alpha 0.05 and, in brackets,
the share in which none is but one is left undecided. Every sample has a fresh mechanism.

The tables of clusters run on request, and `--rows` then counts customers:
python -m benchmarks.validation --tables clusters cluster-power --rows 10 50 500
"""

import argparse
import zlib
from collections.abc import Callable
from functools import partial

from causalkit.validation import METHODS
from tests.validation import worlds


def each(world: Callable, mechanisms: list[worlds.Mechanism]) -> dict[str, Callable]:
    return {one.__name__.replace("_", " "): partial(world, mechanism=one) for one in mechanisms}


TABLES = {
    "forks": each(worlds.fork, worlds.PROMISED),
    "graphs": {
        "curves and products": partial(
            worlds.random_graph, mechanisms=[worlds.curves_and_products]
        ),
        "all kinds mixed": partial(worlds.random_graph, mechanisms=worlds.PROMISED),
        "ten unrelated columns": worlds.unrelated,
    },
    "harder": each(worlds.fork, worlds.HARDER),
    "power": {
        f"missing arrow, slope {slope}": partial(worlds.missing_arrow, slope=slope)
        for slope in (0.1, 0.15, 0.25)
    },
    "hidden-cause": each(worlds.hidden_cause, [worlds.curves_and_products, worlds.jumps]),
}
CLUSTERED = {
    "clusters": {
        "ten rows a customer": worlds.customers,
        "unequal sizes": partial(worlds.customers, unequal=True),
        "constant conditions": partial(worlds.customers, constant="zw"),
        "all constant, unequal sizes": partial(worlds.customers, constant="zwab", unequal=True),
        "every row 20 times": partial(
            worlds.copied, world=partial(worlds.fork, mechanism=worlds.linear)
        ),
        "six unrelated columns": worlds.unrelated_customers,
        **each(worlds.customers, [worlds.curves_and_products, worlds.slanted_jump]),
        "sine of a sum, 20 times": partial(
            worlds.copied, world=partial(worlds.fork, mechanism=worlds.sine_of_a_sum)
        ),
    },
    "cluster-power": {
        "slope 0.3, ten rows a customer": partial(worlds.customers, slope=0.3),
        "slope 0.3, unequal sizes": partial(worlds.customers, slope=0.3, unequal=True),
        "slope 0.25, every row 20 times": partial(
            worlds.copied, world=partial(worlds.missing_arrow, slope=0.25)
        ),
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES | CLUSTERED, default=list(TABLES))
    parser.add_argument("--rows", type=int, nargs="+", default=[300, 2000, 20_000])
    parser.add_argument(
        "--samples", type=int, nargs="+", default=[300, 100, 20], help="a count for each size"
    )
    parser.add_argument("--method", choices=METHODS, default="flexible")
    options = parser.parse_args()
    if len(options.rows) != len(options.samples):
        parser.error("give as many --samples as --rows")
    sizes = list(zip(options.rows, options.samples, strict=True))
    for title in options.tables:
        print(f"### {title.capitalize()}: {options.method}\n")
        unit = "customers" if title in CLUSTERED else "rows"
        print(f"| World | {' | '.join(f'{rows:,} {unit}, {k} samples' for rows, k in sizes)} |")
        print("| --- " * (len(sizes) + 1) + "|")
        for name, world in (TABLES | CLUSTERED)[title].items():
            seed = zlib.crc32(f"{title} {name}".encode())  # so that no two rows share their luck
            rates = [worlds.verdict_rates(world, *size, options.method, seed) for size in sizes]
            cells = [f"{rejected:.1%} ({undecided:.0%})" for rejected, undecided in rates]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
        print()


if __name__ == "__main__":
    main()
