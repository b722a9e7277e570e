"""Day 15: potential outcomes, adjustment and estimation."""

LESSONS = (
    "potential_outcomes",
    "backdoor",
    "bad_controls",
    "when_ols_fails",
    "who_benefits",
    "real_study",
    "spillovers",
    "compliers",
)
