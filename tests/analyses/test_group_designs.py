"""Groups with clusters and bands, and groups that are large enough to be ranked one by one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocline
from rocline import InputError

ROW = st.tuples(*(st.integers(0, most) for most in (1, 5, 2, 6)), st.integers(1, 3))


def panel(months=4, borrowers=120, seed=0):
    """Borrowers who keep their class, and nearly their score, from month to month."""
    rng = np.random.default_rng(seed)
    month, borrower = np.indices((months, borrowers)).reshape(2, -1)
    labels = borrower < borrowers // 3
    scores = labels + rng.normal(size=borrowers)[borrower] + rng.normal(0, 0.2, len(month))
    return labels, scores, month, borrower


@given(
    rows=st.lists(ROW, max_size=60),
    amount=st.sampled_from([None, "sample_weight", "frequency"]),
    method=st.sampled_from([None, "delong"]),
)
def test_a_clustered_group_has_the_interval_of_its_own_curve(rows, amount, method):
    labels, scores, by, cluster, amounts = np.array([(0, 0, 0, 0, 1), (1, 1, 0, 0, 1), *rows]).T

    def options(part):
        return {"cluster": cluster[part]} | ({amount: amounts[part]} if amount else {})

    table = rocline.grouped(labels, scores, by, method=method, **options(slice(None)))
    for row, part in enumerate(by == table.groups[:, None]):
        if min(len(set(cluster[part & (labels == side)])) for side in (0, 1)) < 2:
            assert np.isnan(table.low[row])
            assert table.reason[row]
            continue
        own = rocline.roc(labels[part], scores[part], **options(part)).auc_interval(method=method)
        assert (table.low[row], table.high[row]) == pytest.approx((own.low, own.high), abs=1e-7)
    assert table.test.p_value is None or 0 < table.test.p_value <= 1


@pytest.mark.parametrize("method", [None, "delong"])
def test_clusters_of_one_row_change_nothing(method):
    labels, scores, month, _ = panel()
    plain, alone = (
        rocline.grouped(labels, scores + month * labels / 3, month, cluster=own, method=method)
        for own in (None, np.arange(len(month)))
    )
    assert alone.test.p_value == pytest.approx(plain.test.p_value)
    plain, alone = (
        rocline.cross_validation(labels, scores, month, cluster=own, method=method).auc_interval()
        for own in (None, np.arange(len(month)))
    )
    assert (alone.low, alone.high) == pytest.approx((plain.low, plain.high))


def test_two_months_of_the_same_borrowers_are_delongs_paired_test():
    labels, scores, month, borrower = panel(months=2)
    test = rocline.grouped(labels, scores, month, cluster=borrower, method="delong").test
    paired = rocline.compare(labels[:120], {"a": scores[:120], "b": scores[120:]}, method="delong")
    # The correlation leaves out each class's n / (n - 1).
    assert test.p_value == pytest.approx(paired.pairs[0].p_value, rel=1e-3)


def test_following_borrowers_shows_a_fall_that_independent_months_hide():
    labels, scores, month, borrower = panel()
    scores -= 0.35 * labels * (month == 3)
    assert rocline.grouped(labels, scores, month, cluster=borrower).test.p_value < 0.01
    assert rocline.grouped(labels, scores, month).test.p_value > 0.2


def test_copies_of_rows_in_one_cluster_do_not_narrow_the_mean_of_folds():
    labels, scores, _, borrower = panel(months=1)
    once = rocline.cross_validation(labels, scores, borrower % 4, method="delong")
    *copies, cluster = (np.tile(own, 5) for own in (labels, scores, borrower % 4, borrower))
    copied = rocline.cross_validation(*copies, cluster=cluster, method="delong")
    assert copied.auc_interval().se == pytest.approx(once.auc_interval().se, rel=0.05)
    assert "several folds" not in str(copied.notes)
    leaky = rocline.cross_validation(*copies[:2], np.arange(600) % 7, cluster=cluster)
    assert "several folds" in str(leaky.notes)


def test_a_clustered_pair_in_a_group_is_that_groups_own_comparison():
    labels, old, month, borrower = panel()
    new, half = panel(seed=1)[1] + old, month < 2
    found = rocline.compare_by_group(labels, {"a": old, "b": new}, ~half, cluster=borrower).table
    scores = {"a": old[half], "b": new[half]}
    own = rocline.compare(labels[half], scores, cluster=borrower[half]).pairs[0]
    assert (found.low[0], found.p_value[0]) == pytest.approx((own.low, own.p_value))


def test_bands_of_equal_shares_have_short_edges_and_follow_frequencies():
    labels, scores, _, _ = panel()
    income = np.random.default_rng(2).lognormal(10, 1, len(labels))
    table = rocline.grouped(labels, scores, income, bands=4)
    assert table.n.tolist() == [120] * 4
    edge = table.groups[0].removeprefix("under ")
    assert len(edge) < 7
    assert table.auc[0] == rocline.roc_auc(*(own[income < float(edge)] for own in (labels, scores)))
    copies = np.arange(len(labels)) % 5
    counted = rocline.grouped(labels, scores, income, bands=4, frequency=copies)
    expanded = rocline.grouped(*(own.repeat(copies) for own in (labels, scores, income)), bands=4)
    assert counted.to_dict()["table"]["group"] == expanded.groups.tolist()
    assert counted.auc == pytest.approx(expanded.auc)


def test_a_value_on_an_edge_starts_its_band():
    by = {"age": [9, 10, 10, 100], "site": list("aaaa")}
    table = rocline.grouped([0, 1, 0, 1], [1, 2, 3, 4], by, bands={"age": [10, 100]})
    assert table["age"].tolist() == ["under 10", "10 to under 100", "100 or more"]
    assert table.n.tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("by", "bands", "message"),
    [
        (list("ab"), 2, "cuts numbers"),
        ([1, 2], [3, 2], "each above the last"),
        ([1, 2], 1, "bands"),
        ({"a": [1, 2], "b": [1, 2]}, 2, "must name"),
        ({"a": [1, 2]}, {"b": 2}, "none of 'a'"),
    ],
)
def test_bands_that_make_no_sense_are_refused(by, bands, message):
    with pytest.raises(InputError, match=message):
        rocline.grouped([0, 1], [1, 2], by, bands=bands)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_large_groups_agree_with_the_general_route_and_keep_no_input(direction):
    rng = np.random.default_rng(0)
    by = rng.integers(0, 4, 150_000)
    labels = (rng.random(len(by)) < 0.3) & (by > 0)
    scores, ones = rng.normal(labels).round(2), np.ones(len(by), int)
    quick, general = (
        rocline.grouped(labels, scores, by, direction=direction, frequency=own)
        for own in (None, ones)
    )
    expected = rocline.roc_auc(labels[by == 2], scores[by == 2], direction=direction)
    scores[:], labels[:], by[:] = 0, False, 0
    assert quick.curves[2].auc == general.curves[2].auc == expected
    assert quick.test.p_value == pytest.approx(general.test.p_value)
    for name in quick.table.columns[:-1]:
        assert quick[name] == pytest.approx(general[name], nan_ok=True)
