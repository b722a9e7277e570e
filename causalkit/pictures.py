"""One look for every picture: the palette, a blank figure, and saving it."""

from base64 import b64encode
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from causalkit._files import FilePath, write_file

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE = "#0072B2"  # the treatment, and treated units
ORANGE = "#E69F00"  # the outcome
GREEN = "#009E73"  # the truth
RED = "#D55E00"  # bias, and open backdoor paths
GREY = "#8C8C8C"  # untreated units
INK = "#222222"

DPI = 110  # a plot of the default size then about fills a notebook's width


class Picture(Figure):
    """A matplotlib figure that shows itself when it is the last line of a notebook cell.

    It never goes through pyplot, so it needs no backend and is never shown twice.
    """

    alt = ""  # what the picture shows, for readers who cannot see it

    def _repr_png_(self) -> bytes:
        png = BytesIO()
        save(self, png)
        return png.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        png = b64encode(self._repr_png_()).decode()
        alt = self.alt or self.get_suptitle()
        # JupyterLab keeps alt text only for a picture that comes as HTML.
        html = f'<img alt="{escape(alt)}" src="data:image/png;base64,{png}">'
        return {"image/png": png, "text/html": html, "text/plain": alt}


def new_plot(
    title: str, rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (8, 4.2), **kw: Any
) -> tuple[Picture, Any]:
    """Return a titled figure and its axes, as `matplotlib.pyplot.subplots` does.

    Parameters
    ----------
    title : str
        The text to show above the plots.
    rows, columns : int, default 1
        The shape of the grid of plots. With more than one plot, the axes come as an array.
    size : (float, float)
        The figure's width and height, in inches.
    **kw
        Further options of matplotlib's `Figure.subplots`, such as `sharey=True`.
    """
    figure = Picture(figsize=size, layout="constrained")
    figure.suptitle(title, fontweight="bold", color=INK, parse_math=False)
    axes = figure.subplots(rows, columns, **kw)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def save(figure: Figure, target: FilePath | BytesIO) -> None:
    """Save a figure, making its folder if need be. The same figure gives the same PNG bytes.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The figure to save.
    target : str, path or BytesIO
        A file, whose extension sets the format, or a buffer to write a PNG to.
    """
    if isinstance(target, BytesIO):
        figure.savefig(target, dpi=DPI)
    else:
        ending, content = Path(target).suffix or ".png", BytesIO()
        figure.savefig(content, dpi=DPI, format=ending[1:])
        write_file(Path(target).with_suffix(ending), content.getvalue())
