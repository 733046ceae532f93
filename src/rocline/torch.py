"""A torchmetrics `AUROC` on rocline's engine. It needs the `torch` extra.

from rocline.torch import AUROC  # in place of torchmetrics
"""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities.distributed import gather_all_tensors

from rocline.analyses.classes.class_scores import ClassScores
from rocline.analyses.classes.multiclass import class_result
from rocline.analyses.classes.results import Multilabel
from rocline.analyses.curve.build import roc
from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError
from rocline.inputs.column import extremes, holds_nan
from rocline.inputs.containers import to_array
from rocline.inputs.matrix import Matrix
from rocline.inputs.numbers import to_whole
from rocline.measures.areas import auc_up_to, to_max_fpr
from rocline.phrasing import listed

__all__ = ["AUROC", "BinaryAUROC", "MulticlassAUROC", "MultilabelAUROC"]

Task = Literal["binary", "multiclass", "multilabel"]
Average = Literal["macro", "weighted", "micro", "none"] | None

_SOFTMAX_CELLS = 1 << 15  # stay in cache
_CHOICES = {
    "task": ("binary", "multiclass", "multilabel"),
    "average": ("macro", "weighted", "micro", "none", None),
    "thresholds": (None,),
}


class AUROC(Metric):  # type: ignore[misc]
    """The exact area under the ROC curve of all batches, on all processes.

    `update` only checks shapes and copies the batch on its own device, so it never waits for one.
    Values are checked by `compute`. Calling the metric also returns the batch's own AUC, and so
    has to wait for the batch.

    Args:
        task: "binary" takes scores and targets of any one shape. "multiclass" takes scores of
            shape (N, C, ...) and targets of shape (N, ...); if any score of the epoch is outside
            0 to 1, all are taken for logits and go through a softmax. "multilabel" takes both
            in shape (N, C, ...). Binary and multilabel scores are ranked as they are.
        num_classes, num_labels: C, for those two tasks.
        average: Over classes or labels: "macro", "weighted" by their positives, "micro" over all
            cells, or "none" for the AUC of each.
        max_fpr: Give McClish's standardized partial area, up to this false positive rate.
        ignore_index: A target that marks rows, or multilabel cells, to leave out.
        skip_empty: A class without positives or without negatives has no AUC. As in torchmetrics
            it counts as 0, with a warning; with this it is NaN, and is left out of averages.
        thresholds: Only None: scores are never binned.
        validate_args: Has no effect, since the checks cost a batch nothing and always run.
        **kwargs: The options of `torchmetrics.Metric`.

    Examples:
        >>> metric = AUROC(task="binary")
        >>> metric.update(torch.tensor([2.5, -0.3]), torch.tensor([1, 1]))
        >>> metric.update(torch.tensor([0.4, -1.8]), torch.tensor([0, 0]))
        >>> metric.compute()
        tensor(0.7500)

    References:
        Hanley JA, McNeil BJ (1982). The meaning and use of the area under a receiver operating
        characteristic (ROC) curve. Radiology 143, 29-36.
    """

    is_differentiable = False
    higher_is_better = True
    full_state_update = False
    plot_lower_bound = 0.0
    plot_upper_bound = 1.0

    # Under torchmetrics' names, a MetricCollection would share its squashed scores with these.
    raw_scores: list[Tensor]
    raw_targets: list[Tensor]

    def __init__(
        self,
        task: Task,
        *,
        num_classes: int | None = None,
        num_labels: int | None = None,
        average: Average = "macro",
        max_fpr: float | None = None,
        ignore_index: int | None = None,
        skip_empty: bool = False,
        thresholds: None = None,
        validate_args: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{"dist_sync_fn": _gather, **kwargs})
        for (name, choices), value in zip(
            _CHOICES.items(), (task, average, thresholds), strict=True
        ):
            if not (isinstance(value, str | None) and value in choices):
                raise InputError(f"{name}={value!r} does not apply. Choose from {listed(choices)}.")
        self.task, self.average, self.max_fpr = task, average, to_max_fpr(max_fpr)
        self.ignore_index, self.skip_empty = ignore_index, skip_empty
        self.num_classes, self.num_labels, self.num_columns = num_classes, num_labels, 1
        if task == "multiclass":
            self.num_columns = to_whole(num_classes, "num_classes", 2, 10**9)
        elif task == "multilabel":
            self.num_columns = to_whole(num_labels, "num_labels", 1, 10**9)
        self.add_state("raw_scores", [], dist_reduce_fx="cat")
        self.add_state("raw_targets", [], dist_reduce_fx="cat")

    def update(self, preds: Tensor, target: Tensor) -> None:
        """Keep a batch."""
        shape = preds.shape
        expected = shape[:1] + shape[2:] if self.task == "multiclass" else shape
        if target.shape != expected or (
            self.task != "binary" and shape[1:2] != (self.num_columns,)
        ):
            raise InputError(
                f"preds has shape {tuple(shape)} and target {tuple(target.shape)}, which do not "
                f"fit the task {self.task!r} with {self.num_columns} score(s) a case."
            )
        if self.task != "binary" and len(shape) > 2:
            preds = preds.movedim(1, -1)
            target = target.movedim(1, -1) if self.task == "multilabel" else target
        self.raw_scores.append(_flat_copy(preds))
        self.raw_targets.append(_flat_copy(target))

    def forward(self, preds: Tensor, target: Tensor) -> Tensor:
        """Keep a batch, and return its own AUC."""
        if self.dist_sync_on_step or self._is_synced:
            return super().forward(preds, target)
        # The inherited way copies all earlier batches. New lists are enough to part this metric
        # from others in a collection, which each add the batch too.
        self.raw_scores, self.raw_targets = list(self.raw_scores), list(self.raw_targets)
        self.update(preds, target)
        value = self._value(self._class_scores(self.raw_scores[-1], self.raw_targets[-1]))
        self._forward_cache = value
        return value

    def compute(self) -> Tensor:
        """The AUC of all batches since the last `reset`."""
        return self._value(self._class_scores(self.raw_scores, self.raw_targets))

    def roc(self) -> Roc:
        """The curve of a binary task, with its intervals and plots. Call it on every process."""
        if self.task != "binary":
            raise InputError(f"The task {self.task!r} has a curve per class. Use by_class().")
        pooled = self._pooled()
        return roc(pooled.truth[0].view(np.uint8), pooled.scores[0])

    def by_class(self, level: float = 0.95) -> Multilabel:
        """The result of `rocline.multiclass` or `rocline.multilabel`. Call it on every process."""
        if self.task == "binary":
            raise InputError("The task 'binary' has one curve. Use roc().")
        return class_result(self._pooled(), self.skip_empty, level)

    def plot(self, val: Any = None, ax: Any = None) -> Any:
        """Plot values as torchmetrics does. For the curve itself, use `roc().plot()`."""
        return self._plot(val, ax)

    def _wrap_update(self, update: Callable[..., None]) -> Callable[..., None]:
        """The inherited bookkeeping without `Module.__setattr__`, which outweighs a batch."""
        if self.compute_on_cpu:
            return super()._wrap_update(update)  # type: ignore[no-any-return]

        @functools.wraps(update)
        def counted_update(*args: Any, **kwargs: Any) -> None:
            update(*args, **kwargs)
            self.__dict__.update(_computed=None, _update_count=self._update_count + 1)

        return counted_update

    def _pooled(self) -> ClassScores:
        with self.sync_context(self.dist_sync_fn, should_sync=self.sync_on_compute):
            return self._class_scores(self.raw_scores, self.raw_targets)

    def _class_scores(self, preds: list[Tensor], target: list[Tensor]) -> ClassScores:
        scores, targets = _joined(preds).reshape(-1, self.num_columns), _joined(target)
        known = None if self.ignore_index is None else targets != self.ignore_index
        _require_targets(targets, known, self.num_columns if self.task == "multiclass" else 2)
        known = None if known is None or known.all() else known
        labels = tuple(range(self.num_columns))
        if self.task == "multiclass":
            if known is not None:
                scores, targets = scores.compress(known, axis=0), targets[known]
            return ClassScores(labels, _chances(scores), targets.astype(np.intp))
        positive = targets == 1 if known is None else (targets == 1) & known
        if holds_nan(scores.ravel()):
            _require_numbers(scores.ravel() if known is None else scores.ravel()[known])
        if self.task == "binary":
            rows: Any = slice(None) if known is None else known
            return ClassScores((1,), scores.ravel()[rows][None], positive[rows][None])
        truth = Matrix(positive.reshape(scores.shape)).columns()
        known = None if known is None else Matrix(known.reshape(scores.shape)).columns()
        return ClassScores(labels, Matrix(scores).columns(), truth, known=known)

    def _value(self, classes: ClassScores) -> Tensor:
        if pooled := self.task == "binary" or self.average == "micro":
            aucs = np.array([auc_up_to(classes.stacked(), self.max_fpr)])
        else:
            aucs = np.array(
                classes.map_classes(lambda at: auc_up_to(classes.sample(at), self.max_fpr))
            )
        empty = np.isnan(aucs)
        if empty.any() and not self.skip_empty:
            which = "" if pooled else f" for the classes {listed(np.flatnonzero(empty).tolist())}"
            warnings.warn(
                f"There are no positives or no negatives{which}, so the AUC is undefined. It "
                "counts as 0, as in torchmetrics; skip_empty=True leaves it out.",
                stacklevel=3,
            )
            aucs[empty], empty[:] = 0, False
        value: Any = aucs[0] if pooled else aucs
        if not pooled and self.average in ("macro", "weighted"):
            shares = ~empty * (classes.totals(None) if self.average == "weighted" else 1)
            value = np.nansum(aucs * shares) / shares.sum() if shares.any() else aucs.max()
        dtype = torch.promote_types(self.dtype, torch.float32)
        return torch.tensor(value, dtype=dtype, device=self.device)


class BinaryAUROC(AUROC):
    """`AUROC(task="binary")`, under torchmetrics' name for it."""

    def __init__(self, max_fpr: float | None = None, **options: Any) -> None:
        super().__init__("binary", max_fpr=max_fpr, **options)


class MulticlassAUROC(AUROC):
    """`AUROC(task="multiclass")`, under torchmetrics' name for it."""

    def __init__(self, num_classes: int, average: Average = "macro", **options: Any) -> None:
        super().__init__("multiclass", num_classes=num_classes, average=average, **options)


class MultilabelAUROC(AUROC):
    """`AUROC(task="multilabel")`, under torchmetrics' name for it."""

    def __init__(self, num_labels: int, average: Average = "macro", **options: Any) -> None:
        super().__init__("multilabel", num_labels=num_labels, average=average, **options)


def _flat_copy(batch: Tensor) -> Tensor:
    if batch.requires_grad:
        batch = batch.detach()
    if batch.ndim == 1:
        return batch.clone()
    return batch.clone(memory_format=torch.contiguous_format).view(-1)


def _gather(state: Tensor, group: Any = None) -> list[Tensor]:
    """All processes must send one type, though one without batches cannot know the others'."""
    return gather_all_tensors(state.double(), group)  # type: ignore[no-any-return]


def _joined(state: list[Tensor] | Tensor) -> NDArray[Any]:
    if isinstance(state, Tensor):
        return to_array(state)
    return to_array(state[0] if len(state) == 1 else torch.cat(state)) if state else np.empty(0)


def _chances(scores: NDArray[Any]) -> NDArray[Any]:
    """A row of probabilities per class, from a column of probabilities or of logits."""
    low, high = extremes(scores.ravel()) if scores.size else (0, 1)
    if 0 <= low <= high <= 1:
        return Matrix(scores).columns()
    # In float32, confident rows would round to ties at 1.
    chances = np.empty(scores.shape[::-1])
    for start in range(0, len(scores), step := max(_SOFTMAX_CELLS // len(chances), 16)):
        block = torch.from_numpy(scores[start : start + step]).softmax(1, torch.float64)
        chances[:, start : start + step] = block.numpy().T
    _require_numbers(chances[0])  # a NaN spreads over its row
    return chances


def _require_numbers(scores: NDArray[Any]) -> None:
    if holds_nan(scores):
        raise InputError("preds holds NaN, or infinite logits. Has the training diverged?")


def _require_targets(targets: NDArray[Any], known: NDArray[np.bool_] | None, count: int) -> None:
    stray = (targets < 0) | (targets >= count)
    if targets.dtype.kind == "f":
        stray |= targets != np.floor(targets)
    if known is not None:
        stray &= known
    if stray.any():
        raise InputError(
            f"target holds {listed(np.unique(targets[stray]).tolist())}, but the classes are 0 to "
            f"{count - 1}. Correct them, or leave one value out with ignore_index."
        )
