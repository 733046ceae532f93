"""The scorer inside scikit-learn's model selection."""

import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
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
