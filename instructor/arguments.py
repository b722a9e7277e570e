"""What the commands share: their kinds of argument, and a terminal that may not show every name."""

import argparse
import io
import re
import sys
from pathlib import Path


def path(text: str) -> Path:
    return Path(text).expanduser()  # a shell leaves the ~ in --out=~/grades.csv


def term_name(text: str) -> str:
    """Case and spacing do not matter, so that the term is the same when it is typed again."""
    term = " ".join(text.casefold().split())
    if not re.fullmatch(r"[\w ./-]{0,40}", term):
        raise argparse.ArgumentTypeError("use up to 40 letters, digits and dashes: 2027-spring")
    return term


def show_any_name() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
