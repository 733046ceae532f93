"""A scorer for scikit-learn's model selection."""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rocline.analyses.classes import averages
from rocline.analyses.classes.multiclass import multiclass, multilabel
from rocline.analyses.classes.results import Average, Scheme, require_average
from rocline.errors import InputError, option
from rocline.inference.areas import Auc, Measure, to_area
from rocline.inputs.sample import Sample, to_sample
from rocline.measures.areas import Axis, partial_auc, partial_range, sample_auc
from rocline.measures.precision import sample_average_precision
from rocline.phrasing import listed
from rocline.ranking.tally import tally

Response = Literal["predict_proba", "decision_function"]

_RESPONSES = ("predict_proba", "decision_function")


def scorer(
    scheme: Scheme = "ovr",
    average: Average = "macro",
    *,
    measure: Measure | None = None,
    fpr: tuple[float, float] | None = None,
    tpr: tuple[float, float] | None = None,
    response: Response | None = None,
    skip_empty: bool = False,
) -> Scorer:
    """A value for `scoring=` in `cross_val_score`, `GridSearchCV` and the like.

    Args:
        scheme, average: How to average over more than two classes, as in `Multiclass.auc`.
        measure: "auc", "average_precision", or "partial_auc", which a range alone implies. A
            partial AUC is standardized, so that chance gives 0.5 and a perfect model 1.
        fpr, tpr: The range of a partial AUC, such as `fpr=(0, 0.1)`.
        response: The estimator's method that gives the scores. By default, margins for two
            classes, as they do not round to ties, and probabilities for more.
        skip_empty: Leave out classes that a test fold lacks, instead of refusing the fold.

    Returns:
        A `Scorer`, to be called with a fitted classifier and test data. Higher is better.

    Examples:
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[1], [2], [3], [4]], ["no", "yes", "no", "yes"]
        >>> scorer(fpr=(0, 0.5))(LogisticRegression().fit(X, y), X, y)
        0.6666666666666667

    References:
        McClish DK (1989). Analyzing a portion of the ROC curve. Med Decis Making 9:190-195.
    """
    require_average(scheme, average)
    area = to_area(measure, fpr, tpr)
    if not isinstance(area, Auc):
        require_average(scheme, average, ("ovr",))
    if response is not None and response not in _RESPONSES:
        raise InputError(
            f"{option('response', repr(response))} gives no scores to rank. "
            f"Choose from {listed(_RESPONSES)}."
        )
    span = None if fpr is None and tpr is None else partial_range(fpr, tpr)
    return Scorer(scheme, average, response, skip_empty, measure == "average_precision", span)


@dataclass(frozen=True)
class Scorer:
    """A scorer for scikit-learn: it gives the area of a fitted classifier on test data."""

    scheme: Scheme
    average: Average
    response: Response | None
    skip_empty: bool
    average_precision: bool = False
    partial_range: tuple[Axis, float, float] | None = None

    def __call__(self, estimator: Any, X: Any, y_true: Any, sample_weight: Any = None) -> float:
        shape = getattr(y_true, "shape", None) or np.shape(y_true)
        several_labels = len(shape) == 2 and shape[1] > 1
        classes = getattr(estimator, "classes_", None)
        binary = not several_labels and (classes is None or len(classes) <= 2)
        scores = getattr(estimator, self._method(estimator, binary))(X)
        if binary:
            # Both methods score the last class; outlier detectors have none, and score +1.
            column = np.asarray(scores)[:, -1] if np.ndim(scores) == 2 else scores
            pos_label = None if classes is None else classes[-1]
            return self._area(
                to_sample(y_true, column, pos_label=pos_label, sample_weight=sample_weight)
            )
        options = {"skip_empty": self.skip_empty, "sample_weight": sample_weight}
        result = (
            multilabel(y_true, scores, **options)
            if several_labels
            else multiclass(y_true, np.asarray(scores), classes, **options)
        )
        if self.scheme == "ovo":
            return result.auc(self.scheme, self.average)
        return averages.mean_area(result._class_scores, self._area, self.average)

    def get_metadata_routing(self) -> Any:
        """Ask for `sample_weight`, where scikit-learn routes metadata."""
        routing = importlib.import_module("sklearn.utils.metadata_routing")
        request = routing.MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """Without routing, a search over several scorers asks each one this."""
        return True

    def _area(self, sample: Sample) -> float:
        if self.partial_range:
            return partial_auc(tally(sample), *self.partial_range).standardized
        return sample_average_precision(sample) if self.average_precision else sample_auc(sample)

    def _method(self, estimator: Any, binary: bool) -> str:
        wanted = (self.response,) if self.response else _RESPONSES[:: -1 if binary else 1]
        method = next((name for name in wanted if hasattr(estimator, name)), None)
        if method is None:
            raise InputError(
                f"{type(estimator).__name__} has no {' or '.join(wanted)}. An AUC ranks "
                "probabilities or margins; predicted labels will not do."
            )
        if method == "decision_function" and not binary and _scores_pairs(estimator):
            raise InputError(
                "With decision_function_shape='ovo', the margins belong to pairs of classes. "
                "Use decision_function_shape='ovr'."
            )
        return method


def _scores_pairs(estimator: Any) -> bool:
    """Whether a fitted model, or one inside it, gives a margin for each pair of classes.

    Three classes make three pairs, so the shape of the margins does not tell.
    """
    if getattr(estimator, "decision_function_shape", None) == "ovo":
        return len(getattr(estimator, "classes_", ())) > 2
    # The earlier models of a stack or pipeline only make features, for which pairs will do.
    if hasattr(estimator, "final_estimator_"):
        return _scores_pairs(estimator.final_estimator_)
    if hasattr(estimator, "steps"):
        return _scores_pairs(estimator.steps[-1][1])
    held = getattr(estimator, "__dict__", {}).values()
    parts = (part for value in held for part in (value if isinstance(value, list) else [value]))
    return any(_scores_pairs(part) for part in parts if hasattr(part, "decision_function"))
