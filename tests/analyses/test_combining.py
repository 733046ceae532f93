"""Combinations against R, scikit-learn and noise."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import rocline
from rocline.inference.logistic import bartlett_excess

from support import reference


def simulated(size=150):
    rng = np.random.RandomState(0)
    frame = pd.DataFrame({"a": rng.normal(size=size), "b": rng.normal(50, 9, size)})
    frame["c"] = rng.uniform(size=size) < 0.3
    return rng.logistic(size=size) < frame.a + frame.c - 1, frame


def test_birth_weights_match_r():
    rows = pd.read_csv(reference("birthwt.csv"))
    r = json.loads(reference("birthwt.json").read_text())["combination"]
    model = rocline.combine(rows.y, rows[r["markers"]], rng=0)
    assert {"(Intercept)": model.intercept, **model.coefficients} == pytest.approx(
        r["coefficients"]
    )
    assert model.apparent_auc == pytest.approx(r["apparent_auc"], abs=1e-12)
    assert model.auc == pytest.approx(r["corrected_auc_2000_resamples"], abs=0.02)
    harrell = rocline.combine(rows.y, rows[r["markers"]], method="bootstrap", rng=0)
    assert harrell.auc == pytest.approx(r["corrected_auc_2000_resamples"], abs=0.005)


def test_simulated_markers_match_recorded_r_values():
    # From glm, anova and validate with 1,000 resamples, in R 4.2 with rms 6.5.
    model = rocline.combine(*simulated(), base="a", method="bootstrap", rng=0, published=True)
    terms = model.terms
    assert np.log(terms["high"]) == pytest.approx(terms["coefficient"] + 1.959964 * terms["se"])
    assert model.terms["se"] == pytest.approx([0.1801547, 0.02046338, 0.3695721], rel=1e-5)
    assert model.added["added"].tolist() == ["b", "c", "b + c"]
    assert model.added["statistic"] == pytest.approx([0.03382258, 9.567852, 9.775532], abs=1e-5)
    assert model.auc == pytest.approx(0.6941, abs=0.005)


def test_the_frozen_formula_predicts_as_scikit_learn_does():
    y, frame = simulated()
    theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(frame, y)
    worded = frame.assign(c=np.where(frame.c, "yes", "no"))
    model = pickle.loads(pickle.dumps(rocline.combine(y, worded, replicates=10)))
    expected = theirs.predict_proba(frame)[:, 1]
    assert model.predict(worded[["c", "b", "a"]]) == pytest.approx(expected)
    one_word = worded[frame.c].assign(a=lambda own: own.a.where(own.a > 0))
    with_gaps = np.where(frame.a > 0, expected, np.nan)[frame.c]
    assert model.predict(one_word) == pytest.approx(with_gaps, nan_ok=True)
    with pytest.raises(rocline.InputError, match="needs 'b'"):
        model.predict(worded[["a", "c"]])


def test_noise_averages_one_half_with_few_cases_and_many_markers():
    rng, y = np.random.default_rng(0), np.arange(40) < 16
    models = [
        rocline.combine(y, dict(enumerate(rng.normal(size=(6, 40)))), replicates=50, rng=rng)
        for _ in range(150)
    ]
    assert np.mean([model.apparent_auc for model in models]) > 0.7
    assert np.mean([model.auc for model in models]) == pytest.approx(0.5, abs=0.03)


def test_a_seed_gives_one_answer_however_the_cases_are_listed(monkeypatch):
    y, frame = simulated()
    times = np.arange(150) % 3 * 10
    counted = rocline.combine(y, frame, frequency=times, replicates=200, rng=1)
    monkeypatch.setenv("ROCLINE_NUM_THREADS", "1")
    listed = np.arange(150).repeat(times)[::-1]
    repeated = rocline.combine(y.iloc[listed], frame.iloc[listed], replicates=200, rng=1)
    assert repeated.to_dict() == counted.to_dict()


def test_bartletts_factor_of_a_binomial():
    variance = 0.2 * 0.8
    found = bartlett_excess(np.ones((1, 30)), np.full(30, np.log(0.25)), 0)
    assert found == pytest.approx((1 - variance) / (6 * 30 * variance))


def test_bartletts_factor_of_a_two_by_two_table():
    # Two binomials, less the one that pools them.
    terms, variance = np.array([np.ones(50), np.arange(50) < 10]), 0.2 * 0.8
    found = bartlett_excess(terms, np.full(50, np.log(0.25)), 1)
    assert found == pytest.approx((1 - variance) / (6 * variance) * (1 / 10 + 1 / 40 - 1 / 50))


@pytest.mark.parametrize(
    ("extra", "options", "words"),
    [
        (lambda y, f: 2 * f.a - f.b, {}, "'a', 'b' and 'd' are collinear"),
        (lambda y, f: 0.1, {}, "'d' is the same for every case"),
        (lambda y, f: y & f.c, {}, "'d' separates the classes"),
        (lambda y, f: f.b + y, {}, "Together the markers separate"),
        (lambda y, f: f.b + (y & f.c), {}, "Together the markers separate"),
        (lambda y, f: f.a.where(y, np.inf), {}, "infinite"),
        (lambda y, f: list("xyz") * 50, {}, "0/1 column for each category"),
        (lambda y, f: f.a**2, {"base": ["e"]}, "must name some"),
        (lambda y, f: f.a**2, {"cluster": range(150)}, "cluster"),
        (lambda y, f: f.a**2, {"sample_weight": [1] * 150}, "sample_weight"),
    ],
)
def test_refusals(extra, options, words):
    y, frame = simulated()
    with pytest.raises(rocline.InputError, match=words):
        rocline.combine(y, frame.assign(d=extra(y, frame)), **options)


def test_near_collinearity_is_noted():
    y, frame = simulated()
    model = rocline.combine(y, frame.assign(d=frame.a.round(1)), replicates=10)
    assert "nearly determine 'a' and 'd'" in model.notes[0]
