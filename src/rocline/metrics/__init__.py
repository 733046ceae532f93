"""scikit-learn's ranking metrics, with its signatures, return values and edge cases.

    from rocline.metrics import roc_auc_score  # in place of sklearn.metrics

They need only NumPy. Where scikit-learn's rules differ from rocline's, they follow scikit-learn.
"""

from rocline.metrics.curves import auc, det_curve, precision_recall_curve, roc_curve
from rocline.metrics.scores import average_precision_score, roc_auc_score

__all__ = [
    "auc",
    "average_precision_score",
    "det_curve",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
]
