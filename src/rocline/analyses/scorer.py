"""A scorer for scikit-learn's model selection."""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rocline.analyses.classes.multiclass import (
    Average,
    Scheme,
    multiclass,
    multilabel,
    require_average,
)
from rocline.analyses.curve.build import roc_auc
from rocline.errors import InputError, option
from rocline.phrasing import listed

Response = Literal["predict_proba", "decision_function"]

_RESPONSES = ("predict_proba", "decision_function")


def scorer(
    scheme: Scheme = "ovr",
    average: Average = "macro",
    *,
    response: Response | None = None,
    skip_empty: bool = False,
) -> Scorer:
    """A value for `scoring=` in `cross_val_score`, `GridSearchCV` and the like.

    Args:
        scheme, average: Which AUC to give for more than two classes.
        response: The estimator's method that gives the scores. By default, margins for two
            classes, as they do not round to ties, and probabilities for more.
        skip_empty: Leave out classes that a test fold lacks, instead of refusing the fold.
    """
    require_average(scheme, average)
    if response is not None and response not in _RESPONSES:
        raise InputError(
            f"{option('response', repr(response))} gives no scores to rank. "
            f"Choose from {listed(_RESPONSES)}."
        )
    return Scorer(scheme, average, response, skip_empty)


@dataclass(frozen=True)
class Scorer:
    """Called with a fitted classifier and test data, it returns the AUC."""

    scheme: Scheme
    average: Average
    response: Response | None
    skip_empty: bool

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
            return roc_auc(y_true, column, pos_label=pos_label, sample_weight=sample_weight)
        options = {"skip_empty": self.skip_empty, "sample_weight": sample_weight}
        if not several_labels:
            result = multiclass(y_true, np.asarray(scores), classes, **options)
            return result.auc(self.scheme, self.average)
        return multilabel(y_true, scores, **options).auc(self.scheme, self.average)

    def get_metadata_routing(self) -> Any:
        """Ask for `sample_weight`, where scikit-learn routes metadata."""
        routing = importlib.import_module("sklearn.utils.metadata_routing")
        request = routing.MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """Without routing, a search over several scorers asks each one this."""
        return True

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
