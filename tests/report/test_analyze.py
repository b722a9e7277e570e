"""What the report says."""

import json
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest

import causalkit.report
from causalkit.dags import from_dagitty, make_dag
from causalkit.data import simulate_dag
from causalkit.report import analyze

CONFOUNDED = "z -> t -> y <- z"


def words(report):
    return " ".join(str(report).split())


def ask(dag, data=None, **options):
    return analyze(dag, data, "t", "y", **options)


@pytest.fixture(scope="module")
def table():
    z, u, noise = np.random.default_rng(1).normal(size=(3, 500))
    t = z + u > 0
    return pl.DataFrame({"z": z, "t": t, "y": 2 * t + z + noise})


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_the_report_agrees_with_dagitty_on_what_is_identified(dagitty_cases):
    for case in dagitty_cases("published") + dagitty_cases("random")[:100]:
        g = make_dag(case["edges"], case["latent"], nodes=case["nodes"])
        facts = analyze(g, None, case["treatment"], case["outcome"]).to_dict()
        assert facts["identified"] == bool(case["minimal_adjustment_sets"])
        assert facts["identified"] == (facts["open_path"] is None)
        assert not set(facts["adjustment_set"] or ()) & set(facts["do_not_adjust"])


def test_a_plan_names_the_set_the_paths_and_what_to_leave_alone():
    report = ask(
        f"{CONFOUNDED}; p -> y; t -> m -> y; t <- a -> k <- b -> y; a [latent]; b [latent]"
    )
    assert report.to_dict()["adjustment_set"] == ["p", "z"]
    assert set(report.to_dict()["do_not_adjust"]) == {"k", "m"}
    assert "Against bias alone, z would do" in words(report)
    assert "t <- z -> y: blocked by adjusting for z" in words(report)
    assert "t <- a -> k <- b -> y: blocked by leaving the collider k alone" in words(report)
    assert len(report.sections) == 1


def test_without_a_valid_set_it_offers_a_measurement_and_an_instrument():
    report = ask("u [latent]; lottery -> t -> y; t <- u -> y")
    assert report.to_dict()["instruments"] == [{"instrument": "lottery", "given": []}]
    assert "Measure u" in words(report) and "Use lottery" in words(report)
    assert "No. The backdoor path t <- u -> y is open" in words(report)


def test_a_path_that_the_needed_control_opens_is_shown_as_such():
    report = ask("a [latent]; b [latent]; t <- a -> k <- b -> y; k -> t -> y")
    assert "after adjusting for k, the backdoor path t <- a -> k <- b -> y is open" in words(report)


@pytest.mark.parametrize(
    ("dag", "start"), [("y -> t", "The outcome causes"), ("t; y\n", "No directed path")]
)
def test_a_graph_that_rules_out_an_effect_says_so_first(dag, start):
    assert ask(dag).headline[0].startswith(start)


def test_too_many_paths_to_list_still_get_a_report():
    names = [*(f"c{i}" for i in range(28)), "t", "y"]
    report = ask(make_dag((a, b) for i, a in enumerate(names) for b in names[i + 1 :]))
    assert len(report.to_dict()["adjustment_set"]) == 28
    assert "too many to list" in words(report)
    assert "<img" not in report.to_html()


def test_a_contradicted_graph_leads_the_headline_with_the_largest_violation():
    truth = from_dagitty("z -> t -> y <- z; a -> y; b -> y; a -> t; b -> z")
    effects = dict.fromkeys(truth.edges, 1.0) | {("b", "z"): 0.2}
    data = simulate_dag(truth, 1500, seed=0, effects=effects)
    report = ask(f"{CONFOUNDED}; a -> y; b -> y", data)
    facts = report.to_dict()
    assert facts["dag_rejected"] is True
    assert report.headline[0].startswith("The data contradict the graph, most of all on a and t")
    sizes = [r["strength"] for r in facts["implications"] if r["implication_holds"] is False]
    assert len(sizes) > 1 and sizes == sorted(sizes, reverse=True)
    assert "With a -> t or a <-> t, the adjustment stays valid. With t -> a, adjust" in words(
        report
    )


def test_a_dose_gets_double_ml_and_no_ate():
    g = from_dagitty(CONFOUNDED)
    data = simulate_dag(g, 500, seed=0, effects=dict.fromkeys(g.edges, 1.0))
    estimate = ask(g, data).to_dict()["estimate"]
    assert estimate["method"] == "double_ml" and "ATE" not in estimate["estimand"]
    assert estimate["value"] == pytest.approx(1, abs=0.2)
    with pytest.raises(ValueError, match="no two arms"):
        ask(g, data, estimand="ATT")


def test_pandas_and_polars_give_the_same_report_and_other_columns_do_not_matter(table):
    frame = table.to_pandas().set_axis([7] * 500).assign(junk=[None, {}] * 250)
    report = ask(CONFOUNDED, table)
    assert str(ask(CONFOUNDED, frame)) == str(report)
    assert "nothing was tested" in words(report)
    assert str(report).isascii()
    assert json.loads(report.to_json())["dag_rejected"] is False


def test_a_gap_outside_the_set_costs_the_tests_a_row_but_not_the_estimate(table):
    row = pl.int_range(500)
    data = table.with_columns(
        after=pl.when(row >= 50).then(pl.col("y") + row.sin()), z=pl.when(row < 490).then("z")
    )
    report = ask(f"{CONFOUNDED}; y -> after", data, drop_missing=True)
    facts = report.to_dict()
    assert {e["n"] for e in [facts["estimate"], *facts["comparisons"]]} == {490}
    assert {r["n"] for r in facts["implications"]} == {440}
    assert "dropped 10 of 500 rows" in facts["headline"]


def test_a_repeated_control_still_gets_a_robustness_value(table):
    report = ask("{z copy} -> {t y}; z -> copy", table.with_columns(copy="z"), method="ols")
    assert 0 < report.to_dict()["sensitivity"]["robustness_value"] < 1


def test_trimming_is_in_the_headline(table):
    headline = ask(CONFOUNDED, table, trim=0.1, method="ipw").to_dict()["headline"]
    assert "ATE in the trimmed population" in headline and "it trimmed" in headline


def test_codes_are_pointed_out_and_can_be_made_categories():
    t = [int(i < treated) for treated in (2, 8, 2) for i in range(10)]
    data = pl.DataFrame({"z": np.repeat([1, 2, 3], 10), "t": t})
    data = data.with_columns(y=10 * (pl.col("z") == 2) + 2 * pl.col("t"))
    assert "whole numbers occur in z" in words(ask(CONFOUNDED, data, method="ols"))
    report = ask(CONFOUNDED, data, method="g_formula", categories="z")
    assert report.to_dict()["estimate"]["value"] == pytest.approx(2)


def test_a_large_table_reports_its_steps(table, monkeypatch):
    steps = []
    ask(CONFOUNDED, table, method="ols", on_step=steps.append)
    assert steps == []
    monkeypatch.setattr(causalkit.report, "MANY_ROWS", 500)
    ask(CONFOUNDED, table, method="ols", on_step=steps.append)
    assert steps[0] == "Estimating the effect from 500 rows"


def test_the_page_stands_alone_and_names_stay_text(table):
    z, t, y = '<b>"size"</b> & {{ 1 }}', r"$\cost$", "</title><i>y"
    g = make_dag([(z, t), (z, y), (t, y)])
    report = analyze(g, table.rename({"z": z, "t": t, "y": y}), t, y)
    for html in report.to_html(), report._repr_html_():
        page = Page(html)
        assert all(name in page.text for name in (z, t, y, *report.headline))
        assert not {"b", "i", "script", "link"} & {tag for tag, _ in page.tags}
        images = [attrs for tag, attrs in page.tags if tag == "img"]
        assert len(images) == 2
        assert all(image["alt"] and image["src"].startswith("data:image/png") for image in images)


def test_an_outcome_of_two_labels_is_a_chance_and_both_arms_are_named():
    data = pl.DataFrame({"t": ["new", "old"] * 4, "y": ["Yes"] * 3 + ["No", "Yes"] + ["No"] * 3})
    with pytest.raises(ValueError, match="event='No' or event='Yes'"):
        ask("t -> y", data, treated="new")
    for event, value in ("Yes", "0.500, or 50.0"), ("No", "-0.500, or -50.0"):
        assert (
            f"Treatment (t = new, rather than old) changes the chance of y = {event} by an "
            f"estimated {value} percentage points"
        ) in words(ask("t -> y", data, treated="new", event=event, method="ols"))


def test_an_estimate_that_section_3_does_not_support_says_so_in_the_headline(table):
    thin = table.with_columns(t=pl.col("z") + pl.int_range(500).sin() / 2 > 0)
    report = ask(CONFOUNDED, thin, method="ols")
    assert "ATE" not in report.to_dict()["overlap"]["supported"]
    assert report.trouble and report.headline[1].startswith("Overlap is thin")
    assert not ask(CONFOUNDED, table, method="ols").trouble


@pytest.mark.parametrize("convert", [pl.DataFrame.clone, pl.DataFrame.to_pandas])
@pytest.mark.parametrize(
    ("z", "message"),
    [
        ((pl.col("z") * 3).round().cast(pl.String), "numbers as text.*categories='z'"),
        (pl.col("z").cast(pl.Int32).cast(pl.Date), "dates.*categories='z'"),
        (pl.col("z").cast(pl.Int32).cast(pl.Date).cast(pl.String), "dates.*categories='z'"),
    ],
    ids=["text", "dates", "dates as text"],
)
def test_a_frames_doubtful_column_is_a_category_only_on_request(table, convert, z, message):
    data = convert(table.with_columns(z))
    with pytest.raises(ValueError, match=message):
        ask(CONFOUNDED, data)
    report = ask(CONFOUNDED, data, categories="z", method="ols")
    assert "Read as categories, with how many: z" in words(report)


def test_an_empty_column_is_not_blamed_on_rows(table):
    with pytest.raises(ValueError, match="'z' is empty"):
        ask(CONFOUNDED, table.with_columns(z=None), drop_missing=True)


def test_a_misspelt_option_is_offered_its_name():
    with pytest.raises(ValueError, match="did you mean 'drop_missing'"):
        ask(CONFOUNDED, dropmissing=True)


@pytest.mark.parametrize("line", ["a, b -> t", "a -> t, y", 'dag { "a", b -> t; t -> y }'])
def test_a_list_of_names_without_braces_is_refused(line):
    with pytest.raises(ValueError, match=r"Line 2 .* braces"):
        ask(f"\n{line}")


def test_a_list_of_pairs_is_not_taken_for_a_graph_without_arrows():
    with pytest.raises(ValueError, match="no arrow"):
        ask("z,t\nz,y\nt,y")


def test_other_commas_are_read():
    text = 't [exposure, pos="1,2"]; t -> y # a, b -> c\n{a, b} -> {t, y}\nc -> t, c -> y,\nd, e'
    assert ask(text).to_dict()["adjustment_set"] == ["a", "b", "c"]


def test_two_of_several_arms_can_be_compared(table):
    arm = pl.Series(["a", "b", "c"]).gather(np.arange(500) % 3)
    data = table.with_columns(t=arm, y=pl.col("y") - 2 * pl.col("t") + 3 * (arm == "c").cast(int))
    with pytest.raises(ValueError, match="treated= and untreated="):
        ask(CONFOUNDED, data, treated="c")
    report = ask(CONFOUNDED, data, treated="c", untreated="b")
    assert "Treatment (t = c, rather than b)" in words(report)
    assert report.to_dict()["estimate"]["value"] == pytest.approx(3, abs=0.3)


def test_an_inconclusive_claim_is_not_called_untested(table, monkeypatch):
    claim = {"u": "y", "v": "z", "conditioning_set": ["t"], "implication_holds": None, "n": 500}
    results = [claim | {"p_value": p, "verdict": f"p is {p}"} for p in (0.3, None)]
    monkeypatch.setattr(
        "causalkit.report.claims.check_dseparation_implications", lambda *_, **__: results
    )
    text = words(ask("z -> t -> y", table))
    assert "1 claim could be tested, but not decided: - y and z, given t. p is 0.3" in text
    assert "1 claim could not be tested: - y and z, given t. p is None" in text
