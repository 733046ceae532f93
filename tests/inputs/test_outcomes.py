"""Outcomes with more than two values, labels to ignore, and masks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import rocline
from rocline import InputError

RNG = np.random.default_rng(0)
STAGE = RNG.choice(["none", "mild", "severe", "unsure"], 200)
SCORE = RNG.normal(size=200) + (STAGE == "mild") + 2 * (STAGE == "severe")
MASKS = RNG.choice(np.uint8([0, 1, 255]), (3, 8, 6))
HEAT = (RNG.normal(size=MASKS.shape) + (MASKS == 1)).astype(np.float32)


def by_hand(positive, negative):
    kept = np.isin(STAGE, positive + negative)
    return pytest.approx(roc_auc_score(np.isin(STAGE[kept], positive), SCORE[kept]))


CHOICES = [
    ({"pos_label": ["mild", "severe"], "neg_label": "none"}, ["mild", "severe"], ["none"]),
    ({"pos_label": "severe", "neg_label": {"none", "mild"}}, ["severe"], ["none", "mild"]),
    ({"pos_label": "mild", "against_rest": True}, ["mild"], ["none", "severe", "unsure"]),
    ({"neg_label": "none", "against_rest": True}, ["mild", "severe", "unsure"], ["none"]),
    ({"pos_label": ("mild", "severe"), "ignore_label": "unsure"}, ["mild", "severe"], ["none"]),
    ({"neg_label": "none", "ignore_label": ["unsure", "mild"]}, ["severe"], ["none"]),
]


@pytest.mark.parametrize(("choice", "positive", "negative"), CHOICES)
@pytest.mark.parametrize("wrap", [np.asarray, list, pd.Categorical])
def test_classes_of_several_labels(choice, positive, negative, wrap):
    assert rocline.roc_auc(wrap(STAGE), SCORE, **choice) == by_hand(positive, negative)


def test_the_curve_names_its_classes_and_counts_the_rest():
    curve = rocline.roc(STAGE, SCORE, pos_label=["mild", "severe"], neg_label="none")
    assert (curve.pos_label, curve.neg_label) == ("mild or severe", "none")
    assert curve.notes == (f"Left out {(STAGE == 'unsure').sum()} rows labelled 'unsure'.",)
    assert rocline.roc(STAGE, SCORE, pos_label="mild", against_rest=True).neg_label == "not mild"


@given(st.lists(st.tuples(st.sampled_from([0, 1, 2, 3, None]), st.integers(0, 5)), min_size=4))
def test_a_missing_label_is_in_no_class(rows):
    labels, scores = zip(*rows, strict=True)
    assume({0, 2} <= set(labels))
    known = [(label == 2, score) for label, score in rows if label is not None]
    found = rocline.roc_auc(labels, scores, pos_label=2, against_rest=True, missing="drop")
    assert found == rocline.roc_auc(*zip(*known, strict=True))


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"pos_label": "mild"}, "4 different labels.*neg_label=.*against_rest=True"),
        ({"pos_label": ["mild", "severe"]}, "3 different labels"),
        ({"pos_label": ["mild", "sever"], "neg_label": "none"}, "No row is labelled 'sever'"),
        ({"pos_label": "mild", "neg_label": ["mild", "none"]}, "'mild' is named for two parts"),
        ({"against_rest": True}, "Name just that class"),
    ],
)
def test_unclear_classes_are_refused(choice, message):
    with pytest.raises(InputError, match=message):
        rocline.roc(STAGE, SCORE, **choice)


def test_masks_of_any_shape():
    kept = MASKS != 255
    expected = pytest.approx(roc_auc_score(MASKS[kept], HEAT[kept]))
    void = np.where(kept, HEAT, np.nan)
    assert rocline.roc_auc(MASKS, void, ignore_label=255) == expected
    assert rocline.roc_auc(MASKS, HEAT[:, None], ignore_label=255) == expected
    assert rocline.roc_auc(list(MASKS), HEAT.tolist(), ignore_label=255) == expected
    assert rocline.roc_auc(np.ma.masked_equal(MASKS, 255), HEAT, missing="drop") == expected
    assert rocline.roc_auc(MASKS.T, HEAT.T, ignore_label=255) == expected


def test_weights_and_clusters_spread_over_a_mask():
    image = np.arange(1, 4).reshape(3, 1, 1)
    each = np.repeat([1, 2, 3], 48)
    found = rocline.roc(MASKS == 1, HEAT, sample_weight=image, cluster=image)
    flat = rocline.roc(MASKS.ravel() == 1, HEAT.ravel(), sample_weight=each, cluster=each)
    assert found.auc_interval().to_dict() == flat.auc_interval().to_dict()


@pytest.mark.parametrize("labels", [[0, 1, 1], np.eye(2)[[0, 1, 1]]])
def test_a_column_per_class_is_no_mask(labels):
    with pytest.raises(InputError, match=r"\[:, 1\] of two class probabilities"):
        rocline.roc_auc(labels, np.array([[0.8, 0.2], [0.3, 0.7], [0.4, 0.6]]))


def test_other_shapes_are_not_pooled():
    with pytest.raises(InputError, match=r"rocline\.multiclass"):
        rocline.roc_auc(np.eye(3)[[0, 1, 2, 1]], RNG.random((4, 3)))
    with pytest.raises(InputError, match="of one shape"):
        rocline.roc_auc(MASKS == 1, HEAT.T)


@pytest.mark.parametrize(
    ("keyword", "remedy"), [("max_fpr", "partial_auc"), ("multi_class", "rocline.multiclass")]
)
def test_keywords_of_scikit_learn_name_their_replacement(keyword, remedy):
    with pytest.raises(TypeError, match=f"{remedy}.*rocline.metrics"):
        rocline.roc_auc([0, 1], [1, 2], **{keyword: 0.1})


@pytest.mark.parametrize(("choice", "positive", "negative"), CHOICES)
def test_every_route_takes_the_choice(choice, positive, negative, tmp_path):
    curve, part = rocline.roc(STAGE, SCORE, **choice), np.arange(200) % 2
    batches = rocline.Accumulator(**choice)
    for label in set(STAGE):
        batches.update(STAGE[label == STAGE], SCORE[label == STAGE])
    batches.save(tmp_path / "saved")
    loaded = rocline.Accumulator.load(tmp_path / "saved").roc()
    frame = pd.DataFrame({"y": STAGE, "s": SCORE})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    frame.to_parquet(tmp_path / "rows.parquet")
    scans = [rocline.scan(path, label="y", score="s", **choice) for path in tmp_path.glob("rows.*")]
    aucs = [
        *(each.auc for each in (loaded, *scans)),
        rocline.compare(STAGE, {"a": SCORE, "b": part}, **choice).curves["a"].auc,
        rocline.markers(STAGE, {"a": SCORE}, **choice).auc[0],
        rocline.grouped(STAGE, SCORE, part, **choice).pooled.auc,
    ]
    assert aucs == [by_hand(positive, negative)] * 6
    assert (loaded.pos_label, loaded.neg_label) == (curve.pos_label, curve.neg_label)
    assert [len(each.notes) for each in (loaded, *scans)] == [len(curve.notes)] * 3


def test_a_misspelt_label_is_refused_after_the_last_batch():
    batches = rocline.Accumulator(pos_label=["mild", "sever"], neg_label="none")
    batches.update(STAGE, SCORE)
    with pytest.raises(InputError, match="No row is labelled 'sever'"):
        batches.roc()


@pytest.mark.parametrize("shape", [(100, 3), (32, 14), (1000, 80)])
def test_a_column_per_label_is_not_pooled(shape):
    labels, scores = RNG.integers(0, 2, shape), RNG.random(shape)
    for call in (rocline.roc_auc, rocline.roc, rocline.Accumulator().update):
        with pytest.raises(InputError, match=r"rocline\.multilabel.*ravel"):
            call(labels, scores)


@pytest.mark.parametrize("shape", [(6, 4), (28, 28), (4, 500), (192, 48), (1, 100, 3)])
def test_a_single_image_is_pooled(shape):
    mask, heat = RNG.integers(0, 2, shape), RNG.random(shape)
    assert rocline.roc_auc(mask, heat) == pytest.approx(roc_auc_score(mask.ravel(), heat.ravel()))
