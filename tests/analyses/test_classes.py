"""Multiclass and multilabel AUCs."""

import itertools
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

import rocline
from rocline import InputError

from support import reference

KINDS = [("ovr", "macro"), ("ovr", "weighted"), ("ovr", "micro")]
KINDS += [("ovo", "macro"), ("ovo", "weighted")]
LABELS = [0, 0, 0, 0, 1, 1, 1, 2, 2]
TENTHS = np.array(
    [list(map(int, row)) for row in ["631", "514", "253", "442", "361", "532", "145", "226", "343"]]
)
HAND_AND_TILL = 55 / 72


def make(seed, rows=60, classes=4):
    rng = np.random.default_rng(seed)
    labels = np.r_[np.arange(classes).repeat(2), rng.integers(0, classes, rows - 2 * classes)]
    logits = rng.integers(0, 3, (rows, classes)) + (labels[:, None] == np.arange(classes))
    return labels, softmax(logits, axis=1), rng.integers(1, 5, rows)


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), classes=st.integers(3, 6))
def test_averages_equal_scikit_learns(seed, classes):
    labels, scores, amounts = make(seed, classes=classes)
    plain = rocline.multiclass(labels, scores)
    weighted = rocline.multiclass(labels, scores, sample_weight=amounts / 7)
    counted = rocline.multiclass(labels, scores, frequency=amounts)
    expanded = labels.repeat(amounts), scores.repeat(amounts, axis=0)
    for scheme, average in KINDS:
        options = {"multi_class": scheme, "average": average}
        once, repeated = (roc_auc_score(*rows, **options) for rows in ((labels, scores), expanded))
        found = [each.auc(scheme, average) for each in (plain, weighted, counted)]
        assert found == pytest.approx([once, repeated, repeated], abs=1e-12)
        if scheme == "ovr":
            assert weighted.curve(average).auc == pytest.approx(repeated, abs=1e-12)
    for name in ("low", "high"):
        assert counted.averages[name] == pytest.approx(rocline.multiclass(*expanded).averages[name])


def test_the_wine_reference():
    facts = json.loads(reference("wine.json").read_text())
    rows = pd.read_csv(reference("wine.csv"))
    result = rocline.multiclass(rows.label, rows[facts["score_columns"]], facts["classes"])
    for scheme, average in KINDS:
        assert result.auc(scheme, average) == pytest.approx(facts[scheme][average], abs=1e-12)
    assert result.table.auc == pytest.approx(facts["ovr"]["per_class"], abs=1e-12)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_columns_match_by_labels_or_by_name(order):
    names = np.array(["low", "mid", "high"])
    labels, columns, scores = names[LABELS], names[list(order)].tolist(), TENTHS[:, order]
    for result in (
        rocline.multiclass(labels, scores, columns),
        rocline.multiclass(labels, pd.DataFrame(scores, columns=columns)),
        rocline.multiclass(labels, pl.DataFrame(scores, schema=columns, orient="row")),
    ):
        assert result.auc("ovo") == pytest.approx(HAND_AND_TILL)
        assert result.per_class["mid"].auc == rocline.roc_auc(labels == "mid", TENTHS[:, 1])


@pytest.mark.parametrize("scores", [np.log(TENTHS), (TENTHS / 10.1).astype(np.float16)])
def test_rows_need_not_add_up_to_1(scores):
    assert rocline.multiclass(LABELS, scores).auc("ovo") == pytest.approx(HAND_AND_TILL)


def test_two_columns():
    chances = np.array([0.12, 0.81, 0.47, 0.33, 0.4, 0.66, 0.7, 0.93])
    assert rocline.multiclass([0, 1, 0, 0, 1, 1, 0, 1], np.c_[1 - chances, chances]).auc() == 0.8125


def test_a_class_without_rows():
    given = np.array([0, 2, 3])[LABELS], np.insert(TENTHS, 1, 0, axis=1), [0, 1, 2, 3]
    with pytest.raises(InputError, match=r"1 has no rows.*skip_empty"):
        rocline.multiclass(*given)
    assert rocline.multiclass(*given, skip_empty=True).auc("ovo") == pytest.approx(HAND_AND_TILL)


def test_each_class_has_the_figures_of_its_own_curve():
    labels, scores, amounts = make(0)
    table = rocline.multiclass(labels, scores, sample_weight=amounts).table
    for label in range(4):
        curve = rocline.roc(labels == label, scores[:, label], sample_weight=amounts)
        interval = curve.auc_interval()
        found = [table[name][label] for name in ("auc", "low", "high", "ks")]
        assert found == pytest.approx([curve.auc, interval.low, interval.high, curve.ks])


def test_averages_vary_as_their_variance_says():
    rng, found = np.random.default_rng(1), []
    labels = np.arange(3).repeat([40, 80, 120])
    for _ in range(400):
        scores = softmax(rng.normal(labels[:, None] == np.arange(3)), axis=1)
        result = rocline.multiclass(labels, scores)
        found.append([(e.value, e.se) for e in itertools.starmap(result.auc_interval, KINDS)])
    values, errors = np.transpose(found)
    assert errors.mean(axis=1) == pytest.approx(values.std(axis=1), rel=0.12)


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_multilabel_equals_scikit_learn(average):
    rng = np.random.default_rng(2)
    labels = rng.integers(0, 2, (80, 5))
    scores, weights = rng.normal(labels).round(1), rng.random(80)
    result = rocline.multilabel(labels, scores, sample_weight=weights)
    expected = roc_auc_score(labels, scores, average=average, sample_weight=weights)
    assert [result.auc(average=average), result.curve(average).auc] == pytest.approx([expected] * 2)
    assert json.dumps(result.to_dict(), allow_nan=False)


def test_labels_that_contradict_the_columns_names_are_refused():
    with pytest.raises(InputError, match="names suggest"):
        rocline.multiclass(LABELS, pd.DataFrame(TENTHS, columns=["m1", "m2", "m0"]), [2, 0, 1])
    tags = pd.DataFrame(np.eye(3)[LABELS], columns=list("abc"))
    with pytest.raises(InputError, match="columns are named"):
        rocline.multilabel(tags, tags, labels=list("cab"))


def test_multilabel_takes_a_matrix_of_probabilities_per_label():
    tags, chances = np.eye(3)[LABELS], TENTHS / 10
    each = [np.c_[1 - column, column] for column in chances.T]
    assert rocline.multilabel(tags, each).auc() == pytest.approx(roc_auc_score(tags, chances))


def with_gaps(rng, rows=200, share=0.4):
    shared = rng.normal(size=(rows, 1))
    tags = (rng.normal(shared, size=(rows, 3)) > [0, 0.5, 1]).astype(float)
    scores = rng.normal(tags + shared)
    return np.where(rng.random(tags.shape) < share, np.nan, tags), scores


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, np.ma.masked_invalid])
def test_each_label_keeps_its_own_rows(container):
    rng = np.random.default_rng(3)
    (tags, scores), weights = with_gaps(rng), rng.integers(0, 4, 200)
    scores[::9, 1] = np.nan
    result = rocline.multilabel(container(tags), scores, missing="drop", sample_weight=weights)
    for label in range(3):
        own = rocline.roc(tags[:, label], scores[:, label], missing="drop", sample_weight=weights)
        found = [result.table[name][label] for name in ("n_pos", "n_neg", "auc", "low")]
        assert found == pytest.approx([own.n_pos, own.n_neg, own.auc, own.auc_interval().low])
    cells = {"missing": "drop", "sample_weight": weights.repeat(3)}
    pooled = rocline.roc_auc(tags.ravel(), scores.ravel(), **cells)
    assert result.auc(average="micro") == pytest.approx(pooled)
    assert any("own rows" in note for note in result.notes)
    with pytest.raises(InputError, match="missing"):
        rocline.multilabel(container(tags), scores)


def test_averages_with_gaps_vary_as_their_variance_says():
    rng = np.random.default_rng(4)
    results = [rocline.multilabel(*with_gaps(rng), missing="drop") for _ in range(300)]
    for kind in KINDS[:3]:
        values, errors = np.transpose(
            [(e.value, e.se) for r in results for e in [r.auc_interval(*kind)]]
        )
        assert errors.mean() == pytest.approx(values.std(), rel=0.12)


def test_ignored_labels_may_lack_scores():
    labels, scores, _ = make(5)
    padded = np.r_[labels, 255, -1], np.r_[scores, np.full((2, 4), np.nan)]
    result = rocline.multiclass(*padded, ignore_label=[255, -1])
    assert result.auc() == rocline.multiclass(labels, scores).auc()
    assert "Left out 2 rows" in result.notes[0]
    tags, scores = with_gaps(np.random.default_rng(5))
    marked = np.nan_to_num(tags, nan=-1).astype(int), np.where(np.isnan(tags), np.nan, scores)
    expected = rocline.multilabel(tags, scores, missing="drop").averages.low
    assert rocline.multilabel(*marked, ignore_label=-1).averages.low == pytest.approx(expected)
    with pytest.raises(InputError, match="3 different labels"):
        rocline.multilabel(marked[0], scores)


@pytest.mark.parametrize("axis", [1, -1])
def test_masks_with_a_class_per_pixel(axis):
    labels, scores, amounts = make(6)
    maps = np.moveaxis(scores.reshape(2, 5, 6, 4), -1, axis)
    result = rocline.multiclass(labels.reshape(2, 5, 6), maps, frequency=amounts.reshape(2, 5, 6))
    assert result.auc() == rocline.multiclass(labels, scores, frequency=amounts).auc()
    with pytest.raises(InputError, match="do not tell the axis"):
        rocline.multiclass(labels[:32].reshape(2, 4, 4), scores[:32].reshape(2, 4, 4, 4))


def test_multilabel_takes_text_and_sparse_indicators():
    tags = np.eye(3, dtype=int)[LABELS]
    for form in (np.array(["no", "yes"])[tags].tolist(), sparse.csr_array(tags)):
        assert rocline.multilabel(form, TENTHS).auc() == rocline.multilabel(tags, TENTHS).auc()
    for faulty in (tags[1:], tags[:, 1:], LABELS, [[1, 0, 0], [1]]):
        with pytest.raises(InputError):
            rocline.multilabel(faulty, TENTHS)


def test_two_classes_compare_as_their_curves_do():
    rng = np.random.default_rng(7)
    labels, counts = rng.integers(0, 2, 80), rng.integers(1, 3, 80)
    scores = {
        name: rng.normal(labels * shift).round(1)
        for name, shift in zip("abc", (1, 2, 1), strict=True)
    }
    scores["c"][3] = np.nan
    options = {"method": "delong", "frequency": counts, "missing": "drop", "reference": "b"}
    models = {name: np.c_[-column, column] for name, column in scores.items()}
    expected = rocline.compare(labels, scores, **options)
    for scheme in ("ovr", "ovo"):
        found = rocline.compare_multiclass(labels, models, scheme=scheme, **options)
        assert found.covariance == pytest.approx(expected.covariance)
        assert found.table.p_value == pytest.approx(expected.table.p_value)
    assert "cases that every model scored" in repr(found)


@pytest.mark.parametrize("kind", KINDS)
def test_differences_of_models_vary_as_their_variance_says(kind):
    rng, found = np.random.default_rng(8), []
    for _ in range(120):
        labels = rng.choice(3, 200, p=[0.2, 0.3, 0.5])
        shared = rng.normal(labels[:, None] == np.arange(3))
        models = {"a": rng.normal(shared, 0.5), "b": rng.normal(shared, 1)}
        pair = rocline.compare_multiclass(
            labels, models, scheme=kind[0], average=kind[1], method="delong"
        ).pairs[0]
        found.append((pair.difference, pair.se))
    differences, errors = np.transpose(found)
    assert errors.mean() == pytest.approx(differences.std(), rel=0.17)


def test_a_model_does_not_differ_from_itself_with_its_columns_reordered():
    frame = pd.DataFrame(TENTHS, columns=list("abc"))
    result = rocline.compare_multiclass(
        np.array(list("abc"))[LABELS], {"x": frame, "y": frame[list("cab")] * 2}
    )
    assert (result.pairs[0].difference, result.p_value) == (pytest.approx(0), 1)


def test_flat_numbers_for_trackers():
    names = np.array(["cat (big)", "cat [big]", "dog"])
    result = rocline.multiclass(names[LABELS], TENTHS)
    scalars = result.to_scalars("val/")
    assert scalars["val/averages/ovo/macro/auc"] == pytest.approx(HAND_AND_TILL)
    assert [scalars[f"val/table/cat _big_/auc{end}"] for end in ("", "_")] == list(
        result.table.auc[:2]
    )
    curve = rocline.roc([0, 1, 0, 1], [1, 2, 3, 4])
    assert curve.to_scalars().keys() >= {"auc", "ks", "average_precision"}
    assert curve.auc_interval().to_scalars()["low"] == curve.auc_interval().low
    assert not {"pos_label", "fpr"} & curve.to_scalars().keys()
    assert {type(value) for value in (scalars | curve.to_scalars()).values()} == {float}


def test_one_vs_one_refuses_a_class_whose_weights_vanish():
    scores, weight = np.eye(3)[[0, 1, 2, 2]], [1e300, 1e300, 1e-300, 1e-300]
    with pytest.raises(rocline.InputError, match="weights vanish"):
        rocline.multiclass([0, 1, 2, 2], scores, sample_weight=weight).auc("ovo")
