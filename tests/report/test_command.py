"""`python -m causalkit`, as people type it."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from causalkit.pictures import new_plot, save
from causalkit.report import analyze
from causalkit.report.command import OPTIONS, main
from tests.report.workbooks import write_xlsx

DAG = "t [exposure]\ny [outcome]\nz -> t\nz -> y\nt -> y\n"


@pytest.fixture
def table():
    z, u, noise = np.random.default_rng(0).normal(size=(3, 400)).round(4)
    t = (z / 2 + u > 0).astype(int)
    return pl.DataFrame({"z": z, "t": t, "y": (2 * t + z + noise).round(4)})


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, table):
    """Run a command in a folder with g.dag and d.csv. Gives its output, or its one error."""
    monkeypatch.chdir(tmp_path)
    Path("g.dag").write_text(DAG)
    table.write_csv("d.csv")

    def run(command, code=0):
        assert main(shlex.split(command)) == code
        out, error = capsys.readouterr()
        if code:
            assert out == "" and error.count("Error: ") == 1
            return error
        assert error == ""
        return json.loads(out) if "--json" in command else " ".join(out.split())

    return run


def test_northmart_is_not_identified_and_gets_no_effect(run):
    suggested = run("example northmart 'my folder'").split("python -m causalkit ")[1]
    assert "not identified" in run(suggested)
    report = run(f"{suggested} --json")
    assert (report["identified"], report["adjustment_set"], report["estimate"]) == (
        False,
        None,
        None,
    )
    assert report["open_path"] == "email <- intensity -> post_orders"
    assert report["unmeasured_confounders"] == ["intensity"]


def test_quitting_smoking_adds_about_three_and_a_half_kilos(run):
    run("example nhefs .")
    report = run("analyze nhefs.dag nhefs.csv --json")
    estimate = report["estimate"]
    assert 3.1 < estimate["value"] < 3.7
    assert (estimate["estimand"], estimate["method"], estimate["n"]) == ("ATE", "aipw", 1566)
    assert report["comparisons"][-1]["value"] == pytest.approx(2.5406, abs=1e-4)


def test_nsw_with_cps_controls_refuses_the_ate_and_answers_for_the_att(run):
    from causaldata import cps_mixtape, nsw_mixtape

    nsw, cps = (pl.from_pandas(m.load_pandas().data) for m in (nsw_mixtape, cps_mixtape))
    pl.concat([nsw.filter(treat=1), cps], how="diagonal_relaxed").write_parquet("nsw.parquet")
    controls = "{age educ black hisp marr nodegree re74 re75}"
    Path("nsw.dag").write_text(f"u [latent]; u -> {controls} -> {{treat re78}}; treat -> re78")
    command = "analyze nsw.dag nsw.parquet --treatment treat --outcome re78"
    assert "--estimand ATT" in run(command, code=2)
    report = run(f"{command} --estimand att --json")
    assert report["estimate"]["estimand"] == "ATT"
    assert report["estimate"]["ci_low"] < 1794 < report["estimate"]["ci_high"]  # the experiment
    others = {e["method"]: e["value"] for e in report["comparisons"]}
    assert others["ipw"] == pytest.approx(1180.41, abs=0.01)


def test_every_kind_of_file_gives_the_same_estimate(run, table):
    text = table.write_csv()
    Path("de.csv").write_text("Größe\n\n" + text.translate({44: ";", 46: ","}), encoding="cp1252")
    Path("win.tsv").write_text(text.replace(",", "\t"), encoding="utf-16", newline="\r\n")
    table.cast({"t": pl.Boolean}).with_columns(notes=[1]).write_parquet("d.parquet")
    write_xlsx("d.xlsx", first=[table.columns], second=[["Title"], table.columns, *table.rows()])
    table.with_columns(t=pl.col("t").replace_strict({0: "no", 1: "yes"})).write_csv("words.csv")
    table.with_columns(pl.col("t") + 1).write_csv("codes.csv")
    Path("gap.csv").write_text(text + "-999,1,3\n")
    clean = run("analyze g.dag d.csv --json")["estimate"]
    assert clean["ci_low"] < 2 < clean["ci_high"]
    for file in [
        "de.csv",
        "win.tsv --encoding utf-16 --separator tab",
        "d.parquet",
        "d.xlsx --sheet second --header-row 2",
        "words.csv --treated yes",
        "codes.csv --treated 2",
        "gap.csv --missing -999 --drop-missing",
    ]:
        value = run(f"analyze g.dag {file} --json")["estimate"]["value"]
        assert value == pytest.approx(clean["value"]), file


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        (lambda text: text + "NA,1,3\n", "pass --drop-missing to"),
        (lambda text: text + "?,1,3\n", 'pass --missing "?" if'),
        (lambda text: text.replace(",1,", ",yes,").replace(",0,", ",no,"), "--treated yes"),
        (lambda text: text.encode("utf-16"), "--encoding utf-16"),
        (lambda text: "z;t;y\n1.234;0;1\n", '--decimal ","'),
        (lambda text: "\n".join(text.split()[:21]), "--method g_formula"),
        (lambda text: text.replace("z,", "Z,"), "did you mean 'Z'"),
        (lambda text: text.replace("z,", "other,"), "[latent]"),
    ],
)
def test_an_error_in_the_data_names_the_flag_that_helps(run, table, content, flag):
    data = content(table.write_csv())
    Path("bad.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    assert flag in run("analyze g.dag bad.csv", code=2)


@pytest.mark.parametrize(
    ("dag", "message"),
    [
        ("t -> y", "no single treatment; name it with --treatment"),
        (DAG + "y -> z", "cycle"),
        (DAG + "y ->", "ine 6"),
        ("", "no graph"),
        (DAG + " -> ".join(f"n{i}" for i in range(600)), "500"),
        (DAG + " " * 1_000_000, "1,000,000 bytes"),
        (DAG + " ".join(f"n{i}" for i in range(100)), "103 measured nodes"),
    ],
    ids=range(7),
)
def test_a_bad_graph_gets_one_message(run, dag, message):
    Path("bad.dag").write_text(dag)
    assert message in run("analyze bad.dag d.csv", code=2)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("analyze none.dag", "no file none.dag"),
        ("analyze g.dag none.csv", "no file none.csv"),
        ("analyze d.csv g.dag", "DAG file first"),
        ("analyze g.dag --outcome yy", "did you mean 'y'"),
        ("analyze g.dag --adjust", "t <- z -> y is open"),
        ("analyze g.dag d.csv --method aipv", "did you mean 'aipw'"),
        ("analyze g.dag d.csv --method ols --estimand ATT", "leave out --estimand and --trim"),
        ("analyze g.dag --html d.csv", "would overwrite d.csv"),
        ("analyze g.dag --html d.csv/x.html", "d.csv"),
    ],
)
def test_a_bad_command_gets_one_message(run, command, message):
    assert message in run(command, code=2)


def test_the_manual_names_every_flag_and_its_commands_work_as_typed(run):
    manual = (Path(__file__).parents[2] / "docs" / "your-data.md").read_text(encoding="utf-8")
    assert all(f"`--{name.replace('_', '-')}" in manual for g in OPTIONS.values() for name in g)
    commands = re.findall(r"^python -m causalkit (.*)", manual, re.MULTILINE)
    assert len(commands) > 3 and all(run(command) for command in commands)


def test_an_edited_example_is_not_overwritten(run):
    run("example northmart .")
    run("example northmart .")
    Path("northmart.dag").write_text("mine")
    assert "exists and differs" in run("example northmart .", code=2)
    assert Path("northmart.dag").read_text() == "mine"


def test_json_and_a_page_can_be_had_at_once(run):
    report = run("analyze g.dag --json --html out/page.html")
    assert (report["estimate"], report["dag_rejected"], report["implications"]) == (None, None, [])
    assert report["headline"] in Path("out/page.html").read_text(encoding="utf-8")


def test_a_page_replaces_a_report_and_nothing_else(run):
    report = analyze("g.dag")
    Path("index.html").write_text(f"<body><h1>My site</h1>{report._repr_html_()}</body>")
    before = {name: Path(name).read_bytes() for name in ("index.html", "d.csv")}
    assert "would overwrite index.html" in run("analyze g.dag --html index.html", code=2)
    with pytest.raises(ValueError, match=r"would overwrite d\.csv"):
        report.to_html("d.csv")
    assert {name: Path(name).read_bytes() for name in before} == before
    Path("page.html").touch()
    run("analyze g.dag --outcome z --html page.html")
    assert report.to_html("page.html") == Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["analyze g.dag --html page.html", "example northmart ."])
@pytest.mark.parametrize(
    ("fault", "code"), [(OSError(28, "No space left"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_write_that_is_cut_short_changes_no_file(run, monkeypatch, command, fault, code):
    def write_half(path, content):
        with path.open("wb") as file:
            file.write(content[: len(content) // 2])
        raise fault

    run("analyze g.dag --outcome z --html page.html")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert main(command.split()) == code
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_tilde_is_the_home_folder(run, monkeypatch, tmp_path):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    run("analyze g.dag --html=~/r.html")
    run("example northmart ~")
    save(new_plot("Title")[0], "~/plot")
    written = {path.name for path in Path("home").iterdir()}
    assert written == {"r.html", "northmart.dag", "northmart.csv", "plot.png"}
    assert not Path("~").exists()


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")
def test_a_replaced_page_keeps_its_link_and_its_permissions(run):
    Path("real.html").touch(0o600)
    Path("link.html").symlink_to("real.html")
    run("analyze g.dag --html link.html")
    assert Path("link.html").is_symlink() and "identified" in Path("real.html").read_text()
    assert Path("real.html").stat().st_mode & 0o777 == 0o600


def test_a_graph_alone_loads_nothing_heavy_and_any_name_prints_on_windows(tmp_path):
    dag = tmp_path / "g.dag"
    dag.write_text(DAG.replace("z", "年齢"), encoding="utf-8-sig", newline="\r\n")
    command = [sys.executable, "-X", "importtime", "-m", "causalkit", "analyze", dag]
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=True)
    assert r"adjusting for \u5e74\u9f62" in done.stdout
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "networkx" in loaded and not loaded & {"numpy", "polars", "matplotlib", "jinja2"}
