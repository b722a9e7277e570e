"""How a lesson shows its work, in a terminal and in a notebook alike."""

import codecs
import os
import runpy
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from causalkit.pictures import Picture

ROOT = Path(__file__).parents[1]


def figures_folder() -> Path:
    """The checkout's `figures/`, wherever a lesson is run from; `./figures` once installed."""
    if elsewhere := os.environ.get("WORKBOOK_FIGURES"):  # the tests leave the checkout alone
        return Path(elsewhere)
    return ROOT / "figures" if (ROOT / "notebooks" / "day14").is_dir() else Path("figures")


def show(figure: "Picture", name: str, *, alt: str = "") -> None:
    """Save a picture as `figures/<name>.png`, and show it with its alt text in a notebook.

    A picture from `draw_dag` has shown itself by now, with its arrows as the alt text.
    """
    from causalkit.pictures import save

    save(figure, figures_folder() / f"{name}.png")
    if "ipykernel" in sys.modules:
        from IPython.display import display

        figure.alt = alt or figure.alt
        display(figure)
    print(f"Saved figures/{name}.png")


def table(frame: "pl.DataFrame", decimals: int | None = None) -> None:
    """Print every row and column of a frame, with plain borders where the terminal needs them."""
    import polars as pl

    unicode = codecs.lookup(sys.stdout.encoding or "utf-8").name.startswith("utf")
    with pl.Config(
        tbl_formatting="UTF8_FULL_CONDENSED" if unicode else "ASCII_FULL_CONDENSED",
        tbl_hide_dataframe_shape=True,
        tbl_hide_column_data_types=True,
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=200,
        fmt_str_lengths=100,
        float_precision=decimals,
    ):
        print(frame)


def run_day(day: str, lessons: Iterable[str]) -> None:
    """Run a day's lessons in order, each under a banner."""
    for lesson in lessons:
        print(f"{'=' * 79}\npython -m {day}.{lesson}\n{'=' * 79}")
        runpy.run_module(f"{day}.{lesson}", run_name="__main__")
        print()
