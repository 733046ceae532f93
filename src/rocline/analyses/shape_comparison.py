"""Test whether markers have the same whole curve, and not only the same area."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Unpack

from rocline.analyses.paired_curves import PairedOptions, paired_curves
from rocline.inference.contrasts import Hypothesis
from rocline.inference.p_values import holm
from rocline.inference.resampling import Rng, to_generator, to_replicates
from rocline.inference.venkatraman import require_quick, venkatraman, venkatraman_method
from rocline.methods import Method
from rocline.phrasing import both_counted, fixed, p_text
from rocline.results import OneLine, Table, Tabular
from rocline.sections import Section


@dataclass(frozen=True, repr=False)
class CurvePair(OneLine):
    """The test that two markers have the same curve. `statistic` is Venkatraman's E."""

    first: str
    second: str
    statistic: float
    p_value: float
    p_holm: float

    @property
    def sentence(self) -> str:
        return (
            f"{self.first} vs {self.second}: E {fixed(self.statistic, 1)}, p {p_text(self.p_value)}"
        )


@dataclass(frozen=True, repr=False, eq=False)
class CurveComparison(Tabular):
    """Tests of whole curves, pair by pair."""

    pairs: tuple[CurvePair, ...]
    n_pos: int
    n_neg: int
    replicates: int
    method: Method
    notes: tuple[str, ...]

    @property
    def table(self) -> Table:
        """A row per pair."""
        return Table.of_rows([pair.to_dict() for pair in self.pairs])

    def sections(self) -> Iterator[Section]:
        several = len(self.pairs) > 1
        rows = [
            (
                f"{pair.first} vs {pair.second}",
                fixed(pair.statistic, 1),
                p_text(pair.p_value),
                p_text(pair.p_holm) * several,
            )
            for pair in self.pairs
        ]
        yield Section("Differences between whole curves", ("", "E", "p", "Holm p"), rows).saying(
            f"The {both_counted(self.n_pos, self.n_neg)} that have every score. "
            f"Method: {self.method}, so p is at least {p_text(1 / (self.replicates + 1))}."
        )


def compare_curves(
    y_true: Any,
    scores: Any,
    *,
    reference: str | None = None,
    replicates: int | None = None,
    rng: Rng = None,
    **options: Unpack[PairedOptions],
) -> CurveComparison:
    """Venkatraman's test that markers of the same cases have the same whole curve.

    It finds curves that cross, which a test of their areas can miss. Tied cases are spread evenly
    over their ranks, so the result does not depend on the order of the rows. More than 5,000 cases
    are permuted in up to 100 bands of ranks.

    Args:
        y_true: Two classes, as in `roc`.
        scores: A mapping from each marker's name to its scores, or a frame of them.
        reference: Test each other marker against this one, in place of all pairs.
        replicates: The number of permutations, 2,000 by default.
        rng: Their seed or generator.
        **options: Those of `compare`, except for `sample_weight` and `cluster`.

    Returns:
        A `CurveComparison`, whose `pairs` each have a `statistic` and a `p_value`.

    Examples:
        >>> labels = [0, 0, 0, 1, 1, 1]
        >>> scores = {"a": [1, 2, 4, 3, 5, 6], "b": [1, 5, 4, 3, 2, 6]}
        >>> compare_curves(labels, scores, rng=0).pairs[0].statistic
        6.0

    References:
        Venkatraman and Begg (1996), Biometrika 83:835-848.
    """
    replicates, generator = to_replicates(replicates), to_generator(rng)
    paired = paired_curves(y_true, scores, options)
    paired.require_independent("Venkatraman's test")
    names, tables = list(paired.counts), list(paired.counts.values())
    places = Hypothesis(reference=reference).places(names)
    size = int(tables[0].total_pos + tables[0].total_neg)
    require_quick(size, replicates * len(places))
    found = [venkatraman(tables[i], tables[j], replicates, generator) for i, j in places]
    adjusted = holm([p_value for _, p_value in found]).tolist()
    pairs = tuple(
        CurvePair(names[i], names[j], *test, p_holm)
        for (i, j), test, p_holm in zip(places, found, adjusted, strict=True)
    )
    tied = any(len(table.tp) <= size for table in tables)
    method, notes = venkatraman_method(replicates, tied, size), paired.sample.notes
    return CurveComparison(
        pairs, tables[0].total_pos, tables[0].total_neg, replicates, method, notes
    )
