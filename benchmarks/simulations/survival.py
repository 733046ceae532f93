"""Time-dependent AUCs, their cutoffs and concordance, under censoring."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

import rocline

from simulations._runs import GOAL, MOST_ERRORS, covers, each, judged, percent, table

THRESHOLD = 0.5


@dataclass(frozen=True)
class Cohort:
    """Exponential times, and two equally good markers of their hazard."""

    name: str
    rows: int
    censored: float = 0.7  # the share of rows
    by_horizon: float = 0.25  # the share that would have an event before the horizon
    effect: float = 1.0  # the log hazard ratio of a standard deviation
    noise: float = 0.5
    tied: bool = False  # five grades, and times in thirds of the horizon
    competing: bool = False
    cluster: int = 1  # rows in each

    def draw(self, rng, size):
        risk, *noise = rng.normal(size=(3, size))
        time = rng.exponential(size=size)
        if self.cluster > 1:  # its rows share their risk and a frailty
            risk, frailty = np.repeat([risk, noise[0][::-1]], self.cluster, axis=1)[:, :size]
            time, noise = time * np.exp(frailty), rng.normal(size=(2, size))
        time *= np.exp(-self.effect * risk)
        event = rng.choice([1, 1, 2], size) if self.competing else np.ones(size, int)
        scores = risk + self.noise * np.array(noise)
        return time, event, np.round(scores).clip(-2, 2) if self.tied else scores

    def follow(self, rng, time, event, horizon, mean_follow_up):
        lost = rng.exponential(mean_follow_up, len(time))
        if self.tied:
            time, lost = (np.ceil(3 * each / horizon) * horizon / 3.01 for each in (time, lost))
        return np.minimum(time, lost), event * (time <= lost)


COHORTS = [
    Cohort("50 rows", 50),
    Cohort("100 rows", 100),
    Cohort("8 early cases", 400, by_horizon=0.02),
    Cohort("Late horizon", 150, by_horizon=0.45),
    Cohort("AUC 0.95", 100, effect=3, noise=0.2),
    Cohort("Tied", 100, tied=True),
    Cohort("Competing", 100, competing=True),
    Cohort("30 clusters of 5", 150, cluster=5),
    Cohort("2,000 rows", 2000),
    Cohort("30 rows, 20% censored", 30, censored=0.2, by_horizon=0.5),
]


def truths(cohort, rng):
    """From 400,000 rows, uncensored but for Harrell's C, which depends on the censoring."""
    time, event, (score, _) = cohort.draw(rng, 400_000)
    horizon, means = np.quantile(time, cohort.by_horizon), np.geomspace(1e-3, 1e3, 100)
    lost = [np.mean(-np.expm1(-time[:20_000] / mean)) for mean in means]
    setting = horizon, np.interp(-cohort.censored, np.negative(lost), means)
    case, called = (time < horizon) & (event == 1), score >= THRESHOLD
    known = cohort.follow(rng, time, event, horizon, 1e30)
    # Uno's C undoes all censoring, which for C includes the competing events.
    known = (known[0] * (1.5 if cohort.competing else 1), known[1] > 0)
    return setting, {
        "AUC at the horizon": rocline.roc_auc(case, score),
        "sensitivity": called[case].mean(),
        "specificity": 1 - called[~case].mean(),
        "ppv": case[called].mean(),
        "npv": 1 - case[~called].mean(),
        "Harrell's C": rocline.concordance(*cohort.follow(rng, time, event, *setting), score).value,
        "Uno's C": rocline.concordance(*known, score, horizon=horizon).value,
    }


def cell(cohort, runs, rng):
    setting, truth = truths(cohort, rng)
    horizon, hits, alarms = setting[0], defaultdict(list), defaultdict(list)
    options = {"cluster": np.arange(cohort.rows) // cohort.cluster} if cohort.cluster > 1 else {}
    while len(hits["AUC at the horizon"]) < runs:
        time, event, (a, b) = cohort.draw(rng, cohort.rows)
        data = (*cohort.follow(rng, time, event, *setting), {"a": a, "b": b})
        try:
            timed = rocline.compare_survival(*data, horizons=horizon, **options)
        except rocline.InputError:  # no case, or no control
            continue
        wald = rocline.compare_survival(*data, horizons=horizon, published=True, **options)
        indexes = {
            "Harrell's C": rocline.compare_concordance(*data, **options),
            "Uno's C": rocline.compare_concordance(*data, method="uno", horizon=horizon, **options),
        }
        found = {"AUC at the horizon": timed.markers["a"].estimates[horizon]}
        found |= timed.markers["a"].curves[horizon].at(THRESHOLD).intervals()
        found |= {name: result.markers["a"] for name, result in indexes.items()}
        for name, estimate in found.items():
            hits[name].append(covers(estimate, truth[name]))
        own = wald.markers["a"].estimates[horizon]
        hits["published"].append(covers(own, truth["AUC at the horizon"]))
        pairs = {"AUC": timed.pairs[horizon]} | {name: r.pairs for name, r in indexes.items()}
        for name, (pair,) in (pairs | {"published": wald.pairs[horizon]}).items():
            alarms[name].append((pair.p_value or 1) < 0.05)
    return [{name: np.mean(own) for name, own in kind.items()} for kind in (hits, alarms)]


def run(effort):
    found = each(cell, COHORTS, round(2000 * effort))
    names = ["AUC at the horizon", "sensitivity", "specificity", "ppv", "npv"]
    names += ["Harrell's C", "Uno's C"]
    rows = [
        [
            cohort.name,
            *(judged(hits[n], hits[n] >= GOAL) for n in names),
            percent(hits["published"]),
        ]
        for cohort, (hits, _) in zip(COHORTS, found, strict=True)
    ]
    head = ["Coverage", "AUC", "Sens.", "Spec.", "PPV", "NPV", "Harrell's C", "Uno's C"]
    table([*head, "AUC, published"], rows)
    names = ["AUC", "Harrell's C", "Uno's C"]
    rows = [
        [c.name, *(judged(own[n], own[n] <= MOST_ERRORS) for n in names), percent(own["published"])]
        for c, (_, own) in zip(COHORTS, found, strict=True)
    ]
    table(["False alarms of paired tests", *names, "AUC, published"], rows)
