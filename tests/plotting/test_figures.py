"""What the figures draw, read back from their axes."""

import numpy as np
import pytest
from matplotlib import pyplot

import rocline
from rocline.plotting.saving import figure_bytes

RNG = np.random.default_rng(0)
LABELS = RNG.integers(0, 2, 300)
SCORES = RNG.normal(LABELS)
CURVE = rocline.roc(LABELS, SCORES)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def drawn(ax):
    return next(line for line in ax.lines if line.get_gid() == "curve-0").get_xydata().T


def test_the_roc_figure():
    point, interval = CURVE.cutoff(), CURVE.auc_interval()
    ax = CURVE.plot(label="marker", points=point, band=True, interval=True)
    assert drawn(ax).tolist() == [CURVE.fpr.tolist(), CURVE.tpr.tolist()]
    assert ax.get_aspect() == 1
    assert legend(ax)[0].startswith(f"marker (AUC {CURVE.auc:.3f}, 95% CI {interval.low:.3f}")
    assert legend(ax)[1:] == ["95% simultaneous band", "Best Youden J"]
    assert [[point.fpr, point.tpr]] in [line.get_xydata().tolist() for line in ax.lines]


def test_the_area_under_the_precision_steps_is_the_average_precision():
    recall, precision = drawn(CURVE.plot(kind="pr"))
    assert np.diff(recall) @ precision[1:] == pytest.approx(CURVE.average_precision)


@pytest.mark.parametrize("options", [{"log_fpr": True}, {"kind": "det"}, {"kind": "threshold"}])
def test_other_axes_stay_finite(options):
    ax = CURVE.plot(points=CURVE.cutoff(), **options)
    ax.figure.canvas.draw()
    assert np.isfinite(ax.transData.transform([ax.get_xlim(), ax.get_ylim()]).diagonal()).all()
    assert ax.get_xlim()[0] > 0 or "kind" in options


def test_a_long_curve_is_thinned_invisibly():
    labels = RNG.integers(0, 2, 500_000)
    curve = rocline.roc(labels, RNG.normal(labels))
    fpr, tpr = drawn(curve.plot())
    assert len(fpr) < 40_000
    assert np.trapezoid(tpr, fpr) == pytest.approx(curve.auc, abs=1e-6)


def test_many_overlays_differ_and_keep_their_room():
    ax = None
    for place in range(10):
        ax = CURVE.plot(ax, label=f"model {place}", interval=True)
    ax.figure.canvas.draw()
    curves = [line for line in ax.lines if (line.get_gid() or "").startswith("curve")]
    assert len({(line.get_color(), str(line._dash_pattern)) for line in curves}) == 10
    assert ax.get_window_extent().width / ax.figure.dpi > 3.5


def test_labels_stay_text():
    svg = figure_bytes(lambda: CURVE.plot(label=r"_cost $\x{ <b> $"), "svg").decode()
    assert r"_cost $\x{ &lt;b&gt; $" in svg
    assert not pyplot.get_fignums()


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?x")]
)
def test_equal_figures_give_equal_files(kind, start):
    first, second = (figure_bytes(CURVE.plot, kind) for _ in range(2))
    assert first == second
    assert first.startswith(start)


def test_fifty_classes_have_a_short_legend():
    labels = np.arange(1000) % 50
    result = rocline.multiclass(labels, RNG.normal(labels[:, None] == np.arange(50)))
    entries = legend(result.plot())
    assert len(entries) < 10
    assert entries[0] == f"Macro average (AUC {result.auc():.3f})"


def test_groups_make_a_forest_and_dates_a_trend():
    months = np.resize(["Jan 2025", "Dec 2024", "Feb 2025"], 300)
    ax = rocline.grouped(LABELS, SCORES, months).plot()
    assert [t.get_text() for t in ax.get_xticklabels()] == ["Dec 2024", "Jan 2025", "Feb 2025"]
    ax = rocline.grouped(LABELS, SCORES, np.resize(["b", "a", "c"], 300)).plot()
    assert [t.get_text() for t in ax.get_yticklabels()] == ["a", "b", "c"]
