# %% [markdown]
# # 15.5 Who benefits?
#
# NorthMart has been offering free delivery to some of its users, and on average it raises their
# spending. But it is expensive, and next quarter there is money for only some of them.
#
# **Who should get it?**
#
# Not those who spend most, who might have spent it anyway. You want those whose spending it
# *changes* most. That is the CATE from 15.1, the average effect among people with the features $x$:
#
# $$\tau(x) = E[\,Y(1) - Y(0) \mid X = x\,].$$
#
# It looks like a job for machine learning, with one snag: the column to be predicted, each user's
# effect, is empty. So you cannot catch a model out in the usual way, by comparing its predictions
# with a test set. In a simulation we can, so let us find out here which methods deserve trust.
#
# Our users have a segment, an age and a distance from the nearest store. Those who live further
# away were likelier to get the offer, and they spend more online in any case. The three features
# are a valid adjustment set, which every method in this lesson needs.

# %%
import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

from causalkit.effects import OverlapError, dr_learner, r_learner, t_learner, t_learner_cate
from causalkit.pictures import BLUE, GREEN, GREY, RED, new_plot
from workbook.lesson import show, table

SEGMENTS = ["new", "casual", "regular", "power"]
FEATURES = ["user_segment", "age", "distance"]
USUAL_SPEND = [20, 25, 35, 50]
EFFECTS = (4, 6, 2, 0)


def delivery_offer(
    effects: tuple[float, ...] = EFFECTS, offered_from: float = 0, seed: int = 0, n: int = 3000
) -> pl.DataFrame:
    """Monthly spending in dollars. Nobody nearer than `offered_from` km gets the offer."""
    rng = np.random.default_rng(seed)
    segment = rng.integers(0, 4, n)
    age = rng.uniform(18, 75, n)
    distance = rng.uniform(0, 20, n)
    offer = (rng.random(n) < expit((distance - 10) / 8)) & (distance >= offered_from)
    effect = np.take(effects, segment)
    spend = np.take(USUAL_SPEND, segment) + 0.1 * age + distance + rng.normal(0, 5, n)
    return pl.DataFrame(
        {
            "user_segment": np.take(SEGMENTS, segment),
            "age": age,
            "distance": distance,
            "offer": offer.astype(int),
            "spend": spend + effect * offer,
            "true_effect": effect.astype(float),
        }
    )


users = delivery_offer()
print("Five of the users (no analyst has the last column)")
table(users.head(), decimals=1)

# %% [markdown]
# ## The T-learner
#
# You have already met the obvious method. The g-formula fitted a model in each arm, predicted both
# outcomes for everyone, and averaged the difference. Just leave out the averaging:
#
# $$\hat\tau(x) = \hat\mu_1(x) - \hat\mu_0(x).$$
#
# This is the **T-learner**, with T for *two* models. We will use *gradient boosting*, a popular
# learner that adds up many small decision trees.
#
# **Predict.** The true effects are 2 dollars apart, and one user's spending varies by 5 dollars for
# no reason at all. Will the T-learner get the four segments in the right order?


# %%
def as_arrays(users: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features, treatment and outcome. The segment becomes four columns of 0 and 1."""
    x = users.select(FEATURES).to_dummies("user_segment").to_numpy()
    return x, users["offer"].to_numpy(), users["spend"].to_numpy()


def two_models(x: np.ndarray, t: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Everyone's predicted outcome without the treatment, and with it."""
    boosting = GradientBoostingRegressor(n_estimators=200, max_depth=4, random_state=42)
    mu0 = boosting.fit(x[t == 0], y[t == 0]).predict(x)
    mu1 = boosting.fit(x[t == 1], y[t == 1]).predict(x)
    return mu0, mu1


mu0, mu1 = two_models(*as_arrays(users))
by_t = mu1 - mu0
ranking = (
    users.with_columns(t_learner=by_t)
    .group_by("user_segment")
    .agg(pl.col("t_learner", "true_effect", "spend").mean())
    .sort("t_learner", descending=True)
)
print("\nSegments, ranked by the T-learner's average effect")
table(ranking, decimals=1)
print("The same as t_learner_cate:", np.allclose(by_t, t_learner_cate(*as_arrays(users))))

# %% [markdown]
# It does. Notice that the power users, who spend the most, come last: the offer is wasted on the
# best customers. It is tempting to go further, and pick out the *individuals* with the highest
# predictions. Before you do, give the method two tests.
#
# ## Two tests
#
# In the first test, the effect is exactly 3 for everybody. In the second it is also 3 for
# everybody, but nobody within 8 km of a store was ever offered free delivery.
#
# **Predict.** In the first, how far from 3 will the predictions stray? In the second, what will the
# T-learner say about people who live next door to a store?

# %%
constant = delivery_offer(effects=(3, 3, 3, 3))
gapped = delivery_offer(effects=(3, 3, 3, 3), offered_from=8)
on_constant = t_learner_cate(*as_arrays(constant))
on_gapped = t_learner_cate(*as_arrays(gapped))

low, high = np.quantile(on_constant, [0.05, 0.95])
next_door = gapped["distance"].to_numpy() < 2
print("\nThe T-learner, when the true effect is 3 for everyone")
print(f"  good overlap: the middle 90% of predictions run from {low:.0f} to {high:.0f}")
print(f"  no offers within 8 km: {on_gapped[next_door].mean():.0f} for users within 2 km")

# %%
figure, axes = new_plot(
    "The effect is 3 for everyone, and the T-learner finds a story anyway", columns=2, sharey=True
)
for ax, data, predicted, title in [
    (axes[0], constant, on_constant, "Good overlap: it invents differences"),
    (axes[1], gapped, on_gapped, "No offers in the shade: it extrapolates"),
]:
    ax.scatter(data["distance"], predicted, s=4, color=RED, alpha=0.3)
    ax.axhline(3, color=GREEN, linewidth=2, label="The truth")
    ax.set(title=title, xlabel="Distance to a store (km)")
axes[1].axvspan(0, 8, color=GREY, alpha=0.15, linewidth=0)
axes[0].set_ylabel("Predicted effect (dollars a month)")
axes[1].legend(frameon=False, loc="upper right")
show(
    figure,
    "day15_t_learner_faults",
    alt="Predicted effects against distance, where the truth is a flat line at 3. Left: a wide "
    "cloud around the line. Right: under 8 km, where nobody was treated, the cloud climbs away "
    "from the line as the distance falls.",
)

# %% [markdown]
# **It invents differences.** On the left, some users seem to gain three times the average, and
# others to be put off. It is all noise. Each model chases the accidents of its own arm, and
# subtracting one from the other keeps both sets of errors. Nothing in the method prefers a simple
# *effect*.
#
# **It extrapolates.** On the right, the error has a direction. The treated model has never seen
# anyone within 8 km, so it predicts for them roughly as if they lived at 8 km, where people spend
# more. The untreated model knows better, and the difference is passed off as an effect. You would
# send your budget to the very people about whom you know nothing.
#
# ## Aim at the effect itself
#
# The cure for the first fault is to build a stand-in for the empty column, and fit *one* model to
# that. This model can be as simple as the effect is, however tangled the spending. The last lesson
# gave us two stand-ins.
#
# The **DR-learner** (for *doubly robust*) uses each row's AIPW score. One score is very noisy, the
# more so when $e$ is near 0 or 1. But if the models are good, the scores of people with the same
# $x$ average to $\tau(x)$. So regress them on $x$.
#
# $$\text{score} = \mu_1(X) - \mu_0(X) + \frac{T}{e(X)}\big(Y - \mu_1(X)\big)
# - \frac{1 - T}{1 - e(X)}\big(Y - \mu_0(X)\big).$$
#
# The **R-learner** (for *residual*) is residual on residual, with a slope that may depend on $x$:
#
# $$\tilde Y = \tau(X)\,\tilde T + \text{noise}.$$
#
# Here are both by hand, with the simplest model of the effect: one number for each segment. The
# DR-learner is then the segment's average score. The R-learner is 15.4's slope,
# $\sum \tilde T \tilde Y / \sum \tilde T^2$, within the segment. Straight lines predict well enough
# in this world, and since a line cannot memorise its rows, we skip the cross-fitting.


# %%
def stand_ins(users: pl.DataFrame) -> pl.DataFrame:
    """The users, with each one's AIPW score, two residuals and a T-learner's prediction."""
    x, t, y = as_arrays(users)
    e = LogisticRegression(solver="newton-cholesky").fit(x, t).predict_proba(x)[:, 1]
    mu0, mu1 = (LinearRegression().fit(x[t == arm], y[t == arm]).predict(x) for arm in (0, 1))
    return users.with_columns(
        score=mu1 - mu0 + t / e * (y - mu1) - (1 - t) / (1 - e) * (y - mu0),
        predicted=mu1 - mu0,
        t_left=t - e,
        y_left=y - LinearRegression().fit(x, y).predict(x),
    )


score, t_left, y_left = pl.col("score"), pl.col("t_left"), pl.col("y_left")
by_hand = (
    stand_ins(users)
    .group_by("user_segment")
    .agg(
        truth=pl.col("true_effect").mean(),
        r_by_hand=(t_left * y_left).sum() / (t_left**2).sum(),
        dr_by_hand=score.mean(),
        dr_std_error=score.std() / pl.len().sqrt(),
    )
    .sort("truth", descending=True)
)
print("\nThe effect in each segment")
table(by_hand, decimals=1)

# %% [markdown]
# We told those two that only the segment matters. `dr_learner` and `r_learner` are not told. They
# cross-fit the predictions, and let a learner decide which features the effect depends on. We mark
# each method by its typical error for one user: the *root mean squared error*, or RMSE. They use
# `causalkit`'s default learner, which *tunes* itself: it adds curves only as far as the data
# support them. To keep the race fair we also enter `t_learner`, the T-learner with that same
# learner. (`t_learner_cate`, which we have used so far, always boosts.)
#
# **Predict.** When the effect is constant, will they invent differences too?


# %%
def rmse(predicted: np.ndarray, users: pl.DataFrame) -> float:
    return np.sqrt(np.mean((predicted - users["true_effect"].to_numpy()) ** 2))


dr_model = dr_learner(users, "offer", "spend", FEATURES)
predictions = {
    "T, boosted": [by_t, on_constant],
    "T, tuned": [t_learner(d, "offer", "spend", FEATURES).effects for d in [users, constant]],
    "DR": [dr_model.effects, dr_learner(constant, "offer", "spend", FEATURES).effects],
    "R": [r_learner(d, "offer", "spend", FEATURES).effects for d in [users, constant]],
}
print("\nEach learner's error in one user's effect (RMSE, dollars)")
for name, (varying, flat) in predictions.items():
    print(
        f"  {name:<12}effects vary {rmse(varying, users):.1f}, constant {rmse(flat, constant):.1f}"
    )

# %%
figure, axes = new_plot(
    "A tuned learner removes much of the noise, and modelling the effect removes more",
    columns=4,
    size=(11, 4),
    sharey=True,
)
places = users["user_segment"].replace_strict(SEGMENTS, range(4)).to_numpy()
for ax, (name, (varying, _)) in zip(axes, predictions.items(), strict=True):
    ax.scatter(places + np.linspace(-0.3, 0.3, users.height), varying, s=3, color=BLUE, alpha=0.25)
    ax.hlines(EFFECTS, np.arange(4) - 0.45, np.arange(4) + 0.45, color=GREEN, label="The truth")
    ax.set_xticks(range(4), SEGMENTS)
    ax.set(title=name, xlabel="Segment", ylim=(-6, 12))
axes[0].set_ylabel("Predicted effect (dollars a month)")
axes[3].legend(frameon=False, loc="upper right")
show(
    figure,
    "day15_four_learners",
    alt="Each user's predicted effect, by segment, for four learners. The boosted T-learner's "
    "clouds are so tall that the segments overlap. The tuned one's are much shorter. The DR- and "
    "R-learners' are thin bands near the truth.",
)

# %% [markdown]
# Hardly at all. Much of the first T-learner's trouble was a learner that chased noise, and tuning
# cures that much. But even the tuned one sees differences within a segment, where there are none.
# Here the DR- and R-learners do better still, because the effect is simpler than the outcome. That
# is common, but no law: where the two arms' curves have nothing in common, a T-learner can win.
#
# They do *not* cure the second fault. Where nobody is treated, $e$ is zero and so is $\tilde T$.
# Those rows say nothing about the effect, and any number for them would be a guess. `causalkit`
# refuses to make it.

# %%
print("\nWith no offers within 8 km")
try:
    print(r_learner(gapped, "offer", "spend", FEATURES))
except OverlapError as error:
    print(f"  r_learner refuses: {error}")

# %% [markdown]
# ## What to report
#
# A decision needs a few groups, each with an interval. There are two columns that we could average
# in each segment: a T-learner's predictions, or the AIPW scores. For either, the usual 95% interval
# is the mean, give or take $1.96 \times \text{sd} / \sqrt n$. We try both on 50 fresh samples,
# with the straight-line models from `stand_ins`.
#
# **Predict.** Out of a hundred intervals of each kind, how many will hold the truth?


# %%
def coverage(seeds: range = range(50)) -> dict[str, float]:
    """How often each column's 95% interval holds a segment's true effect."""
    columns = pl.col("predicted", "score")
    error = columns.mean() - pl.col("true_effect").mean()
    margin = 1.96 * columns.std() / pl.len().sqrt()
    hits = []
    for seed in seeds:
        sample = stand_ins(delivery_offer(seed=seed))
        hits.append(sample.group_by("user_segment").agg(error.abs() <= margin))
    return pl.concat(hits).select(columns.mean()).row(0, named=True)


print("\nShare of 95% intervals that cover a segment's true effect")
for column, covered in coverage().items():
    print(f"  {column + ':':<11}{covered:.1%}")

# %% [markdown]
# The predictions' interval almost never does. They all come from one fitted model and share its
# error, so their agreement with each other proves nothing. Each score carries its own row's noise,
# and so the scores give an **honest** interval, by which we mean one that covers about as often as
# it says. It still needs a valid set, overlap and groups of a fair size. `average_by` computes it,
# whichever learner you fitted.

# %%
honest = dr_model.average_by("user_segment")
print("\nSegment averages with honest 95% intervals")
for segment, truth in zip(SEGMENTS, EFFECTS, strict=True):
    found = honest[segment]
    print(
        f"  {segment:<8} truth {truth}:{found.value:5.1f} [{found.ci_low:.1f}, {found.ci_high:.1f}]"
    )

casual, new = honest["casual"], honest["new"]
margin = 1.96 * np.hypot(casual.std_error, new.std_error)  # independent errors add in squares
print(f"  casual less new: {casual.value - new.value:.1f}, give or take {margin:.1f}")

# %% [markdown]
# Now you can answer the question. If the offer costs the same for everyone, casual users come first
# and then new ones, for as long as the gain is worth the cost. To compare two segments, give the
# *difference* an interval; overlapping intervals do not show that they are alike.
#
# Choose the groups before you look at the results, from features that were settled before the
# treatment. Search through enough groups and one will stand out by luck, as in the many tests of
# 14.5.
#
# > **The rule.** Target by effect, not by outcome. Any flexible model will show you variation, so
# > model the effect directly, check overlap, and believe a difference only when it has an honest
# > interval that leaves out zero.
#
# ## Try it
#
# In the `constant` world, a colleague picks the tenth of users to whom the boosted T-learner gives
# the highest predictions, and forecasts the campaign's return from those predictions. What gain per
# user does he promise, and what will he get? Do the same with the R-learner.

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# for name in ["T, boosted", "R"]:
#     predicted = predictions[name][1]
#     chosen = np.argsort(predicted)[-constant.height // 10 :]
#     delivered = constant["true_effect"].to_numpy()[chosen].mean()
#     print(f"{name}: promises {predicted[chosen].mean():.0f}, delivers {delivered:.0f}")
# ```
#
# He promises more than twice what he will get. Picking the highest predictions picks the largest
# errors, which is known as the *winner's curse*. The R-learner has little noise to pick from. With
# any learner, judge a targeting rule on rows that played no part in choosing it, or better, with a
# randomised holdout.
#
# </details>
#
# **Further reading.** Künzel and others, "Metalearners for estimating heterogeneous treatment
# effects using machine learning", *PNAS* 116 (2019). Nie and Wager, "Quasi-oracle estimation of
# heterogeneous treatment effects", *Biometrika* 108 (2021). Kennedy, "Towards optimal doubly robust
# estimation of heterogeneous causal effects", *Electronic Journal of Statistics* 17 (2023).
#
# Next: [15.6 A real study](real_study.ipynb).
