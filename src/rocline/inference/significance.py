"""Test an AUC against a stated value. A formula's test rejects what its interval excludes."""

from __future__ import annotations

import math
from dataclasses import dataclass

from rocline.inference import mann_whitney
from rocline.inference.bounds import newcombe_size
from rocline.inference.formulas import Formula, to_formula
from rocline.inference.intervals import Measured
from rocline.inference.p_values import CLAIMS, Alternative, normal_p, p_notes, to_alternative
from rocline.inputs.numbers import to_rate
from rocline.methods import Method
from rocline.phrasing import cell, p_text
from rocline.results import OneLine

_MOST_VARIANCE = 1.15  # times that under permutation, at which a 5% test errs 6.8%
_TELLING_P, _LEAST_CASES = 0.1, 5


@dataclass(frozen=True, repr=False)
class AucTest(OneLine):
    """A small `p_value` supports the alternative. It and `z` are None if the test is undefined."""

    auc: float
    null: float
    alternative: Alternative
    z: float | None
    p_value: float | None
    method: Method
    notes: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        return (
            f"Test that the AUC, {cell(self.auc)}, {CLAIMS[self.alternative]} {self.null:g}: "
            f"z {cell(self.z)}, p {p_text(self.p_value)} ({self.method})"
        )


def auc_test(measured: Measured, null: float, alternative: str, method: Formula | None) -> AucTest:
    """The test of `null` against `alternative`."""
    null, side = to_rate(null, "null", ends=False), to_alternative(alternative)
    design = measured.design
    if method is None and null == 0.5 and design.simple and design.counts.scores is not None:
        return _chance_test(measured, side)
    auc, se = measured.value, math.sqrt(measured.variance)
    name = measured.method(to_formula(method))
    notes: tuple[str, ...] = ()
    if method in (None, "wilson"):
        return _by_z(auc, null, side, float(measured.share.z_against(null)), name)
    if method == "newcombe":
        size = newcombe_size(null, *measured.design.n_cases)
        z = (auc - null) * math.sqrt(size / (null * (1 - null)))
    elif not se or auc in (0, 1):
        undefined = "The variance is zero, so this test is undefined. The default method has one."
        return AucTest(auc, null, side, None, None, name, (undefined,))
    else:
        log_odds = math.log(auc / (1 - auc) * (1 - null) / null)
        z = (auc - null if method == "delong" else log_odds * auc * (1 - auc)) / se
        notes = measured.design.notes
    return _by_z(auc, null, side, z, name, notes)


def _chance_test(measured: Measured, side: Alternative) -> AucTest:
    """Mann and Whitney's test, unless the classes' spreads differ so that it would mislead."""
    (n_pos, n_neg), counts = measured.design.n_cases, measured.design.counts
    size = n_pos + n_neg
    variance = max(1 - measured.tied, 1 / size) * size / (size - 1) * size / (12 * n_pos * n_neg)
    test = _rank_test(measured, side, variance)
    assert test.p_value is not None
    if test.p_value >= _TELLING_P or min(n_pos, n_neg) < _LEAST_CASES:
        return test
    # Where most cases share the first or last score, a mere shift raises the variance too.
    called = (counts.tp[[1, -2]] / counts.total_pos) * n_pos
    called += (counts.fp[[1, -2]] / counts.total_neg) * n_neg
    if not called[0] < size / 2 < called[1] or measured.variance <= _MOST_VARIANCE * variance:
        return test
    own = measured.method("wilson")
    wording = (
        f"{own.wording}, since that variance was over {_MOST_VARIANCE} times what the "
        "Mann-Whitney test assumes, and this p-value was the larger"
    )
    method = Method(
        f"{own}, as the classes' spreads differ", wording, *own.references, published=False
    )
    inverted = _by_z(test.auc, 0.5, side, float(measured.share.z_against(0.5)), method)
    return max(test, inverted, key=lambda each: each.p_value or 0.0)


def _rank_test(measured: Measured, side: Alternative, variance: float) -> AucTest:
    (n_pos, n_neg), counts = measured.design.n_cases, measured.design.counts
    auc, tied = measured.value, measured.tied
    if len(counts.tp) == 2:  # a constant score gives this result under every permutation
        return AucTest(auc, 0.5, side, 0.0, 1.0, mann_whitney.EXACT)
    z = float(mann_whitney.deviate(auc, variance, n_pos * n_neg, side))
    if not mann_whitney.is_rough(float(n_pos), float(n_neg), tied):
        return _by_z(auc, 0.5, side, z, mann_whitney.NORMAL)
    p_value, method = mann_whitney.rough_p(auc, counts, measured.design.n_cases, tied, side)
    return AucTest(auc, 0.5, side, z, p_value, method, p_notes(p_value))


def _by_z(
    auc: float, null: float, side: Alternative, z: float, name: Method, notes: tuple[str, ...] = ()
) -> AucTest:
    p_value = float(normal_p(z, side))
    return AucTest(auc, null, side, z, p_value, name, notes + p_notes(p_value))
