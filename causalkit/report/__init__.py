"""The whole checklist in one call: from a DAG and a table to a report, answer first.

Each step of the report is a file here. The steps that need data are imported only when there are
data, so that a report on a graph alone starts quickly.
"""

from collections.abc import Callable
from inspect import signature
from typing import Any

from causalkit._graphs.wording import series, why_no_effect
from causalkit._names import Names, unknown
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
    treated: str | float | bool | None = None,
    event: str | float | bool | None = None,
    drop_missing: bool = False,
    categories: Names = (),
    on_step: Callable[[str], object] | None = None,
    **reading: Any,
) -> Report:
    """Whether the effect is identified and, given data, how large it is and how far to trust it.

    `dag` is a graph, dagitty's text or a file of it; roles marked there stand in for `treatment`
    and `outcome`. `data` is a polars or pandas frame, or a file, for which `reading` goes to
    `read_table`. The set is `optimal_adjustment_set`'s unless you name one with `adjust`. The
    method is `aipw` for the ATE, or `double_ml` for a dose. If the outcome is one of two labels,
    the effect is on the chance of the label `event`. With 100,000 rows or more, `on_step` is
    called with the name of each step as it starts.

    >>> report = analyze("habit -> email -> orders <- habit", treatment="email", outcome="orders")
    >>> report.headline[0]
    'The effect is identified by adjusting for habit.'
    >>> report.to_dict()["backdoor_paths"]
    ['email <- habit -> orders']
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
        plan = estimation.make_plan(q, table, method, estimand, trim, treated, drop_missing)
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
    return _report(q, [graph, claims(q, table, drop_missing), *rest], words)


def _report(q: Question, sections: list[Section], answer: str | None = None) -> Report:
    facts = {key: value for section in sections for key, value in section.facts.items()}
    rejected = facts.get("dag_rejected", False)
    headline = [_verdict(q, facts)] if answer is None else [answer, _basis(q, facts)]
    thin = _lacks_overlap(facts)
    if thin:
        headline.insert(
            1,
            "Overlap is thin: a logit model finds too few like units for this estimand, so the "
            "estimate leans on its model of the outcome; see section 3.",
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


def _lacks_overlap(facts: dict[str, Any]) -> bool:
    """aipw goes by its own flexible model of who is treated, and ols by none, so both may pass."""
    if "supported" not in facts.get("overlap", {}):
        return False
    wanted = "ATT" if facts["estimate"]["estimand"].startswith("ATT") else "ATE"
    return wanted not in facts["overlap"]["supported"]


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
