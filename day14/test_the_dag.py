# %% [markdown]
# # 14.5 Mini-project: test the DAG on data
#
# You show your graph to NorthMart's head of marketing, who does not care for it. "That targeting
# never really worked," he says. "The email went out more or less at random, so the gap in orders is
# the effect." Now there are two graphs on the table. **Can the data say who is wrong?**
#
# They can say something. In 14.4 we saw that whenever a graph d-separates two nodes, they must be
# independent in the data. Each such independence is a **claim** that the graph makes, and a claim
# can fail. The plan has three steps: draw each candidate, list its claims, and test them.
#
# ## Step 1: two candidates
#
# A is our graph from 14.3. B is the same without the two arrows into `email`. To both we add `age`,
# with no arrows at all, because both sides believe that it has nothing to do with any of this.

# %%
import networkx as nx
import numpy as np
import polars as pl
import statsmodels.formula.api as smf

from causalkit.dags import draw_dag, implied_independencies, make_dag
from causalkit.data import load_customers, simulate_dag
from causalkit.pictures import GREEN, GREY, RED, new_plot
from causalkit.validation import check_dseparation_implications
from workbook.lesson import show

agreed = [
    ("loyalty", "intensity"),
    ("intensity", "pre_orders"),
    ("intensity", "post_orders"),
    ("email", "post_orders"),
]
targeting = [("loyalty", "email"), ("intensity", "email")]

targeted = make_dag(agreed + targeting, latent={"intensity"}, nodes=["age"])
at_random = make_dag(agreed, latent={"intensity"}, nodes=["age"])
candidates = {"A: targeted email (our DAG)": targeted, "B: 'the email was random'": at_random}

places = {  # the same in both pictures, so that the difference stands out
    "loyalty": (0, 2), "email": (2, 2), "intensity": (1, 1), "post_orders": (4, 1),
    "pre_orders": (2, 0), "age": (0, 0),
}  # fmt: skip
for letter, (name, graph) in zip("ab", candidates.items(), strict=True):
    picture = draw_dag(graph, title=name, pos=places, treatment="email", outcome="post_orders")
    show(picture, f"day14_candidate_{letter}")

# %% [markdown]
# ## Step 2: list the claims
#
# Take each pair of observed nodes, and look for a set of *observed* nodes that d-separates them. If
# there is one, that is a claim. `implied_independencies` does this for every pair, and returns each
# claim as `(a, b, z)`: a is independent of b, given the set z.
#
# **Predict.** `age` is joined to nothing, so both graphs claim that it is independent of the other
# four observed nodes. B makes two more claims. Find them in its picture.


# %%
def claim_text(a: str, b: str, z: frozenset[str]) -> str:
    return f"{a} _||_ {b}" + (f" | {', '.join(sorted(z))}" if z else "")


for name, graph in candidates.items():
    print(f"\nClaims of {name}")
    for claim in implied_independencies(graph):
        print(" ", claim_text(*claim))

# %% [markdown]
# In B, every path from `email` to `loyalty` or `pre_orders` runs into the collider `post_orders`,
# and stops. That is only common sense: if the email was random, members got it no more often than
# others.
#
# ## Step 3: test them
#
# You already know a way to test whether $a$ has a straight-line link with $b$ once $z$ is known.
# Fit
#
# $$b = \beta_0 + \beta\,a + \gamma\,z + \text{error}$$
#
# and look at $\beta$, which the claim says is zero. The **p-value** is the chance of an estimate at
# least this far from zero if the claim is true, and we will reject a claim when it is 0.01 or less.
# That is stricter than the usual 0.05, as a rough allowance for running several tests; we will do
# better below. `cov_type="HC2"` asks for standard errors that can still be trusted when some rows
# are noisier than others, as they are with counts of orders.
# <!-- cited: 0.01 and 0.05, the levels that we choose -->

# %%
customers = load_customers().rename({"is_loyalty": "loyalty"})  # a column for each observed node


def regression_test(data: pl.DataFrame, a: str, b: str, z: frozenset[str]) -> tuple[float, float]:
    """The coefficient of a in a regression of b on a and z, and its p-value."""
    formula = f"{b} ~ {' + '.join([a, *sorted(z)])}"
    fit = smf.ols(formula, data.to_pandas()).fit(cov_type="HC2")
    return fit.params[a], fit.pvalues[a]


def try_claims(data: pl.DataFrame, graph: nx.DiGraph) -> None:
    for claim in implied_independencies(graph):
        coef, p = regression_test(data, *claim)
        verdict = "REJECTED by the data" if p <= 0.01 else "consistent"
        print(f"  {claim_text(*claim):<28} coef {coef:+.4f}  p = {p:.3f}  -> {verdict}")


for name, graph in candidates.items():
    print(f"\n{name}")
    try_claims(customers, graph)

# %% [markdown]
# B is finished. (A p-value printed as 0.000 is just too small for three decimals.) B says that
# emailed customers are members no more often than others. In fact they are ahead by 28 percentage
# points. It says that they ordered no more before the email. In fact they placed 1.38 more orders.
# One false claim is enough to sink a graph, though it does not tell you which repair is the right
# one.
#
# ## So A is right?
#
# No. Look at what A was tested on. **All four of its claims are about `age`.** Its core, the part
# that we care about, was never at risk: without `age` it would have claimed nothing.
#
# The reason is the dashed node. Every route to a claim about `loyalty`, `pre_orders`, `email` and
# `post_orders` needs us to condition on `intensity`, and we cannot. See what A would say if we
# could.

# %%
if_measured = make_dag(agreed + targeting)
print("\nWhat A's core would claim if intensity were measured")
for claim in implied_independencies(if_measured):
    print(" ", claim_text(*claim))
as_it_is = make_dag(agreed + targeting, latent={"intensity"})
print("What it claims as things are:", implied_independencies(as_it_is))

# %% [markdown]
# There is a claim for each of the four gaps that we defended in 14.3, and each needs `intensity`. A
# hidden confounder robs you twice. Today it takes away the tests. Tomorrow it will take away the
# **adjustment sets**, the sets of controls that would reveal the effect.
#
# Even a claim that is tested, and passes, settles nothing. There are three reasons.
#
# 1. **Other graphs make the same claim.** A chain and a fork pass and fail together.
# 2. **The test may be weak.** A small effect in a small sample looks like no effect, and a straight
#    line can miss a U-shaped one altogether.
# 3. **Effects can cancel.** Suppose that a discount raises sales directly, and lowers them by
#    cheapening the brand's image. If the two balance, discounts and sales are unrelated, though one
#    causes the other. To assume that there are no such coincidences, so that every independence in
#    the data comes from the graph, is to assume **faithfulness**.
#
# Here is a false graph, "discounts have nothing to do with sales", passing for each of the last
# two. `simulate_dag` makes data from any graph, given the strength of each arrow.

# %%
false_graph = make_dag([], nodes=["discount", "sales"])

weak = {("discount", "sales"): 0.1}
print("\nA false claim, against a true effect of 0.1 in 50 rows")
small_sample = simulate_dag(make_dag(list(weak)), 50, seed=0, effects=weak)
try_claims(small_sample, false_graph)

balanced = {("discount", "sales"): 1, ("discount", "image"): -1, ("image", "sales"): 1}
print("The same claim, against two effects that cancel in 20,000 rows")
large_sample = simulate_dag(make_dag(list(balanced)), 20_000, seed=0, effects=balanced)
try_claims(large_sample, false_graph)

# %% [markdown]
# ## What the simple test gets wrong
#
# So far a rejection has been the one thing that we could trust. But our regression test has two
# faults, and each makes it reject graphs that are *true*.
#
# ### It is fooled by curves
#
# NorthMart's power bill and its delivery delays both rise in very cold weather and in very hot
# weather. Neither affects the other, so the fork `bill <- temperature -> delays` is exactly right.
#
# **Predict.** In a regression of `delays` on `bill` and `temperature`, will the coefficient of
# `bill` be negative, zero or positive?

# %%
rng = np.random.default_rng(5)
temperature = rng.normal(size=1000)
weather = pl.DataFrame(
    {
        "temperature": temperature,
        "bill": temperature**2 + rng.normal(size=1000),
        "delays": temperature**2 + rng.normal(size=1000),
    }
)
curved_fork = make_dag([("temperature", "bill"), ("temperature", "delays")])
print("\nA true graph with curved effects")
try_claims(weather, curved_fork)

# %%
figure, (left, *rest) = new_plot(
    "What a straight line leaves behind looks like a link", 1, 3, size=(10, 3.8)
)
grid = np.linspace(-3, 3, 100)
left.scatter(temperature, weather["bill"], s=5, color=GREY, alpha=0.4)
left.set(title="Two fits", xlabel="Temperature (score)", ylabel="Bill (score)")
for ax, degree, colour, label in zip(rest, [1, 2], [RED, GREEN], ["line", "curve"], strict=True):
    fits = {v: np.polyfit(temperature, weather[v], degree) for v in ["bill", "delays"]}
    left.plot(grid, np.polyval(fits["bill"], grid), color=colour, linewidth=2, label=label)
    bill, delays = (weather[v].to_numpy() - np.polyval(fits[v], temperature) for v in fits)
    ax.scatter(bill, delays, s=5, color=colour, alpha=0.4)
    ax.set(title=f"What the {label} leaves", xlim=(-5, 10), ylim=(-5, 10))
    ax.set(xlabel=f"Bill, less its {label}", ylabel=f"Delays, less their {label}")
left.legend(frameon=False, loc="upper center")
show(
    figure,
    "day14_curves_fool_a_line",
    alt="Left: the bill against temperature is U-shaped, and a straight line misses the shape. Then "
    "what a straight line leaves of the bill and of the delays is strongly related, while what the "
    "right curve leaves is a round cloud.",
)

# %% [markdown]
# Adding `temperature` to a regression removes only its *straight-line* effect. The U stays behind
# in both variables, and the test takes it for a link between them. The cure is to remove a flexible
# curve from each, and to test what is left.
#
# ### It is fooled by many tests
#
# A test at the usual 5% level rejects a true claim one time in twenty. A graph with $k$ true
# claims, tested independently, is therefore rejected with probability
#
# $$1 - 0.95^k.$$
#
# Ten unrelated variables already make 45 claims, and that comes to 90%. Even at our stricter 1%
# level it is over a third. **Holm's correction** holds the chance of *any* false rejection to 5%.
# It multiplies the smallest p-value by $k$, the next by $k - 1$, and so on, and stops rejecting at
# the first that is then above 0.05.
#
# ### One function that handles both
#
# `check_dseparation_implications` lists a graph's claims, tests each with flexible curves, and
# applies Holm's correction. Let us hold it to that. First, the curved fork. Then 200 samples of ten
# unrelated variables, where `method="linear"` keeps to straight lines, so that we see what the
# correction does by itself.

# %%
result = check_dseparation_implications(weather, curved_fork)[0]
print("\ncheck_dseparation_implications on the curved fork")
print(f"  p = {result['p_value']:.2f}, implication_holds: {result['implication_holds']}")

unrelated = make_dag([], nodes=[f"x{i}" for i in range(10)])
samples = [
    check_dseparation_implications(
        simulate_dag(unrelated, 300, seed=seed), unrelated, method="linear"
    )
    for seed in range(200)
]
uncorrected = np.mean([any(r["p_value"] <= 0.05 for r in results) for results in samples])
corrected = np.mean([any(r["p_adjusted"] <= 0.05 for r in results) for results in samples])
print(f"A true graph with {len(samples[0])} claims is rejected in")
print(f"  {uncorrected:.1%} of samples with no correction")
print(f"  {corrected:.1%} of samples with Holm's")

# %% [markdown]
# The curved fork now passes, and the correction brings false alarms down from nine samples in ten
# to about one in twenty. (With only 200 samples, expect a few points either side of 5%.)
#
# This is the test to use on your own data, though no test is proof against everything. Above all,
# it trusts your columns: condition on a noisy or rounded measure of a node, and a true claim can
# fail. Does it change the verdict on NorthMart?

# %%
verdicts = {True: "consistent", False: "REJECTED by the data", None: "undecided"}
for name, graph in candidates.items():
    print(f"\n{name}, by check_dseparation_implications")
    for result in check_dseparation_implications(customers, graph):
        text = claim_text(result["u"], result["v"], result["conditioning_set"])
        verdict = verdicts[result["implication_holds"]]
        print(f"  {text:<28} adjusted p = {result['p_adjusted']:.3f}  -> {verdict}")

# %% [markdown]
# It does not. You can tell the head of marketing that the email was not random. You cannot tell him
# that your own graph has been confirmed, only that it has not been contradicted, and that it rests
# on what his team told you.
#
# > **The rule.** A failed test counts against a graph. A passed test settles nothing. Always look
# > at *which* claims were tested.
#
# ## Try it
#
# Someone recalls that the campaign was aimed at younger customers. Add `age -> email` to A. Before
# you run anything: which of the four claims survive? Will a new one appear, such as
# `age _||_ post_orders | email`? And do the data call for the arrow?
#
# Then make the project your own. Draw a candidate C, with `tenure_days` or `region` in it, or with
# an arrow that you think we got wrong. Write down its claims by hand, and put them to
# `check_dseparation_implications`. (Our own `try_claims` takes only numbers, and `region` is text.)
# Can you find one that differs from A and survives?

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# with_age = make_dag([*agreed, *targeting, ("age", "email")], latent={"intensity"})
# try_claims(customers, with_age)
# ```
#
# Only the claims with `loyalty` and `pre_orders` remain. `age` now causes `email`, and through it
# `post_orders`. Conditioning on `email` would block that chain, but `email` is also a collider, so
# it would open `age -> email <- intensity -> post_orders`. No claim given `email` appears.
#
# The data do not call for the arrow: `age _||_ email` passed, with p = 0.268. But neither do they
# forbid it. An added arrow can only remove claims, so no test of independence will ever reject a
# graph for having one too many, and a passed test is no reason to delete an arrow that you have
# grounds to believe in. Go and ask marketing.
#
# So A with that arrow is already a candidate C that survives. Whatever yours is, count the claims
# that it risked before you are pleased that it passed.
#
# </details>
#
# **Further reading.** Textor and others, "Robust causal inference using directed acyclic graphs:
# the R package 'dagitty'", *International Journal of Epidemiology* 45 (2016).
#
# Next: the [exercises](exercises.ipynb), and then
# [14.6 Git](../../day14/README.md#146-commit-your-work).
