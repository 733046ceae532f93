"""Time-dependent AUCs, concordance and reader studies, beside their peers.

python benchmarks/survival.py [ROWS ...]      needs: pip install scikit-survival lifelines

rocline gives standard errors and intervals in each job. The Python peers give none.
"""

import sys

import numpy as np
from lifelines.utils import concordance_index
from sksurv.metrics import cumulative_dynamic_auc
from sksurv.util import Surv

import rocline

from timing import duration, print_header, race, seconds


def follow_up(rows, in_days):
    rng = np.random.default_rng(0)
    score = rng.normal(size=rows)
    ends = rng.exponential([365 * np.exp(-score), np.full(rows, 550)])
    event, time = ends[0] <= ends[1], ends.min(axis=0)
    time = np.ceil(time) if in_days else time
    horizons = np.floor(np.quantile(time, [0.1, 0.3, 0.5, 0.7, 0.9])) + 0.5
    outcome, name = Surv.from_arrays(event, time), f"{rows:,} rows{', whole days' * in_days}"
    race(
        f"AUC at 5 horizons, {name}",
        lambda: rocline.survival(time, event, score, horizons=horizons).auc,
        {"scikit-survival": lambda: cumulative_dynamic_auc(outcome, outcome, score, horizons)[0]},
        10,
        # At a tied time, scikit-survival's weights count the censoring before the event.
        lambda ours, theirs: np.allclose(ours, theirs, atol=1e-3 if in_days else 1e-6),
    )
    race(
        f"Harrell's C, {name}",
        lambda: rocline.concordance(time, event, score).value,
        {"lifelines": lambda: concordance_index(time, -score, event)},
        12,
        np.isclose,
    )


def reader_study(readers=10, cases=1000):
    rng = np.random.default_rng(0)
    modality, reader, case = np.indices((2, readers, cases)).reshape(3, -1)
    y = case % 2
    score = y + rng.normal(size=cases)[case] + rng.normal(size=len(y))
    taken = seconds(lambda: rocline.readers(y, score, reader=reader, case=case, modality=modality))
    print(f"\n{readers} readers, 2 modalities and {cases:,} cases take {duration(taken)}.")


if __name__ == "__main__":
    print_header()
    for size in map(float, sys.argv[1:] or (1e4, 1e5, 1e6)):
        follow_up(int(size), in_days=False)
        follow_up(int(size), in_days=True)
    reader_study()
