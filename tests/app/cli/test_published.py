"""`--published` leaves no method of rocline's own in any result."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import pytest
from scipy import stats

import rocline
from rocline.methods import Method
from rocline.results import Result

RNG = np.random.default_rng(0)
CLASSES = np.arange(90) % 3
DATA = {
    "y": (CLASSES == 0).astype(int),
    "kind": np.array(list("abc"))[CLASSES],
    **{name: RNG.normal(place == CLASSES) for place, name in enumerate("abc")},
    **{f"m{place}": RNG.normal(size=90) for place in range(60)},
    "risk": RNG.uniform(0.1, 0.9, 90),
    "site": np.arange(90) % 2,
    "person": np.arange(90) // 2,
    "w": RNG.uniform(1, 3, 90),
}
TWO = {"label": "y", "scores": ["a", "b", "c"]}
MANY = {"label": "y", "scores": [f"m{place}" for place in range(60)]}
EXTRAS = {"partial_fpr": (0, 0.2), "binormal": True, "bootstrap": True, "replicates": 50}


def methods_in(value):
    if isinstance(value, Method):
        yield value
    elif isinstance(value, Mapping):
        yield from methods_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from methods_in(item)
    elif isinstance(value, Result) and dataclasses.is_dataclass(value):
        yield from methods_in(value._fields())


def own_methods(study):
    results = [study.score_fields(name) for name in study.curves]
    results += [feature.fields() for feature in study.features]
    return {str(method) for method in methods_in(results) if not method.published}


@pytest.mark.parametrize(
    "options",
    [
        TWO | EXTRAS | {"band": True, "min_specificity": 0.8, "prevalence": 0.1},
        TWO | EXTRAS | {"weight": "w", "by": ["site"], "unpaired": True, "null_auc": 0.6},
        TWO | {"cluster": "person", "partial_tpr": (0.8, 1)},
        TWO | {"fold": "site", "interval": "bca", "replicates": 50},
        {"label": "kind", "scores": ["a", "b", "c"], "multiclass": True},
        {"label": "y", "scores": ["risk"], "calibration": True, "decision_curve": True},
        MANY,
        MANY | {"weight": "w"},
    ],
)
def test_no_result_has_a_method_of_our_own(options):
    assert own_methods(rocline.analyze(DATA, **options))
    study = rocline.analyze(DATA, **options, published=True)
    assert not own_methods(study)
    assert "rocline's own" not in study.methods.text


@pytest.mark.parametrize(
    ("options", "named"),
    [({"interval": "wilson"}, "Wilson score"), ({"band": True, "weight": "w"}, "Campbell")],
)
def test_what_has_no_published_method_is_refused_by_name(options, named):
    with pytest.raises(rocline.InputError, match=named):
        rocline.analyze(DATA, **TWO, **options, published=True)


@pytest.mark.parametrize("flag", ["--published", "--interval delong"])
def test_the_supervisors_test(shell, flag):
    line = "analyze loans.csv --label default --lower score --null-auc 0.75 --alternative less"
    curve = shell.curve(f"{line} {flag}")
    statistic = (0.75 - curve["auc"]) / curve["auc_interval"]["se"]
    assert curve["auc_test"]["p_value"] == pytest.approx(stats.norm.sf(statistic))


def test_pairs_are_one_sided_when_asked_and_say_so():
    both, one = (
        rocline.analyze(DATA, **TWO, alternative=side) for side in ("two-sided", "greater")
    )
    first, second = (each.to_dict()["comparison"]["pairs"][0] for each in (both, one))
    assert second["p_value"] == pytest.approx(first["p_value"] / 2)
    assert "p is one-sided" in repr(one)
    assert "against 0, one-sided (above)" in one.methods.text


def test_a_reference_and_a_margin_are_answered():
    study = rocline.analyze(DATA, **TWO, reference="b", margin=0.02, alternative="greater")
    assert study.answers()[0].startswith(
        "The data show that the AUC of a is no worse than that of b"
    )
    with pytest.raises(rocline.InputError, match="single score"):
        rocline.analyze(DATA, label="y", scores=["a"], reference="a")


def test_the_report_gives_delongs_interval_beside_the_default(tmp_path):
    rocline.analyze(DATA, label="y", scores=["a"]).report(tmp_path / "report.html")
    usual = rocline.roc(DATA["y"], DATA["a"]).auc_interval(method="delong")
    assert f"{usual.low:.4f} to {usual.high:.4f}; Wald" in (tmp_path / "report.html").read_text()
