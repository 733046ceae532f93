"""Multi-reader, multi-case studies, with or without a stand-alone model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from rocline.analyses.curve.collections import AverageRoc, average_roc
from rocline.analyses.curve.roc import Roc
from rocline.analyses.pair_tables import pair_row, pairs_section
from rocline.errors import InputError, option
from rocline.inference import reader_model
from rocline.inference.contrasts import Hypothesis, Pair, contrast, to_hypothesis, with_holm
from rocline.inference.estimate import Estimate, limits
from rocline.inference.p_values import Alternative
from rocline.inference.reader_model import Floats, FTest, ReaderModel
from rocline.inputs.readings import Key, ReaderOptions, Readings, to_readings
from rocline.measures.averaging import rises
from rocline.methods import Method, Statement
from rocline.phrasing import both_counted, cell, ci_title, listed, p_text, span
from rocline.results import Table, Tabular, read_only
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ReaderStudy(Tabular):
    """`auc` has a row per modality and a column per reader.

    `statistic` is the F that tests whether the modalities' mean AUCs are equal, on `df_numerator`
    and `df` degrees of freedom. With one modality it tests a single model against the readers, and
    is otherwise None. `pairs` holds the modalities' differences, and then the models'.
    """

    modalities: tuple[Any, ...]
    readers: tuple[Any, ...]
    n_pos: int
    n_neg: int
    auc: Floats
    statistic: float | None
    df_numerator: int | None
    df: float | None
    p_value: float | None
    pairs: tuple[Pair, ...]
    method: Method
    notes: tuple[str, ...]
    _means: Mapping[Any, Estimate]
    _curves: Mapping[Key, Roc]
    _models: Mapping[str, Roc]
    _hypothesis: Hypothesis

    @property
    def means(self) -> Mapping[Any, Estimate]:
        """Each modality's mean AUC, with an interval that holds for new readers and new cases."""
        return MappingProxyType(self._means)

    @property
    def curves(self) -> Mapping[Key, Roc]:
        """Each reader's curve, as `curves[modality, reader]`."""
        return MappingProxyType(self._curves)

    @property
    def model_curves(self) -> Mapping[str, Roc]:
        """Each stand-alone model's curve, by name."""
        return MappingProxyType(self._models)

    @property
    def models(self) -> Mapping[str, Estimate]:
        """Each stand-alone model's AUC, by name."""
        return {name: self._interval(curve) for name, curve in self._models.items()}

    @property
    def mean_curves(self) -> Mapping[Any, AverageRoc]:
        """Each modality's vertical average of its readers' curves, whose area is their mean."""
        shares = np.full(len(self.readers), 1 / len(self.readers))
        return {
            each: average_roc([rises(self._curves[each, r]._counts) for r in self.readers], shares)
            for each in self.modalities
        }

    @cached_property
    def table(self) -> Table:
        """A row per modality and reader, with intervals that hold for that reader."""
        found = ((key, _cells(self._interval(curve))) for key, curve in self._curves.items())
        return Table.of_rows([{"modality": key[0], "reader": key[1]} | own for key, own in found])

    @property
    def means_table(self) -> Table:
        """A row per modality, and then per model."""
        named = (*self._means.items(), *self.models.items())
        return Table.of_rows([{"name": name} | _cells(own) for name, own in named])

    @property
    def pairs_table(self) -> Table:
        """A row per difference."""
        if not self.pairs:
            raise InputError("With one modality and no model, there are no differences.")
        return Table.of_rows(list(map(pair_row, self.pairs)))

    @property
    def statements(self) -> Iterator[Statement]:
        """What a paper says of the analysis."""
        cases, under = both_counted(self.n_pos, self.n_neg), len(self.modalities)
        yield Statement(
            f"{len(self.readers)} readers each rated {cases}"
            f"{f' under {under} modalities' * (under > 1)}. AUCs were empirical, and the readers' "
            "curves were averaged vertically."
        )
        own = self._interval(next(iter(self._curves.values()))).method
        yield own.stated("The interval of a single reader or model comes from {}.")
        mean = next(iter(self._means.values())).method
        yield mean.stated("The interval of the readers' mean comes from {}.")
        if self.pairs:
            holm = ", with Holm's adjustment over the pairs," * (len(self.pairs) > 1)
            yield self.method.stated(f"Differences in mean AUC were tested{holm} by {{}}.")
            if claim := self.pairs[0].claim:
                yield Statement(f"Each {claim}")
        if self._models:
            yield Statement("A model was treated as a modality in which all readers agree with it.")

    def plot(self, ax: Axes | None = None, *, kind: Literal["roc", "auc"] = "roc") -> Axes:
        """Draw the mean curves before the readers' own or, with `kind="auc"`, all their AUCs."""
        from rocline.plotting.readers import draw_reader_aucs, draw_reader_curves

        if kind == "auc":
            return draw_reader_aucs(ax, self.readers, self.auc, self.means, self.models)
        if kind != "roc":
            raise InputError(f"{option('kind', repr(kind))} is neither 'roc' nor 'auc'.")
        own = [[self._curves[each, r]._counts for r in self.readers] for each in self.modalities]
        curves = [*self.mean_curves.values(), *self._models.values()]
        named = [*self._means.items(), *self.models.items()]
        return draw_reader_curves(ax, named, [curve._counts for curve in curves], own)

    def sections(self) -> Iterator[Section]:
        ci, names = ci_title(self._hypothesis.level), list(map(str, self.modalities))
        means = [(f"{name}, mean", each) for name, each in self._means.items()]
        rows = [
            (n, cell(e.value), limits(e), cell(e.se)) for n, e in (*means, *self.models.items())
        ]
        title = f"AUC of {len(self.readers)} readers on {both_counted(self.n_pos, self.n_neg)}"
        yield Section(title, ("", "AUC", ci, "SE"), rows).saying(
            "A mean's interval holds for new readers and new cases.",
            f"Method: {means[0][1].method}.",
        )
        if self.pairs:
            test = (
                f"Test that the {'modalities' if len(names) > 1 else 'two'} are equal: "
                f"F {cell(self.statistic)} on {self.df_numerator} and {self.df or 0:.4g} df, "
                f"p {p_text(self.p_value)}."
            )
            section = pairs_section("Differences in mean AUC", [("", p) for p in self.pairs])
            yield section.saying(test * bool(self.df))
        shape = self.auc.shape
        low, high = (self.table[end].reshape(shape) for end in ("low", "high"))
        each = [
            (str(reader), *(f"{cell(a)} ({span(*ends)})" for a, *ends in zip(*own, strict=True)))
            for reader, *own in zip(self.readers, self.auc.T, low.T, high.T, strict=True)
        ]
        yield Section(f"Each reader's AUC, with its {ci}", ("Reader", *names), each)

    def _interval(self, curve: Roc) -> Estimate:
        level, classical = self._hypothesis.level, self._hypothesis.classical
        return curve.auc_interval(level, method="delong" if classical else None)

    def _fields(self) -> dict[str, Any]:
        others = {"means": self._means, "models": self.models, "by_reader": self.table}
        return super()._fields() | others


def readers(
    y_true: Any,
    score: Any,
    *,
    reader: Any = None,
    case: Any = None,
    modality: Any = None,
    model: Any = None,
    reference: Any = None,
    margin: float | None = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    published: bool = False,
    **options: Unpack[ReaderOptions],
) -> ReaderStudy:
    """Compare modalities over readers and cases, by the method of Obuchowski and Rockette.

    Readers and cases are both random, so the conclusions hold for new ones of each. Every reader
    must rate every case under every modality.

    Args:
        y_true: The true class of each row's case.
        score: The rating of each row. Or a mapping or frame with a column per reader; or one of
            those per modality; or, given `reader`, a column per modality.
        reader: Who gave each row's rating.
        case: Which case each row rates. It is not needed where each case has one row.
        modality: The condition of each row's reading, such as with or without an aid.
        model: A stand-alone model's score for each row's case, or a mapping of several, or the
            name of the reader that is a model. It is compared with the readers' mean.
        reference: The modality that the others, and any model, are compared with.
        margin: How much worse than the reference still counts as no worse.
        alternative: "greater" tests superiority or, with a margin, non-inferiority.
        level: The confidence level.
        published: Give the numbers of R's MRMCaov, whose intervals are symmetric and whose test
            rejects too often with two or three readers, or few cases.
        **options: Those of `roc`, apart from weights and frequencies. `model_direction` is for
            a model whose scores run the other way from the ratings.

    Returns:
        The test as `statistic`, `df` and `p_value`, with `pairs`, `means`, `auc` and `curves`.

    Examples:
        >>> y = [0, 0, 0, 1, 1, 1]
        >>> alone = {"A": [1, 2, 4, 3, 5, 2], "B": [2, 1, 3, 2, 4, 4]}
        >>> aided = {"A": [1, 2, 3, 3, 5, 4], "B": [2, 1, 3, 3, 4, 5]}
        >>> round(readers(y, {"aided": aided, "alone": alone}).pairs[0].difference, 3)
        0.167

    References:
        Obuchowski NA, Rockette HE (1995). Commun Stat Simul Comput 24:285-308.
        Hillis SL (2007). Stat Med 26:596-619.
    """
    hypothesis = to_hypothesis(level, alternative, margin, reference, classical=published)
    factors = {"reader": reader, "case": case, "modality": modality}
    given = to_readings(y_true, score, factors, model, options)
    n_modalities, n_readers = len(given.modalities), len(given.readers)
    if n_readers < 2:
        raise InputError(
            "A reader study takes at least two readers. Compare one reader's ratings as scores."
        )
    keys = [(each, own) for each in given.modalities for own in given.readers]
    samples = [*(given.samples[key] for key in keys), *given.models.values()]
    fitted, tables = reader_model.fit(samples, n_modalities, n_readers, published)
    curves = [Roc(counts, samples[0].classes) for counts in tables]

    method, design = fitted.method, fitted.design
    names, pairs = [*given.modalities, *given.models], []
    for i, j in _places(given, hypothesis):
        pooled = published and i < n_modalities
        error = fitted.of(list(range(n_modalities)) if pooled else [i, j]).contrast_error()
        difference = float(fitted.auc[i].mean() - fitted.auc[j].mean())
        both = str(names[i]), str(names[j])
        pairs.append(
            contrast(both, difference, 2 * error.variance, hypothesis, method, df=error.df)
        )
    tested = list(range(n_modalities)) if n_modalities > 1 or len(names) != 2 else [0, 1]
    test = fitted.of(tested).test() if len(tested) > 1 else FTest(None, None, None, None)
    means = {
        name: fitted.mean(place, hypothesis.level) for place, name in enumerate(given.modalities)
    }
    return ReaderStudy(
        modalities=tuple(given.modalities),
        readers=tuple(given.readers),
        n_pos=design.n_cases[0],
        n_neg=design.n_cases[1],
        auc=read_only(fitted.auc[:n_modalities]),
        **test._asdict(),
        pairs=with_holm(pairs),
        method=method,
        notes=(*given.notes, *design.notes, *_notes(given, fitted, pairs)),
        _means=means,
        _curves=dict(zip(keys, curves, strict=False)),
        _models=dict(zip(given.models, curves[len(keys) :], strict=True)),
        _hypothesis=hypothesis,
    )


def _cells(auc: Estimate) -> dict[str, Any]:
    return {"auc": auc.value, "se": auc.se, "low": auc.low, "high": auc.high}


def _places(given: Readings, hypothesis: Hypothesis) -> list[tuple[int, int]]:
    """The pairs of modalities, and then each model against each that it is compared with."""
    names, count = given.modalities, len(given.modalities)
    one_sided = hypothesis.alternative != "two-sided"
    if hypothesis.reference is None and one_sided and count > 1:
        raise InputError(
            f"A one-sided test needs {option('reference')}: which of {listed(names)} the others "
            "are compared with."
        )
    places = hypothesis.places(names)
    against = range(count) if hypothesis.reference is None else [names.index(hypothesis.reference)]
    places += [(count + model, each) for model in range(len(given.models)) for each in against]
    if not places and (one_sided or hypothesis.reference is not None):
        raise InputError("With one modality and no model, there is no difference to test.")
    return places


def _notes(given: Readings, fitted: ReaderModel, pairs: Sequence[Pair]) -> Iterator[str]:
    yield from (note for pair in pairs for note in pair.notes)
    if not pairs:
        yield "With one modality and no model, there is no difference to test."
    if fitted.is_guarded:
        yield (
            "With so few readers or cases, Hillis's degrees of freedom reject too often, so fewer "
            "are used. The published method is available as an option."
        )
    human, alone = np.split(fitted.auc, [len(given.modalities)])
    worst = zip((*given.readers, *given.models), (*human.min(axis=0), *alone[:, 0]), strict=True)
    if names := [name for name, auc in worst if auc < 0.5]:
        yield f"An AUC is below 0.5 for {listed(names)}: is the scale of its scores reversed?"
