"""CPU time beside DoWhy, for the same estimates from the same pandas frame.

    python -m benchmarks.dowhy_peer

DoWhy is timed on `estimate_effect` with its default interval, after its model is built and
identified. That is a bootstrap, except for `ols`. Our time includes the checks.
"""

import logging
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from dowhy import CausalModel

from benchmarks.functions import CONTROLS, draw
from causalkit import effects

ARM_BY_ARM = {"effect_modifiers": CONTROLS, "method_params": {"need_conditional_estimates": False}}
NORMALISED = {"method_params": {"weighting_scheme": "ips_normalized_weight"}}

# Our estimator and its controls; DoWhy's method and what makes it compute the same thing.
PAIRS: dict[str, tuple[Callable, list[str], str, dict[str, Any]]] = {
    "ols": (effects.ols, CONTROLS, "backdoor.linear_regression", {}),
    "g_formula": (effects.g_formula, CONTROLS, "backdoor.linear_regression", ARM_BY_ARM),
    "ipw": (effects.ipw, CONTROLS, "backdoor.propensity_score_weighting", NORMALISED),
    "two_stage_least_squares": (
        partial(effects.two_stage_least_squares, instrument="offer"),
        [],  # DoWhy's takes none
        "iv.instrumental_variable",
        {},
    ),
}


def timed(run: Callable[[], Any], repeats: int) -> tuple[Any, float]:
    """The result, and the least CPU milliseconds of several runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = run()
        times.append(1000 * (time.process_time() - start))
    return result, min(times)


def dowhy(data: Any, method: str, options: dict[str, Any], repeats: int) -> tuple[float, float]:
    """DoWhy's estimate and time. It keeps fitted scores in the frame, so each run starts afresh."""
    runs = []
    for _ in range(repeats):
        model = CausalModel(data.copy(), "t", "y", common_causes=CONTROLS, instruments=["offer"])
        estimand = model.identify_effect(proceed_when_unidentifiable=True)
        runs.append(timed(partial(model.estimate_effect, estimand, method, **options), 1))
    return runs[0][0].value, min(milliseconds for _, milliseconds in runs)


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    print("| Estimator | Rows | Ours | DoWhy's | Our ms | DoWhy's ms | Ratio |")
    print("| --- " * 7 + "|")
    for name, (ours, adjust, method, options) in PAIRS.items():
        for n in [1_000, 5_000, 100_000, 1_000_000] if name == "ols" else [1_000, 5_000]:
            data, repeats = draw(n).to_pandas(), 5 if name == "ols" else 1
            result, our_time = timed(partial(ours, data, "t", "y", adjust), 5)
            value, their_time = dowhy(
                data, method, options | {"confidence_intervals": True}, repeats
            )
            times = f"{our_time:,.0f} | {their_time:,.0f} | {their_time / our_time:.1f}x"
            print(f"| {name} | {n:,} | {result.value:.4f} | {value:.4f} | {times} |", flush=True)


if __name__ == "__main__":
    main()
