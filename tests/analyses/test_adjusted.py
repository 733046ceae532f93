"""Covariate-adjusted curves, on simulations whose truth is known."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, ndtri

import rocline
from rocline import InputError


def draw(size, own_effect):
    """Positives are older, and the marker rises with age."""
    rng = np.random.default_rng(size)
    y = np.arange(size) % 2
    age = rng.normal(50 + 10 * y, 10)
    return y, 0.2 * age + rng.normal(own_effect * y), age


@pytest.mark.parametrize("effect", [0, 1.2])
def test_the_true_curve_is_found(effect):
    y, score, age = draw(20_000, effect)
    fpr, truth = np.linspace(0.05, 0.95, 10), ndtr(effect / 2**0.5)
    linear = rocline.adjusted(y, score, covariates={"age": age}, replicates=50, rng=0)
    years = {"age": age.clip(25, 75).round()}
    strata = rocline.adjusted(y, score, covariates=years, model="strata")
    for curve in (linear, strata):
        assert curve.pooled.auc > truth + 0.03
        assert curve.auc == pytest.approx(truth, abs=0.015)
        tpr = np.interp(fpr, curve.fpr, curve.tpr)
        assert tpr == pytest.approx(ndtr(effect + ndtri(fpr)), abs=0.04)
    assert linear.details.coefficient == pytest.approx(np.polyfit(age[::2], score[::2], 1)[::-1])


def test_a_marker_that_is_exactly_a_function_of_age_adds_nothing():
    y, _, age = draw(200, 0)
    assert rocline.adjusted(y, 0.3 * age + 7, covariates={"age": age}, rng=0).auc == 0.5


def test_the_interval_refits_the_model():
    y, score, age = draw(300, 0.5)
    age += 15 * y  # far from the negatives, where the slope's error matters most
    score += 3 * y
    rng, aucs = np.random.default_rng(0), []
    for _ in range(400):
        rows = 2 * rng.integers(150, size=300) + y
        line = np.polyfit(age[rows][::2], score[rows][::2], 1)
        aucs.append(rocline.roc_auc(y, score[rows] - np.polyval(line, age[rows])))
    found = rocline.adjusted(y, score, covariates={"age": age}, rng=1)
    assert found.auc_interval().se == pytest.approx(np.std(aucs), rel=0.15)
    fixed = rocline.roc(y, score - found.details.coefficient[1] * age).auc_interval()
    assert found.auc_interval().se > 1.5 * fixed.se
    assert found.to_dict() == rocline.adjusted(y, score, covariates={"age": age}, rng=1).to_dict()
    assert "extrapolated" in found.notes[0]


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 4), st.integers(0, 2)), max_size=40))
def test_strata_give_the_mean_placement_of_the_positives(rows):
    start = [(0, score, site) for site in range(3) for score in (1, 2)] + [(1, 2, 0), (1, 3, 1)]
    y, score, site = np.array(start + rows).T
    placements = [
        (np.sign(score[row] - score[(y == 0) & (site == site[row])]).mean() + 1) / 2
        for row in y.nonzero()[0]
    ]
    found = rocline.adjusted(y, -score, covariates={"site": site.astype(str)}, direction="lower")
    assert [found.auc, found.auc_interval().value] == pytest.approx([np.mean(placements)] * 2)


def test_one_stratum_gives_the_ordinary_interval():
    y, score, _ = draw(80, 1)
    found = rocline.adjusted(y, score.round(), covariates={"site": ["a"] * 80})
    ours, ordinary = found.auc_interval(), found.pooled.auc_interval()
    assert (ours.low, ours.se) == pytest.approx((ordinary.low, ordinary.se))


def test_categories_enter_a_linear_model_as_terms():
    y, score, age = draw(600, 1)
    site = np.arange(600) % 3
    covariates = {"age": age, "site": np.array(list("abc"))[site]}
    found = rocline.adjusted(y, score + 5 * (site == 1), covariates=covariates, rng=0)
    assert found.details.term.tolist() == ["intercept", "age", "site = b", "site = c"]
    assert found.auc == pytest.approx(rocline.adjusted(y, score, covariates=covariates, rng=0).auc)
    json.dumps(found.to_dict(), allow_nan=False)
    legend = [text.get_text().split()[0] for text in found.plot().get_legend().get_texts()]
    assert legend == ["Pooled", "Adjusted"]


Y, SCORE, AGE = draw(40, 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "strata"}, "fewer than two negatives"),
        ({"covariates": {"age": AGE, "months": 12 * AGE}}, "follows from the others"),
        ({"covariates": {"age": AGE.astype(str)}, "model": "linear"}, "more than 4 terms"),
        ({"covariates": {"age": np.r_[np.nan, AGE[1:]]}}, "covariate 'age' has 1 missing"),
        ({"covariates": {"age": np.r_[np.inf, AGE[1:]]}}, "infinite"),
        ({"score": np.r_[np.inf, SCORE[1:]]}, "finite numbers"),
        ({"covariates": {"old": AGE > 55}, "replicates": 100}, "replicates"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(InputError, match=message):
        rocline.adjusted(**{"y_true": Y, "score": SCORE, "covariates": {"age": AGE}} | changes)


def test_methods_that_would_take_the_model_as_known_are_refused():
    found = rocline.adjusted(Y, SCORE, covariates={"age": AGE}, rng=0)
    for method in (found.band, found.auc_test, found.cutoff().intervals, found.cutoff().validate):
        with pytest.raises(InputError, match="estimated"):
            method()
    with pytest.raises(InputError, match="estimated"):
        rocline.compare_unpaired({"a": found, "b": found.pooled})


def test_a_category_without_negatives_is_named():
    covariates = {"age": np.arange(40.0), "site": ["a"] * 4 + ["b"] * 36}
    with pytest.raises(InputError, match="No negative has 'site' = 'a'"):
        rocline.adjusted(np.arange(40) < 10, np.arange(40) % 7, covariates=covariates)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_large_samples_formula_agrees_with_refitting(direction):
    y, _, age = draw(10_000, 0)
    rng = np.random.default_rng(1)
    # Skewed errors tie the slopes to the placements, so the gradient's sign matters too.
    score = 0.2 * age + y + rng.exponential(np.exp((age - 50) / 30))
    options = {"covariates": {"age": age, "sex": rng.choice(["f", "m"], len(y))}}
    formula = rocline.adjusted(y, score, direction=direction, **options)
    refitted = rocline.adjusted(y, score, direction=direction, published=True, rng=0, **options)
    assert (formula.replicates, refitted.replicates) == (0, 500)
    assert "large-sample" in formula.auc_interval().method
    assert formula.auc_interval().se == pytest.approx(refitted.auc_interval().se, rel=0.1)


def test_a_large_sample_that_its_covariate_explains_exactly():
    y, _, age = draw(10_000, 0)
    found = rocline.adjusted(y, 2 * age, covariates={"age": age}).auc_interval()
    assert found.low <= found.value == 0.5 <= found.high


def test_refits_that_would_take_minutes_are_refused():
    y, score, age = draw(2000, 0)
    with pytest.raises(InputError, match="passes the limit"):
        rocline.adjusted(y, score, covariates={"age": age}, replicates=500_001)


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_vast_and_tiny_units_change_nothing(unit):
    y = np.tile([0, 1], 30)
    age, noise = np.random.default_rng(0).normal(size=(2, 60))
    score = y + age + noise
    plain = rocline.adjusted(y, score, covariates={"age": age}, rng=0)
    scaled = rocline.adjusted(y, score * unit, covariates={"age": age * unit}, rng=0)
    assert scaled.auc == plain.auc > 0.6
