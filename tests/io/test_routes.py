"""One table gives one answer, or one refusal, by every route and in every format."""

import datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import roc_auc_score

import rocline
from rocline import InputError
from rocline.io import source
from rocline.io.reader import open_source

RNG = np.random.default_rng(0)
ILL = RNG.random(60) < 0.4
RANKS = np.clip(RNG.integers(0, 3, 60) + ILL, 0, 3)
GRADES = ["4", "3", "2", "1"]
SCORES = {
    "floats": pa.array(RANKS / 10, pa.float32()),
    "booleans": pa.array(RANKS > 1),
    "text": pa.array([f" {rank},5" for rank in RANKS]),
    "lists of one": pa.array([[rank / 4] for rank in RANKS]),
    "dates": pa.array([datetime.date(2024, 1, 1 + rank) for rank in RANKS]),
    "times": pa.array(RANKS, pa.timestamp("ns", "Europe/Oslo")),
    "decimals": pa.array([Decimal(int(r)) / 10**18 + 1 for r in RANKS], pa.decimal128(38, 18)),
    "wide": pa.array([Decimal(int(r)) / 10**18 + 650 for r in RANKS], pa.decimal128(38, 18)),
    "grades": pa.DictionaryArray.from_arrays(RANKS.astype(np.int8), GRADES, ordered=True),
}
LABELS = [
    (" yes", "Yes", "YES")[i % 3] if ill else ("no", "No")[i % 2] for i, ill in enumerate(ILL)
]


def by_read(data, **options):
    table = rocline.read(data, labels=["ill"], numbers=["score"], **options)
    return rocline.roc_auc(table["ill"], table["score"], missing="drop")


def by_analyze(data, **options):
    study = rocline.analyze(data, label="ill", scores=["score"], **options)
    return study.to_dict()["curves"][0]["auc"]


def by_scan(data, **options):
    return rocline.scan(data, label="ill", score="score", missing="drop", **options).auc


every_route = pytest.mark.parametrize("route", [by_read, by_analyze, by_scan])


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(source, "BATCH_ROWS", 16)


@every_route
@pytest.mark.parametrize("kind", SCORES)
def test_untidy_parquet_and_frames(route, kind, tmp_path):
    when = pa.array(np.arange(60), pa.timestamp("s", "Mars/Olympus"))
    table = pa.table({"Ill ": LABELS, "SCORE": SCORES[kind], "unused": when})
    pq.write_table(table, path := tmp_path / "a.parquet", row_group_size=25)
    known = table.drop_columns("unused")
    forms = [path, path.read_bytes(), table, pl.from_arrow(known).lazy(), known.to_pandas()]
    if kind == "grades":
        forms[3] = forms[3].cast({"SCORE": pl.String}).cast({"SCORE": pl.Enum(GRADES)})
    else:
        forms.append(duckdb.from_arrow(known))
    expected = roc_auc_score(ILL, RANKS > 1 if kind == "booleans" else RANKS)
    assert [route(form) for form in forms] == pytest.approx([expected] * len(forms))


@every_route
def test_boolean_scores_in_every_format(route, tmp_path):
    frame = pd.DataFrame({"ill": [1, *ILL], "score": [None, *(RANKS > 1).tolist()]})
    frame["ill"] = frame["ill"].astype(int)
    frame.to_csv(tmp_path / "a.csv")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_excel(tmp_path / "a.xlsx", engine="openpyxl")
    frame.to_parquet(tmp_path / "a.parquet")
    for form in (frame, *tmp_path.iterdir()):
        assert route(form) == pytest.approx(roc_auc_score(ILL, RANKS > 1))
    with pytest.raises(InputError, match=r"'0\.3', but the column began with true or false"):
        route(b"ill,score\n1,TRUE\n0,0.3")
    with pytest.raises(InputError, match="'TRUE', which is not a number"):
        route(b"ill,score\n0,0.3\n1,TRUE")


def test_a_cell_with_a_probability_for_each_class():
    with pytest.raises(InputError, match="positive class's number in a column of its own"):
        by_read(b"ill,score\n1,[0.2 0.8]\n0,[0.7 0.3]")


@every_route
def test_a_late_subtotal_of_scores_around_zero(route):
    rows = [f"P{i},{i % 2},{i % 7 - 3}" for i in range(3000)]
    rows.insert(1500, "Subtotal,1,-12")
    with pytest.raises(InputError, match="is a totals row"):
        route("\n".join(["id,ill,score", *rows]).encode())


@every_route
def test_codes_for_missing(route, tmp_path):
    frame = pd.DataFrame({"ill": [1, 0, 1, 0, 9, 1, 0], "score": [3, 1, 2, 2.5, 0, -99, -99]})
    frame.to_csv(tmp_path / "a.csv", sep=";", decimal=",", encoding="utf-16")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_excel(tmp_path / "a.xlsx", engine="openpyxl")
    frame.to_parquet(tmp_path / "a.parquet")
    for form in (frame, frame.to_dict("list"), rocline.read(frame), *tmp_path.iterdir()):
        encoding = "utf-16" if str(form).endswith(".csv") else None
        assert route(form, na=["-99", 9], encoding=encoding) == 0.75


@every_route
@pytest.mark.parametrize(("size", "place"), [(40, 40), (40, 12), (3000, 1500), (3000, 3000)])
def test_totals_and_subtotals(route, size, place, tmp_path):
    rows = [(f"P{i}", i % 2, 1 + i % 7 / 4) for i in range(size)]
    caption = "Total" if place == size else "Site A total"
    rows.insert(place, (caption, 1, sum(score for *_, score in rows[:place])))
    frame = pl.DataFrame(rows, ["id", "ill", "score"], orient="row")
    frame.write_csv(tmp_path / "a.csv")
    frame.write_parquet(tmp_path / "a.parquet")
    frame.write_ndjson(tmp_path / "a.jsonl")
    for form in (frame, frame.to_pandas(), *tmp_path.iterdir()):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(source, "BATCH_ROWS", 1 << 19)
            with pytest.raises(InputError, match=rf"is a totals row \('{caption}'\)"):
                route(form)


def test_total_can_be_a_kind_of_surgery():
    surgery = RNG.choice(["Total", "Subtotal", "Wedge"], 60)
    table = {"surgery": surgery, "ill": ILL, "score": RANKS}
    assert by_read(table) == pytest.approx(roc_auc_score(ILL, RANKS))


def ordered(codes, categories):
    return pa.DictionaryArray.from_arrays(pa.array(codes, pa.int8()), categories, ordered=True)


@every_route
def test_parts_that_order_their_categories_differently(route, tmp_path):
    scores = pa.chunked_array([ordered([0, 1], ["mid", "high"]), ordered([0, 1], ["low", "mid"])])
    table = pa.table({"ill": [0, 1, 0, 1], "score": scores})
    for name, batch in zip("ab", table.to_batches(), strict=True):
        pq.write_table(pa.table(batch), tmp_path / f"{name}.parquet")
    for form in (table, tmp_path):
        with pytest.raises(InputError, match="ordered categories 'mid' and 'high' in one part"):
            route(form)
    with pytest.raises(InputError, match="ordered categories"):
        rocline.roc_auc([0, 1, 0, 1], scores)


@every_route
def test_an_order_that_parquet_has_lost(route, tmp_path):
    table = pa.table({"ill": ILL, "score": SCORES["grades"]})
    pq.write_table(table, tmp_path / "a.parquet", use_dictionary=False)
    with pytest.raises(InputError, match="does not keep the order"):
        route(tmp_path / "a.parquet")


@every_route
def test_page_checksums(route, tmp_path):
    table, path = pa.table({"ill": [0, 1], "score": [0.25, 0.75]}), tmp_path / "a.parquet"
    pq.write_table(table, path, compression="none", write_page_checksum=True)
    path.write_bytes(path.read_bytes().replace(np.float64([0.25, 0.75]).tobytes(), bytes(16), 1))
    with pytest.raises(InputError, match="damaged"):
        route(path)


@every_route
def test_a_folder_with_partitions(route, tmp_path):
    frame = pl.DataFrame({"ill": ILL.astype(int), "score": RANKS})
    for ill in (0, 1):
        (folder := tmp_path / f"ill={ill}").mkdir()
        frame.filter(ill=ill).drop("ill").write_parquet(folder / "part-0.parquet")
    (unfinished := tmp_path / "_temporary" / "ill=0").mkdir(parents=True)
    frame.drop("ill").write_parquet(unfinished / "part-1.parquet")
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "README.md").write_text("About")
    pattern = tmp_path / "**" / "*.parquet"
    assert route(tmp_path) == route(pattern) == pytest.approx(roc_auc_score(ILL, RANKS))

    (folder / "part-2.parquet").touch()
    with pytest.raises(InputError, match=r"part-2\.parquet has no bytes"):
        route(pattern)
    (tmp_path / "_delta_log").mkdir()
    for form in (tmp_path, pattern, folder):
        with pytest.raises(InputError, match="is a Delta table"):
            route(form)


@every_route
def test_a_fault_in_a_part_names_its_file(route, tmp_path):
    (tmp_path / "a.csv").write_text("ill,score\n1,0.5\n0,0.25\n")
    (tmp_path / "b.csv").write_text("Score;Ill\n0,75;1\n<0,1;0\n")
    with pytest.raises(InputError, match=r"Row 3 \(data row 2\) of .*b\.csv, column 'score'"):
        route(tmp_path)
    (tmp_path / "b.csv").write_text("Score;Ill\n0,75;1\n0,6;0\n")
    assert route(tmp_path) == 0.75
    (tmp_path / "c.csv").write_text("marker,ill\n1,1\n")
    with pytest.raises(InputError, match=r"c\.csv: There is no column 'score'"):
        route(tmp_path)


@pytest.mark.parametrize(
    ("cells", "letter_case", "levels"),
    [
        (["AA", "Aa", "aa", "AA "], None, ["AA", "Aa", "aa"]),
        (["x7Kq", "x7kQ", "P01", "p01"], None, ["x7Kq", "x7kQ", "P01"]),
        (["Yes", "yes", "NO", "no", "M", "m"], None, ["Yes", "NO", "M"]),
        (["AA", "Aa", "aa"], "ignore", ["AA"]),
        (["A", "a"], "keep", ["A", "a"]),
    ],
)
def test_letter_case(cells, letter_case, levels):
    table = open_source({"g": cells}, letter_case=letter_case)
    assert table.read(labels=["g"])["g"].levels == levels


def test_read_keeps_the_order_of_categories():
    table = rocline.read(pa.table({"ill": ILL, "score": SCORES["grades"]}))
    assert table["score"].tolist() == [GRADES[rank] for rank in RANKS]
    expected = roc_auc_score(ILL[::2], RANKS[::2])
    assert rocline.roc_auc(ILL[::2], table["score"][::2]) == pytest.approx(expected)


def test_faulty_tables_in_memory():
    with pytest.raises(InputError, match="'score' has 1 rows, but 'ill' has 2"):
        by_read({"ill": [0, 1], "score": [1]})
    with pytest.raises(InputError, match=r"Row 1 \(counting from 0\), column 'score' holds '<1'"):
        by_read({"ill": [0, 1], "score": [2, "<1"]})
    with pytest.raises(InputError, match="Only a workbook has sheets"):
        by_read({"ill": [0, 1], "score": [1, 2]}, sheet="A")
