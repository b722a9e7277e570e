"""Rerun the benchmarks, peers included, and print their tables: python -m benchmarks [NAME ...]

Install benchmarks/requirements.txt first. Each also runs alone, with options of its own.
"""

import argparse
import os
import subprocess
import sys

from benchmarks import ONE_THREAD
from causalkit._names import unknown

ON_ALL_CORES = ["course", "functions", "report", "grading"]
ON_ONE_CORE = [
    "graphs",
    "validation_speed",
    "dowhy_peer",
    "estimators",
    "bart",
    "coverage",
    "validation",
]


def main() -> None:
    known = ON_ALL_CORES + ON_ONE_CORE
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--dagitty", metavar="JS", help="js/dagitty-alg.js of the R package")
    given = parser.parse_args()
    for name in sorted(set(given.names) - set(known)):
        parser.error(str(unknown("benchmark", name, known)))
    for name in given.names or known:
        print(f"\n## {name}\n", flush=True)
        options = ["--dagitty", given.dagitty] if name == "graphs" and given.dagitty else []
        environment = os.environ | (ONE_THREAD if name in ON_ONE_CORE else {})
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # users have compiled modules
        command = [sys.executable, "-m", f"benchmarks.{name}", *options]
        subprocess.run(command, env=environment, check=True)


if __name__ == "__main__":
    main()
