"""The scorer inside scikit-learn's model selection."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier, StackingClassifier
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import rocline


def data(classes):
    X, y = make_classification(150, 6, n_informative=4, n_classes=classes, random_state=0)
    return X, [f"class {label}" for label in y]


@pytest.mark.parametrize(
    ("model", "classes", "ours", "theirs"),
    [
        (GaussianNB(), 2, {}, "roc_auc"),
        (SVC(), 2, {}, "roc_auc"),
        (LogisticRegression(), 3, {}, "roc_auc_ovr"),
        (LogisticRegression(), 3, {"scheme": "ovo", "average": "weighted"}, "roc_auc_ovo_weighted"),
    ],
)
def test_scores_equal_scikit_learns(model, classes, ours, theirs):
    found = cross_val_score(model, *data(classes), scoring=rocline.scorer(**ours))
    assert found == pytest.approx(cross_val_score(model, *data(classes), scoring=theirs), abs=1e-12)


def test_a_search_in_several_processes():
    ours, theirs = (
        GridSearchCV(LogisticRegression(), {"C": [0.001, 1]}, scoring=scoring, n_jobs=2)
        .fit(*data(3))
        .cv_results_["mean_test_score"]
        for scoring in (rocline.scorer(), "roc_auc_ovr")
    )
    assert ours == pytest.approx(theirs, abs=1e-12)


@pytest.mark.parametrize(
    ("model", "message"),
    [(KMeans(2), "labels will not do"), (SVC(decision_function_shape="ovo"), "pairs of classes")],
)
def test_scores_that_would_mislead_are_refused(model, message):
    with pytest.raises(rocline.InputError, match=message):
        rocline.scorer()(model.fit(*data(3)), *data(3))


WRAPPERS = {
    "RFE": RFE,
    "bagging": lambda svc: BaggingClassifier(svc, 3, random_state=0),
    "stacking": lambda svc: StackingClassifier([("bayes", GaussianNB())], svc),
    "nested": lambda svc: GridSearchCV(make_pipeline(RFE(svc)), {"rfe__step": [1]}),
    "frozen": lambda svc: FrozenEstimator(RFE(svc).fit(*data(3))),
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_margins_of_pairs_are_refused_inside_any_wrapper(wrap):
    by_class, by_pair = (
        wrap(SVC(kernel="linear", decision_function_shape=shape)).fit(*data(3))
        for shape in ("ovr", "ovo")
    )
    score = rocline.scorer(response="decision_function")
    assert score(by_class, *data(3)) > 0.75
    with pytest.raises(rocline.InputError, match="pairs of classes"):
        score(by_pair, *data(3))


def test_margins_of_pairs_may_feed_another_model():
    svc = SVC(decision_function_shape="ovo")
    for model in (OneVsRestClassifier(svc), StackingClassifier([("svc", svc)], SVC())):
        assert rocline.scorer()(model.fit(*data(3)), *data(3)) > 0.75


@pytest.mark.parametrize("classes", [2, 3])
def test_average_precision_and_partial_areas(classes):
    X, y = data(classes)
    model = LogisticRegression().fit(X, y)
    own = slice(classes == 2, None)
    truth, chances = (np.c_[y] == model.classes_)[:, own], model.predict_proba(X)[:, own]
    for average in ("macro", "weighted", "micro"):
        found = rocline.scorer(average=average, measure="average_precision")(model, X, y)
        assert found == pytest.approx(average_precision_score(truth, chances, average=average))
        found = rocline.scorer(average=average, fpr=(0, 0.2))(model, X, y)
        assert found == pytest.approx(roc_auc_score(truth, chances, average=average, max_fpr=0.2))
    with pytest.raises(rocline.InputError, match="ovo"):
        rocline.scorer("ovo", fpr=(0, 0.2))
