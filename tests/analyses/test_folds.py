"""The mean AUC of cross-validation folds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, ShuffleSplit, cross_val_score

import rocline


def test_ledells_interval_follows_its_definition():
    rng = np.random.default_rng(0)
    labels, fold = rng.random(150) < 0.3, rng.integers(0, 4, 150)
    scores, aucs, mean_squares = rng.normal(labels), [], []
    for own in fold == np.c_[:4]:
        won = scores[own & labels, None] > scores[own & ~labels]
        of_pos, of_neg = won.mean(axis=1) - won.mean(), won.mean(axis=0) - won.mean()
        influence = np.r_[of_pos / labels.mean(), of_neg / (1 - labels.mean())]
        aucs.append(won.mean())
        mean_squares.append((influence**2).mean())
    reach = 1.959964 * np.sqrt(np.mean(mean_squares) / 150)
    found = rocline.cross_validation(labels, scores, fold, method="delong").auc_interval()
    assert (found.low, found.high) == pytest.approx(np.mean(aucs) + np.array([-reach, reach]))
    assert found.method.published


@pytest.mark.parametrize("method", [None, "delong"])
def test_a_copy_as_a_repeat_adds_no_precision_but_frequencies_do(method):
    rng = np.random.default_rng(1)
    labels, fold = np.arange(90) % 2, np.arange(90) % 5
    scores = rng.normal(labels)

    def low(*rows, **options):
        return rocline.cross_validation(*rows, method=method, **options).auc_interval().low

    twice = [np.tile(each, 2) for each in (labels, scores, fold)]
    repeats = {"fold": twice[2], "repeat": np.arange(180) // 90}
    assert low(*twice[:2], repeats) == pytest.approx(low(labels, scores, fold))
    assert low(labels, scores, fold, frequency=[2] * 90) == pytest.approx(low(*twice))
    assert low(labels, scores, fold, sample_weight=[7] * 90) == pytest.approx(
        low(labels, scores, fold)
    )


def test_repeated_splits_from_scikit_learn():
    X, y = make_classification(103, flip_y=0.2, random_state=0)
    cv, model = (
        RepeatedStratifiedKFold(n_splits=4, n_repeats=3, random_state=0),
        LogisticRegression(),
    )
    scores = [model.fit(X[a], y[a]).decision_function(X[b]) for a, b in cv.split(X, y)]
    result = rocline.cross_validation(pd.Series(y), scores, cv.split(X, y), sample_weight=y + 1)
    assert result.table.auc == pytest.approx(cross_val_score(model, X, y, cv=cv, scoring="roc_auc"))
    assert result.table.fold[5] == (2, 2)
    with pytest.raises(rocline.InputError, match="3 times"):
        rocline.cross_validation(y, X[:, 0], cv.split(X, y))
    with pytest.raises(rocline.InputError, match="exactly once"):
        rocline.cross_validation(y, X[:, 0], ShuffleSplit(random_state=0).split(X))


def test_the_default_covers_where_models_learn_nothing():
    rng, labels, fold = np.random.default_rng(2), np.arange(200) % 2 == 1, np.arange(200) % 5
    training = (fold != fold[:, None]) * np.where(labels, 1, -1)
    covered = []
    for X in rng.normal(size=(400, 200, 10)):
        scores = (X * (training @ X)).sum(axis=1)  # along the difference of the other folds' means
        found = (rocline.cross_validation(labels, scores, fold, method=m) for m in (None, "delong"))
        covered.append([(e := each.auc_interval()).low <= 0.5 <= e.high for each in found])
    default, ledell = np.mean(covered, axis=0)
    assert default >= 0.92 > ledell
