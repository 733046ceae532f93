"""Net benefit against R, its definition and its own other routes."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocline

from support import reference

RNG = np.random.default_rng(0)
RISK = RNG.beta(1, 3, 2000).round(2)
Y = RNG.random(2000) < RISK
THRESHOLDS = [0.3, 0.05, 0.2]


def ends(curve):
    return np.array([curve.net_benefit, curve.low, curve.high])


def test_birth_weights_match_r():
    rows = pd.read_csv(reference("birthwt.csv"))
    r = json.loads(reference("birthwt.json").read_text())["net_benefit"]
    found = rocline.decision_curve(rows.y, rows.risk, thresholds=r["thresholds"])
    assert found.net_benefit == pytest.approx(r["value"], abs=1e-12)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 10), st.floats(0.1, 9)), max_size=20),
    st.sampled_from([None, 0.03]),
    st.booleans(),
)
def test_net_benefit_is_its_definition(rows, prevalence, clustered):
    both = [(True, 3, 1), (False, 3, 1), (True, 0, 2), (False, 10, 1)]
    y, tenths, weight = map(np.array, zip(*both, *rows, strict=True))
    options = {"sample_weight": weight, "cluster": np.arange(len(y)) % 3 if clustered else None}
    found = rocline.decision_curve(y, tenths / 10, prevalence=prevalence, **options)
    share, at = prevalence or np.average(y, weights=weight), found.thresholds
    tpr, fpr = (np.average(tenths[c] / 10 >= at[:, None], 1, weight[c]) for c in (y, ~y))
    assert found.net_benefit == pytest.approx(share * tpr - (1 - share) * fpr * at / (1 - at))
    assert found.treat_all == pytest.approx(share - (1 - share) * at / (1 - at))
    assert (found.low <= found.net_benefit).all()
    assert (found.high > found.low).all()


def test_the_interval_nears_that_of_a_mean():
    found = rocline.decision_curve(Y, RISK, thresholds=[0.2])
    gains = np.where(Y, 1, -0.25) * (RISK >= 0.2)
    assert found.high - found.low == pytest.approx(2 * 1.96 * gains.std() / 2000**0.5, rel=0.01)


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_routes_agree(prevalence):
    def curve(y, risk, **options):
        found = rocline.decision_curve(
            y, risk, thresholds=THRESHOLDS, prevalence=prevalence, **options
        )
        return ends(found)

    plain, times = curve(Y, RISK), np.arange(2000) % 3
    assert curve(Y, RISK.astype(np.float32)) == pytest.approx(plain)
    assert curve(Y, RISK, sample_weight=np.full(2000, 0.3)) == pytest.approx(plain)
    assert curve(Y, RISK, cluster=np.arange(2000)) == pytest.approx(plain)
    assert curve(Y, RISK, frequency=times) == pytest.approx(
        curve(Y.repeat(times), RISK.repeat(times))
    )
    copies = curve(Y.repeat(2), RISK.repeat(2), cluster=np.arange(4000) // 2)
    assert copies == pytest.approx(plain, abs=2e-4)


def test_several_models_share_their_rows():
    gappy = np.r_[np.nan, RISK[1:] > 0.3]
    both = rocline.decision_curve(Y, {"model": RISK, "test": gappy}, missing="drop")
    assert ends(both)[:, 0] == pytest.approx(ends(rocline.decision_curve(Y[1:], RISK[1:])))
    assert len(both.table) == 2 * 99
    assert "'test' beats treating all and none at thresholds of" in both.reading


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"thresholds": [10]}, "write 0.1"),
        ({"thresholds": [1]}, "below 1"),
        ({"thresholds": []}, "from 1 to"),
        ({"risk": {"points": RISK * 900}}, "'points' runs from"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(rocline.InputError, match=words):
        rocline.decision_curve(Y, **{"risk": RISK} | options)
