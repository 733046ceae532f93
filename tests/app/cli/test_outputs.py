"""The report, figures and tables that `rocline analyze` saves."""

import html
import re
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import rocline
from rocline.plotting.palette import COLOURS

OF_RADIUS = "analyze breast-cancer.csv --score radius"


def report(shell, line):
    shell.run(f"{line} --report report.html")
    return Path("report.html").read_text("utf-8")


def words(page):
    return html.unescape(re.sub(r"<style>.*</style>|<[^>]+>", " ", page, flags=re.DOTALL))


def test_the_report_stands_alone_and_its_command_reproduces_it(shell, tmp_path):
    line = (
        f"analyze '{tmp_path / 'loans.csv'}' --label default --lower score --by segment --gains 5"
    )
    page = report(shell, line)
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
    assert tmp_path.name not in page
    assert f"{shell.curve(line)['auc']:.4f}" in page
    command = html.unescape(re.search(r"<code>rocline (.*)</code>", page)[1])
    assert report(shell, command) == page


@pytest.mark.parametrize(
    ("flags", "present", "absent"),
    [
        (
            "",
            ["Wilson", "DeLong ER", "rocline's own", "at or above", "best Youden J"],
            ["missing value", ".632 bootstrap"],
        ),
        ("--interval bca --level 0.9", ["accelerated", "at 90%"], ["95%"]),
        ("--threshold 14 --direction lower", ["at or below", "by hand"], ["bootstrap", "seed"]),
        (
            "--score texture --cutoff youden --threshold texture=20",
            ["'texture' was entered by hand", "'radius' was chosen"],
            [],
        ),
        ("--bootstrap --threshold 14", [], ["seed"]),
        ("--score texture --score concavity", ["cases with every score", "Holm"], []),
    ],
)
def test_the_methods_follow_the_options(shell, flags, present, absent):
    methods = words(report(shell, f"{OF_RADIUS} {flags}").partition("<h2>Methods")[2])
    assert [phrase for phrase in present + absent if phrase in methods] == present


def test_users_text_stays_text(shell):
    name = "=<script>alert(1)</script>\x1b[2J$x$"
    rows = pd.read_csv("breast-cancer.csv").rename(columns={"radius": name})
    rows.to_csv("odd.csv", index=False)
    line = "analyze odd.csv --all-scores --table t.csv --table-of scores --plot roc.svg"
    assert "<script" not in report(shell, line) + Path("roc.svg").read_text("utf-8")
    assert "\x1b" not in shell.run(line, color=True).stdout
    assert "'=<script>" in Path("t.csv").read_text("utf-8")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_tables_hold_the_figures_of_the_json(shell, suffix):
    def table(kind):
        document = shell.json(f"{OF_RADIUS} --score texture --table t.{suffix} --table-of {kind}")
        return document, (pd.read_csv if suffix == "csv" else pd.read_excel)(f"t.{suffix}")

    document, scores = table("scores")
    lows = [curve["auc_interval"]["low"] for curve in document["curves"]]
    assert scores.auc_low.tolist() == pytest.approx(lows)
    assert table("comparisons")[1].z[0] == pytest.approx(document["comparison"]["pairs"][0]["z"])
    best = table("thresholds")[1].query("score == 'radius'").nlargest(1, "youden")
    assert best.threshold.item() == document["curves"][0]["cutoff"]["threshold"]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (f"{OF_RADIUS} --band --binormal", "Binormal model (AUC 0.938)"),
        (f"{OF_RADIUS} --score texture --log-fpr", "texture (AUC 0.776, 95% CI"),
        (f"{OF_RADIUS} --kind pr", "AP 0.923"),
        (f"{OF_RADIUS} --kind gains", "Gini 0.875"),
        ("analyze wine.csv --label grape --multiclass", "Macro average"),
        ("analyze loans.csv --label default --lower score --by month", "2025-03"),
        ("analyze loans.csv --label default --lower score --fold month", "6 folds"),
        ("points --fpr 0.5 --tpr 0.75 --target-fpr 0.2 --target-tpr 0.6", "Target"),
    ],
)
def test_figures(shell, line, text):
    shell.run(f"{line} --plot figure.svg")
    assert text in Path("figure.svg").read_text("utf-8")


def test_the_word_report_holds_what_the_page_does(shell):
    name = "<w:br/> \x07降钙素原"
    pd.read_csv("breast-cancer.csv").rename(columns={"texture": name}).to_csv("b.csv", index=False)
    line = "analyze b.csv --all-scores --null-auc 0.9 --alternative less"
    page = report(shell, f"{line} --gains 70")
    shell.run(f"{line} --gains 70 --report r.docx")
    document = docx.Document("r.docx")
    cells = [c.text for table in document.tables for row in table.rows for c in row.cells]
    on_page = [html.unescape(text) for text in re.findall(r"<t[dh](?: [^>]*)?>(.*?)</t", page)]
    typed = str.maketrans({"\N{MINUS SIGN}": "-", "≥": ">=", "≤": "<=", "\x07": r"\x07"})
    assert [text.translate(typed) for text in cells] == [text.translate(typed) for text in on_page]
    assert "70" in cells
    assert "Holm S (1979)" in page
    assert "the AUC of radius, 0.9375, is below 0.9" in document.paragraphs[1].text
    assert len(document.inline_shapes) == page.count("<img")


def test_word_cannot_part_a_minus_sign_from_its_number(shell):
    data = pd.read_csv("breast-cancer.csv").rename(columns={"texture": "IL-6"})
    data.to_csv("b.csv", index=False)
    shell.run("analyze b.csv --score radius --score IL-6 --reference radius --report r.docx")
    paragraphs = [each.text for each in docx.Document("r.docx").paragraphs]
    assert re.search(r"IL-6 .*difference \N{MINUS SIGN}0\.16.*e\N{MINUS SIGN}\d", paragraphs[1])
    assert not re.search(r"[ (]-\d", " ".join(paragraphs))
    assert "Biometrics 44:837-845" in " ".join(paragraphs)


def test_the_manuscript_table(shell):
    curve = shell.curve(f"{OF_RADIUS} --table t.csv --table-of manuscript")
    row, ends = pd.read_csv("t.csv").iloc[0], curve["cutoff"]["intervals"]["sensitivity"]
    assert row["AUC (95% CI)"] == "0.94 (0.91\N{EN DASH}0.96)"
    sensitivity = "{:.1f} ({:.1f}\N{EN DASH}{:.1f})"
    expected = sensitivity.format(*(100 * ends[part] for part in ("value", "low", "high")))
    assert row["Sensitivity, % (95% CI)"] == expected
    assert row["True positives"] + row["False negatives"] == 212


def test_a_figure_takes_a_title_names_and_a_size(shell):
    look = "--title 'Costs $5 or $6' --legend 'RADIUS=Mean radius' --no-markers --size 3.5 4"
    shell.run(f"{OF_RADIUS} {look} --plot roc.svg")
    svg = Path("roc.svg").read_text("utf-8")
    assert ("Costs $5 or $6" in svg, "Mean radius" in svg, "Youden" in svg) == (1, 1, 0)
    assert "(AUC 0.938, 95% CI 0.913\N{EN DASH}0.955)" in svg  # on one line
    shell.run(f"{OF_RADIUS} {look} --plot roc.tiff")
    with Image.open("roc.tiff") as picture:
        assert (picture.format, picture.size) == ("TIFF", (1050, 1200))
    refusal = shell.refusal(f"{OF_RADIUS} --legend radios=R --plot roc.png")
    assert ("--legend" in refusal, "Did you mean 'radius'?" in refusal) == (True, True)


def test_a_legend_that_renames_nothing_is_refused(shell):
    Path("folds.csv").write_text("y,s,f\n" + "".join(f"{i % 2},{i},{i % 3}\n" for i in range(24)))
    command = "analyze folds.csv --label y --score s --fold f --legend s=Marker --plot p.svg"
    assert "does not show 's', so --legend" in shell.refusal(f"{command} --kind folds")
    assert not Path("p.svg").exists()
    shell.run(f"{command} --kind folds --report r.html")  # whose other figures show the name
    shell.run(f"{command} --kind roc")
    assert "Marker" in Path("p.svg").read_text("utf-8")


def test_eps_keeps_faint_colours(shell, caplog):
    shell.run(f"{OF_RADIUS} --band --plot roc.eps")
    assert "transparency" not in caplog.text
    assert "0.86 0.923 0.958 setrgbcolor" in Path("roc.eps").read_text("latin-1")


def test_a_score_keeps_its_colour_whatever_its_rank(shell):
    ax = rocline.analyze("breast-cancer.csv", scores=["texture", "radius"]).plot()
    lines = {line.get_label().split()[0]: line for line in ax.lines}
    assert [lines[name].get_color() for name in ("texture", "radius")] == list(COLOURS[:2])
    assert lines["texture"].get_linestyle() != lines["radius"].get_linestyle()


def test_a_long_name_keeps_the_legend_off_the_axes(shell):
    rows = pd.read_csv("breast-cancer.csv")
    name = "C-reactive protein at admission (mg/L)"
    ax = rocline.analyze({"y": rows.malignant, name: rows.texture}).plot()
    ax.figure.draw_without_rendering()
    assert ax.get_legend().get_window_extent().y1 < ax.xaxis.label.get_window_extent().y0


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_long_threshold_is_shown_as_the_shortest_that_splits_alike(shell, direction):
    rng = np.random.default_rng(3)
    y = rng.random(300) < 0.4
    score = rng.normal(y) * (1 if direction == "higher" else -1)
    pd.DataFrame({"y": y, "s": score}).to_csv("long.csv", index=False)
    line = f"analyze long.csv --direction {direction}"
    shown = re.search(r"Youden J: s [<>]= (\S+)", shell.text(line))[1]
    assert len(shown) <= 6
    best, typed = (shell.curve(f"{line} {more}")["cutoff"] for more in ("", f"--threshold {shown}"))
    assert (typed["tp"], typed["fp"]) == (best["tp"], best["fp"])


def test_gains_have_counts_ranges_and_ks(shell):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"y": rng.random(200) < 0.3, "s": rng.normal(size=200)})
    table = rocline.analyze(rows, gains=4).table_of("gains")
    parts = rows.sort_values("s", ascending=False).groupby(np.arange(200) // 50)
    assert table["positives"] == pytest.approx(parts.y.sum())
    assert (list(table["first_score"]), list(table["last_score"])) == (
        list(parts.s.max()),
        list(parts.s.min()),
    )
    shares = [each.cumsum() / each.sum() for each in (parts.y.sum(), 50 - parts.y.sum())]
    assert table["ks"] == pytest.approx(abs(shares[0] - shares[1]))


def test_the_table_of_scores_has_the_averages_of_classes(shell):
    line = "analyze wine.csv --label grape --multiclass --table t.csv --table-of scores"
    macro, _, micro, *_ = shell.json(line)["classes"]["averages"]["auc"]
    table = pd.read_csv("t.csv")
    assert list(table.columns[:5]) == ["score", "direction", "n_pos", "n_neg", "auc"]
    assert (table.macro_auc[0], table.micro_auc[0]) == pytest.approx((macro, micro))
    assert (table.tp + table.fn).tolist() == table.n_pos.tolist()
