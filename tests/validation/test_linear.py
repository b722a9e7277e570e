"""The linear method against regressions in statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.multivariate.manova import MANOVA

from causalkit._independence import partial_correlation
from causalkit.validation import check_dseparation_implications
from tests.validation import worlds
from tests.validation.helpers import a_with_b, labels, normals


@pytest.mark.parametrize("nodes", [6, 20])
def test_numbers_get_the_t_test_of_a_regression(nodes, monkeypatch):
    monkeypatch.setattr(partial_correlation, "BATCH", 200)
    df, g = worlds.random_graph(np.random.default_rng(1), 200, [worlds.curves], nodes)
    results = check_dseparation_implications(df, g, method="linear")
    for result in results[:: nodes // 4]:
        causes = " + ".join([result["u"], *result["conditioning_set"]])
        fit = smf.ols(f"{result['v']} ~ {causes}", df.to_pandas()).fit()
        t = fit.tvalues[result["u"]]
        assert result["p_value"] == pytest.approx(fit.pvalues[result["u"]])
        assert result["correlation"] == pytest.approx(t / np.sqrt(t**2 + fit.df_resid))
        assert result["strength"] == abs(result["correlation"])


def test_a_category_gets_the_f_test_of_its_indicators():
    z, w, a, b = normals(4, 300)
    df = pd.DataFrame({"a": labels(a + z, -1, 0, 1), "b": b + z, "z": z, "w": labels(w, 0, 1)})
    full, short = smf.ols("b ~ a + z + w", df).fit(), smf.ols("b ~ z + w", df).fit()
    result = a_with_b(df.a, df.b, "linear", z=df.z, w=df.w)
    assert result["p_value"] == pytest.approx(full.compare_f_test(short)[1])


def test_a_category_as_a_condition_is_its_indicators():
    z, a, b = normals(3, 300)
    df = pd.DataFrame({"a": z + a, "b": b - z, "z": labels(z, -1, 0, 1)})
    fit = smf.ols("b ~ a + z", df).fit()
    result = a_with_b(df.a, df.b, "linear", z=df.z)
    t = fit.tvalues["a"]
    assert result["p_value"] == pytest.approx(fit.pvalues["a"])
    assert result["correlation"] == pytest.approx(t / np.sqrt(t**2 + fit.df_resid))


def test_two_categories_get_pillais_trace():
    z, a, b = normals(3, 300)
    df = pd.DataFrame({"a": labels(a + z, -1, 0, 1), "b": labels(b + z, 0, 1), "z": z})
    df = df.assign(b1=1.0 * (df.b == "1"), b2=1.0 * (df.b == "2"))
    table = MANOVA.from_formula("b1 + b2 ~ a + z", df).mv_test().results["a"]["stat"]
    result = a_with_b(df.a, df.b, "linear", z=df.z)
    assert result["p_value"] == pytest.approx(table.loc["Pillai's trace", "Pr > F"])


def test_blocks_of_sorted_rows_add_up_to_the_whole(monkeypatch):
    monkeypatch.setattr(partial_correlation, "BATCH", 1)
    a, b = normals(2, 7000)
    a.sort()
    expected = np.corrcoef(a, a + b)[0, 1]
    assert a_with_b(a, a + b, "linear")["correlation"] == pytest.approx(expected, abs=1e-10)
