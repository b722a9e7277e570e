"""The command line. Its flags are `analyze`'s keyword arguments, spelt with hyphens."""

import re
import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from causalkit._errors import InputError, Option
from causalkit.report import analyze
from causalkit.report.document import check_replaceable

PROGRAM = "python -m causalkit"
NAMES: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
TEXTS = NAMES | {"metavar": "TEXT"}

OPTIONS: dict[str, dict[str, dict[str, Any]]] = {
    "the question": {
        "treatment": {"metavar": "T", "help": "not needed if the DAG marks one [exposure]"},
        "outcome": {"metavar": "Y", "help": "not needed if the DAG marks one [outcome]"},
        "estimand": {
            "type": str.upper,
            "choices": ["ATE", "ATT"],
            "help": "the average effect on everyone (the default), or on the treated",
        },
        "treated": {"metavar": "LABEL", "help": "the treated arm, if it is not 1 or true"},
        "untreated": {"metavar": "LABEL", "help": "of several arms, the one to compare it with"},
        "event": {"metavar": "LABEL", "help": "of an outcome with two labels, the one to count"},
        "adjust": NAMES | {"nargs": "*", "help": "a valid set of your own to adjust for"},
        "method": {"help": "aipw, g_formula, ipw, double_ml or ols (default: aipw or double_ml)"},
        "trim": {"type": float, "help": "drop rows whose chance of either arm is below this"},
        "drop_missing": {"action": "store_true", "help": "leave out rows with a missing value"},
    },
    "the data file": {
        "categories": NAMES | {"help": "columns whose numbers are codes for labels"},
        "missing": TEXTS | {"help": "more spellings of a missing value, such as -999"},
        "not_missing": TEXTS | {"help": "a label such as NA that is no missing value"},
        "separator": {"metavar": "MARK", "help": "between cells: one character, or tab"},
        "decimal": {"metavar": "MARK", "help": "the decimal mark: . or ,"},
        "encoding": {"help": "such as cp1252 or utf-16 (default: utf-8)"},
        "sheet": {"help": "of a workbook, by name or by number from 1"},
        "header_row": {"type": int, "metavar": "N", "help": "the row of names, counting from 1"},
    },
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. A report gives 0; bad input, or data that cannot answer, 2."""
    arguments = vars(_parser().parse_args(argv))
    if isinstance(sys.stdout, TextIOWrapper):  # a Windows pipe cannot carry every name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(arguments.pop("run")(**arguments))
        return 0
    except KeyboardInterrupt:
        return 130  # as the shell has it for Ctrl-C
    except ValueError as error:
        message = error.spelled(as_flag) if isinstance(error, InputError) else error
    except OSError as error:
        message = f"cannot use {error.filename or 'the output'}: {error.strerror}."
    print(f"Error: {message}", file=sys.stderr)
    return 2


def as_flag(option: Option) -> str:
    """An option that an error names, as it is typed on the command line.

    >>> print(as_flag(Option("drop_missing", True)), as_flag(Option("sheet", "May 2024")))
    --drop-missing --sheet "May 2024"
    """
    flag = _flag(option.keyword)
    if option.value is None or option.keyword == "drop_missing":  # which takes no value
        return flag
    values = option.value if isinstance(option.value, list | tuple) else [option.value]
    words = [_quoted(str(value)) for value in values]
    if any(word.startswith("-") for word in words):  # or it would pass for another flag
        return " ".join(f"{flag}={word}" for word in words)
    return " ".join([flag, *words])


def _flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def _quoted(word: str) -> str:
    """Double quotes work in every shell, but keep neither $ nor themselves."""
    if re.fullmatch(r"[\w./\\:-]*\w", word):
        return word
    return f"'{word}'" if re.search(r'[$"`]', word) else f'"{word}"'


def _analyze(dag: Path, data: Path | None, json: bool, html: Path | None, **options: Any) -> str:
    if html:
        check_replaceable(html)  # before the user has waited for the report
    report = analyze(
        dag, data, on_step=lambda step: print(step, "...", file=sys.stderr, flush=True), **options
    )
    if html:
        report.to_html(html)
    return report.to_json() if json else str(report) + (f"\n\nSaved {html}" if html else "")


def _example(name: str, folder: Path) -> str:
    from causalkit.report.examples import write_example

    dag, data = (_quoted(str(path)) for path in write_example(name, folder.expanduser()))
    return f"Wrote {dag} and {data}. Now try:\n\n  {PROGRAM} analyze {dag} {data}"


def _parser() -> ArgumentParser:
    parser = ArgumentParser(PROGRAM, description="From a DAG and a data file to a checked report.")
    commands = parser.add_subparsers(required=True, metavar="{analyze,example}")

    about = "say whether an effect is identified and, given data, estimate and check it"
    report = commands.add_parser("analyze", help=about, description=f"{about.capitalize()}.")
    report.set_defaults(run=_analyze)
    report.add_argument("dag", type=Path, metavar="DAG", help="dagitty text, such as a -> b lines")
    report.add_argument(
        "data", type=Path, nargs="?", metavar="DATA", help="a CSV, TSV, Parquet or Excel file"
    )
    report.add_argument("--json", action="store_true", help="print one JSON object, not text")
    report.add_argument("--html", type=Path, metavar="FILE", help="also save a page with pictures")
    for title, options in OPTIONS.items():
        group = report.add_argument_group(title)
        for keyword, settings in options.items():
            group.add_argument(_flag(keyword), default=SUPPRESS, **settings)

    example = commands.add_parser("example", help="write a DAG file and a CSV file to try")
    example.set_defaults(run=_example)
    example.add_argument("name", choices=["northmart", "nhefs"])
    example.add_argument("folder", type=Path, metavar="DIR", help="made if need be")
    return parser
