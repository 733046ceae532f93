"""Time-dependent AUCs and concordance, against sums over all pairs and against R."""

import datetime
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocline
from rocline import InputError
from rocline.examples import EXAMPLES

from support import reference

# Time, code, score and amount. The first rows give every sample a case and a control at time 4.
ROW = st.tuples(st.integers(0, 8), st.integers(0, 2), st.integers(-9, 9), st.integers(1, 3))
ROWS = st.lists(ROW, max_size=40).map(lambda rows: np.array([(1, 1, 0, 1), (9, 0, 1, 1), *rows]).T)
TIME, EVENT, SCORE = [1, 2, 3, 4, 6, 7, 8, 9], [1, 0, 1, 1, 0, 1, 0, 0], [9, 4, 7, 3, 5, 2, 1, 2]


@pytest.fixture(scope="module")
def cohort():
    return pd.read_csv(EXAMPLES["follow-up"].path)


def uncensored(time, lost, amount, at, *, inclusive=False):
    """Kaplan and Meier's chance of no censoring before `at`, with events first at a tie."""
    times = [t for t in np.unique(time[lost]) if t < at or (inclusive and t == at)]
    leaving = [lost & (time == t) for t in times]
    return np.prod(
        [
            1 - amount[c].sum() / amount[c | (time > t)].sum()
            for t, c in zip(times, leaving, strict=True)
        ]
    )


def wins(score):
    return (np.sign(score[:, None] - score) + 1) / 2


def auc_by_pairs(time, code, score, amount, horizon):
    chance = np.array([uncensored(time, code == 0, amount, t) for t in time])
    past = uncensored(time, code == 0, amount, horizon, inclusive=True)
    cases = amount * ((time < horizon) & (code == 1)) / chance
    controls = amount * (((time < horizon) & (code == 2)) / chance + (time > horizon) / past)
    return cases @ wins(score) @ controls / cases.sum() / controls.sum()


@given(ROWS, st.sampled_from([None, "frequency", "sample_weight"]), st.sampled_from([4, 4.5]))
def test_the_auc_and_its_curve_equal_the_sum_over_pairs(rows, kind, horizon):
    time, code, score, amount = rows
    options = {kind: amount} if kind else {}
    expected = auc_by_pairs(time, code, score, amount if kind else amount**0, horizon)
    timed = rocline.survival(time, code, score, horizons=[horizon, 2], **options)
    curve = timed.curves[horizon]
    assert [timed.auc[0], curve.auc] == pytest.approx([expected] * 2, abs=1e-12)
    assert curve.auc_interval().low == pytest.approx(timed.low[0])
    total = amount.sum() if kind == "frequency" else len(time)
    assert (timed.n_cases + timed.n_controls + timed.n_censored == total).all()
    assert (curve.n_pos, curve.n_neg) == (timed.n_cases[0], timed.n_controls[0])
    mirrored = rocline.survival(time, code, -score, horizons=horizon, direction="lower", **options)
    assert mirrored.se[0] == pytest.approx(timed.se[0], abs=1e-12)


@given(ROWS, st.sampled_from(["harrell", "uno"]), st.booleans(), st.booleans())
def test_concordance_and_its_error_equal_the_sums_over_pairs(route, rows, method, weighted, tied):
    time, code, score, amount = rows
    time = time if tied else time + np.arange(len(time)) / 100
    amount, event = amount / 3 if weighted else amount**0, code == 1
    later = (time[:, None] < time) | ((time[:, None] == time) & ~event)
    lead = amount * (event & (time <= 6))
    if method == "uno":
        lead = lead / np.array([uncensored(time, ~event, amount, t) for t in time]) ** 2
    pairs = lead[:, None] * later * amount
    value = (pairs * wins(score)).sum() / pairs.sum()
    gaps = pairs * (wins(score) - value) / pairs.sum()
    options = {"sample_weight": amount} if weighted else {}
    found = rocline.concordance(time, code, score, method=method, horizon=6, **options)
    expected = value, np.linalg.norm(gaps.sum(axis=0) + gaps.sum(axis=1))
    assert (found.value, found.se) == pytest.approx(expected, abs=1e-12)


@given(ROWS)
def test_frequencies_equal_repeated_rows(rows):
    *columns, frequency = rows
    repeated = [column.repeat(frequency) for column in columns]

    def numbers(time, code, score, **options):
        scores = {"a": score, "b": score % 4}
        timed = rocline.compare_survival(time, code, scores, horizons=4, **options)
        uno = rocline.compare_concordance(time, code, scores, method="uno", **options)
        rates = timed.markers["a"].curves[4].at(0).intervals()
        harrell = rocline.concordance(time, code, score, **options)
        found = [*timed.pairs[4], *uno.pairs, timed.markers["a"].estimates[4], harrell]
        return [each.low or 0 for each in (*found, *rates.values())]

    assert numbers(*columns, frequency=frequency) == pytest.approx(numbers(*repeated), abs=1e-7)


def test_errors_are_the_slopes_of_the_whole_estimate_with_its_weights(cohort):
    """The weights move with each row too. Times are tied, and deaths compete."""
    time, code, score = np.ceil(cohort.months / 6), cohort.status, cohort.marker

    def analysed(weight):
        timed = rocline.survival(time, code, score, horizons=11.5, sample_weight=weight)
        return timed, timed.curves[11.5].at(3)

    def values(weight):
        timed, point = analysed(weight)
        return np.array([timed.auc[0], point.sensitivity, point.specificity, point.ppv, point.npv])

    base = values(np.ones(400))
    slopes = np.array([values(1 + 1e-6 * row) - base for row in np.eye(400)]) / 1e-6
    timed, point = analysed(None)
    errors = [timed.se[0], *(each.se for each in point.intervals().values())]
    assert errors == pytest.approx(np.linalg.norm(slopes, axis=0), rel=0.01)
    assert [each.value for each in point.intervals().values()] == pytest.approx(base[1:])


def test_without_censoring_it_is_the_ordinary_auc():
    rng = np.random.default_rng(0)
    time, score = rng.exponential(size=(2, 5000))
    timed = rocline.survival(time, np.ones(5000, int), score, horizons=1)
    ordinary = rocline.roc(time < 1, score).auc_interval()
    assert timed.auc[0] == pytest.approx(ordinary.value, abs=1e-12)
    assert timed.se[0] == pytest.approx(ordinary.se, rel=1e-3)


@pytest.mark.parametrize(
    ("options", "value", "se"),
    [
        ({}, 0.72280232330484, 0.01800687269534),
        ({"method": "uno"}, 0.70181377446204, 0.01819991186023),
        ({"method": "uno", "horizon": 6}, 0.71906171151473, 0.01969743033833),
        ({"horizon": 6}, 0.72385214652743, 0.01966486138684),
        ({"sample_weight": 1 + np.arange(1, 401) % 3}, 0.71920476180056, 0.02023966467704),
        ({"cluster": np.arange(400) // 4}, 0.72280232330484, 0.01821337273403),
    ],
)
def test_concordance_under_ties_is_that_of_r(cohort, options, value, se):
    """From `concordancefit` in survival 3.5-3."""
    found = rocline.concordance(np.ceil(cohort.months / 6), cohort.status, cohort.stage, **options)
    assert (found.value, found.se) == pytest.approx((value, se), abs=1e-12)


def test_a_difference_in_concordance_is_that_of_r(cohort):
    data = np.ceil(cohort.months / 6), cohort.status, cohort[["marker", "stage"]]
    (pair,) = rocline.compare_concordance(*data, reference="marker", published=True).pairs
    assert (pair.difference, pair.se) == pytest.approx((-0.02352672453175, 0.02002935792630))
    margin = {"reference": "marker", "margin": 0.1, "alternative": "greater"}
    assert rocline.compare_concordance(*data, **margin).pairs[0].p_value < 0.001 < pair.p_value


@pytest.mark.parametrize("event", ["status", "cause"])
def test_the_mayo_trial(event):
    data, known = pd.read_csv(reference("pbc.csv")), json.loads(reference("pbc.json").read_text())
    own = known if event == "status" else known["with_transplant_competing"]
    scores, horizons = data[["protime", "bili"]], known["horizons"]
    found = rocline.compare_survival(
        data.time, data[event], scores, horizons=horizons, published=True
    )
    assert found.table.p_value == pytest.approx(own["second_minus_first"]["p"], rel=1e-4)
    for name, timed in found.markers.items():
        assert timed.auc == pytest.approx(own["markers"][name]["timeROC"]["auc"], abs=1e-12)
        assert timed.se == pytest.approx(own["markers"][name]["riskRegression"]["se"], rel=2e-5)
        for key, options in (
            ("harrell", {}),
            ("uno_to_last_horizon", {"method": "uno", "horizon": 3000}),
        ):
            index = rocline.concordance(data.time, data[event], data[name], **options)
            expected = known["markers"][name][key]
            assert (index.value, index.se) == pytest.approx(
                (expected["c"], expected["se"]), abs=1e-12
            )


@pytest.mark.parametrize(
    ("codes", "options"),
    [
        ((False, True), {}),
        (("No", "Yes"), {}),
        ((0.0, 1.0), {}),
        ((1, 2), {"pos_label": 2}),
        ((1, 0), {"censored": 1}),
        ((1, 2), {"censored": np.array([1])}),
        (("Censored", "Relapse"), {}),
        (("alive", "dead"), {"pos_label": "dead", "censored": ["alive"]}),
    ],
)
def test_ways_of_coding_the_event(codes, options):
    found = rocline.survival(TIME, [codes[e] for e in EVENT], SCORE, horizons=5, **options)
    assert found.auc == rocline.survival(TIME, EVENT, SCORE, horizons=5).auc
    assert found.codes == (codes[1], (codes[0],), ())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"horizons": 9}, "longest follow-up is 9"),
        ({"horizons": 1}, "first is at 1"),
        ({"horizons": [5, 5]}, "each once"),
        ({"horizons": -1}, "above 0"),
        ({"time": [-1, *TIME[1:]]}, "time has a negative value"),
        ({"time": [np.inf, *TIME[1:]]}, "infinite"),
        ({"time": np.array(TIME, "m8[D]")}, "dates or durations"),
        ({"time": [None, *TIME[1:]]}, "missing"),
        ({"event": np.add(EVENT, 1)}, "more than one way.*pos_label=1 or pos_label=2"),
        ({"event": [1, 2, 3, 1, 2, 3, 1, 2]}, "more than one way"),
        ({"event": [1, 2, 3, 1, 2, 3, 1, 2], "pos_label": 1}, "Say which mean censored"),
        ({"event": np.multiply(EVENT, 2)}, "more than one way"),
        ({"event": [-99, *EVENT[1:]]}, "-99 may stand for a missing value"),
        ({"time": [datetime.timedelta(days) for days in TIME]}, "dates or durations"),
        ({"event": [0] * 8}, "no row has the event"),
        ({"event": np.divide(SCORE, 10)}, "not codes"),
        ({"pos_label": 3}, "not among the codes"),
        ({"censored": "lost"}, "must name codes"),
        ({"cluster": [1] * 8}, "two clusters"),
        ({"score": {"a": SCORE, "b": SCORE}}, "compare_survival"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(InputError, match=message):
        rocline.survival(**{"time": TIME, "event": EVENT, "score": SCORE, "horizons": 5} | changes)


def test_concordance_refuses_what_it_cannot_count():
    with pytest.raises(InputError, match="past the longest follow-up"):
        rocline.concordance(TIME, EVENT, SCORE, horizon=10)
    with pytest.raises(InputError, match="No pair"):
        rocline.concordance([1, 2, 2], [0, 1, 1], [1, 2, 3])


def test_an_event_at_the_horizon_is_left_out_with_a_note():
    timed = rocline.survival(TIME, EVENT, SCORE, horizons=4)
    assert (timed.n_cases, timed.n_controls, timed.n_censored) == (2, 4, 2)
    assert "exactly 4" in timed.notes[0]


def test_the_default_horizons_leave_out_no_event():
    years, event = np.repeat([0, 1, 2, 3, 4], 8), np.tile([1, 1, 1, 0], 10)
    found = rocline.survival(years, event, np.arange(40) % 7)
    assert found.horizons.tolist() == [1.5, 2.5, 3.5]
    assert found.n_cases.tolist() == [12, 18, 24]


def test_methods_that_would_take_the_weights_as_known_are_refused():
    curve = rocline.survival(TIME, EVENT, SCORE, horizons=5).curves[5]
    for method in (curve.band, curve.auc_test, curve.gini_interval, curve.cutoff().validate):
        with pytest.raises(InputError, match="weights for censoring"):
            method()
    with pytest.raises(InputError):
        rocline.compare_unpaired({"a": curve, "b": curve})


def test_results_are_plain_data_and_draw_what_they_hold(cohort):
    timed = rocline.survival(cohort.months, cohort.status, cohort.marker, horizons=[60, 12])
    assert json.loads(json.dumps(timed.to_dict(), allow_nan=False))["auc"] == timed.auc.tolist()
    assert repr(pickle.loads(pickle.dumps(timed))) == repr(timed)
    assert f"AUC {timed.auc[1]:.3f}" in timed.plot().get_legend().get_texts()[1].get_text()
    times, aucs = timed.plot(kind="time").lines[0].get_data()
    assert len(times) > 30
    assert np.interp([60, 12], times, aucs) == pytest.approx(timed.auc)
    assert len(rocline.survival(cohort.months, cohort.status, cohort.marker).horizons) == 3
