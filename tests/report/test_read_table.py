import polars as pl
import pytest

from causalkit._tables import read_table
from tests.report.workbooks import write_xlsx

CLEAN = "région,t,y\nBC,0,1.5\nQC,1,-2.25\nBC,1,1200\n"
TABLE = {"région": ["BC", "QC", "BC"], "t": [0, 1, 1], "y": [1.5, -2.25, 1200]}
GRID = [list(TABLE), *zip(*TABLE.values(), strict=True)]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options).to_dict(as_series=False)

    return read


FORMS = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title and doubled CR": ("Orders\n" + CLEAN).replace("\n", "\r\r\n"),
    "line break in the header": CLEAN.replace("région", '"région\n"'),
    "no last newline": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons and decimal commas": SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Orders in May\n\n" + CLEAN,
    "padded title": '"Orders, May",,\n,,\n' + CLEAN,
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "pandas index": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.split())),
    "thousands": CLEAN.replace("1200", '"1,200.0"'),
    "thousands with spaces": SEMICOLONS.replace("1200", "1\u202f200"),
    "minus sign": CLEAN.replace("-", "−"),
    "exponent": CLEAN.replace("1200", "1.2E+03"),
    "R's row names": '"région","t","y"\n"1","BC",0,1.5\n"2","QC",1,-2.25\n"3","BC",1,1200\n',
    "R's row names, tabs": "région\tt\ty\np\tBC\t0\t1.5\nq\tQC\t1\t-2.25\nr\tBC\t1\t1200\n",
    "R's spaces": '"région" "t" "y"\n"1" "BC" 0 1.5\n"2" "QC" 1 -2.25\n"3" "BC" 1 1200\n',
    "separator after each row but the header": CLEAN.replace("\n", ",\n").replace("y,", "y"),
    "59 rows of titles": "Orders\n" * 59 + CLEAN,
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("columns", [None, list(TABLE)])
@pytest.mark.parametrize("form", FORMS)
def test_each_way_to_save_a_table_gives_the_same_table(read, form, columns):
    assert read(FORMS[form], columns=columns) == TABLE


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_text_that_is_not_utf8_names_the_option_that_reads_it(read, encoding):
    with pytest.raises(ValueError, match=f"encoding='{encoding}'"):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding) == TABLE


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("x\n1,5\n2,25\n3,5\n", {"x": [1.5, 2.25, 3.5]}),
        ("x\n1,5\n2\n-3,5\n", {"x": [1.5, 2, -3.5]}),
        ("mass, kg;age, y\n1,5;2,5\n3,5;4,5\n", {"mass, kg": [1.5, 3.5], "age, y": [2.5, 4.5]}),
        ("a, kg;b, y\n1,5;2\n", {"a, kg": [1.5], "b, y": [2]}),
        ("a\tb\nx, y, z\t1\np, q, r\t2\n", {"a": ["x, y, z", "p, q, r"], "b": [1, 2]}),
    ],
)
def test_commas_inside_cells_are_not_taken_for_the_separator(read, text, table, named):
    assert read(text, columns=list(table) if named else None) == table


def test_rs_bare_row_names_between_commas_are_read_once_they_have_a_name(read):
    text = "t,y\n1,0,15\n2,1,25\n"  # which could as well be t = 1 and y = 0,15
    with pytest.raises(ValueError, match="name the first column if it holds R's row names"):
        read(text)
    assert read("row," + text, columns=["t", "y"]) == {"t": [0, 1], "y": [15, 25]}


def test_missing_values_and_booleans(read):
    assert read("a,b,c\n1,TRUE,x\nNA,false,\n,,NA\n") == {
        "a": [1, None, None],
        "b": [True, False, None],
        "c": ["x", None, None],
    }


def test_the_spelling_of_missing_can_be_changed(read):
    regions = "a,b\nNA,-999\nEU,2\n"
    assert read(regions, missing=-999) == {"a": [None, "EU"], "b": [None, 2]}
    assert read(regions, not_missing="NA") == {"a": ["NA", "EU"], "b": [-999, 2]}


def test_a_first_decimal_far_down_is_kept(read):
    assert read("a,b\n" + "1,2\n" * 5000 + "1,2.5\n")["b"][-1] == 2.5


def test_a_row_is_blank_only_if_every_column_is(read):
    assert read("a,b,note\n1,2,x\n,,late\n,,\n", columns="a") == {"a": [1, None]}


def test_codes_become_categories_on_request(read):
    assert read("a,b\n1,1\n2.0,2\nNA,3\n", categories="a")["a"] == ["1", "2", None]


def test_labels_with_digits_are_labels(read):
    assert read("age,store\n18-24,S1\n25-34,S2\n65+,S1\n")["age"] == ["18-24", "25-34", "65+"]


def test_a_mark_before_three_digits_is_read_as_the_file_or_the_caller_says(read):
    assert read("a,b\n1.234,1\n")["a"] == [1.234]
    assert read("a;b\n1,234;0,5\n")["a"] == [1.234]
    assert read("a;b\n1.234;0,5\n", decimal=",")["a"] == [1234]
    assert read('a,b\n"1,234",1\n', decimal=".")["a"] == [1234]


def test_columns_that_are_not_asked_for_cannot_cause_an_error(read):
    messy = b'n\xe9,a,x,x,b\n5" nail,1,1,$3,2\n\xff,3,oops,4,4\n'
    assert read(messy, columns=["b", "a"]) == {"b": [2, 4], "a": [1, 3]}


def test_odd_names_are_not_patterns(read):
    assert read("*,cost ($),a\n1,2,3\n", "[1].csv") == {"*": [1], "cost ($)": [2], "a": [3]}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n1,2\n3,.\n4,5\n", {}, r"'b' looks like numbers, but data row 2 has '\.'.*missing="),
        ("a,b\n1,$2\n3,$4\n", {}, "leave only the number"),
        ("a,b\n1,70 kg\n3,80 kg\n", {}, "categories='b'"),
        ("a,b\nyears,kg\n1,2\n3,4\n", {}, "data row 1 has 'years'"),
        ("a;b\n1,5;2\n", {"decimal": "."}, "decimal=','"),
        ('a,b\n"1,234",2.5\n', {}, "'1,234' may be a decimal or a number in the thousands"),
        ("a;b\n1.234;2\n", {}, "decimal=','"),
        ("a\tb\n1.234\t2,5\n", {}, "decimal=','"),
        ("a,b\nNorth,1\nnorth,2\n", {}, "both 'North' and 'north'"),
        ("a,b,c\n1,2,3\n1,Smith, J,3\n", {"columns": "c"}, "row 2 .* more cells"),
        ("id,y\n1,2,5\n2,3,5\n", {}, "row 1 has more cells"),
        ('a,b\n1,"x\n2,y\n', {}, "quotation mark"),
        ("id,a\np,1\nq,2\nTotal,3\n", {"columns": "a"}, "row named 'Total'"),
        ("a,b\n" + "1,2\n" * 12 + "12,24\n", {}, "sum of column 'a'"),
        ("a,a\n1,2\n", {}, "Several columns are named 'a'"),
        ("^a$,b\n1,2\n", {}, "for a pattern"),
        ("Age,b\n1,2\n", {"columns": "age"}, "'age'; did you mean 'Age'"),
        ("a,b\n1,2\n", {"categories": "c"}, "no column 'c'"),
        ("1,2\n3,4\n", {}, "add a row of names"),
        (b"a,b\n1,Qu\xe9bec\n", {}, "encoding="),
        ("a,b\n", {}, "no rows"),
        ("", {}, "is empty"),
        (CLEAN, {"encoding": "klingon"}, "encoding='klingon'"),
        (CLEAN, {"separator": ";;"}, "one mark"),
        (CLEAN, {"decimal": "x"}, "no decimal mark"),
        (CLEAN, {"header_row": 0}, "header_row="),
        (CLEAN, {"name": "data.xlsx"}, "not a readable workbook"),
        (CLEAN, {"name": "data.parquet"}, "not a readable Parquet"),
        (CLEAN, {"name": "data.sav"}, "not CSV, TSV, Parquet or Excel"),
    ],
)
def test_what_would_need_a_guess_is_named(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_parquet_keeps_categories_and_reads_numbers_stored_as_text(tmp_path):
    frame = pl.DataFrame({"code": ["1", "2"], "y ": ["1.5", "2"], "nested": [[1], [2]]})
    frame.cast({"code": pl.Categorical}).write_parquet(tmp_path / "data.parquet")
    table = read_table(tmp_path / "data.parquet")
    assert (table["code"].to_list(), table["y"].to_list()) == (["1", "2"], [1.5, 2])


@pytest.mark.parametrize(
    "rows",
    [
        GRID,
        [[], ["Orders in May"], [], *GRID],
        [[], [], *([None, *row] for row in GRID)],
        [*GRID[:2], [], *GRID[2:]],
        [[str(cell) for cell in row] for row in GRID],
    ],
)
def test_each_way_to_lay_out_a_sheet_gives_the_same_table(tmp_path, rows):
    path = write_xlsx(tmp_path / "data.xlsx", data=rows, empty=[])
    assert read_table(path).to_dict(as_series=False) == TABLE


def test_a_sheet_keeps_every_digit_and_text_far_down(tmp_path):
    rows = [["a", "b"], *[[1.23456789012e-12, 1]] * 1500, ["NA", "oops"]]
    path = write_xlsx(tmp_path / "data.xlsx", data=rows)
    assert read_table(path, columns="a")["a"][0] == 1.23456789012e-12
    with pytest.raises(ValueError, match="'oops'"):
        read_table(path)


def test_the_sheet_is_the_one_with_the_columns_or_the_one_named(tmp_path):
    path = write_xlsx(tmp_path / "data.xlsx", notes=[["by", "on"], ["me", "Monday"]], data=GRID)
    with pytest.raises(ValueError, match="sheet='notes'"):
        read_table(path)
    for options in {"columns": list(TABLE)}, {"sheet": "data"}, {"sheet": 2}:
        assert read_table(path, **options).to_dict(as_series=False) == TABLE


ROWS = "".join(f"p{i},{'EW'[i % 2]},{i % 4},{i + 0.5},ok\n" for i in range(12))
HEADER = "id,side,a,b,note\n"
USED = ["side", "a", "b"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Total,All,1,2,\n" + ROWS, "row 1 is a row named 'Total'"),
        ("Gesamt,All,18,72,\n" + ROWS, "row 1 holds the sum"),
        (ROWS + "Gesamt,All,18,72,\nSource:\nour survey\nMay\n", "row 13 holds the sum"),
        (ROWS + ",Average,1.5,6,\n", "row 13 is a row named 'Average'"),
        ((ROWS + "East Total,E,18,72,\n") * 2 + ROWS, "row 13 holds the sum"),
        (ROWS + HEADER + ROWS, "row 13 repeats the header"),
        (ROWS.replace(",ok", ',"', 2), "row 1 .* quotation mark"),
        (ROWS.replace(",ok", r',"5\" nail"', 2), "row 1 .* quotation mark"),
        (ROWS.replace("p", "1,p"), "row names"),
    ],
    ids=range(9),
)
def test_rows_that_are_not_one_unit_each_are_refused(read, rows, message):
    with pytest.raises(ValueError, match=message):
        read(HEADER + rows, columns=USED)


@pytest.mark.parametrize(
    "rows",
    [
        ROWS.replace("p1", "Total Energies "),
        ROWS.replace(",ok", ',"one, two, three,\nfour, five"'),
        ROWS.replace("W", "W\u200b", 2),
    ],
    ids=range(3),
)
def test_what_only_resembles_a_flaw_is_read(read, rows):
    assert read(HEADER + rows, columns=USED) == read(HEADER + ROWS, columns=USED)


def test_labels_that_look_alike_are_one_label(read):
    table = read("a\u200b,b\nNew York,1\nNew  York,2\nNew\xa0York,3\n<NA>,#NAME?\n")
    assert table == {"a": ["New York"] * 3 + [None], "b": [1, 2, 3, None]}


@pytest.mark.parametrize("amount", ["kr {}", "Rs. {}", "{} m2", "{} kilowatt hours per year"])
def test_amounts_do_not_become_categories(read, amount):
    with pytest.raises(ValueError, match="looks like numbers"):
        read("a,b\n" + "".join(f"{amount.format(i)},1\n" for i in (50, 75, 50)))


@pytest.mark.parametrize(
    ("values", "code"), [([0, 1], 9), ([0, 1], 99), ([18, 90], 999), ([0, 50_000], -999)]
)
def test_a_code_for_no_answer_is_not_taken_for_a_number(read, values, code):
    text = "a\n" + "\n".join(map(str, [*values * 6, code]))
    with pytest.raises(ValueError, match=f"missing={code} if .* not_missing={code} if"):
        read(text)
    assert read(text, missing=code)["a"][-1] is None
    assert read(text, not_missing=code)["a"][-1] == code


def test_nines_among_like_values_are_numbers(read):
    assert read("a,b\n" + "18,-500\n70,80\n" * 6 + "99,-999\n")["a"][-1] == 99


def test_a_header_that_was_not_split_names_the_separator(read):
    with pytest.raises(ValueError, match=r"header reads 'a b'.*separator="):
        read("a b\n1 2\n", columns=["a", "b"])
    assert read("a b\n1 2\n", columns=["a", "b"], separator=" ") == {"a": [1], "b": [2]}


def test_a_column_that_cannot_be_labels_is_named(tmp_path):
    pl.DataFrame({"a": [[1], [2]]}).write_parquet(tmp_path / "data.parquet")
    with pytest.raises(ValueError, match="'a' holds List"):
        read_table(tmp_path / "data.parquet", categories="a")
    with pytest.raises(ValueError, match="is a folder"):
        read_table(tmp_path)
