# %% [markdown]
# # 15.9 Instruments and compliers
#
# Customers who install NorthMart's app spend more. Of course they do: keen shoppers install it, and
# we cannot measure keenness. No adjustment set is valid. Nor can we run the experiment, because
# nobody can be made to install an app.
#
# But last month a coin chose half of the customers to be *invited* to install it. Many ignored the
# invitation, and some installed the app without one.
#
# **Can a coin that only nudges the treatment still reveal its effect?**

# %%
import causaldata
import numpy as np
import polars as pl
import statsmodels.formula.api as smf

from causalkit.dags import draw_dag, instruments, make_dag, minimal_adjustment_sets
from causalkit.effects import IVEstimate, difference_in_means, ols, two_stage_least_squares
from causalkit.pictures import BLUE, GREEN, GREY, INK, RED, new_plot
from workbook.lesson import show, table

ARROWS = [("invited", "app"), ("app", "spend"), ("keenness", "app"), ("keenness", "spend")]
g = make_dag(ARROWS, latent={"keenness"})

print("Valid adjustment sets:", minimal_adjustment_sets(g, "app", "spend"))
for node, given in instruments(g, "app", "spend"):
    print(f"Instrument: {node}, controlling for {sorted(given)}")
show(
    draw_dag(
        g,
        title="The invitation reaches spending only through the app",
        pos={"invited": (0, 0), "app": (2, 0), "spend": (4, 0), "keenness": (3, 1)},
        treatment="app",
        outcome="spend",
    ),
    "day15_instrument_dag",
)

# %% [markdown]
# Trace the paths from `invited` to `spend`. The one through `keenness` is blocked, because `app` is
# a collider on it. That leaves `invited -> app -> spend`. So if the invited spend more, it can only
# be because of the app. A node like this is an **instrument**, or *instrumental variable* (IV). We
# will call it $Z$; in this lesson, that letter is not a set of controls. It must meet three
# conditions, all of which you can see in the graph.
#
# - **Relevance.** It moves the treatment: there is an arrow `invited -> app`.
# - **Independence.** It shares no cause with the outcome or the treatment. A coin makes sure of
#   that.
# - **Exclusion.** It affects the outcome only through the treatment: there is no arrow
#   `invited -> spend`. A coin does *not* make sure of that.
#
# ## Four kinds of customer
#
# The treatment now has potential outcomes of its own: what you would do if invited, and if not.
#
# | Kind | If not invited | If invited |
# | --- | --- | --- |
# | **Always-taker** | Installs | Installs |
# | **Complier** | Does not | Installs |
# | **Never-taker** | Does not | Does not |
# | **Defier** | Installs | Does not |
#
# We add a fourth condition, **monotonicity**: there are no defiers. The nudge may fail, but it
# never backfires. No graph can show this one.
#
# In our simulation the three remaining kinds differ both in what they usually spend and in what the
# app would do for them.

# %%
KINDS = ["always-taker", "complier", "never-taker"]
USUAL_SPEND = [26, 22, 20]
EFFECTS = [3, 2, 0]


def invitation(
    seed: int = 0, n: int = 40_000, compliers: float = 0.3, reminder: float = 0
) -> pl.DataFrame:
    """Weekly spending in dollars. `reminder` is what the invitation adds by itself."""
    rng = np.random.default_rng(seed)
    kind = rng.choice(3, n, p=[0.2, compliers, 0.8 - compliers])
    invited = rng.integers(0, 2, n)
    app = ((kind == 0) | ((kind == 1) & (invited == 1))).astype(int)
    effect = np.take(EFFECTS, kind)
    spend = np.take(USUAL_SPEND, kind) + effect * app + reminder * invited + rng.normal(size=n)
    return pl.DataFrame(
        {
            "invited": invited,
            "app": app,
            "spend": spend,
            "kind": np.take(KINDS, kind),
            "effect": effect,
        }
    )


customers = invitation()
kinds = customers.group_by("kind").agg(
    share=pl.len() / customers.height, effect=pl.col("effect").mean()
)
print("\nWhat only the simulation knows")
table(kinds.sort("kind"), decimals=1)
print(f"The ATE is {customers['effect'].to_numpy().mean():.1f}")
print(difference_in_means(customers, "app", "spend"))

# %% [markdown]
# The naive difference is far above anybody's effect. And an analyst has no `kind` column to adjust
# for: an invited customer with the app may be a complier or an always-taker, and nothing says
# which.
#
# ## The Wald ratio
#
# So compare the groups that the coin made. The invitation's effect on the treatment is called the
# **first stage**. Its effect on the outcome is the **intention-to-treat effect**, so called because
# it compares those whom we *meant* to treat with the rest. Both are unconfounded.
#
# **Predict.** The invitation raises the share with the app by about 0.3, and spending by about 0.6.
# What does the app do, and for whom?

# %%
arms = customers.group_by("invited").agg(pl.col("app", "spend").mean()).sort("invited")
first_stage = arms["app"][1] - arms["app"][0]
intention_to_treat = arms["spend"][1] - arms["spend"][0]

print("\nAverages by invitation")
table(arms, decimals=4)
print(f"Wald ratio: {intention_to_treat:.4f} / {first_stage:.4f}", end=" ")
print(f"= {intention_to_treat / first_stage:.3f}")

# %%
figure, axes = new_plot("Only the compliers differ between the two groups", columns=2, sharey=True)
for invited, ax in enumerate(axes):
    group = customers.filter(pl.col("invited") == invited)
    edge = 0.0
    for kind, usual in zip(KINDS, USUAL_SPEND, strict=True):
        rows = group.filter(pl.col("kind") == kind)
        width, height = rows.height / group.height, rows["spend"].to_numpy().mean()
        colour = BLUE if rows["app"][0] else GREY
        ax.bar(edge, height, width, align="edge", color=colour, edgecolor="white")
        ax.text(edge + width / 2, 1, f"{kind}s", color="white", ha="center", rotation=90)
        if kind == "complier" and invited:
            ax.bar(edge, height - usual, width, usual, align="edge", color=GREEN, edgecolor="white")
            ax.text(edge + 0.01, height + 0.6, "2 dollars more, for 30%", color=INK)
        edge += width
    ax.set(
        title=["Not invited", "Invited"][invited], xlabel="Share of the group (blue: has the app)"
    )
axes[0].set_ylabel("Spending (dollars a week)")
show(
    figure,
    "day15_compliers",
    alt="Spending by kind of customer, without and with an invitation. The bars of always-takers "
    "and never-takers are the same in both. The compliers' bar, 30% of the width, is 2 dollars "
    "taller when they are invited.",
)

# %% [markdown]
# The coin puts the same mix of kinds on both sides. Always-takers and never-takers do the same
# thing on both sides, so they cancel. The whole gap in spending is the green patch: the compliers'
# effect, times their share. And the first stage *is* their share. Divide, and you have the **Wald
# ratio**:
#
# $$\text{LATE} = \frac{E[Y \mid Z = 1] - E[Y \mid Z = 0]}{E[T \mid Z = 1] - E[T \mid Z = 0]}
# = E[\,Y(1) - Y(0) \mid \text{complier}\,].$$
#
# This is the *local* average treatment effect that we met in 15.1. It is near the compliers' 2, and
# not the ATE of 1.2. The data hold no trace of what the app would do for never-takers, who never
# have it, or for always-takers, who are never without it. If you plan to send more of these
# invitations, the intention-to-treat effect is what each one earns, and the LATE is what each extra
# install earns. If you plan to make the app compulsory, neither will do.
#
# ## Two-stage least squares
#
# The same idea can be written as two regressions. First predict the treatment from the instrument.
# That prediction varies only with the coin, so it is free of confounding. Then regress the outcome
# on the prediction:
#
# $$\text{stage 1:}\quad \hat T = a + b\,Z, \qquad\qquad
# \text{stage 2:}\quad Y = \alpha + \beta\,\hat T + \text{error}.$$
#
# This is **two-stage least squares** (2SLS). Its advantages are that the treatment need not be 0 or
# 1, and that it can take controls, which must then go into both stages.

# %%
frame = customers.to_pandas()
frame["predicted_app"] = smf.ols("app ~ invited", frame).fit().predict()
second_stage = smf.ols("spend ~ predicted_app", frame).fit()

print(f"\nTwo regressions by hand: {second_stage.params['predicted_app']:.3f}")
print(two_stage_least_squares(customers, "app", "spend", instrument="invited"))

# %% [markdown]
# The same number, three times. Take the interval from the function, though: the second regression
# does not know that its input was estimated, and its standard error is wrong. The output also names
# an *Anderson-Rubin interval* and a *first-stage F*, which the next experiment explains.
#
# ## A weak instrument
#
# The Wald ratio divides by the first stage. What if that is nearly zero? We draw 300 samples of
# 2,000 customers with our 30% of compliers, and 300 with only 2%.
# <!-- cited: 2,000, the size that we choose -->
#
# **Predict.** All four conditions still hold. The estimates will surely be noisier, but will they
# still be centred on 2?


# %%
def many_studies(compliers: float, seeds: range = range(300)) -> list[IVEstimate]:
    samples = (invitation(seed, 2000, compliers) for seed in seeds)
    return [two_stage_least_squares(s, "app", "spend", instrument="invited") for s in samples]


studies = {share: many_studies(share) for share in [0.3, 0.02]}
print()
for share, found in studies.items():
    low, middle, high = np.quantile([one.value for one in found], [0.05, 0.5, 0.95])
    print(f"{share:.0%} compliers (the LATE is 2)")
    print(f"  median estimate {middle:.1f}, middle 90% from {low:.1f} to {high:.1f}")
    print(f"  median first-stage F {np.median([one.first_stage_f for one in found]):.0f}")
    print(f"  intervals that cover 2: {np.mean([o.ci_low <= 2 <= o.ci_high for o in found]):.0%}")
    print(f"  intervals with no ends: {np.mean([np.isinf(one.ci_high) for one in found]):.0%}")

# %%
figure, axes = new_plot("A weak instrument gives wild answers", rows=2, sharex=True)
confounded = difference_in_means(invitation(compliers=0.02), "app", "spend").value
for ax, (share, found) in zip(axes, studies.items(), strict=True):
    values = np.clip([one.value for one in found], -15, 20)
    ax.hist(values, bins=np.linspace(-15, 20, 71), color=BLUE)
    ax.axvline(2, color=GREEN, linewidth=2, label="The true LATE")
    ax.set(title=f"{share:.0%} compliers", ylabel="Samples")
axes[1].axvline(confounded, color=RED, linestyle="--", label="The naive difference, in this world")
axes[1].set_xlabel("Estimate (dollars a week; the end bars hold all that lie beyond)")
axes[1].legend(frameon=False, loc="upper left", bbox_to_anchor=(0.08, 1))
show(
    figure,
    "day15_weak_instrument",
    alt="Two histograms of IV estimates. With 30% compliers they form a narrow peak at the truth. "
    "With 2% they spread across the whole axis, and lean towards the naive difference.",
)

# %% [markdown]
# No. They are all over the place, and they lean towards the naive difference that we set out to
# escape. With so few compliers, much of the first stage is luck: a few more keen shoppers happened
# to be invited. That is confounding again.
#
# The **first-stage F** is the warning light. Divide the first stage by its standard error, and
# square the result. By an old rule of thumb, an instrument with an F under 10 is **weak**, and the
# usual interval can mislead well above that. The **Anderson-Rubin interval** stays honest at any
# strength. It holds every effect $\beta$ for which $Y - \beta T$ shows no significant link with the
# instrument. It need not be symmetric, and when the data cannot bound the effect, it has no ends.
#
# ## A real instrument: growing up near a college
#
# Does another year of school raise your wage? Ability and family affect both, and we cannot measure
# them well. David Card (1995) proposed an instrument: young American men who grew up near a
# four-year college (`nearc4`) found it cheaper to go on studying. The treatment is years of
# schooling (`educ`). The outcome is the logarithm of the wage (`lwage`), so an effect of 0.1 is a
# rise of about 10%.
#
# No coin decided where they grew up, so independence is at best true *given controls*. We use those
# in Cunningham's *Causal Inference: The Mixtape*: years of work experience, race, marital status,
# and living in the South or in a city (`smsa`).
#
# **Predict.** If able people both study longer and earn more, should IV come out above OLS or below
# it?

# %%
CONTROLS = ["exper", "black", "south", "married", "smsa"]


def college_study() -> pl.DataFrame:
    """Card's men, less the seven whose marital status is unknown."""
    men = pl.from_pandas(causaldata.close_college.load_pandas().data).drop_nulls()
    return men.with_columns(age=pl.col("exper") + pl.col("educ") + 6)


men = college_study()
stage_1, on_wage = (ols(men, "nearc4", outcome, CONTROLS).value for outcome in ["educ", "lwage"])
print(f"\nCard's study of {men.height:,} men")
print(f"Near a college: {stage_1:.3f} more years of school, and {on_wage:.4f} more log wage")
print(f"Their ratio: {on_wage / stage_1:.3f}")
print(two_stage_least_squares(men, "educ", "lwage", CONTROLS, instrument="nearc4"))
print(ols(men, "educ", "lwage", CONTROLS))

# %% [markdown]
# We get the *Mixtape*'s 0.124, about 12% for each year of school. "Below" was the sensible
# prediction, and yet this is *above* OLS's 0.071. One suggestion is that people misreport their
# schooling, which drags OLS towards zero. But before you explain a surprise, read it with this
# lesson's eyes.
#
# - **It is imprecise.** The F of 15.77 is not far over the line, and the interval includes the OLS
#   estimate.
# - **It is local.** It speaks for men whose schooling depended on a college being near, who may
#   gain more than others. And schooling has many levels, so it is a weighted average over the extra
#   years that the instrument brought about. That is why the output says "IV coefficient" and not
#   "LATE".
# - **Exclusion and independence are arguable.** Places with colleges may have better jobs too.
# - **The controls are suspect.** Marriage and address were recorded in adult life, after school.
#   And `exper` was not measured at all. It was computed, as age less schooling less six, so it
#   descends from the treatment.
#
# After 15.3, you would rather control for age than for something that the treatment causes.

# %%
WITH_AGE = ["age", "black", "south", "married", "smsa"]
print("\nWith age in place of exper")
print(two_stage_least_squares(men, "educ", "lwage", WITH_AGE, instrument="nearc4"))

# %% [markdown]
# The question has changed a little: a year more of school now means a year less of work, and the
# estimate counts both. It is smaller, the instrument is on the edge of weak, and the interval
# reaches zero. Matching a published number shows that your code is right. It does not show that the
# number is.
#
# ## Another way in
#
# An instrument is a piece of luck that you find in the way that a treatment was handed out. A
# threshold is another. Suppose that NorthMart sends a gift to everyone whose browsing score is
# over 80. Customers at 79 and at 81 are alike in all but the gift, so a jump in their spending at
# the line is its effect. That is **regression discontinuity**. It works where overlap fails
# completely, provided that nobody can steer themselves across the line. Like the LATE it is local:
# it speaks for those near the threshold.
#
# > **The rule.** When no set is valid, look for something that nudges the treatment and touches
# > nothing else. Check that it is strong, argue that it is excluded, and say whose effect you have
# > found.
#
# ## Try it
#
# Break exclusion. The invitation itself reminds people of NorthMart, and adds 0.3 dollars whether
# or not they install the app: `invitation(reminder=0.3)`. Use the Wald ratio to predict the
# estimate, and then run it. Does the F warn you? Does `instruments`, once you draw the arrow?

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# print(two_stage_least_squares(invitation(reminder=0.3), "app", "spend", instrument="invited"))
# leaky = make_dag([*ARROWS, ("invited", "spend")], latent={"keenness"})
# print("Instruments:", instruments(leaky, "app", "spend"))
# ```
#
# About $(0.6 + 0.3) / 0.3 = 3$. The reminder acts on everyone, and the ratio credits it all to the
# few compliers, so a small leak becomes a large bias. The F is as strong as ever, since it checks
# only relevance. The graph knows, but only because you told it. As on the first morning, the
# assumptions are the arrows that you leave out.
#
# </details>
#
# **Further reading.** Angrist, Imbens and Rubin, "Identification of causal effects using
# instrumental variables", *Journal of the American Statistical Association* 91 (1996). Cunningham,
# *Causal Inference: The Mixtape* (2021), chapters 6 and 7.
#
# That is the last lesson. Next: take `causalkit` to [your own data](../../docs/your-data.md).
