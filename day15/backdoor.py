# %% [markdown]
# # 15.2 Closing the back door
#
# Last autumn NorthMart tried a coupon on 1,000 customers, and sent it mostly to those who had
# *lapsed*, with no order for months. Within each of the two groups, lapsed and active, a lottery
# chose who got one. Those who got the coupon turned out *less* likely to order than those who did
# not.
#
# **Did the coupon put people off? And can we find its effect with no fresh experiment?**
#
# The data are small enough to type in.

# %%
import numpy as np
import polars as pl
import statsmodels.formula.api as smf

from causalkit.dags import (
    backdoor_analysis,
    backdoor_paths,
    build_dag,
    describe_path,
    draw_dag,
    is_valid_adjustment,
    minimal_adjustment_sets,
)
from causalkit.data import load_customers, load_truth
from causalkit.effects import difference_in_means, g_formula, ipw, ols
from causalkit.pictures import BLUE, GREEN, GREY, INK, RED, new_plot
from workbook.lesson import show, table

COUNTS = [  # status, coupon, customers, how many of them ordered
    ("active", 0, 500, 350),
    ("active", 1, 100, 80),
    ("lapsed", 0, 100, 20),
    ("lapsed", 1, 300, 120),
]


def coupon_trial() -> pl.DataFrame:
    """The counts, spelt out as one row a customer."""
    rows = [(z, t, int(i < ordered)) for z, t, size, ordered in COUNTS for i in range(size)]
    return pl.DataFrame(rows, schema=["status", "coupon", "ordered"], orient="row")


trial = coupon_trial()
overall = trial.group_by("coupon").agg(customers=pl.len(), share_ordered=pl.col("ordered").mean())
print("The coupon trial")
table(overall.sort("coupon"), decimals=3)

# %% [markdown]
# **Predict.** Now split the customers by status. In how many of the two groups will the coupon
# lose: both, one or neither?


# %%
def strata(data: pl.DataFrame, treatment: str, outcome: str, z: str) -> pl.DataFrame:
    """For each value of z: its share of the rows, each arm's average outcome, and their gap."""
    t, y = pl.col(treatment), pl.col(outcome)
    return (
        data.group_by(z)
        .agg(
            share=pl.len() / data.height,
            untreated=y.filter(t == 0).mean(),
            treated=y.filter(t == 1).mean(),
        )
        .with_columns(gap=pl.col("treated") - pl.col("untreated"))
        .sort(z)
    )


by_status = strata(trial, "coupon", "ordered", "status")
print("\nThe share who ordered, by status")
table(by_status, decimals=2)

# %% [markdown]
# Neither. The coupon wins in each group and loses overall, a reversal known as **Simpson's
# paradox**. There is no mystery in it: three quarters of the coupon arm are lapsed, and lapsed
# customers seldom order. But which table should you believe? The numbers cannot say. The graph can.
# We make it with `build_dag`, which gives the same graph as `make_dag` from a list of each node's
# children.

# %%
coupon_graph = build_dag({"status": ["coupon", "ordered"], "coupon": ["ordered"]})
print()
show(
    draw_dag(
        coupon_graph,
        title="Status opens a back door from the coupon to ordering",
        pos={"status": (1, 1), "coupon": (0, 0), "ordered": (2, 0)},
        treatment="coupon",
        outcome="ordered",
    ),
    "day15_coupon_dag",
)

# %% [markdown]
# ## Backdoor paths
#
# The effect leaves the treatment along the arrows. A **backdoor path** is a path
# from the treatment to the outcome that begins with an arrow *into* the treatment. If it is open,
# it carries correlation that is not the effect. So we want to block all such paths and disturb
# nothing else. A set of nodes $Z$ meets the **backdoor criterion** if
#
# 1. $Z$ blocks every backdoor path, and
# 2. no node in $Z$ is a descendant of the treatment.
#
# Such a set is called a **valid adjustment set**, and to **adjust for** it is to control for it.
# The second condition keeps us from blocking the effect itself, or opening a collider that the
# treatment points at.

# %%
for path in backdoor_paths(coupon_graph, "coupon", "ordered"):
    print("\nBackdoor path:", describe_path(coupon_graph, path))
for z in [[], ["status"]]:
    print(f"  Is {z} valid?", is_valid_adjustment(coupon_graph, "coupon", "ordered", z))

# %% [markdown]
# So believe the split table. Among customers of one status, the arms are exchangeable, and each gap
# is a true effect. That is how the two days fit together: **if the graph is right and $Z$ is valid,
# then unconfoundedness holds given $Z$.**
#
# ## The adjustment formula
#
# We still need one number, and a way to write what it is. Yesterday we told watching from
# intervening. Pearl's **do-notation** puts that into symbols:
#
# - $E[Y \mid T = 1]$ is the average outcome among those who *happened* to be treated;
# - $E[Y \mid do(T = 1)]$ is the average if we *made* everyone treated. It is $E[Y(1)]$ by another
#   name.
#
# What if everyone got the coupon? Each group of customers with the same $Z$, called a **stratum**
# (plural *strata*), would behave as its treated members did. So take those averages, and weight
# each by the stratum's share of *all* customers:
#
# $$E[Y \mid do(T = t)] = \sum_z E[Y \mid T = t, Z = z]\; P(Z = z).$$
#
# This is the **adjustment formula**, or **g-formula**. It holds if $Z$ is valid and every stratum
# has both arms in it (overlap). On its left is a world that never happened. On its right is nothing
# but a group-by. When an effect can be written in terms of what we observe, we say that it is
# **identified**.
#
# Do it with a pencil. With coupons for all, $0.6 \times 0.8 + 0.4 \times 0.4 = 0.64$ of customers
# would order. With coupons for none, $0.6 \times 0.7 + 0.4 \times 0.2 = 0.50$. The ATE is the
# difference.

# %%
everyone = np.dot(by_status["share"], by_status["treated"])
no_one = np.dot(by_status["share"], by_status["untreated"])

print(f"\nBy hand: {everyone:.2f} - {no_one:.2f} = {everyone - no_one:.3f}")
print(g_formula(trial, "coupon", "ordered", adjust=["status"]))
print(difference_in_means(trial, "coupon", "ordered"))

# %% [markdown]
# The coupon raises the chance of an order by 14 percentage points. The naive difference uses the
# same four averages, but weights them by each *arm's* mix of customers. Adjusting is no more than
# giving both arms the same mix.
#
# ## When the confounder is a number: regression
#
# Here is a second case, where we set the truth. NorthMart's app has a new feature, saved shopping
# lists. Customers with a longer *tenure* (years since signing up) are likelier to adopt it, and
# they spend more in any case. The graph has the same shape, so `tenure` is a valid set. But no two
# customers have quite the same tenure, and there is nothing to group by. We let a regression supply
# the averages:
#
# $$E[Y \mid T, Z] = \alpha + \beta\,T + \gamma\,Z.$$
#
# If that equation is right, the gap between the arms is $\beta$ in every stratum, and so the
# adjustment formula gives $\beta$ too.
#
# **Predict.** The true effect is 0.5. Read the function, and guess the naive difference. Is it
# nearer to 1, 2 or 5?


# %%
def feature_launch(seed: int = 42, n: int = 5000) -> pl.DataFrame:
    """Monthly revenue in dollars, less refunds. Adopting the feature adds 0.5 for everyone."""
    rng = np.random.RandomState(seed)
    tenure = rng.exponential(3, n)
    adopted = (tenure + rng.normal(0, 2, n) > 4).astype(int)
    revenue = 0.5 * adopted + 1.2 * tenure + rng.normal(0, 2, n)
    return pl.DataFrame({"tenure": tenure, "adopted": adopted, "revenue": revenue})


users = feature_launch()
print("\nThe feature's effect on revenue (the truth is 0.5)")
for formula in ["revenue ~ adopted", "revenue ~ adopted + tenure"]:
    fit = smf.ols(formula, users.to_pandas()).fit(cov_type="HC2")
    low, high = fit.conf_int().loc["adopted"]
    print(f"  {formula:<28}{fit.params['adopted']:.3f} [{low:.3f}, {high:.3f}]")
print(ols(users, "adopted", "revenue", adjust=["tenure"]))

# %% [markdown]
# The naive difference is 5.325, over ten times the truth. With `tenure` in the regression we get
# 0.433, and the interval covers 0.5. `ols`, for *ordinary least squares*, is the same regression in
# one call. The picture shows what it did.

# %%
fit = smf.ols("revenue ~ adopted + tenure", users.to_pandas()).fit()

figure, ax = new_plot("Compared at the same tenure, the two arms are close")
for arm, colour, label in [(0, GREY, "Did not adopt"), (1, BLUE, "Adopted")]:
    rows = users.filter(pl.col("adopted") == arm)
    ax.scatter(rows["tenure"], rows["revenue"], s=5, color=colour, alpha=0.3)
    ends = np.array([0, 16])
    line = fit.predict({"tenure": ends, "adopted": [arm, arm]})
    dark = BLUE if arm else INK
    ax.plot(ends, line, color=dark, label=label)
    centre = rows.select("tenure", "revenue").mean().row(0)
    ax.plot(*centre, "o", markersize=12, color=dark, markeredgecolor="white", markeredgewidth=2)
ax.text(9, 1, "Large dots: each arm's average.\nThey differ mostly in tenure.", color=INK)
ax.set(xlabel="Tenure (years)", ylabel="Revenue (dollars a month)", xlim=(0, 16), ylim=(-6, 25))
ax.legend(frameon=False, loc="upper left")
show(
    figure,
    "day15_tenure",
    alt="Revenue against tenure, with two parallel fitted lines that almost touch. Adopters lie "
    "further along the lines, so their average is much higher. Past about eight years nearly "
    "every point is an adopter.",
)

# %% [markdown]
# The naive difference is the height between the two large dots. The adjusted one is the sliver
# between the lines.
#
# Now look at the right half of the picture. Where are the grey points? The black line runs on
# through a region with next to no non-adopters in it. We can see how much we owe to that line by
# doing without it. One way is to cut tenure into five bands, with equally many customers in each,
# and use those as strata. Another is `ipw`, which reweights the customers until the arms have the
# same mix; you will build it in 15.4.


# %%
def tenure_bands(users: pl.DataFrame, bands: int = 5) -> pl.DataFrame:
    band = pl.col("tenure").rank("ordinal") * bands / users.height  # from just over 0, up to bands
    return strata(users.with_columns(band=band.ceil().cast(int)), "adopted", "revenue", "band")


by_band = tenure_bands(users)
veterans = users.filter(pl.col("tenure") > 8)

print("\nWithout the line: average revenue in five bands of tenure")
table(by_band, decimals=2)
print(f"The adjustment formula on the bands: {by_band['share'].dot(by_band['gap']):.1f}")
print("With 20 bands, the top one's untreated average:", tenure_bands(users, 20)["untreated"][-1])
print(f"Past 8 years, {veterans['adopted'].sum()} of {veterans.height} customers adopted")
try:
    print(ipw(users, "adopted", "revenue", adjust=["tenure"]))
except ValueError as error:
    print(f"ipw refuses: {error}")

# %% [markdown]
# The bands give about 1.1, twice the truth. The top band spans many years, and its few non-adopters
# sit at the low end, so it is still confounded. The usual cure is narrower bands, but with twenty
# the top one has no non-adopters to average. That is a failure of overlap, and it is why `ipw`
# declines to answer. (The `trim` that it offers is also in 15.4.) **The regression worked because
# its straight line happens to be right**, even where there are no data to check it. In 15.4 we will
# be less lucky.
#
# ## Back to the email
#
# Now for the question that we have carried since yesterday.
#
# **Predict.** List the backdoor paths from `email` to `post_orders` in NorthMart's graph. Which of
# them can we block with our columns, `loyalty` and `pre_orders`?

# %%
northmart = build_dag(
    {
        "loyalty": ["intensity", "email"],
        "intensity": ["email", "pre_orders", "post_orders"],
        "email": ["post_orders"],
    },
    latent={"intensity"},
)
print("\nNorthMart's backdoor paths")
for path in backdoor_paths(northmart, "email", "post_orders"):
    print(" ", describe_path(northmart, path))
for z in [[], ["loyalty"], ["pre_orders"], ["loyalty", "pre_orders"], ["intensity"]]:
    print(f"Is {z} valid?", is_valid_adjustment(northmart, "email", "post_orders", z))
print(
    "Minimal valid sets of observed nodes:",
    minimal_adjustment_sets(northmart, "email", "post_orders"),
)

# %% [markdown]
# `loyalty` blocks the second path. Only `intensity` can block the first, and it is latent.
# `minimal_adjustment_sets` lists the valid sets of observed nodes that have no node to spare, and
# its list is empty. (`[set()]` would mean the opposite, that no adjustment is needed.)
#
# Most analysts would control for what they have, and hope. Let us see how far that gets, a rung at
# a time. For the last rung we cheat. The truth file has `mu0`, each customer's expected orders with
# no email, which is `intensity` in other units.
#
# **Predict.** We start at 1.711, and the truth is 0.3 or 0.4. How far down will all of our observed
# controls take us?

# %%
LADDER = {
    "nothing": [],
    "loyalty": ["is_loyalty"],
    "+ pre_orders": ["is_loyalty", "pre_orders"],
    "+ pre_revenue, pre_active_weeks": [
        "is_loyalty",
        "pre_orders",
        "pre_revenue",
        "pre_active_weeks",
    ],
    "intensity, if we could see it": ["mu0"],
}
customers = load_customers().hstack(load_truth().select("mu0", "tau"))
ate = customers["tau"].to_numpy().mean()
att = customers.filter(pl.col("email") == 1)["tau"].to_numpy().mean()
rungs = {name: ols(customers, "email", "post_orders", z) for name, z in LADDER.items()}

print(f"\nThe email's coefficient (true ATE {ate:.2f}, ATT {att:.2f}), controlling for")
for name, rung in rungs.items():
    print(f"  {name:<33}{rung.value:.3f} [{rung.ci_low:.3f}, {rung.ci_high:.3f}]")

# %%
figure, ax = new_plot("Proxies remove only part of the bias", size=(8, 3.6))
for name, rung in rungs.items():
    colour = BLUE if LADDER[name] == ["mu0"] else RED
    ax.errorbar(rung.value, name, xerr=rung.ci_high - rung.value, fmt="o", color=colour)
ax.axvline(ate, color=GREEN, label="True ATE")
ax.axvline(att, color=GREEN, linestyle="--", label="True ATT")
ax.set(xlabel="Orders per customer, with 95% interval", ylabel="Controls", xlim=(0, 2))
ax.invert_yaxis()
ax.legend(frameon=False, loc="lower right")
show(
    figure,
    "day15_ladder",
    alt="Five estimates with intervals. Adding observed controls moves the estimate from 1.71 to "
    "1.06, where it stalls. Only controlling for intensity brings it to the truth, near 0.35.",
)

# %% [markdown]
# `pre_orders` is a proxy, and as you saw yesterday, a proxy turns the valve only part of the way.
# Of two customers with three orders each, the one whom marketing picked is still probably the
# keener. Notice the fourth rung, too. Two more controls move the estimate from 1.062 to 1.061. It
# is tempting to call that robust, and it is about three times the truth. **An estimate that has
# stopped moving has only run out of columns.** The last rung, with a valid set, does reach the
# truth. (It lands between the ATE and the ATT; 15.4 says which average a coefficient is.)
#
# ## Let the machine check
#
# `backdoor_analysis` does all of the graph work in one call. We ask it about NorthMart, and then
# about a NorthMart that had kept its browsing score. There, intensity would reach the email only
# through a node that we can see.
#
# **Predict.** `intensity` is still latent in the second graph, and still lies on a backdoor path.
# Is the effect identified?

# %%
kept_score = build_dag(
    {
        "loyalty": ["intensity", "email"],
        "intensity": ["score", "pre_orders", "post_orders"],
        "score": ["email"],
        "email": ["post_orders"],
    },
    latent={"intensity"},
)
for name, graph in [("NorthMart", northmart), ("If the score had been kept", kept_score)]:
    analysis = backdoor_analysis(graph, "email", "post_orders")
    print(f"\n{name}")
    for key in ["identified", "suggested_adjustment_set", "unmeasured_confounders", "verdict"]:
        print(f"  {key}: {analysis[key]}")

# %% [markdown]
# It is. One shut valve blocks a path, and it need not be the confounder itself. A latent node on a
# backdoor path does no harm if another node can block that path, or if a collider already does, as
# you will see in 15.3. So here is some cheap advice for marketing: **keep a record of whatever
# decided who was treated**, and leave a little to chance, so that the arms overlap.
#
# ## What would settle it?
#
# "Not identified by adjustment" is not the end. The verdict names two other routes, and NorthMart
# has neither. An *instrument* is a nudge to the treatment, the subject of [15.9](compliers.ipynb).
# The *front door* works through a measured mediator; we will not need it, and the further reading
# covers it.
#
# The best remedy is a **randomised holdout**: of the
# customers chosen for the next email, let a coin pick some who do not get it.
#
# For the email already sent, we can use the panel. The gap after the email is the ATT plus
# selection bias. The gap *before* it is pure selection. Subtract one from the other, and you have a
# **difference in differences**:
#
# $$\text{ATT} \approx \text{gap after} - \text{gap before}.$$

# %%
after = difference_in_means(customers, "email", "post_orders").value
before = difference_in_means(customers, "email", "pre_orders").value
print(f"\nDifference in differences: {after:.3f} - {before:.3f} = {after - before:.2f}")
growth = customers.with_columns(change=pl.col("post_orders") - pl.col("pre_orders"))
print("The same from each customer's change, with an interval:")
print(" ", difference_in_means(growth, "email", "change"))
print(f"The true ATT is {att:.2f}; with no email, the gap after would have been {after - att:.3f}")

# %% [markdown]
# That gives 0.33, for an ATT of 0.44: much the best that we have done with published data. (That it
# is so near the ATE is a coincidence.) It has swapped unconfoundedness for another assumption,
# **parallel trends**: with no email, the gap would have stayed as it was. Here that is not quite
# so. Spring is a slower season, which costs keen shoppers the most orders, and the gap would have
# shrunk from 1.382 to 1.268. Every method buys its answer with an assumption, and your job is to
# pick one that you can defend.
#
# > **The rule.** Block every backdoor path, and control for nothing that the treatment causes. Then
# > compare like with like, and average. If no observed set is valid, say so.
#
# ## Try it
#
# The manager who ran the coupon trial asks what the coupons *that she sent* achieved. Which
# estimand is that? Change the weights in the adjustment formula to get it by hand, and check your
# answer with `g_formula(..., estimand="ATT")`.

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# sent = trial.filter(pl.col("coupon") == 1)
# mix = sent.group_by("status").agg(share=pl.len() / sent.height).sort("status")
# print(f"By hand: {mix['share'].dot(by_status['gap']):.3f}")
# print(g_formula(trial, "coupon", "ordered", adjust=["status"], estimand="ATT"))
# ```
#
# She wants the ATT, so weight each stratum by its share of the *treated*:
# $0.25 \times 0.1 + 0.75 \times 0.2 = 0.175$. It is above the ATE, because the coupons went mostly
# to lapsed customers, who respond more.
#
# </details>
#
# **Further reading.** Pearl, Glymour and Jewell, *Causal Inference in Statistics: A Primer* (2016),
# chapter 3.
#
# Next: [15.3 Bad controls](bad_controls.ipynb).
