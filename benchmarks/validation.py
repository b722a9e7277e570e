"""How often true graphs are rejected, and false ones caught: python -m benchmarks.validation

Each cell is the share of samples in which some claim is rejected at alpha 0.05 and, in brackets,
the share in which none is but one is left undecided. Every sample has a fresh mechanism.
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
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
        print(f"| World | {' | '.join(f'{rows:,} rows, {k} samples' for rows, k in sizes)} |")
        print("| --- " * (len(sizes) + 1) + "|")
        for name, world in TABLES[title].items():
            seed = zlib.crc32(f"{title} {name}".encode())  # so that no two rows share their luck
            rates = [worlds.verdict_rates(world, *size, options.method, seed) for size in sizes]
            cells = [f"{rejected:.1%} ({undecided:.0%})" for rejected, undecided in rates]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
        print()


if __name__ == "__main__":
    main()
