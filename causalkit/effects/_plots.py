"""The pictures of an `Overlap` and of an `Evaluation`."""

from os import PathLike
from textwrap import fill

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from causalkit.pictures import BLUE, GREY, INK, RED, Picture, new_plot, save

MOST_COVARIATES = 15
BALANCED = 0.1  # the usual rule of thumb for a standardised mean difference


def draw_overlap(
    treated: np.ndarray,
    e: np.ndarray,
    balance: pl.DataFrame,
    estimand: str,
    path: str | PathLike[str] | None,
    title: str,
) -> Picture:
    panels = 1 if balance.is_empty() else 2
    figure, axes = new_plot(title, 1, panels, size=(10, 4.4), squeeze=False)
    _draw_scores(axes[0, 0], treated, e)
    if panels == 2:
        _draw_balance(axes[0, 1], balance, estimand)
    if path is not None:
        save(figure, path)
    return figure


def _draw_scores(ax: Axes, treated: np.ndarray, e: np.ndarray) -> None:
    """Two histograms back to back, each in shares of its own arm so that a small arm shows."""
    edges = np.linspace(0, 1, 41)
    arms = [("treated", treated, BLUE, 1), ("untreated", ~treated, GREY, -1)]
    for name, rows, colour, side in arms:
        counts, _ = np.histogram(e[rows].round(9), edges)
        label = f"{name} ({rows.sum():,})"
        ax.stairs(side * counts / rows.sum(), edges, fill=True, color=colour, label=label)
    ax.axhline(0, color=INK, linewidth=0.8)
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * abs(share):.3g}%")
    ax.set(xlabel="Propensity score: the chance of treatment", ylabel="Share of the arm")
    _legend(ax)


def _draw_balance(ax: Axes, balance: pl.DataFrame, estimand: str) -> None:
    worst = pl.max_horizontal(pl.col("before", "after").abs()).round(9)
    after = pl.col("after").abs().round(9)
    named = pl.int_range(pl.len()) == after.arg_max()  # the summary names this one, so show it
    shown = balance.sort(named, worst, maintain_order=True).tail(MOST_COVARIATES)
    shown = shown.sort(worst, maintain_order=True)
    places = np.arange(shown.height)
    ax.axvspan(-BALANCED, BALANCED, color=GREY, alpha=0.15, linewidth=0)
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.scatter(shown["before"], places, facecolors="none", edgecolors=RED, label="as observed")
    ax.scatter(shown["after"], places, color=INK, s=18, label=f"with {estimand} weights")
    labels = [fill(label, 32, max_lines=2, placeholder="...") for label in shown["covariate"]]
    ax.set_yticks(places, labels, parse_math=False, fontsize=9)
    ax.set_ylim(-0.7, shown.height - 0.3)
    ax.locator_params(axis="x", nbins=5)  # small differences have long labels
    ax.set_xlabel("Treated minus untreated, in standard deviations")
    if shown.height < balance.height:
        ax.set_ylabel(f"{shown.height} of {balance.height:,}, the least balanced")
    _legend(ax)


def draw_evaluation(
    gain: pl.DataFrame,
    calibration: pl.DataFrame,
    outcome: str,
    path: str | PathLike[str] | None,
    title: str,
) -> Picture:
    figure, (left, right) = new_plot(title, 1, 2, size=(10, 4.4))
    left.plot(gain["share"], gain["gain"], color=BLUE, label="highest predicted effect first")
    left.plot(gain["share"], gain["at_random"], "--", color=GREY, label="at random")
    left.xaxis.set_major_formatter("{x:.0%}")
    left.set_xlabel("Share of the rows treated")
    left.set_ylabel(f"Gain in the mean of {outcome}", parse_math=False)
    predicted, observed, low, high = calibration.to_numpy().T
    right.errorbar(
        predicted,
        observed,
        [observed - low, high - observed],
        fmt="o",
        color=BLUE,
        label="a fifth of the rows (95% CI)",
    )
    ends = [predicted.min(), predicted.max()]
    right.plot(ends, ends, "--", color=GREY, label="as predicted")
    right.set(xlabel="Predicted effect, out of fold", ylabel="Observed effect")
    _legend(left)
    _legend(right)
    if path is not None:
        save(figure, path)
    return figure


def _legend(ax: Axes) -> None:
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
