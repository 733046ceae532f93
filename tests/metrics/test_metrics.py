"""`rocline.metrics` against scikit-learn."""

import inspect
import os
import subprocess
import sys
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.metrics
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from rocline import metrics

from support import require

CURVES = ("roc_curve", "precision_recall_curve", "det_curve")
AVERAGES = ("macro", "weighted", "micro", "samples", None)


def outcome(function, *args, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return function(*args, **options), bool(caught)
        except (ValueError, NotImplementedError) as error:
            return (ValueError if isinstance(error, ValueError) else type(error)), False


def assert_same(name, *args, **options):
    (ours, we_warn), (theirs, they_warn) = (
        outcome(getattr(module, name), *args, **options) for module in (metrics, sklearn.metrics)
    )
    if isinstance(theirs, type) or isinstance(ours, type):
        assert ours is theirs, (name, options)
        return
    # scikit-learn also warns of classes and rows that have no weight in the average.
    assert we_warn == they_warn or (they_warn and options.get("average") in ("weighted", "samples"))
    for own, other in zip(ours, theirs, strict=True) if name in CURVES else [(ours, theirs)]:
        np.testing.assert_allclose(own, other, atol=1e-12, err_msg=name)
        assert name not in CURVES or own.dtype == other.dtype


def test_scikit_learns_own_tests_pass(tmp_path):
    """They run from the installed package, with any wording of errors and warnings allowed."""
    tests = Path(sklearn.metrics.__file__).with_name("tests") / "test_ranking.py"
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    command = [sys.executable, "-m", "pytest", "-qs", "--noconftest", "-p", "swapped"]
    command += ["-p", "no:cacheprovider", "-c", os.devnull, str(tests)]
    run = subprocess.run(
        command,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-5000:] + run.stderr
    assert run.stdout.count("called rocline") > 120


@pytest.mark.parametrize("name", metrics.__all__)
def test_the_signatures_are_the_same(name):
    ours, theirs = (
        [
            (p.name, p.kind, p.default)
            for p in inspect.signature(getattr(m, name)).parameters.values()
        ]
        for m in (metrics, sklearn.metrics)
    )
    assert ours == theirs


@settings(max_examples=15)
@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(1, 40),
    spread=st.sampled_from([1, 5, 1000]),
    dtype=st.sampled_from(["f8", "f4", "i8"]),
    weighted=st.booleans(),
    drop=st.booleans(),
)
def test_two_classes(route, seed, rows, spread, dtype, weighted, drop):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 2, rows)
    scores = (rng.normal(labels) * spread).round().astype(dtype)
    weights = {"sample_weight": rng.integers(1, 4, rows) / 4 if weighted else None}
    for name in CURVES:
        assert_same(name, labels, scores, drop_intermediate=drop, **weights)
    assert_same("roc_auc_score", labels, scores, max_fpr=0.3 if drop else None, **weights)
    assert_same("average_precision_score", labels, scores, **weights)


@settings(max_examples=12)
@given(seed=st.integers(0, 10**6), rows=st.integers(3, 16), weighted=st.booleans())
def test_every_average(seed, rows, weighted):
    rng = np.random.default_rng(seed)
    classes, tags = rng.integers(0, 4, rows), rng.integers(0, 2, (rows, 4))
    scores = softmax(rng.integers(0, 3, (rows, 4)), axis=1)
    weight = np.r_[1, rng.integers(0, 4, rows - 1)] / 2 if weighted else None
    for average in AVERAGES:
        options = {"average": average, "sample_weight": weight}
        assert_same("roc_auc_score", tags, scores, **options)
        assert_same("roc_auc_score", tags, scores, max_fpr=0.4, average=average)
        assert_same("average_precision_score", tags, scores, **options)
        assert_same("average_precision_score", classes, scores, **options)
        for scheme in ("raise", "ovr", "ovo"):
            assert_same(
                "roc_auc_score", classes, scores, multi_class=scheme, labels=range(4), **options
            )


SCORES = [0.1, 0.8, 0.4, 0.4, 0.7]


@pytest.mark.parametrize(
    ("labels", "scores", "options"),
    [
        ([1, 2, 2, 1, 1], SCORES, {}),
        ([-1, 1, 1, -1, -1], SCORES, {}),
        ([False, True, True, False, False], pl.Series(SCORES), {}),
        ([0.0, 1.0, 1.0, 0.0, 0.0], np.c_[SCORES], {}),
        (pd.Series([0, 1, 1, 0, 0], [4, 3, 2, 1, 0]), pd.Series(SCORES), {}),
        (pd.DataFrame([0, 1, 1, 0, 0], dtype="Int64"), pd.Series(SCORES, dtype="Float64"), {}),
        (pd.Categorical(list("baabb"), list("ba"), ordered=True), SCORES, {"pos_label": "a"}),
        (list("baabb"), SCORES, {"pos_label": "c"}),
        ([0, 1, 2, 0, 2], SCORES, {"pos_label": 2}),
        ([0, 1, 1, 0, 0], SCORES, {"pos_label": 0}),
        ([0, 1, 1, 0, 0], [*SCORES[1:], np.nan], {}),
        ([0, 1, 1, 0, 0], [*SCORES[1:], np.inf], {}),
        ([0, 1, 1, 0, np.nan], SCORES, {}),
        ([0, 1, 1, 0, 0], np.c_[SCORES, SCORES], {}),
        (SCORES, [0, 1, 1, 0, 0], {}),
        ([0, 1], SCORES, {}),
    ],
)
def test_untidy_and_faulty_input(labels, scores, options):
    assert_same("roc_auc_score", labels, scores)
    for name in ("roc_curve", "precision_recall_curve"):
        assert_same(name, labels, scores, **options)
    if options.get("pos_label") != 2:  # scikit-learn fails there with an AttributeError
        assert_same("average_precision_score", labels, scores, **options)


def test_they_need_only_numpy():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['scipy', 'sklearn', 'pandas', 'pyarrow']))\n"
        "from rocline.metrics import *\n"
        "print(roc_auc_score([1, 1], [2, 3]), roc_auc_score([0, 1, 2], [[1, 0, 0]] * 3, "
        "multi_class='ovo'), auc(*roc_curve([0, 1], [2, 3])[:2]))"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout.split() == ["nan", "0.5", "1.0"]
    assert run.stderr.startswith("<string>:3: UserWarning")


@pytest.mark.parametrize(
    ("name", "classes", "options", "theirs"),
    [
        ("roc_auc_score", 2, {}, "roc_auc"),
        ("average_precision_score", 2, {}, "average_precision"),
        ("roc_auc_score", 3, {"multi_class": "ovo"}, "roc_auc_ovo"),
    ],
)
def test_make_scorer(name, classes, options, theirs):
    data = make_classification(150, 6, n_informative=4, n_classes=classes, random_state=0)
    ours = sklearn.metrics.make_scorer(
        getattr(metrics, name), response_method="predict_proba", **options
    )
    found, expected = (
        cross_val_score(LogisticRegression(), *data, scoring=s) for s in (ours, theirs)
    )
    assert found == pytest.approx(expected, abs=1e-12)


def test_as_metrics_of_boosting_libraries():
    require(find_spec("lightgbm") and find_spec("xgboost"), "install the test-ml extra")
    from lightgbm import LGBMClassifier
    from xgboost import XGBClassifier

    X, y = make_classification(400, flip_y=0.2, random_state=0)
    train, held_out = (X[:200], y[:200]), [(X[200:], y[200:])]

    def both(y_true, chances):
        return [
            (m.__name__, m.roc_auc_score(y_true, chances), True) for m in (metrics, sklearn.metrics)
        ]

    model = LGBMClassifier(n_estimators=3, verbose=-1, n_jobs=1)
    model.fit(*train, eval_X=X[200:], eval_y=y[200:], eval_metric=both)
    history = model.evals_result_["valid_0"]
    assert history["rocline.metrics"] == pytest.approx(history["sklearn.metrics"])
    model = XGBClassifier(n_estimators=3, eval_metric=metrics.roc_auc_score, n_jobs=1)
    model.fit(*train, eval_set=held_out, verbose=False)
    expected = sklearn.metrics.roc_auc_score(y[200:], model.predict_proba(X[200:])[:, 1])
    assert model.evals_result()["validation_0"]["roc_auc_score"][-1] == pytest.approx(
        expected, abs=1e-5
    )
