"""What cells mean for a study: the same in a file of any format, and in a frame."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest

from causalkit._errors import InputError, Option
from causalkit._tables import read_table
from causalkit.report import analyze
from causalkit.report.question import read_question
from causalkit.report.sample import read_sample
from tests.report.workbooks import write_xlsx

DAG = "z -> t -> y <- z"


def sample(data, categories=(), **reading):
    """The columns as the report gets them."""
    return read_sample(read_question(DAG, "t", "y", None), data, categories, True, reading)


def study(z, dtype=None):
    rng = np.random.default_rng(0)
    t = np.arange(len(z)) % 2
    y = (2 * t + rng.normal(size=len(z))).round(4)
    return pl.DataFrame({"z": pl.Series(z, dtype=dtype), "t": t, "y": y})


def options(error):
    return [part for part in error.value.advice if isinstance(part, Option)]


@pytest.fixture(params=["csv", "parquet", "xlsx", "polars", "pandas"])
def source(request, tmp_path):
    """Turns a polars frame into each thing that `analyze` takes."""

    def source(frame):
        path = tmp_path / f"data.{request.param}"
        if request.param == "xlsx":
            return write_xlsx(path, data=[frame.columns, *frame.rows()])
        if request.param in ("csv", "parquet"):
            getattr(frame, f"write_{request.param}")(path)
            return path
        return frame.to_pandas() if request.param == "pandas" else frame

    return source


@pytest.fixture
def csv(tmp_path):
    def csv(text, **options):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        return read_table(tmp_path / "data.csv", **options).to_dict(as_series=False)

    return csv


@pytest.mark.parametrize(
    ("z", "dtype", "missing", "kept"),
    [
        ([2.5, -1.0], pl.Float64, "-1", 2.5),
        ([2, -1], pl.Int64, -1.0, 2),
        ([2.5, -99.9], pl.Float32, "-99.9", 2.5),
        ([2.5, float(np.float32(-99.9))], pl.Float64, -99.9, 2.5),
        (["Yes", "Refused"], pl.Categorical, "refused", "Yes"),
        (["Yes", "Refused"], pl.Enum(["Yes", "Refused"]), "Refused", "Yes"),
        (["Yes", "-1.0"], pl.Categorical, -1, "Yes"),
        (["Yes", "-1"], pl.String, -1.0, "Yes"),
        (["2.5", "Refused"], pl.String, "Refused", 2.5),
    ],
)
def test_a_missing_value_is_matched_by_value(source, z, dtype, missing, kept):
    assert sample(source(study(z, dtype)), missing=missing)["z"].to_list() == [kept, None]


@pytest.mark.parametrize("missing", ["-1", -1.0])
def test_a_missing_code_is_no_category(source, missing):
    table = sample(source(study([2.0, -1.0])), "z", missing=missing)
    assert table["z"].to_list() == ["2", None]


def test_a_missing_value_is_matched_under_the_files_decimal_mark(csv):
    text = "a;b\n-1,0;-1.000\n2,5;3\n"
    assert csv(text, missing=-1, decimal=",") == {"a": [None, 2.5], "b": [-1000, 3]}


SCALE = list(range(1, 11))


@pytest.mark.parametrize(
    ("ordinary", "codes"),
    [
        (SCALE, [77, 88, 99]),
        (SCALE, [98, 99]),
        (SCALE, [-999, -998]),
        (SCALE, [-99, 999]),
        (SCALE, [99.9]),
        (SCALE[:5], [8, 9]),
        (SCALE[:5], [-9, -8]),
        (list(range(31)), [77, 88, 99]),
        (list(range(18, 90)), [-1]),
        ([0, 1], [7, 9]),
        ([0, 120.5, 50_000], [-999, -998]),
    ],
)
def test_every_survey_code_is_named_and_both_ways_out_work(source, ordinary, codes):
    data = source(study([float(value) for value in (ordinary + codes) * 6]))
    with pytest.raises(InputError, match=r"'z' has .* far from") as error:
        sample(data)
    value = codes if len(codes) > 1 else codes[0]
    assert options(error) == [Option("missing", value), Option("not_missing", value)]
    assert sample(data, missing=value)["z"].to_list() == (ordinary + [None] * len(codes)) * 6
    assert sample(data, not_missing=value)["z"].to_list() == (ordinary + codes) * 6


@pytest.mark.parametrize(
    "values",
    [
        SCALE[:9],
        [-1, 0, 1],
        [-2, -1, 0, 1, 2],
        [0, 9],
        [0, 1, 2, 4, 8],
        [0, 3, 6, 9],
        [*range(100)],
    ],
)
def test_a_scale_that_ends_on_a_code_is_a_scale(values):
    assert sample(study(values * 20))["z"].to_list() == values * 20


def test_a_row_of_totals_is_refused_wherever_the_table_came_from(source):
    table = study(np.linspace(-1, 2, 40))
    with pytest.raises(ValueError, match="row 41 holds the sum of column 't'"):
        sample(source(pl.concat([table, table.sum()])))
    signed = table.with_columns(t=pl.col("y").sin())
    with pytest.raises(ValueError, match="row 41 holds the sum"):
        sample(source(pl.concat([signed, signed.sum()])))
    named = pl.concat([table, table.mean()], how="vertical_relaxed")
    named = named.select(pl.Series("id", [*map("p{}".format, range(40)), "Mean"]), pl.all())
    with pytest.raises(ValueError, match="row 41 is a row named 'Mean'"):
        sample(source(named))


def test_pandas_names_its_totals_in_the_index():
    frame = study(np.linspace(-1, 2, 40)).to_pandas().astype(float)
    frame.loc["Average"] = frame.mean()
    with pytest.raises(ValueError, match="named 'Average'"):
        sample(frame)


def test_labels_that_look_alike_are_checked_everywhere(source):
    assert sample(source(study(["New York", "New\xa0York "])))["z"].n_unique() == 1
    with pytest.raises(ValueError, match="both 'North' and 'north'"):
        sample(source(study(["North", "north"])))
    assert sample(source(study(["North", "north"])), "z")["z"].n_unique() == 2


def test_na_is_missing_unless_it_is_north_america(source):
    data = source(study(["NA", "EU"]))
    assert sample(data)["z"].to_list() == [None, "EU"]
    assert sample(data, not_missing="NA")["z"].to_list() == ["NA", "EU"]


@pytest.mark.parametrize(
    "labels",
    [
        ["1st class", "2nd class", "3rd class"],
        ["4th grade", "5th grade"],
        ["ASA 1", "ASA 2", "ASA 3"],
        ["1 = Poor", "2 - Fair", "3. Good"],
        ["May 2024", "June 2024"],
        ["5ft 3in", "6ft 1in"],
    ],
)
def test_labels_that_hold_a_number_are_labels(source, labels):
    assert sample(source(study(labels)))["z"].to_list() == labels


@pytest.mark.parametrize("amount", ["USD {}", "XOF {}", "{} kg", "{} stone", "{}%", "{}.5 mg"])
def test_amounts_are_not_labels(source, amount):
    with pytest.raises(ValueError, match="looks like numbers"):
        sample(source(study([amount.format(i) for i in (50, 75, 50)])))


@pytest.mark.parametrize(
    "form", ["%d-%b-%y", "%d%b%Y", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%d.%m.%Y", "%m/%d/%y"]
)
def test_dates_as_text_are_labels_only_on_request(source, form):
    days = [dt.date(2024, 1, day).strftime(form) for day in range(1, 20)]
    data = source(study([*days, "unknown"]))
    with pytest.raises(InputError, match="dates") as error:
        sample(data)
    assert options(error) == [Option("categories", "z")]
    assert sample(data, "z")["z"].to_list() == [*days, "unknown"]


@pytest.mark.parametrize("convert", [pl.DataFrame.clone, pl.DataFrame.to_pandas])
@pytest.mark.parametrize(
    "make",
    [lambda i: dt.date(2024, 1, i), lambda i: dt.datetime(2024, 1, i), dt.time, dt.timedelta],
)
def test_every_type_of_date_can_be_made_labels(convert, make):
    data = convert(study([make(1), make(2), make(1)]))
    with pytest.raises(ValueError, match="categories='z'"):
        sample(data)
    first, second, third = sample(data, "z")["z"]
    assert first == third != second


def test_pandas_objects_are_read_like_a_files_cells():
    frame = study([0, 0, 0]).to_pandas()
    assert sample(frame.assign(z=[1.5, "?", 3]), missing="?")["z"].to_list() == [1.5, None, 3]
    assert sample(frame.assign(z=[True, None, False]))["z"].to_list() == [True, None, False]
    days = [dt.date(2024, 1, 5)] * 3
    assert sample(frame.assign(z=days), "z")["z"].to_list() == ["2024-01-05"] * 3
    months = pd.period_range("2024-01", periods=3, freq="M")
    assert sample(frame.assign(z=months), "z")["z"][2] == "2024-03"
    with pytest.raises(ValueError, match="Several columns are named 'z'"):
        sample(frame[["z", "z", "t", "y"]])


def test_a_few_numbers_that_a_frame_keeps_as_text_stay_labels():
    assert sample(study(["01", "02"]))["z"].to_list() == ["01", "02"]


def test_a_frame_takes_no_option_for_files_and_needs_every_column():
    with pytest.raises(InputError) as error:
        sample(study([1, 2]), sheet=2)
    assert options(error) == [Option("sheet")]
    for frame in study([1, 2]).drop("z"), study([1, 2]).drop("z").to_pandas():
        with pytest.raises(ValueError, match=r"no column 'z'.*\[latent\]"):
            sample(frame)


def test_the_estimate_from_a_frame_with_codes_is_the_clean_one():
    table = study([*SCALE, 5] * 20 + [77, 88, 99])
    clean = analyze(DAG, table.head(220), "t", "y", method="ols")
    coded = analyze(DAG, table, "t", "y", method="ols", missing=[77, 88, 99], drop_missing=True)
    assert coded.to_dict()["estimate"]["value"] == clean.to_dict()["estimate"]["value"]


def test_a_number_cell_is_its_number_beside_any_text(tmp_path):
    cells = [1.234, 2.345, 1.23456789012e-12, "3,5", "NA", "None", -1, 908]
    path = write_xlsx(tmp_path / "data.xlsx", data=[["a"], *([cell] for cell in cells)])
    column = read_table(path, missing=["None", -1])["a"]
    assert column.to_list() == [1.234, 2.345, 1.23456789012e-12, 3.5, None, None, None, 908]
    with pytest.raises(ValueError, match="missing='None'"):
        read_table(path)
    labels = read_table(path, categories="a")["a"].to_list()
    assert labels == ["1.234", "2.345", "1.23456789012e-12", "3,5", None, "None", "-1", "908"]


@pytest.mark.parametrize("separator", "\t,|")
def test_three_digits_after_a_point_are_in_doubt_beside_whole_numbers(csv, separator):
    text = "a,b\n1.314,0\n1.152,1\n908,0\n986,1\n".replace(",", separator)
    with pytest.raises(InputError, match="thousands") as error:
        csv(text)
    assert options(error) == [Option("decimal", "."), Option("decimal", ",")]
    assert csv(text, decimal=",")["a"] == [1314, 1152, 908, 986]
    assert csv(text.replace("1\n", "0.5\n"))["a"] == [1.314, 1.152, 908, 986]


def test_the_advice_on_decimals_works_for_a_frame_too(source):
    data = source(study(["1,234", "987"]))
    with pytest.raises(ValueError, match="decimal="):
        sample(data)
    assert sample(data, decimal=".")["z"].to_list() == [1234, 987]


def test_a_header_may_lack_its_first_name(csv, tmp_path):
    assert csv(",region\n0,BC\n1,QC\n") == {"region": ["BC", "QC"]}
    path = write_xlsx(tmp_path / "data.xlsx", data=[[None, "region"], [0, "BC"]])
    assert read_table(path).to_dict(as_series=False) == {"region": ["BC"]}


def test_text_that_starts_like_a_zip_stream_is_read(csv):
    assert csv("x^2,y\n1,2\n") == {"x^2": [1], "y": [2]}


def test_a_very_long_cell_is_read(csv):
    assert csv(f'a,b,shape\n1,2,"{"0 1, " * 40_000}"\n3,4,x\n', columns="b") == {"b": [2, 4]}


def test_a_stray_cell_far_from_the_table_is_ignored_or_named(tmp_path):
    rows = {1: ["a", "b"], 2: [1, 2]}
    path = write_xlsx(tmp_path / "near.xlsx", data=rows | {50_000: [None] * 25 + ["x"]})
    assert read_table(path).to_dict(as_series=False) == {"a": [1], "b": [2]}
    for column, place in (26, "Z1048576"), (2**14, "XFD1048576"):
        far = rows | {2**20: [None] * (column - 1) + ["x"]}
        with pytest.raises(ValueError, match=f"stray cell.* {place}"):
            read_table(write_xlsx(tmp_path / "far.xlsx", data=far))


@pytest.mark.parametrize("dimension", ["", '<dimension ref="A1"/>', '<dimension ref="A1:B2"/>'])
def test_a_stray_cell_is_found_whatever_size_the_sheet_states(tmp_path, dimension):
    rows = {1: ["a", "b"], 2: [1, 2], 500_000: [None] * 25 + ["x"]}
    with pytest.raises(ValueError, match=r"stray cell.* Z500000"):
        read_table(write_xlsx(tmp_path / "far.xlsx", dimension, data=rows))


def test_a_far_cell_that_is_only_formatted_is_no_stray(tmp_path):
    rows = {1: ["a", "b"], 2: [1, 2], 2**20: [None] * 25 + [""]}
    assert read_table(write_xlsx(tmp_path / "data.xlsx", data=rows)).rows() == [(1, 2)]


def test_a_stray_cell_does_not_keep_another_sheet_from_being_read(tmp_path):
    notes = {1: ["by"], 2**20: [None] * 25 + ["x"]}
    path = write_xlsx(tmp_path / "data.xlsx", notes=notes, data=[["a", "b"], [1, 2]])
    with pytest.raises(InputError, match="Sheet 'notes' has a stray cell") as error:
        read_table(path)
    assert options(error) == [Option("sheet")]
    assert read_table(path, sheet="data").rows() == [(1, 2)]
