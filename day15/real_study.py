# %% [markdown]
# # 15.6 Mini-project: a real study
#
# Many smokers say that they would quit, but for the fear of putting on weight. **Does quitting
# smoking make you gain weight, and how much?**
#
# Nobody can assign people to keep smoking, so we need observational data. NHEFS, a follow-up to an
# American national health survey, examined smokers in the early 1970s (we will say 1971) and again
# in 1982, by when some had quit. These are real people, and there is no truth file. What we have in
# its place is a routine, which you can take to any study of your own:
#
# 1. List the variables.
# 2. Draw the arrows.
# 3. Name the treatment and the outcome.
# 4. Find the backdoor paths.
# 5. Choose a valid set.
# 6. Estimate with it.
# 7. Check the set for colliders and descendants.
#
# You start with a question in mind, of course. Step 3 is where you pin it to two nodes and an
# estimand, and step 7 is a last audit of what really went into the estimate. Along the way we will
# test the graph, look at overlap, and ask how wrong we could be. We follow the analysis in Hernán
# and Robins's textbook *What If*, so that we can check our figures against theirs.
#
# ## Step 1: list the variables
#
# The file has dozens of columns. We take the textbook's nine **baseline** variables, those from the
# start of the study, and as in 14.2 we sort everything by when it was settled.
#
# | Settled | Columns | Meaning |
# | --- | --- | --- |
# | By 1971 | `sex`, `race`, `age`, `education` | Who they are (`sex` 1 is female, `race` 1 is not white); schooling from 1, least, to 5 |
# | By 1971 | `smokeintensity`, `smokeyrs` | Cigarettes a day; years of smoking |
# | By 1971 | `exercise`, `active`, `wt71` | Exercise and daily activity, in three levels each; weight in kg |
# | 1971 to 1982 | `qsmk` | 1 if they quit smoking |
# | 1982 | `wt82_71` | Weight gained since 1971, in kg |
# | Later | `death` | 1 if they had died by 1992 |

# %%
import causaldata
import networkx as nx
import numpy as np
import polars as pl
import statsmodels.formula.api as smf

from causalkit.dags import (
    backdoor_paths,
    classify_controls,
    describe_path,
    draw_dag,
    implied_independencies,
    is_valid_adjustment,
    make_dag,
    minimal_adjustment_sets,
    path_is_blocked,
)
from causalkit.data import load_customers, load_nhefs
from causalkit.effects import aipw, difference_in_means, g_formula, ipw, ols, overlap, sensitivity
from causalkit.pictures import BLUE, GREY, INK, new_plot
from causalkit.validation import check_dseparation_implications
from workbook.lesson import show, table

CATEGORIES = ["sex", "race", "education", "exercise", "active"]
NUMBERS = ["age", "smokeintensity", "smokeyrs", "wt71"]
BASELINE = CATEGORIES + NUMBERS

nhefs = load_nhefs()
arms = nhefs.group_by(pl.col("qsmk").cast(int)).agg(
    pl.len().alias("people"), pl.col(*NUMBERS, "wt82_71").mean()
)
print(f"NHEFS: averages for {nhefs.height:,} smokers, by whether they quit")
table(arms.sort("qsmk"), decimals=1)
naive = difference_in_means(nhefs, "qsmk", "wt82_71")
print(naive)

# %% [markdown]
# Quitters gained 2.54 kg more. But they were not like the others to begin with. For one thing they
# were older, and older people gain less weight, whether or not they smoke.
#
# **Predict.** Is the selection bias positive or negative? Will adjusting move the estimate up or
# down? Keep your answer for step 6.
#
# ## Step 2: draw the arrows
#
# Each of the nine baseline variables could plausibly affect both quitting and weight gain, and an
# arrow is the weaker claim, so we draw all eighteen. Quitting may affect weight, and both may
# affect survival. That is a first draft. As in 14.5, let the data argue with it.

# %%
ARROWS = [
    *[(cause, effect) for cause in BASELINE for effect in ["qsmk", "wt82_71"]],
    ("qsmk", "wt82_71"),
    ("qsmk", "death"),
    ("wt82_71", "death"),
]
results = check_dseparation_implications(nhefs, make_dag(ARROWS))
rejected = [r for r in results if r["implication_holds"] is False]

print(f"\nThe first draft makes {len(results)} claims, and {len(rejected)} are rejected, such as")
for r in rejected:
    if {r["u"], r["v"]} in [{"age", "smokeyrs"}, {"sex", "wt71"}, {"age", "death"}]:
        given = " | " + ", ".join(r["conditioning_set"]) if r["conditioning_set"] else ""
        print(f"  {r['u']} _||_ {r['v']}{given}")

# %% [markdown]
# The data are right to object. With no arrows among the baseline variables, we claimed that age is
# unrelated to years of smoking, and sex to weight. We also claimed that age has no bearing of its
# own on death.
#
# We need not work out what causes what in 1971. One latent node, `background`, can stand for all
# that ties those variables to each other. And we let each of them affect `death`.

# %%
REPAIRS = [("background", node) for node in BASELINE] + [(node, "death") for node in BASELINE]
g = make_dag(ARROWS + REPAIRS, latent={"background"})
print("Claims of the repaired graph:", implied_independencies(g))

# Nine nodes with the same arrows make a thicket, so the picture shows them as one.
merged = nx.relabel_nodes(g, dict.fromkeys(BASELINE, "baseline"))
show(
    draw_dag(
        merged,
        title="The study's graph, with the nine baseline variables drawn as one",
        treatment="qsmk",
        outcome="wt82_71",
    ),
    "day15_nhefs_dag",
)

# %% [markdown]
# The repaired graph makes no claims, so it has not passed a test: there is none left to take. Its
# great assumption is a gap. **No latent node points at both `qsmk` and `wt82_71`.** The data cannot
# check that, and we will come back to it.
#
# ## Step 3: name the treatment and the outcome
#
# The treatment is `qsmk` and the outcome is `wt82_71`. The estimand is the ATE: the average weight
# gain if all of these smokers had quit, less the average if none had.
#
# ## Steps 4 and 5: find the backdoor paths, and choose a valid set
#
# **Predict.** Is there a valid set, in spite of the latent node? Could it do without any of the
# nine?

# %%
paths = backdoor_paths(g, "qsmk", "wt82_71")
open_paths = [path for path in paths if not path_is_blocked(g, path, [])]
print(f"\n{len(paths):,} backdoor paths, of which {len(open_paths)} are open, such as")
for path in [open_paths[0], open_paths[-1]]:
    print(" ", describe_path(g, path))
for z in minimal_adjustment_sets(g, "qsmk", "wt82_71"):
    print("Minimal valid set:", ", ".join(sorted(z)))

# %% [markdown]
# There is one, and it takes all nine. The paths are so many because the picture's `baseline` is
# really nine nodes, and a path can wander among them. But every one leaves `qsmk` through a
# baseline variable, and is blocked right there. The first draft has the same answer, so its
# mistakes were harmless ones. You could not have known that without finding them.
#
# ## Before estimating: look at overlap
#
# Weight does not change with age in a straight line, so, like the textbook, we add the square of
# each number. Then we fit the propensity scores, by logistic regression, and weight as in 15.4.

# %%
CONTROLS = BASELINE + [f"{name}_squared" for name in NUMBERS]


def with_squares(people: pl.DataFrame) -> pl.DataFrame:
    return people.with_columns((pl.col(NUMBERS) ** 2).name.suffix("_squared"))


study = with_squares(nhefs)
check = overlap(study, "qsmk", adjust=CONTROLS)
print()
print(check)
show(
    check.plot(title="The arms overlap, and weighting makes them alike"),
    "day15_nhefs_overlap",
    alt="Left: the propensity scores of quitters and of the others cover much the same range. "
    "Right: the differences between the arms, largest for age, all shrink to nearly zero once "
    "the rows are weighted.",
)

# %% [markdown]
# On the left, the two arms cover nearly the same range, and no score is close to 0 or 1. The right
# panel checks **balance**: the gap between the arms in each control, counted in standard
# deviations. Under 0.1, the shaded band, is usually thought small, and after weighting every gap
# is. Unequal weights cost some precision, and the **effective sample size** says how much: it is
# roughly the number of equally weighted rows that would be as precise. All this concerns the
# columns that we have. It says nothing of those that we lack.
#
# ## Step 6: estimate
#
# First IPW by hand, then every estimator that we know. They lean on different models, so it would
# be a warning if they disagreed.

# %%
t, y = study["qsmk"].to_numpy(), study["wt82_71"].to_numpy()
e = smf.logit(f"qsmk ~ {' + '.join(CONTROLS)}", study.to_pandas()).fit(disp=False).predict()
all_quit = np.average(y, weights=t / e)
none_quit = np.average(y, weights=(1 - t) / (1 - e))
print(f"\nKilograms gained if all had quit {all_quit:.2f}, and if none had {none_quit:.2f}")
print(f"IPW by hand: {all_quit - none_quit:.2f}")

estimates = {
    "no adjustment": naive,
    "ipw": ipw(study, "qsmk", "wt82_71", CONTROLS),
    "g_formula": g_formula(study, "qsmk", "wt82_71", CONTROLS),
    "ols": ols(study, "qsmk", "wt82_71", CONTROLS),
    "aipw": aipw(study, "qsmk", "wt82_71", BASELINE),  # it finds its own curves
}
for name, found in estimates.items():
    print(f"  {name:<15}{found.value:.2f} [{found.ci_low:.2f}, {found.ci_high:.2f}]")

# %%
figure, ax = new_plot("Adjusted, quitting adds 3.4 to 3.5 kg by every method", size=(8, 3.2))
for name, found in estimates.items():
    colour = GREY if found is naive else BLUE
    ax.errorbar(found.value, name, xerr=found.ci_high - found.value, fmt="o", color=colour)
ax.axvline(3.44, color=INK, linestyle=":", label="The textbook's IPW")
ax.set(xlabel="Extra weight gained by quitting (kg), with 95% interval", xlim=(0, 5))
ax.invert_yaxis()
ax.legend(frameon=False, loc="lower left")
show(
    figure,
    "day15_nhefs_estimates",
    alt="Five estimates with intervals. The unadjusted one is 2.5 kg. The four adjusted ones lie "
    "close to the textbook's 3.4 kg, each with an interval of about 1 kg to either side.",
)

# %% [markdown]
# You predicted which way adjusting would move the estimate. It went up. The quitters would have
# gained *less* than the others had they kept smoking, so the selection bias was negative, and hid
# part of the effect. Our 2.54 and 3.44 match Hernán and Robins's analysis. That the methods agree
# is comfort about the functional form only. They all use the same nine variables, and would all
# miss the same hidden confounder.
#
# ## Step 7: check for colliders and descendants
#
# Look over the set once more before you publish, with 15.3 in mind. This is also the moment when a
# colleague suggests one more control. Those who died soon afterwards were probably ill, so why not
# adjust for `death`?

# %%
print("\nIs our set valid?", is_valid_adjustment(g, "qsmk", "wt82_71", BASELINE))
print("And with death?  ", is_valid_adjustment(g, "qsmk", "wt82_71", [*BASELINE, "death"]))
print(classify_controls(g, "qsmk", "wt82_71", BASELINE)["death"])

# %% [markdown]
# Our nine were all settled in 1971, so none descends from the treatment. `death` does, and is a
# collider too, so it stays out. Could one of the nine be a collider, as in the M? Not in our graph,
# but only because we drew a single `background`. That is one more assumption.
#
# There is one more control, which appears in no formula. `load_nhefs` gives the **complete cases**,
# the people who were weighed again in 1982. That is a filter on something that happened after the
# treatment.

# %%
enrolled = causaldata.nhefs.load_pandas().data
lost = enrolled["wt82_71"].isna()
print(f"\nOf {len(enrolled):,} smokers, {lost.sum()} have no weight for 1982:")
print(f"  {lost[enrolled['qsmk'] == 1].mean():.1%} of those who quit")
print(f"  {lost[enrolled['qsmk'] == 0].mean():.1%} of those who did not")

# %% [markdown]
# Quitters went missing more often. If weight change, or an illness behind it, also decides who goes
# missing, then we have selected on a collider, as in the hospital. And these are only the losses
# that we can count. To be in the file at all, a smoker had to be alive in 1982 and answer the
# follow-up, or nobody would know whether they had quit. Both filters belong in the report.
#
# ## How wrong could we be?
#
# Now for the gap that we could not test. Perhaps moving to an office job makes people both quit and
# put on weight, so that quitting takes the blame. We cannot adjust for what we did not measure, but
# a **sensitivity analysis** can say how strong it would have to be to matter.
#
# Measure a hidden confounder's strength by two shares: how much it explains of the variance that
# the controls leave in the treatment, $R^2_T$, and of what the whole regression leaves in the
# outcome, $R^2_Y$. Cinelli and Hazlett (2020) showed that leaving it out moves an OLS coefficient
# by
#
# $$|\text{bias}| = \text{SE} \times \sqrt{\text{df}}
# \times \sqrt{\frac{R^2_Y\, R^2_T}{1 - R^2_T}},$$
#
# where SE is the classical standard error (not HC2, so the interval below is a little narrower than
# before), and df is the number of rows less the number of coefficients. The **robustness value** is
# the strength, the same on both sides, at which the bias is as large as the whole estimate. Let us
# find it by trying every strength.

# %%
AGE_AND_HABIT = ["age", "age_squared", "smokeyrs", "smokeyrs_squared"]

fit = smf.ols(f"wt82_71 ~ qsmk + {' + '.join(CONTROLS)}", study.to_pandas()).fit()
strength = np.linspace(0, 0.5, 50_001)
bias = fit.bse["qsmk"] * np.sqrt(fit.df_resid * strength * strength / (1 - strength))
print(f"\nRobustness value by hand: {strength[bias >= fit.params['qsmk']][0]:.1%}")
print(sensitivity(study, "qsmk", "wt82_71", CONTROLS, benchmark=AGE_AND_HABIT))

# %% [markdown]
# Is 18% a lot? A share means little until you compare it with something that you know, which is
# what `benchmark` is for. Age is the control on which the arms differed most. We take it together
# with years of smoking, since the two are so alike that either looks weak beside the other. A
# hidden confounder three times as strong as that pair, and working against us, would still leave a
# gain in weight.
#
# **Predict.** We know of one estimate that *is* badly confounded: NorthMart's 1.062, from 15.2.
# Will its robustness value be lower than 18%?

# %%
northmart = sensitivity(load_customers(), "email", "post_orders", ["is_loyalty", "pre_orders"])
print(
    f"\nNorthMart's {northmart.estimate.value:.3f} has a robustness value of "
    f"{northmart.robustness_value:.1%}"
)

# %% [markdown]
# It is higher, and two thirds of that estimate was bias. A robustness value tells you what a
# confounder would need to erase the *whole* effect. It cannot tell you whether one exists. At
# NorthMart we had been told of a strong one, the very thing that decided the treatment. For
# smoking, that judgement needs a doctor.
#
# ## Write it up, twice
#
# The first version is a regression finding. It is true whatever the graph:
#
# > Among 1,566 smokers weighed in both 1971 and 1982, quitting was associated with 3.46 kg more
# > weight gain (95% interval 2.5 to 4.4), in a regression on nine baseline variables and four of
# > their squares.
#
# The second is a causal claim. It is what a smoker wants to know, and it has a price. Its
# assumptions are those of 15.1, with consistency folded into SUTVA, and with functional form added
# because we used a model.
#
# > We estimate that if all of these smokers had quit, they would have gained 3.44 kg more on
# > average than if none had (95% interval 2.5 to 4.4). This rests on four assumptions.
# >
# > - **Unconfoundedness:** the nine variables block every backdoor path. This cannot be tested. In
# >   the regression, which gives nearly the same estimate, a hidden confounder three times as
# >   strong as age and years of smoking together would not remove the effect.
# > - **Functional form:** our model of who quits is about right. The weights balance the arms, and
# >   estimators with other models agree.
# > - **Overlap:** every kind of smoker might have quit or not. The propensities bear this out.
# > - **SUTVA:** one person's quitting does not change another's weight, and quitting is one thing.
# >   The second is doubtful, since people quit in different years and ways. Ours is an average over
# >   the ways in which they did.
# >
# > The study holds only smokers who survived and were followed up in 1982, and of those we left out
# > 63 with no weight. Either filter may bias the result.
#
# Write whichever you can defend. What you must not do is compute the first, and let your reader
# hear the second.
#
# > **The rule.** A causal claim is a number, an estimand and a list of assumptions. Check those
# > that can be checked, and say how far the others would have to fail.
#
# ## Try it
#
# A clinic asks how much weight quitting added for *those who did quit*. For the ATT, the quitters
# keep a weight of 1, and the others are reweighted to look like them, by $e / (1 - e)$. Compute it
# by hand, and check it with `ipw`. Then write the first sentence of the causal claim for it.

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# had_they_not = np.average(y, weights=(1 - t) * e / (1 - e))
# print(f"By hand: {y[t == 1].mean() - had_they_not:.3f}")
# print(ipw(study, "qsmk", "wt82_71", CONTROLS, estimand="ATT"))
# ```
#
# "We estimate that the 403 people who quit gained 3.34 kg more, on average, than they would have if
# they had kept smoking." Dividing by $1 - e$ makes the non-quitters look like everyone, and
# multiplying by $e$ then makes them look like the quitters.
#
# </details>
#
# **Further reading.** Hernán and Robins, *Causal Inference: What If* (2020), chapters 12 and 13.
# Cinelli and Hazlett, "Making sense of sensitivity", *Journal of the Royal Statistical Society B*
# 82 (2020). To run this routine on a file of your own, see [your data](../../docs/your-data.md).
#
# Next: the [exercises](exercises.ipynb), and then
# [15.7 Git](../../day15/README.md#157-commit-your-work). Two more lessons lie beyond the timetable:
# [spillovers](spillovers.ipynb) and [compliers](compliers.ipynb).
