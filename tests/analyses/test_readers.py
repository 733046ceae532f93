"""Reader studies, against the formulas written out and against MRMCaov."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rocline
from rocline import InputError
from rocline.examples import EXAMPLES

from support import reference

LONG = pd.read_csv(EXAMPLES["readers"].path)
WIDE = LONG.pivot(index="case", columns=["modality", "reader"], values="rating")
CASES = LONG.groupby("case").first()


def study(rows=LONG, **options):
    factors = {name: rows[name] for name in ("reader", "case", "modality")}
    return rocline.readers(rows.cancer, rows.rating, **factors | options)


def written_out(y, ratings):
    """F and Hillis's degrees of freedom, from ratings by modality, reader and case."""
    t, r, _ = ratings.shape
    flat = ratings.reshape(t * r, -1)
    wins = (np.sign(flat[:, y == 1, None] - flat[:, None, y == 0]) + 1) / 2
    auc = wins.mean(axis=(1, 2)).reshape(t, r)
    cov = np.cov(wins.mean(axis=2)) / sum(y) + np.cov(wins.mean(axis=1)) / sum(1 - y)
    modality, reader = (own[:, None] == own for own in np.divmod(np.arange(t * r), r))
    cov2, cov3 = cov[modality & ~reader].mean(), cov[~modality & ~reader].mean()
    rest = auc - auc.mean(axis=0) - auc.mean(axis=1)[:, None] + auc.mean()
    interaction = (rest**2).sum() / ((t - 1) * (r - 1))
    below = interaction + r * max(cov2 - cov3, 0)
    return r * auc.mean(axis=1).var(ddof=1) / below, below**2 / interaction**2 * (t - 1) * (r - 1)


@pytest.mark.parametrize(("modalities", "readers"), [(2, 2), (2, 5), (3, 4)])
def test_the_test_equals_its_formula(modalities, readers):
    rng, y = np.random.default_rng(readers), np.arange(50) % 2
    shared = rng.normal(size=(modalities, 1, 50)) + y
    ratings = np.round(shared + rng.normal(size=(modalities, readers, 50)))
    named = {place: dict(enumerate(own)) for place, own in enumerate(ratings)}
    found, (statistic, df) = rocline.readers(y, named, published=True), written_out(y, ratings)
    p_value = stats.f.sf(statistic, modalities - 1, df)
    assert (found.statistic, found.df, found.p_value) == pytest.approx((statistic, df, p_value))
    default = rocline.readers(y, named)
    assert default.df == found.df if readers > 3 else default.df < found.df
    assert [curve.auc for curve in found.mean_curves.values()] == pytest.approx(found.auc.mean(1))


def test_few_cases_lower_the_degrees_of_freedom():
    rows = LONG[LONG.case < "C25"]
    default, published = study(rows), study(rows, published=True)
    share = (5 / published.df) ** 0.5
    assert 1 / default.df == pytest.approx(
        1 / published.df + (1 - share) ** 2 / (default.n_pos - 1)
    )
    assert not default.method.published


def test_van_dyke():
    data = pd.read_csv(reference("vandyke1993.csv"))
    known = json.loads(reference("vandyke1993.json").read_text())
    found = study(data.rename(columns={"truth": "cancer", "treatment": "modality"}))
    (pair,) = found.pairs
    ours = found.statistic, found.df_numerator, found.df, found.p_value, pair.difference, pair.se
    theirs = [known[key] for key in ("F", "df1", "df2", "p", "first_minus_second", "se")]
    assert ours == pytest.approx(theirs, rel=1e-10)
    assert [pair.low, pair.high] == pytest.approx(known["limits_95"])
    assert [mean.value for mean in found.means.values()] == pytest.approx(known["mean_auc"])


def test_every_layout_gives_one_result():
    by_modality = LONG.pivot(
        index=["reader", "case", "cancer"], columns="modality", values="rating"
    )
    by_reader = LONG.pivot(index=["modality", "case", "cancer"], columns="reader", values="rating")
    a, b = by_modality.reset_index(), by_reader.reset_index()
    others = [
        study(LONG.sample(frac=1, random_state=0)),
        rocline.readers(CASES.cancer, WIDE),
        rocline.readers(CASES.cancer, {name: WIDE[name] for name in ("aided", "unaided")}),
        rocline.readers(a.cancer, a[["aided", "unaided"]], reader=a.reader, case=a.case),
        rocline.readers(b.cancer, b[list(by_reader)], modality=b.modality, case=b.case),
    ]
    expected = study()
    for found in others:
        assert (found.statistic, found.df) == pytest.approx((expected.statistic, expected.df))
        assert found.curves["aided", "R3"].auc == expected.curves["aided", "R3"].auc


def test_a_model_is_a_modality_in_which_all_readers_agree():
    unaided = WIDE["unaided"]
    found = rocline.readers(CASES.cancer, unaided, model={"ai": CASES.ai})
    ratings = np.array([[CASES.ai] * 6, unaided.T])
    statistic, df = written_out(CASES.cancer.to_numpy(), ratings)
    (pair,) = found.pairs
    assert (found.statistic, pair.z**2, pair.df) == pytest.approx((statistic, statistic, df))
    assert pair.difference == pytest.approx(found.models["ai"].value - found.auc.mean())
    as_reader = CASES.reset_index().assign(reader="ai", modality="alone", rating=lambda d: d.ai)
    for other in (
        rocline.readers(CASES.cancer, unaided.assign(ai=CASES.ai), model="ai"),
        study(model=LONG.ai.where(LONG.modality == "aided"), reference="unaided"),
        study(pd.concat([LONG, as_reader], ignore_index=True), model="ai", reference="unaided"),
    ):
        assert other.pairs[-1].p_value == pytest.approx(pair.p_value)


def test_non_inferiority_agrees_with_the_interval():
    (pair,) = study(reference="aided").pairs
    assert (pair.first, pair.second) == ("unaided", "aided")
    (edge,) = study(reference="aided", margin=-pair.low, alternative="greater").pairs
    assert edge.p_value == pytest.approx(0.025)


def test_cases_that_are_repeated_within_a_cluster_add_nothing():
    twice = pd.concat([LONG, LONG.assign(case=LONG.case + "b")], ignore_index=True)
    found = study(twice, cluster=twice.case.str[:3])
    assert found.p_value == pytest.approx(study().p_value)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (LONG.drop([0, 81]), {}, "2 readings missing: case 'C02' by reader 'R1' under 'aided'"),
        (LONG.iloc[80:], {}, "80 readings missing: every case by reader 'R1' under 'unaided'"),
        (LONG.assign(rating=LONG.rating.where(LONG.index != 3)), {"missing": "drop"}, "'C04'"),
        (LONG, {"modality": None}, "more than one row for case 'C01' by reader 'R1'"),
        (LONG, {"case": None}, "which case"),
        (LONG.assign(cancer=LONG.cancer ^ (LONG.index == 5)), {}, "label for case 'C06' differs"),
        (LONG, {"model": LONG.rating}, "model 'Model' for case 'C.*' differs"),
        (LONG, {"model": LONG.ai.where(LONG.case != "C09")}, "no score of model 'Model' for case"),
        (LONG, {"model": "AI"}, "none of the readers"),
        (LONG[LONG.reader == "R1"], {}, "at least two readers"),
        (LONG, {"alternative": "greater"}, "needs reference"),
        (LONG, {"reference": "alone"}, "none of 'aided' and 'unaided'"),
        (LONG.assign(reader=LONG.index), {}, "limit is 500"),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(InputError, match=message):
        study(rows, **options)


def test_a_gap_in_a_readers_column_is_refused_even_where_rows_may_be_dropped():
    ratings = WIDE["aided"].mask(np.eye(80, 6, -79, dtype=bool))
    with pytest.raises(InputError, match="case number 80 by reader 'R1'"):
        rocline.readers(CASES.cancer, ratings, missing="drop")


def test_one_modality_has_a_mean_but_no_test():
    found = rocline.readers(CASES.cancer, WIDE["aided"])
    assert (found.p_value, found.pairs) == (None, ())
    assert (rocline.readers(CASES.cancer, WIDE["aided"].to_numpy()).auc == found.auc).all()
    assert found.means["Readers"].low == pytest.approx(study().means["aided"].low)
    assert "no difference to test" in repr(found)


def test_readers_who_all_agree_give_the_paired_delong_test():
    scores = {"a": CASES.ai, "b": CASES.rating}
    found = rocline.readers(CASES.cancer, {n: dict.fromkeys("wxyz", s) for n, s in scores.items()})
    paired = rocline.compare(CASES.cancer, scores, method="delong")
    assert found.p_value == pytest.approx(paired.p_value, rel=1e-4)


def test_figures_and_plain_data():
    found = study(model={"ai": LONG.ai})
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["auc"] == found.auc.tolist()
    legend = [text.get_text() for text in found.plot().get_legend().get_texts()]
    assert legend[0].startswith(f"aided (AUC {found.auc[0].mean():.3f}")
    assert [text.get_text() for text in found.plot(kind="auc").get_yticklabels()][-1] == "ai"


def test_an_average_curve_has_no_dots_like_a_published_one():
    study = rocline.readers([0, 0, 1, 1], {"A": [1, 2, 2, 3], "B": [1, 3, 2, 4]})
    for ax in (study.plot(), study.mean_curves["Readers"].plot()):
        assert {line.get_marker() for line in ax.lines} == {"None"}
