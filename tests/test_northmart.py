"""NorthMart's files have the known totals, and the simulator makes the same files."""

import shutil

import polars as pl
import pytest
import statsmodels.formula.api as smf
from polars.testing import assert_frame_equal

from causalkit import northmart
from causalkit.data import DATA, FEATURES, PANEL, TRUTH, load_customers, load_panel, load_truth


@pytest.fixture(scope="module")
def customers():
    return load_customers()


@pytest.fixture
def mart(tmp_path):
    return shutil.copytree(DATA / "published", tmp_path / "a [copy] of the mart")


def test_orders_placed_and_completed():
    _, orders = northmart.simulate_shop(4000, 2026)
    assert (orders.height, (~orders["cancelled"]).sum()) == (18_359, 17_839)
    assert load_panel()["n_orders"].sum() == 17_839


def test_customer_counts(customers):
    assert customers["email"].sum() == 1279
    assert customers["is_loyalty"].sum() == 1194
    assert (customers["region"] == "UNKNOWN").sum() == 74
    assert (customers["pre_orders"] == 0).sum() == 757


def test_orders_and_revenue_before_and_after(customers):
    assert (customers["pre_orders"].sum(), customers["post_orders"].sum()) == (9168, 8671)
    assert round(customers["pre_revenue"].sum(), 2) == 1_430_337.57
    assert round(customers["post_revenue"].sum(), 2) == 1_380_236.89


def test_history_is_null_just_without_an_order(customers):
    for column in "pre_discount_share", "days_since_last_order":
        assert (customers[column].is_null() == (customers["pre_orders"] == 0)).all()
    assert customers["days_since_last_order"].is_between(1, 56).all()


def test_individual_effects():
    counts = dict(load_truth()["tau"].value_counts().rows())
    assert counts == {0: 2952, 1: 862, 2: 150, 3: 33, 4: 2, 5: 1}


def test_average_effects_and_selection_bias(customers):
    truth = load_truth()
    assert truth["y_observed"].to_list() == customers["post_orders"].to_list()
    emailed, others = truth.filter(treated=1), truth.filter(treated=0)
    assert round(truth["tau"].mean(), 4) == 0.3185
    assert round(emailed["tau"].mean(), 4) == 0.4425
    assert round(emailed["y0"].mean() - others["y0"].mean(), 4) == 1.2682
    assert round(emailed["y1"].mean() - others["y0"].mean(), 4) == 1.7108


@pytest.mark.parametrize(
    ("controls", "expected"),
    [
        ("1", [1.711, 1.555, 1.866]),
        ("is_loyalty", [1.523, 1.362, 1.684]),
        ("is_loyalty + pre_orders", [1.062, 0.916, 1.209]),
        ("is_loyalty + pre_orders + pre_revenue + pre_active_weeks", [1.061, 0.915, 1.208]),
        ("mu0", [0.350, 0.229, 0.472]),
        ("is_loyalty + pre_orders + post_active_weeks", [0.111, 0.054, 0.168]),
        ("is_loyalty + pre_orders + post_revenue", [0.573, 0.466, 0.680]),
    ],
)
def test_ladder_of_controls(customers, controls, expected):
    data = customers.with_columns(load_truth()["mu0"]).to_pandas()
    fit = smf.ols(f"post_orders ~ email + {controls}", data).fit(cov_type="HC2")
    assert [round(x, 3) for x in (fit.params["email"], *fit.conf_int().loc["email"])] == expected


def test_the_rebuild_command_writes_the_committed_tables(tmp_path):
    northmart.main(["--out", str(tmp_path)])
    for name in f"published/{FEATURES}", f"published/{PANEL}", f"truth/{TRUTH}":
        assert_frame_equal(pl.read_parquet(tmp_path / name), pl.read_parquet(DATA / name))


def test_another_size_and_seed_make_another_mart(tmp_path):
    northmart.main(["--customers", "30", "--seed", "1", "--out", str(tmp_path)])
    assert load_customers(tmp_path / "published").height == 30


def test_another_seed_may_not_replace_the_course_data(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(northmart, "DATA", tmp_path)
    with pytest.raises(SystemExit):
        northmart.main(["--seed", "1"])
    assert "needs --out" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_customer_with_no_panel_rows_gets_zeros(mart):
    load_panel().filter(pl.col("customer_id") != "C00001").write_parquet(mart / PANEL)
    first = load_customers(mart).select("customer_id", "^post_.*$").row(0)
    assert first == ("C00001", 0, 0, 0)


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_text("version https://git-lfs"), "not a readable Parquet"),
        (lambda path: load_truth().write_parquet(path), "no column 'week_no'"),
        (lambda path: pl.concat([load_panel()] * 2).write_parquet(path), "several rows"),
        (lambda path: load_panel().cast({"n_orders": str}).write_parquet(path), "not hold numbers"),
        (lambda path: load_panel().shift().write_parquet(path), "missing values"),
    ],
)
def test_a_wrong_file_says_how_to_rebuild_it(mart, spoil, fault):
    spoil(mart / PANEL)
    with pytest.raises(ValueError, match=f"{PANEL} .*{fault}.*python -m causalkit.northmart"):
        load_customers(mart)
