"""The course's tables, and your own (`read_table`), as polars frames.

`data/README.md` describes NorthMart's columns.
"""

from os import PathLike
from pathlib import Path

import polars as pl

from causalkit.names import listing
from causalkit.simulate import simulate_dag
from causalkit.tables import read_table

__all__ = ["load_customers", "load_nhefs", "load_panel", "load_truth", "read_table", "simulate_dag"]

# A wheel carries the data inside the package; a checkout has them next to it.
_PACKAGE = Path(__file__).parent
DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent / "data"

FEATURES = "customer_features.parquet"
PANEL = "panel_customer_week.parquet"
TRUTH = "potential_outcomes.parquet"

Folder = str | PathLike[str] | None


def load_customers(directory: Folder = None) -> pl.DataFrame:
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


def load_panel(directory: Folder = None) -> pl.DataFrame:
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


def _published(directory: Folder) -> Path:
    return DATA / "published" if directory is None else Path(directory)


def _read(path: Path, key: list[str], needs: list[str]) -> pl.DataFrame:
    """A NorthMart file with one row for each `key` and numbers in the columns that it `needs`."""

    def wrong(fault: str) -> ValueError:
        out = "" if path.is_relative_to(DATA) else " --out FOLDER"
        return ValueError(f"{path} {fault}; rebuild it with: python -m causalkit.northmart{out}")

    if not path.is_file():
        raise wrong("is missing")
    try:
        table = pl.read_parquet(path, glob=False)
    except (pl.exceptions.PolarsError, OSError):
        raise wrong("is not a readable Parquet file") from None
    if absent := [name for name in key + needs if name not in table.columns]:
        raise wrong(f"has no column {listing(absent)}")
    if text := [name for name in key[1:] + needs if not table[name].dtype.is_numeric()]:
        raise wrong(f"does not hold numbers in {listing(text)}")
    if gaps := [name for name in key + needs if table[name].has_nulls()]:
        raise wrong(f"has missing values in {listing(gaps)}")
    if table.select(key).is_duplicated().any():
        raise wrong(f"has several rows for one {listing(key)}")
    return table
