"""The core numbers against pROC's on the bundled example, as proc_values.R recorded them."""

from pathlib import Path

import pandas as pd
import pytest

import rocline

from support import PROJECT

ROWS = pd.read_csv(PROJECT / "src/rocline/examples/breast-cancer.csv").assign(
    rating=lambda rows: rows.texture // 4, shrunk=lambda rows: -rows.smoothness
)
RECORDED = pd.read_csv(Path(__file__).with_name("proc_values.csv"), comment="#", index_col=[0, 1])
DIRECTIONS = {"radius": "higher", "concavity": "higher", "rating": "higher", "shrunk": "lower"}

pytestmark = pytest.mark.parametrize("score", DIRECTIONS)


def recorded(score, quantity):
    return [float(each) for each in RECORDED["values"][score, quantity].split()]


def near(values):
    return pytest.approx(values, rel=1e-9, abs=0)


def curve(score, rows=ROWS):
    return rocline.roc(rows.malignant, rows[score], direction=DIRECTIONS[score])


def test_the_auc_and_delongs_interval(score):
    found = curve(score).auc_interval(method="delong")
    assert [found.low, found.value, found.high, found.se**2] == near(recorded(score, "auc"))


def test_partial_areas(score):
    for focus, span in {"specificity": {"fpr": (0, 0.2)}, "sensitivity": {"tpr": (0.8, 1)}}.items():
        area = curve(score).partial_auc(**span)
        assert [area.raw, area.standardized] == near(recorded(score, f"partial {focus}"))


def test_cutoffs(score):
    for ours, theirs in {"youden": "youden", "closest": "closest.topleft"}.items():
        point, (midpoint, *rates) = curve(score).cutoff(ours), recorded(score, theirs)
        assert [point.sensitivity, point.specificity, point.ppv, point.npv] == near(rates)
        # pROC's threshold lies between two scores, and ours is the one on its positive side.
        above, below = ROWS[score][ROWS[score] > midpoint], ROWS[score][ROWS[score] < midpoint]
        assert point.threshold == (above.min() if DIRECTIONS[score] == "higher" else below.max())


def test_the_paired_test(score):
    scores, direction = ROWS[[score, "texture"]], {score: DIRECTIONS[score]}
    (pair,) = rocline.compare(ROWS.malignant, scores, direction=direction, method="delong").pairs
    assert [pair.z, pair.p_value, pair.low, pair.high] == near(recorded(score, "paired"))


def test_the_unpaired_test(score):
    curves = {"first": curve(score, ROWS[:250]), "rest": curve(score, ROWS[250:])}
    (pair,) = rocline.compare_unpaired(curves, method="delong").pairs
    assert [pair.z, pair.df, pair.p_value] == near(recorded(score, "unpaired"))
