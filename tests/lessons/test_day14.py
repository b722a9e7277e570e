"""Day 14's headline figures, written out so that a rebuild cannot change them unnoticed."""

import subprocess
import sys

import pytest

from course import Lesson

ABOUT_AGE = """
  age _||_ email               coef +0.0005  p = 0.268  -> consistent
  age _||_ loyalty             coef +0.0001  p = 0.795  -> consistent
  age _||_ post_orders         coef +0.0013  p = 0.522  -> consistent
  age _||_ pre_orders          coef +0.0029  p = 0.150  -> consistent"""

HEADLINES = {
    "first_dag": """
Nodes: ['email', 'intensity', 'loyalty', 'post_orders', 'pre_orders']
Parents of email:       ['intensity', 'loyalty']
Children of intensity:  ['email', 'post_orders', 'pre_orders']
Ancestors of post_orders: ['email', 'intensity', 'loyalty']
Descendants of email:     ['post_orders']
Saved figures/day14_northmart_dag.png
""",
    "three_structures": """
│ chain    x -> m -> y ┆ 1.023  ┆ 0.021                 │
│ fork     x <- m -> y ┆ 0.497  ┆ 0.004                 │
│ collider x -> m <- y ┆ 0.001  ┆ -0.5                  │
""",
    "test_the_dag": f"""
A: targeted email (our DAG){ABOUT_AGE}

B: 'the email was random'{ABOUT_AGE}
  email _||_ loyalty           coef +0.2830  p = 0.000  -> REJECTED by the data
  email _||_ pre_orders        coef +1.3822  p = 0.000  -> REJECTED by the data
""",
}


@pytest.mark.parametrize("name", HEADLINES)
def test_the_expected_output_holds_the_headline(name):
    assert HEADLINES[name] in Lesson("day14", name).expected.read_text("utf-8")


SCRIPT = """
import networkx as nx
import statsmodels.formula.api as smf

from causalkit.dags import draw_dag, make_dag
from causalkit.data import load_customers

edges = [("intensity", "email"), ("intensity", "post_orders"), ("email", "post_orders")]
g = make_dag(edges, latent={"intensity"})
g.add_node("age", latent=False)
print(sorted(nx.ancestors(g, "post_orders")))
draw_dag(g, "figures/mine.png", "My graph", treatment="email", outcome="post_orders")

fit = smf.ols("post_orders ~ email", load_customers().to_pandas()).fit(cov_type="HC2")
print(round(fit.params["email"], 3))
"""


def test_a_students_own_script_runs_in_any_folder(tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "mine.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("['email', 'intensity']\n1.711\n", "")
    assert (tmp_path / "figures" / "mine.png").read_bytes().startswith(b"\x89PNG")
