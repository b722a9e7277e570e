# %% [markdown]
# # 15.4 When regression fails
#
# Suppose that the hard part has gone well. Your graph is right, you have a valid set, and every
# column in it is measured. You put them into a regression.
#
# **Is the treatment's coefficient the ATE?**
#
# Not in general. The graph tells you *what* to adjust for, and says nothing about *how*. The
# regression in 15.2 worked because its world was kind in four ways: the confounder acted in a
# straight line, there was only one, the effect was the same for everybody, and the line stayed true
# where the arms did not overlap. We will take these away one at a time. Each time the set of
# controls is valid and we know the truth, and each repair is a tool worth keeping.
#
# ## 1. The confounder is curved
#
# Back to the app's new feature, whose true effect on revenue is 0.5. This time tenure acts in a U.
# Newcomers try everything and veterans are devoted, so both adopt more and spend more than those in
# between.
#
# **Predict.** We fit three formulas. Which of them will find 0.5?

# %%
import numpy as np
import polars as pl
import statsmodels.formula.api as smf
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsRegressor

from causalkit.effects import Estimate, OverlapError, aipw, double_ml, g_formula, ipw, ols
from causalkit.pictures import BLUE, GREEN, GREY, INK, RED, new_plot
from workbook.lesson import show, table


def curved_world(seed: int = 0, n: int = 4000) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    tenure = rng.uniform(0, 6, n)
    u_shape = (tenure - 3) ** 2
    adopted = (rng.random(n) < expit(0.35 * u_shape - 1)).astype(int)
    revenue = 5 + 0.5 * adopted + 0.8 * u_shape + rng.normal(size=n)
    return pl.DataFrame({"tenure": tenure, "adopted": adopted, "revenue": revenue})


def coefficient(controls: str, data: pl.DataFrame) -> float:
    return smf.ols(f"revenue ~ adopted + {controls}", data.to_pandas()).fit().params["adopted"]


curved = curved_world()
print("1. A curved confounder (the truth is 0.5), controlling for")
for controls in ["tenure", "tenure + tenure**2", "tenure + I(tenure**2)"]:
    print(f"  {controls:<23}{coefficient(controls, curved):.2f}")

# %% [markdown]
# Only the last. Adding `tenure` removes its straight-line part, and a U has none, so the
# confounding is all still there. The **functional form**, the shape that we assumed, was wrong.
#
# The second line is a trap. In a formula `**` does not mean a power, and `tenure**2` is silently
# read as `tenure`. Wrap arithmetic in `I(...)`.
#
# The square repairs the estimate, but we knew to add it only because we wrote the simulation. We
# need a method that finds the shape by itself.
#
# ### Residual on residual
#
# A **residual** is what is left of a variable when you subtract a prediction of it. "Controlling
# for $Z$" turns out to be three steps:
#
# 1. Predict the treatment from $Z$, and keep the residual: $\tilde T = T - \text{its prediction}$.
# 2. Predict the outcome from $Z$, and keep the residual: $\tilde Y = Y - \text{its prediction}$.
# 3. Take the slope of one on the other:
#
# $$\hat\beta = \frac{\sum_i \tilde T_i\, \tilde Y_i}{\sum_i \tilde T_i^2}.$$
#
# (A hat marks an estimate.) In words: when someone is treated more than you would expect, is their
# outcome higher than you would expect? If both predictions are straight lines, this is *exactly*
# the regression coefficient, a fact known as the Frisch-Waugh-Lovell theorem.


# %%
def slope(t_left: np.ndarray, y_left: np.ndarray) -> float:
    return (t_left @ y_left) / (t_left @ t_left)


z = curved.select("tenure").to_numpy()
t, y = curved["adopted"].to_numpy(), curved["revenue"].to_numpy()
t_left = t - LinearRegression().fit(z, t).predict(z)
y_left = y - LinearRegression().fit(z, y).predict(z)
print(f"Residual on residual, with straight lines: {slope(t_left, y_left):.2f}")

# %% [markdown]
# The same wrong answer, but now we can see where to mend it. Steps 1 and 2 are plain prediction, so
# any machine learning model, or **learner**, can do them. We will use one of the simplest: predict
# each customer by the average of the 50 who are nearest in tenure.
#
# One precaution is needed. A flexible learner partly memorises its training rows, which distorts
# their residuals. So split the rows into five *folds*, and predict each fold from the other four.
# That is **cross-fitting**, and the whole recipe is **double machine learning**.


# %%
def residual(learner: BaseEstimator, z: np.ndarray, target: np.ndarray) -> np.ndarray:
    """What is left of the target, with each row predicted by a model that never saw it."""
    return target - cross_val_predict(learner, z, target, cv=5)


def briefly(found: Estimate) -> str:
    interval = f"[{found.ci_low:.2f}, {found.ci_high:.2f}]"
    return f"{found.estimand} by {found.method}: {found.value:.2f} {interval}"


neighbours = KNeighborsRegressor(50)
t_left, y_left = residual(neighbours, z, t), residual(neighbours, z, y)
print(f"Residual on residual, with neighbours:     {slope(t_left, y_left):.2f}")
print(briefly(double_ml(curved, "adopted", "revenue", ["tenure"])))

# %%
figure, (left, right) = new_plot(
    "Take out the curve, and the effect is the slope that remains", columns=2, size=(9, 4)
)
colours = np.where(t == 1, BLUE, GREY)
order = np.argsort(z[:, 0])
left.scatter(z[:1500], y[:1500], s=5, c=colours[:1500], alpha=0.4)
left.plot(z[order], LinearRegression().fit(z, y).predict(z[order]), color=RED, label="a line")
left.plot(z[order], neighbours.fit(z, y).predict(z[order]), color=INK, label="neighbours")
left.set(title="Adopters (blue) gather at the ends", xlabel="Tenure (years)")
left.set_ylabel("Revenue (dollars a month)")
left.legend(frameon=False, loc="upper center")
ends = np.array([-1, 1])
right.scatter(t_left[:1500], y_left[:1500], s=5, c=colours[:1500], alpha=0.4)
right.plot(ends, 0.5 * ends, color=GREEN, linewidth=5, alpha=0.6, label="the truth")
right.plot(ends, slope(t_left, y_left) * ends, color=INK, label="fitted slope")
right.set(title="What the neighbours leave", xlabel="Adoption, less its prediction")
right.set(ylabel="Revenue, less its prediction", ylim=(-4, 5), xticks=[-1, -0.5, 0, 0.5, 1])
right.legend(frameon=False, loc="upper center", ncols=2)
show(
    figure,
    "day15_residual_on_residual",
    alt="Left: revenue is U-shaped in tenure, with adopters at both ends. A straight line misses "
    "the U and the neighbours' prediction follows it. Right: revenue's residual against "
    "adoption's, with a fitted line that lies on the true slope of 0.5.",
)

# %% [markdown]
# Nobody told it about the square. It needs only learners that predict well, and enough rows for
# them to do so. `double_ml` takes the same three steps with a learner and folds of its own, so its
# answer differs a little from ours, and it adds an interval. We will come to its odd label,
# "variance-weighted", in part 3.
#
# ## 2. There are hundreds of controls
#
# Now the treatment is the size of a discount, and you have 400 stores and 300 columns about each.
# Five of the columns are confounders, but you do not know which.
#
# A natural tool is the **lasso**, a regression that pays a penalty for the size of each
# coefficient. It sets most of them to zero and *shrinks* the rest, and so predicts well with many
# columns. Such a penalty is called **regularisation**. We try three estimators on 40 samples: OLS
# with every column, a lasso with every column, and residual on residual with a lasso as the
# learner.
#
# **Predict.** One will be badly biased, and one will be noisy. Which is which?


# %%
def wide_world(seed: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """300 controls, a discount, and sales. The discount's true effect is 0.5."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(400, 300))
    demand = z[:, :5].sum(axis=1)
    discount = demand + rng.normal(size=400)
    return z, discount, 0.5 * discount + demand + rng.normal(size=400)


def three_estimates(z: np.ndarray, t: np.ndarray, y: np.ndarray) -> dict[str, float]:
    lasso = Lasso(alpha=0.1)  # alpha is the size of the penalty
    # To be fair to the lasso, we spare the treatment its penalty. In units 1,000 times smaller,
    # its coefficient is too tiny to be worth shrinking; we convert it back below.
    stretched = np.column_stack([1000 * t, z])
    return {
        "OLS, every control": LinearRegression().fit(np.column_stack([t, z]), y).coef_[0],
        "one lasso": 1000 * lasso.fit(stretched, y).coef_[0],
        "residual on residual": slope(residual(lasso, z, t), residual(lasso, z, y)),
    }


repeats = pl.DataFrame([three_estimates(*wide_world(seed)) for seed in range(40)])
print("\n2. 300 controls and 400 rows, in 40 samples (the truth is 0.5)")
for name in repeats.columns:
    found = repeats[name].to_numpy()
    print(f"  {name:<22}average {found.mean():.2f}, spread (sd) {found.std():.2f}")

z, t, y = wide_world()
stores = pl.DataFrame(z).with_columns(discount=t, sales=y)
print("The first sample alone")
print(f"  Residual on residual by hand: {repeats['residual on residual'][0]:.2f}")
print(" ", briefly(double_ml(stores, "discount", "sales", stores.columns[:300])))

# %%
figure, ax = new_plot("Many controls make OLS noisy; the bias comes with the lasso", size=(8, 3.2))
for row, colour in enumerate([GREY, RED, BLUE]):
    ax.scatter(repeats[:, row], row + np.linspace(-0.2, 0.2, repeats.height), s=14, color=colour)
ax.axvline(0.5, color=GREEN, label="The truth")
ax.set_yticks(range(3), repeats.columns)
ax.set_xlabel("Estimated effect of the discount (one dot a sample)")
ax.invert_yaxis()
ax.legend(frameon=False, loc="upper right")
show(
    figure,
    "day15_many_controls",
    alt="Three strips of estimates. OLS is centred on the truth but wide. One lasso is far above "
    "the truth. Residual on residual is narrow and close to the truth.",
)

# %% [markdown]
# So long as the set is valid, the lines are straight and the rows outnumber the columns, hundreds
# of controls do not bias OLS. They make it noisy, since they use up most of the rows. The bias
# arrives with the cure. The lasso shrinks the confounders' coefficients, so they are only partly
# controlled for, and the discount takes the credit for the rest. **A model that predicts well can
# estimate an effect badly.**
#
# Why does the same lasso do so much better in the third row? Because a mistake in predicting $Y$
# matters only as far as it lines up with a mistake in predicting $T$. And a mistake in predicting
# $T$ enters only times that one, or times itself. The bias is now made of *products* of small
# errors, which are smaller still, though not quite zero. That is what the "double" is for.
#
# ## 3. The effect varies
#
# NorthMart offers a subscription, and half of its customers are families. A family that subscribes
# spends 3 dollars more a week, but only 5% of families do. A single person who subscribes spends 1
# dollar *less*, and half of them do. So the ATE is $\tfrac12 (3) + \tfrac12 (-1) = 1$.
#
# **Predict.** The only confounder is a 0/1 column, so there is no curve to miss. What will OLS say?


# %%
def mixed_world(seed: int = 0, n: int = 20_000, family_rate: float = 0.05) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    family = rng.integers(0, 2, n)
    subscribed = (rng.random(n) < np.where(family, family_rate, 0.5)).astype(int)
    spend = 20 + 10 * family + np.where(family, 3, -1) * subscribed + rng.normal(size=n)
    return pl.DataFrame({"family": family, "subscribed": subscribed, "spend": spend})


mixed = mixed_world()
print("\n3. An effect that varies (the ATE is 1)")
print(ols(mixed, "subscribed", "spend", ["family"]))

# %% [markdown]
# It has the wrong sign. To see why, we need the day's most useful quantity. The **propensity
# score**, or just *propensity*, is the chance of being treated, given the controls:
#
# $$e(z) = P(T = 1 \mid Z = z).$$
#
# OLS has one coefficient for two effects, so it must average them. It leans on the stratum where
# the treatment varies most, because the comparison is most precise there. The variance of a 0/1
# treatment is $e(1 - e)$. So with a 0/1 column for each stratum, as here,
#
# $$\beta = \frac{\sum_z P(z)\, e(z)\,(1 - e(z))\; \text{CATE}(z)}{\sum_z P(z)\, e(z)\,(1 - e(z))},
# \qquad \text{while} \qquad \text{ATE} = \sum_z P(z)\; \text{CATE}(z).$$

# %%
subscribed, spend = pl.col("subscribed"), pl.col("spend")
mean1, mean0 = spend.filter(subscribed == 1).mean(), spend.filter(subscribed == 0).mean()
variance = pl.col("share") * pl.col("e") * (1 - pl.col("e"))
groups = (
    mixed.group_by("family")
    .agg(effect=mean1 - mean0, e=subscribed.mean(), share=pl.len() / mixed.height)
    .with_columns(ols_weight=variance / variance.sum())
    .sort("family")
)
table(groups, decimals=2)
print(f"Effects weighted as OLS does: {groups['effect'].dot(groups['ols_weight']):.3f}")
print(f"Effects weighted by share:    {groups['effect'].dot(groups['share']):.3f}")

# %% [markdown]
# There is the OLS coefficient, to the last digit. Single people are half of the customers and get
# 84% of the say. This average is the **variance-weighted effect**. `double_ml` estimates it too, so
# it is no help here. (With a control that is a number, OLS may not even manage this much, as part 1
# showed.) If you want the ATE, there are three standard ways to ask for it.
#
# **Model the outcome.** Fit a separate model in each arm, $\mu_1(z)$ for the treated and $\mu_0(z)$
# for the untreated. Predict both outcomes for everyone, and average the difference. This is the
# g-formula of 15.2:
#
# $$\text{ATE} = E\big[\,\mu_1(Z) - \mu_0(Z)\,\big].$$
#
# **Model the treatment.** Only one family in twenty subscribes, so let each one that does stand for
# twenty. In general, weight every row by one over its chance of being in the arm that it is in.
# Each arm then has the mix of the whole population. This is **inverse probability weighting**
# (IPW):
#
# $$\text{ATE} = \frac{\sum_{\text{treated}} w\,Y}{\sum_{\text{treated}} w}
# - \frac{\sum_{\text{untreated}} w\,Y}{\sum_{\text{untreated}} w},
# \qquad w = \frac{T}{e(Z)} + \frac{1 - T}{1 - e(Z)}.$$
#
# **Do both.** Start from the outcome models, and correct them by their own weighted residuals. This
# is **augmented IPW** (AIPW). It gives each row a **score**, a noisy guess at its effect, and the
# ATE is the average score:
#
# $$\text{score} = \mu_1(Z) - \mu_0(Z) + \frac{T}{e(Z)}\big(Y - \mu_1(Z)\big)
# - \frac{1 - T}{1 - e(Z)}\big(Y - \mu_0(Z)\big).$$
#
# Take one family that subscribes and spends 33.5. The models say that families spend 33 with a
# subscription and 30 without, so we start from $33 - 30 = 3$. This one spent 0.5 more than
# predicted, and it stands for twenty, so its score is $3 + 20 \times 0.5 = 13$. The last term is
# zero, since $T = 1$. One score is wild, but the surprises above and below cancel, unless the model
# is off.
#
# **Predict.** We run all three with the right models, and then spoil one model or both, by making
# it ignore `family`. When will AIPW fail?


# %%
def three_ates(data: pl.DataFrame, outcome_knows: bool, treatment_knows: bool) -> dict[str, float]:
    """The ATE three ways. Each model is a group mean, which may or may not know about families."""
    t, y = pl.col("subscribed"), pl.col("spend")
    mu1, mu0, e = y.filter(t == 1).mean(), y.filter(t == 0).mean(), t.mean()
    if outcome_knows:
        mu1, mu0 = mu1.over("family"), mu0.over("family")  # the mean in each row's own stratum
    if treatment_knows:
        e = e.over("family")
    w1, w0 = t / e, (1 - t) / (1 - e)
    return data.select(
        g_formula=(mu1 - mu0).mean(),
        ipw=(w1 * y).sum() / w1.sum() - (w0 * y).sum() / w0.sum(),
        aipw=(mu1 - mu0 + w1 * (y - mu1) - w0 * (y - mu0)).mean(),
    ).row(0, named=True)


cases = {
    "both right": (True, True),
    "outcome model wrong": (False, True),
    "treatment model wrong": (True, False),
    "both wrong": (False, False),
}
print("\nThe ATE by hand, and then by causalkit")
rows = [{"models": case} | three_ates(mixed, *knows) for case, knows in cases.items()]
table(pl.DataFrame(rows), decimals=2)
print(briefly(g_formula(mixed, "subscribed", "spend", ["family"])))
print(briefly(ipw(mixed, "subscribed", "spend", ["family"])))
print(briefly(aipw(mixed, "subscribed", "spend", ["family"])))

# %% [markdown]
# Only when both are wrong. (A method that ignores `family` gives the naive difference, -6.27.) If
# the outcome models are right, their residuals average zero and the correction does nothing. If the
# weights are right, the correction is just what the outcome models missed. For this, AIPW is called
# **doubly robust**. It gives the estimate two chances at the functional form, though you should
# trust its interval only when both models are about right. It gives no chance at all against a
# confounder that you left out.
#
# With controls that are numbers, `g_formula` fits a straight line in each arm. `ipw` gets its
# propensities from a *logistic regression*, a straight line passed through `expit` to keep it
# between 0 and 1. `aipw` cross-fits flexible learners for both, so it copes with curves as well.
#
# ## 4. The arms do not overlap
#
# Last, the loose end from 15.2, where nearly every long-standing customer adopted the feature. We
# make one change to that world. Without the feature, revenue would level off after eight years.
# With it, revenue keeps growing, so the feature is worth a great deal to veterans.
#
# **Predict.** The ATE is now well above 0.5. In 15.2 the regression gave 0.43. What now?


# %%
def veteran_world(seed: int = 42, n: int = 5000) -> pl.DataFrame:
    """The same customers as in 15.2. No analyst has the `effect` column."""
    rng = np.random.RandomState(seed)
    tenure = rng.exponential(3, n)
    adopted = (tenure + rng.normal(0, 2, n) > 4).astype(int)
    effect = 0.5 + 1.2 * np.maximum(tenure - 8, 0)
    revenue = 1.2 * np.minimum(tenure, 8) + effect * adopted + rng.normal(0, 2, n)
    return pl.DataFrame(
        {"tenure": tenure, "adopted": adopted, "revenue": revenue, "effect": effect}
    )


users = veteran_world()
print(f"\n4. No overlap (the ATE is {users['effect'].to_numpy().mean():.2f})")
print(ols(users, "adopted", "revenue", ["tenure"]))

# %%
figure, (left, right) = new_plot(
    "Where one arm is missing, the data cannot choose between worlds", columns=2, size=(9, 4)
)
propensity = smf.logit("adopted ~ tenure", users.to_pandas()).fit(disp=False).predict()
for arm, colour, label in [(0, GREY, "Did not adopt"), (1, BLUE, "Adopted")]:
    inside = users["adopted"].to_numpy() == arm
    shown = users.filter(inside)
    left.scatter(shown["tenure"], shown["revenue"], s=5, color=colour, alpha=0.3)
    counts, edges = np.histogram(propensity[inside], bins=np.linspace(0, 1, 41))
    right.stairs(counts if arm else -counts, edges, fill=True, color=colour, label=label)
left.plot([0, 8, 16], [0, 9.6, 9.6], color=GREEN, linewidth=2, label="No feature: the truth")
left.plot([0, 16], [0, 19.2], "--", color=INK, label="No feature: what a line assumes")
left.set(xlabel="Tenure (years)", ylabel="Revenue (dollars a month)", xlim=(0, 16), ylim=(-6, 27))
left.legend(frameon=False, loc="upper left")
for edge in [0.1, 0.9]:
    right.axvline(edge, color=INK, linestyle=":")
right.set(xlabel="Propensity score (dotted: 0.1 and 0.9)", ylabel="Customers")
right.yaxis.set_major_formatter(lambda count, _: f"{abs(count):.0f}")
right.legend(frameon=False, loc="lower center")
show(
    figure,
    "day15_no_overlap",
    alt="Left: past eight years of tenure there are only adopters, and there the true revenue "
    "without the feature goes flat while a straight line keeps rising. Right: propensity scores "
    "by arm. Near 1 there is a spike of adopters and almost no one else.",
)

# %% [markdown]
# It hardly moves, and its interval now misses the truth. The two worlds differ only in what
# veterans would do without the feature, and almost no veteran went without. To predict beyond your
# data is to **extrapolate**, and OLS does it without a word. The right panel is how you catch it:
# plot the propensities of each arm, and look for places where one arm is alone.
#
# No estimator can repair this, since the information is not there. The honest repair is to **ask a
# narrower question**. We **trim**: keep the customers with a propensity from 0.1 to 0.9, and
# estimate the effect for them. Those limits are a common convention, under which no row stands for
# more than ten. The refusal below suggests a gentler 0.05.

# %%
try:
    print(ipw(users, "adopted", "revenue", ["tenure"]))
except OverlapError as error:
    print(f"\nipw refuses: {error}")

kept = users.filter((propensity >= 0.1) & (propensity <= 0.9))
tenure, effect = kept["tenure"].to_numpy(), kept["effect"].to_numpy()
print(f"\nKept: tenures from {tenure.min():.1f} to {tenure.max():.1f} years")
print(f"The true effect among them is {effect.mean():.2f}")
print("Trimmed by hand:", ipw(kept, "adopted", "revenue", ["tenure"]))
print("With trim=0.1:  ", ipw(users, "adopted", "revenue", ["tenure"], trim=0.1))

# %% [markdown]
# The interval covers the truth again, at a price. Half of the rows are gone: the veterans, and also
# the many newcomers, who seldom adopt. The answer is about customers of middling tenure, and you
# must say so when you report it. Sometimes the ATT is the narrower question that works, since it
# needs untreated counterparts only for the treated. Here it fails too, since the veterans are
# treated and have none.
#
# | What is wrong | What OLS does | What to do |
# | --- | --- | --- |
# | A curved confounder | Stays confounded | Add the curve, or `double_ml` |
# | Hundreds of controls | Gets noisy, and a lasso gets biased | `double_ml` |
# | An effect that varies | Weights by $e(1 - e)$ | `g_formula`, `ipw` or `aipw` |
# | No overlap | Extrapolates | Narrow the estimand, and say so |
#
# > **The rule.** A valid set does not make a coefficient the ATE. The right form with a constant
# > effect does, and so does a coin that gives everyone the same chance. Otherwise look at overlap
# > first, and then use an estimator that aims at your estimand. `aipw` is a good default.
#
# ## Try it
#
# The rule says that such a coin rescues OLS even when the effect varies. Use the formula for its
# weights to say why. Then check: `mixed_world(family_rate=0.5)` gives everyone the same chance of
# subscribing. And what will OLS say if 95% of families subscribe?

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# for rate in [0.05, 0.5, 0.95]:
#     estimate = ols(mixed_world(family_rate=rate), "subscribed", "spend", ["family"])
#     print(f"{rate:.0%} of families subscribe: OLS gives {estimate.value:.1f}")
# ```
#
# With one coin for all, $e$ is the same in every stratum, so $e(1 - e)$ cancels and the weights are
# the strata's shares. OLS gives the ATE. At 95% it is as wrong as at 5%, and in the same direction,
# since $e(1 - e)$ is the same. OLS does not favour the treated. It favours the strata where the
# arms overlap best.
#
# </details>
#
# **Further reading.** Chernozhukov and others, "Double/debiased machine learning for treatment and
# structural parameters", *The Econometrics Journal* 21 (2018). On the weights, Angrist and Pischke,
# *Mostly Harmless Econometrics* (2009), chapter 3.
#
# Next: [15.5 Who benefits?](who_benefits.ipynb)
