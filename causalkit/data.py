"""The course's tables, data drawn from a graph, and your own (`read_table`), as polars frames.

`data/README.md` describes NorthMart's columns.
"""

from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from causalkit._files import FilePath
from causalkit._names import listing, unknown
from causalkit._tables import read_table

if TYPE_CHECKING:
    import networkx as nx

__all__ = ["load_customers", "load_nhefs", "load_panel", "load_truth", "read_table", "simulate_dag"]

# A wheel carries the data inside the package; a checkout has them next to it.
_PACKAGE = Path(__file__).parent
DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent / "data"

FEATURES = "customer_features.parquet"
PANEL = "panel_customer_week.parquet"
TRUTH = "potential_outcomes.parquet"


def load_customers(directory: FilePath | None = None) -> pl.DataFrame:
    """One row a customer: what was known before the email, and what they did after it.

    `directory` names another folder with the two published files.

    >>> customers = load_customers()
    >>> customers.height, customers["email"].sum(), customers["post_orders"].sum()
    (4000, 1279, 8671)
    """
    features = _read(_published(directory) / FEATURES, key=["customer_id"], needs=["treated"])
    after = (
        load_panel(directory)
        .filter(pl.col("week_no").is_between(9, 16))
        .group_by("customer_id")
        .agg(
            post_orders=pl.col("n_orders").cast(pl.Int64).sum(),
            post_revenue=pl.col("revenue").sum().round(2),
            post_active_weeks=(pl.col("n_orders") > 0).sum().cast(pl.Int64),
        )
    )
    return (
        features.rename({"treated": "email"})
        .join(after, on="customer_id", how="left")  # "left" keeps customers with no weekly rows
        .with_columns(pl.col("post_orders", "post_revenue", "post_active_weeks").fill_null(0))
        .sort("customer_id")
    )


def load_panel(directory: FilePath | None = None) -> pl.DataFrame:
    """One row for each customer in each of 16 weeks. The email opens week 9.

    >>> load_panel().height
    64000
    """
    path = _published(directory) / PANEL
    return _read(path, key=["customer_id", "week_no"], needs=["n_orders", "revenue"])


def load_truth() -> pl.DataFrame:
    """Each customer's orders without the email (`y0`) and with it (`y1`).

    Only a simulation knows both. The rows are in the order of `load_customers`.

    >>> round(load_truth()["tau"].mean(), 4)
    0.3185
    """
    return _read(DATA / "truth" / TRUTH, key=["customer_id"], needs=["y0", "y1", "tau", "mu0"])


def load_nhefs() -> pl.DataFrame:
    """The NHEFS study of quitting smoking (`qsmk`) and weight gain in kg (`wt82_71`).

    These are the people weighed in both 1971 and 1982, as in Hernán and Robins, *Causal Inference:
    What If*, chapter 12. Columns such as `education`, whose codes are labels, are categories.

    >>> nhefs = load_nhefs()
    >>> nhefs.height, nhefs["qsmk"].sum()
    (1566, 403)
    """
    from causaldata import nhefs_complete  # slow to import, and few lessons need it

    return pl.from_pandas(nhefs_complete.load_pandas().data).cast({"qsmk": pl.Int64})


def simulate_dag(
    g: "nx.DiGraph", n: int, *, seed: int, effects: Mapping[tuple[str, str], float] | None = None
) -> pl.DataFrame:
    """`n` rows in which each node is a weighted sum of its parents plus standard normal noise.

    `effects` gives the weight of a `(cause, effect)` arrow. Any other arrow draws one between
    0.3 and 0.8, divided by the square root of the child's number of parents so that no node
    drowns in them. Latent nodes act on their children but get no column.

    >>> from causalkit.dags import make_dag
    >>> data = simulate_dag(make_dag([("x", "y")]), 10_000, seed=1, effects={("x", "y"): 2})
    >>> round(float(np.polyfit(data["x"], data["y"], deg=1)[0]), 1)
    2.0
    """
    from causalkit._graphs.checks import check_dag  # brings networkx, which loading a table spares

    causes_first = check_dag(g)
    effects = effects or {}
    _check_request(g, n, effects)

    # Draws go by name, so the data do not depend on the order in which the arrows were typed.
    rng = np.random.default_rng(seed)
    weights = {
        edge: effects.get(edge, rng.uniform(0.3, 0.8) / np.sqrt(g.in_degree(edge[1])))
        for edge in sorted(g.edges, key=str)
    }
    nodes = sorted(g, key=str)
    values = {node: rng.normal(size=n) for node in nodes}
    for node in causes_first:
        for parent in sorted(g.predecessors(node), key=str):
            values[node] += weights[parent, node] * values[parent]
    return pl.DataFrame({str(v): values[v] for v in nodes if not g.nodes[v].get("latent")})


def _check_request(g: "nx.DiGraph", n: int, effects: Mapping[tuple[str, str], float]) -> None:
    if not isinstance(n, Integral) or n < 1:
        raise ValueError(f"n is {n!r}; pass a whole number of rows, 1 or more.")
    for edge, weight in effects.items():
        if not (isinstance(edge, tuple) and len(edge) == 2 and g.has_edge(*edge)):
            raise unknown("arrow", edge, g.edges)
        if not (isinstance(weight, Real) and np.isfinite(float(weight))):
            raise ValueError(f"The effect of {edge!r} is {weight!r}; pass a finite number.")


def _published(directory: FilePath | None) -> Path:
    return DATA / "published" if directory is None else Path(directory).expanduser()


def _read(path: Path, key: list[str], needs: list[str]) -> pl.DataFrame:
    """A NorthMart file with one row for each `key` and numbers in the columns that it `needs`."""

    def wrong(fault: str) -> ValueError:
        out = "" if path.is_relative_to(DATA) else " --out FOLDER"
        return ValueError(f"{path} {fault}; rebuild it with: python -m causalkit.northmart{out}")

    try:
        table = pl.read_parquet(path, glob=False)
    except (pl.exceptions.PolarsError, OSError):
        raise wrong("is missing, or is not a readable Parquet file") from None
    if absent := [name for name in key + needs if name not in table.columns]:
        raise wrong(f"has no column {listing(absent)}")
    if text := [name for name in key[1:] + needs if not table[name].dtype.is_numeric()]:
        raise wrong(f"does not hold numbers in {listing(text)}")
    if gaps := [name for name in key + needs if table[name].has_nulls()]:
        raise wrong(f"has missing values in {listing(gaps)}")
    if table.select(key).is_duplicated().any():
        raise wrong(f"has several rows for one {listing(key)}")
    return table
