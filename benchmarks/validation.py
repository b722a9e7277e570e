"""How often true graphs are rejected, and false ones caught: python -m benchmarks.validation

Each cell is the share of samples in which some claim is rejected at alpha 0.05. Every sample has a
fresh mechanism. With 500 samples, a true rate of 5% shows as 3% to 7%.
"""

import argparse
import zlib
from collections.abc import Callable
from functools import partial

from causalkit.validation import METHODS
from tests.validation import worlds


def forks(mechanisms: list[worlds.Mechanism], parents: int | None = None) -> dict[str, Callable]:
    return {
        each.__name__.replace("_", " "): partial(worlds.fork, mechanism=each, parents=parents)
        for each in mechanisms
    }


TABLES = {
    "forks": forks(worlds.PROMISED),
    "graphs": {
        "curves and products": partial(
            worlds.random_graph, mechanisms=[worlds.curves_and_products]
        ),
        "all kinds mixed": partial(worlds.random_graph, mechanisms=worlds.PROMISED),
        "ten unrelated columns": worlds.unrelated,
    },
    "harder": forks(worlds.HARDER),
    "two-parents": forks(worlds.HARDER, parents=2),
    "power": {
        f"missing arrow, slope {slope}": partial(worlds.missing_arrow, slope=slope)
        for slope in (0.1, 0.15, 0.25)
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--rows", type=int, nargs="+", default=[300, 2000, 20_000])
    parser.add_argument("--samples", type=int, default=500)
    parser.add_argument("--method", choices=METHODS, default="flexible")
    options = parser.parse_args()
    for title in options.tables:
        print(f"### {title.capitalize()}: {options.method}, {options.samples} samples\n")
        print(f"| World | {' | '.join(f'{rows:,} rows' for rows in options.rows)} |")
        print("| --- " * (len(options.rows) + 1) + "|")
        for name, world in TABLES[title].items():
            seed = zlib.crc32(name.encode())  # so that the rows of a table do not share their luck
            rates = [
                worlds.rejection_rate(world, rows, options.samples, options.method, seed)
                for rows in options.rows
            ]
            print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)
        print()


if __name__ == "__main__":
    main()
