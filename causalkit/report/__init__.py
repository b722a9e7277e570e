"""The whole checklist in one call: from a DAG and a table to a report, answer first.

Each step of the report is a file here. The steps that need data are imported only when there are
data, so that a report on a graph alone starts quickly.
"""

from collections.abc import Callable
from inspect import signature
from typing import Any

from causalkit._graphs.wording import series, why_no_effect
from causalkit._names import Label, Names, unknown
from causalkit.report.document import MOST_ROWS, Report, Section, every
from causalkit.report.identification import identification
from causalkit.report.question import Dag, Question, read_question

__all__ = ["Report", "analyze"]

MANY_ROWS = 100_000
READING = ("missing", "not_missing", "separator", "decimal", "encoding", "sheet", "header_row")


def analyze(
    dag: Dag,
    data: Any = None,
    treatment: str | None = None,
    outcome: str | None = None,
    *,
    adjust: Names | None = None,
    estimand: str | None = None,
    method: str | None = None,
    trim: float | None = None,
    treated: Label = None,
    untreated: Label = None,
    event: Label = None,
    drop_missing: bool = False,
    categories: Names = (),
    on_step: Callable[[str], object] | None = None,
    **reading: Any,
) -> Report:
    """Whether the effect is identified and, given data, how large it is and how far to trust it.

    >>> report = analyze("habit -> email -> orders <- habit", treatment="email", outcome="orders")
    >>> report.headline[0]
    'The effect is identified by adjusting for habit.'
    >>> report.to_dict()["backdoor_paths"]
    ['email <- habit -> orders']

    Parameters
    ----------
    dag
        A graph, dagitty's text for one, or a file of that text.
    data
        A polars or pandas frame, or a file. Without it the report is about the graph alone.
    treatment, outcome
        The question. They may be left out if the graph marks an exposure and an outcome.
    adjust
        A valid set of your own, in place of `optimal_adjustment_set`'s.
    estimand
        "ATE" (the default) or "ATT".
    method
        "aipw", "g_formula", "ipw", "double_ml" or "ols". The default is `aipw` for two arms and
        `double_ml` for a dose.
    trim
        Estimate only where each arm has at least this chance, such as 0.05.
    treated
        The label of the treated arm, unless the column is 0/1 or boolean.
    untreated
        The label of the arm to compare it with, if there are more than two.
    event
        For an outcome of two labels, the one whose chance is estimated.
    drop_missing
        Whether to leave out rows with a missing value. Otherwise they are an error.
    categories
        Columns whose numbers are codes for labels.
    on_step
        With 100,000 rows or more, it is called with the name of each step as that starts.
    reading
        How to read the data: the options of `causalkit.data.read_table`. A frame takes
        `missing`, `not_missing` and `decimal`.
    """
    for option in reading:
        if option not in READING:
            raise unknown("option", option, [*READING, *signature(analyze).parameters])
    q = read_question(dag, treatment, outcome, adjust)
    graph = identification(q)
    if data is None:
        return _report(q, [graph])

    from causalkit.report.claims import claims
    from causalkit.report.sample import read_sample, with_event

    table = read_sample(q, data, categories, drop_missing, reading)
    announce = on_step if on_step and table.height >= MANY_ROWS else lambda step: None
    words, rest = None, []
    if q.adjust is not None:  # first, so that a refusal does not wait for the tests
        from causalkit.report import assumptions, balance, estimation
        from causalkit.report.answer import answer

        table = with_event(table, q.outcome, event)
        options = {"treated": treated, "untreated": untreated, "drop_missing": drop_missing}
        plan = estimation.make_plan(q, table, method, estimand, trim, options)
        announce(f"Estimating the effect from {plan.study.n:,} rows")
        main = plan.run(plan.method)
        announce("Checking overlap, other methods and sensitivity")
        words = answer(plan, main, event)
        rest = [
            balance.balance(plan),
            estimation.estimation(plan, main),
            assumptions.assumptions(plan),
        ]
    announce("Testing the graph's claims")
    return _report(q, [graph, claims(q, table, drop_missing), *rest], words, estimand or "ATE")


def _report(
    q: Question, sections: list[Section], answer: str | None = None, estimand: str = "ATE"
) -> Report:
    facts = {key: value for section in sections for key, value in section.facts.items()}
    rejected = facts.get("dag_rejected", False)
    headline = [_verdict(q, facts)] if answer is None else [answer, _basis(q, facts)]
    # An average is refused where it lacks overlap, but a slope is not.
    thin = estimand not in facts.get("overlap", {}).get("supported", [estimand])
    if thin:
        headline.insert(
            1,
            "Overlap is thin: there are too few like units for the ATE, so the estimate leans on "
            "the rows where the arms do overlap; see section 3.",
        )
    if no_effect := why_no_effect(q.g, q.treatment, q.outcome):
        doubt = " So an estimate far from zero counts against the graph." if answer else ""
        headline.insert(0, no_effect + doubt)
    if rejected:
        worst = facts["implications"][0]
        headline.insert(
            0 if answer else len(headline),
            f"The data contradict the graph, most of all on {worst['u']} and {worst['v']}, so what "
            "rests on it is in doubt; see section 2.",
        )
    title = f"The effect of {q.treatment} on {q.outcome}"
    return Report(title, headline, q.adjust is None or rejected or thin, sections)


def _verdict(q: Question, facts: dict[str, Any]) -> str:
    if q.adjust is None:
        missing = facts["unmeasured_confounders"]
        remedy = f" Measuring {series(missing)} would change that." if missing else ""
        return f"The effect is not identified by adjustment, so there is no estimate.{remedy}"
    if not q.adjust:
        return "The effect is identified, with nothing to adjust for."
    controls = every(q.adjust) if len(q.adjust) <= MOST_ROWS else f"{len(q.adjust)} variables"
    return f"The effect is identified by adjusting for {controls}."


def _basis(q: Question, facts: dict[str, Any]) -> str:
    notes = "".join(f" As asked, it {note}." for note in facts["estimate"]["notes"])
    return (
        f"{_verdict(q, facts)} That holds if the graph is right; section 5 lists the assumptions. "
        f"The estimate uses {facts['estimate']['n']:,} rows.{notes}"
    )
