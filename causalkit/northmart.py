"""The simulator behind NorthMart, a made-up retailer that sent a marketing email.

`python -m causalkit.northmart` rebuilds the course's three Parquet files. The model is described
in `data/README.md`. The order of the random draws is part of it: change that, and every number in
the lessons changes.
"""

import argparse
from datetime import date, timedelta
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl

from causalkit._files import write_file
from causalkit.data import DATA, FEATURES, PANEL, TRUTH

FIRST_MONDAY = date(2026, 1, 5)
WEEKS = np.arange(1, 17)
EMAIL_WEEK = 9
EMAIL_DAY = FIRST_MONDAY + timedelta(weeks=EMAIL_WEEK - 1)
FIRST_SIGN_UP = date(2023, 1, 1)

LIFT = 1.15  # the true effect: the email raises a customer's order rate by 15%
CANCELLED = 0.03
SEASON = 1 + 0.1 * np.sin(2 * np.pi * WEEKS / 16)
REGIONS = {"ON": 0.38, "QC": 0.23, "BC": 0.15, "AB": 0.12, "ATL": 0.12}
PRICE_RANGES = [(4, 25), (15, 120), (40, 400), (20, 90), (8, 60)]
DISCOUNTS = np.array([0, 0, 0, 10, 20])


def simulate(n: int = 4000, seed: int = 2026) -> dict[str, pl.DataFrame]:
    """NorthMart's three tables for `n` customers, by file name.

    >>> {name: table.height for name, table in simulate(n=50, seed=1).items()}[PANEL]
    800
    """
    customers, orders = simulate_shop(n, seed)
    completed = orders.filter(~pl.col("cancelled"))
    features = _features(customers, completed)
    panel = _panel(features, completed)
    return {FEATURES: features, PANEL: panel, TRUTH: _truth(customers, panel, seed + 1)}


def simulate_shop(n: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The customers, hidden traits included, and every order that they placed."""
    if n < 2:
        raise ValueError(f"NorthMart needs at least 2 customers, not {n}.")
    rng = np.random.default_rng(seed)
    ids = pl.Series([f"C{number:0{max(5, len(str(n)))}d}" for number in range(1, n + 1)])
    region = rng.choice(list(REGIONS), size=n, p=list(REGIONS.values()))
    loyalty = rng.random(n) < 0.30
    age = rng.integers(18, 76, n)
    sign_up = rng.integers(0, 1095, n)
    rate = rng.lognormal(-1.6, 0.6, n) * np.where(loyalty, 1.6, 1.0)  # the latent intensity
    prices = np.concatenate([rng.uniform(low, high, 8) for low, high in PRICE_RANGES]).round(2)

    # Marketing favours keen shoppers and members: this is where the confounding comes from.
    keenness = (np.log(rate) - np.log(rate).mean()) / np.log(rate).std()
    score = -1.2 + 1.1 * keenness + 0.6 * loyalty
    emailed = rng.random(n) < 1 / (1 + np.exp(-score))

    weeks = []
    for week, season in zip(WEEKS, SEASON, strict=True):
        lift = np.where(emailed & (week >= EMAIL_WEEK), LIFT, 1.0)
        buyers = np.repeat(np.arange(n), rng.poisson(rate * season * lift))
        weeks.append(_orders(rng, ids.gather(buyers), int(week), prices))

    customers = pl.DataFrame(
        {
            "customer_id": ids,
            "treated": emailed.astype(np.int64),
            "region": np.where(rng.random(n) < 0.02, "UNKNOWN", region),
            "age": age,
            "is_loyalty": loyalty.astype(np.int64),
            "tenure_days": (EMAIL_DAY - FIRST_SIGN_UP).days - sign_up,
            "rate": rate,
            "score": score,
        }
    )
    return customers, pl.concat(weeks)


def _orders(
    rng: np.random.Generator, buyers: pl.Series, week: int, prices: np.ndarray
) -> pl.DataFrame:
    draws = rng.integers(0, [len(prices), len(DISCOUNTS), 7, 3, 2**53], size=(len(buyers), 5))
    product, offer, weekday, extra_items, luck = draws.T
    price = np.round(prices[product] * (1 - DISCOUNTS[offer] / 100), 2)
    return pl.DataFrame(
        {
            "customer_id": buyers,
            "week_no": np.full(len(buyers), week),
            "days_before_email": 7 * (EMAIL_WEEK - week) - weekday,
            "discounted": DISCOUNTS[offer] > 0,
            "revenue": price * (extra_items + 1),
            "cancelled": luck < CANCELLED * 2**53,
        }
    )


def _features(customers: pl.DataFrame, orders: pl.DataFrame) -> pl.DataFrame:
    """What was known about each customer on the day of the email."""
    history = (
        orders.filter(pl.col("week_no") < EMAIL_WEEK)
        .group_by("customer_id")
        .agg(
            pre_orders=pl.len().cast(pl.Int64),
            pre_revenue=pl.col("revenue").sum().round(2),
            pre_active_weeks=pl.col("week_no").n_unique().cast(pl.Int64),
            pre_discount_share=pl.col("discounted").mean(),
            days_since_last_order=pl.col("days_before_email").min(),
        )
    )
    return (
        customers.drop("rate", "score")
        .join(history, on="customer_id", how="left")
        .with_columns(pl.col("pre_orders", "pre_revenue", "pre_active_weeks").fill_null(0))
        .sort("customer_id")
    )


def _panel(features: pl.DataFrame, orders: pl.DataFrame) -> pl.DataFrame:
    """One row for every customer in every week, orders or not."""
    weekly = orders.group_by("customer_id", "week_no").agg(
        n_orders=pl.len().cast(pl.Int64), revenue=pl.col("revenue").sum().round(2)
    )
    week = pl.col("week_no")
    post = (week >= EMAIL_WEEK).cast(pl.Int64)
    return (
        features.join(pl.DataFrame({"week_no": WEEKS}), how="cross")
        .join(weekly, on=["customer_id", "week_no"], how="left")
        .select(
            "customer_id",
            (pl.lit(FIRST_MONDAY) + pl.duration(weeks=week - 1)).alias("week_start"),
            week,
            (week - EMAIL_WEEK).alias("event_week"),
            "treated",
            post.alias("post"),
            (post * pl.col("treated")).alias("treated_post"),
            pl.col("n_orders", "revenue").fill_null(0),
            pl.col("region", "age", "is_loyalty", "pre_orders", "pre_revenue"),
        )
        .sort("customer_id", "week_no")
    )


def _truth(customers: pl.DataFrame, panel: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Both potential outcomes: the one that happened, and a draw of the one that did not."""
    rng = np.random.default_rng(seed)
    y = panel["n_orders"].to_numpy().reshape(-1, len(WEEKS))[:, EMAIL_WEEK - 1 :].sum(axis=1)
    mu0 = (1 - CANCELLED) * customers["rate"].to_numpy() * SEASON[EMAIL_WEEK - 1 :].sum()
    mu1 = LIFT * mu0
    kept = rng.binomial(y, 1 / LIFT)  # the orders that did not need the email
    extra = rng.poisson(mu1 - mu0)  # the orders that an email would have added
    emailed = customers["treated"].to_numpy() == 1
    y0, y1 = np.where(emailed, kept, y), np.where(emailed, y, y + extra)
    outcomes = pl.DataFrame(
        {"y_observed": y, "y0": y0, "y1": y1, "tau": y1 - y0, "tau_expected": mu1 - mu0}
    ).with_columns(mu0=mu0, mu1=mu1, score=customers["score"])
    return customers.select("customer_id", "treated").hstack(outcomes)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m causalkit.northmart", description="Rebuild NorthMart's Parquet files."
    )
    parser.add_argument("--customers", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--out", type=Path, help="the folder to write (default: the course's own)")
    options = parser.parse_args(arguments)
    if options.out is None and options != parser.parse_args([]):
        parser.error("another size or seed needs --out, so that the lessons keep their data")
    try:
        tables = simulate(options.customers, options.seed)
    except ValueError as error:
        parser.error(str(error))
    for name, table in tables.items():
        path = (options.out or DATA) / ("truth" if name == TRUTH else "published") / name
        table.write_parquet(content := BytesIO())
        write_file(path, content.getvalue())
        print(f"Wrote {path} ({table.height:,} rows)")


if __name__ == "__main__":
    main()
