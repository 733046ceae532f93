"""The data view, in a real browser."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import rocline
from rocline.examples import EXAMPLES


def open_example(page, title):
    page.get_by_role("tab", name="Data").click()
    page.get_by_role("button", name=re.compile(f"^{title}")).click()
    expect(page.locator("#point-results")).to_have_attribute("data-state", "fresh")


def open_text(page, text):
    page.get_by_role("tab", name="Data").click()
    page.set_input_files(
        "#file", {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )


def auc(page):
    return page.locator("#data-headline .value").first


def control(page, title):
    """The control of an option, found as a user would."""
    if page.locator("#more").get_attribute("open") is None:
        page.locator("#more > summary").click()
    page.get_by_label("Find an option").fill(title)
    return page.get_by_label(title, exact=True)


def enter(field, text):
    field.fill(text)
    field.blur()


def remedy(page, label):
    page.locator("#data-problem").get_by_role("button", name=label).click()


def table(page, title):
    return page.locator("#data-tables section", has=page.locator("h3", has_text=title))


def marks(page):
    selectors = ("#roc-plot .current", "#pr-plot .current", "#histogram-plot .called")
    return [page.locator(selector).get_attribute("style") for selector in selectors]


def test_the_slider_moves_everything_with_exact_counts(page):
    open_example(page, "Breast cancer")
    expect(page.locator("#data-tables")).to_contain_text("radius vs texture")
    before, balanced = marks(page), page.get_by_role("button", name="Balanced")
    expect(balanced).to_have_attribute("aria-pressed", "true")
    page.locator("#threshold-slider").press("PageDown")
    expect(balanced).to_have_attribute("aria-pressed", "false")
    expect(page.get_by_label("Exact threshold")).not_to_have_value("15.05")
    rows = pd.read_csv(EXAMPLES["breast-cancer"].path)
    threshold = page.get_by_label("Exact threshold").input_value()
    called = rows.malignant[rows.radius >= float(threshold)].value_counts()
    assert [page.inner_text(cell) for cell in ("#tp", "#fp")] == [f"{called.yes}", f"{called.no}"]
    assert all(now != then for now, then in zip(marks(page), before, strict=True))
    expect(page.locator("#command")).to_contain_text(f"--threshold radius={threshold}")


def test_prevalence_moves_precision_but_not_the_roc_curve(page):
    open_example(page, "Breast cancer")
    page.get_by_role("button", name="Screening").click()
    expect(page.locator("#command")).to_contain_text("--min-sensitivity radius=0.95")
    before, caption = marks(page), page.inner_text("#pr-caption")
    page.get_by_label("Exact prevalence").fill("1%")
    expect(page.locator("#pr-caption")).not_to_have_text(caption)
    assert [now == then for now, then in zip(marks(page), before, strict=True)] == [1, 0, 1]


def test_choices_from_the_preview(page):
    open_text(page, "state;value\nill;1\nill;3\nwell;2\nwell;4\n")
    expect(page.locator("#data-prompt")).to_contain_text("Choose the positive class")
    page.get_by_label("Positive class", exact=True).select_option(label="ill")
    expect(auc(page)).to_have_text("0.2500")
    page.get_by_label("Direction of value").select_option("lower")
    expect(auc(page)).to_have_text("0.7500")


def test_a_pasted_table(page):
    page.get_by_role("tab", name="Data").click()
    page.get_by_label("Or paste a table").fill("y\ts\n0\t1\n0\t3\n1\t2\n1\t4")
    page.get_by_role("button", name="Use this table").click()
    expect(auc(page)).to_have_text("0.7500")


def test_a_faulty_cell_is_named(page):
    open_text(page, "y,score\n0,1\n0,3\n1,<2\n1,4\n0,1.5\n1,7\n")
    expect(page.locator("#data-problem")).to_contain_text(re.compile(r"[Rr]ow 4.*<2"))


def test_names_stay_text(page):
    name = "<img src=x onerror=alert(1)>"
    open_text(page, f"y,{name}\n0,1\n0,3\n1,2\n1,4\n")
    expect(page.locator("#data-account")).to_contain_text(name)
    expect(page.locator("#condition")).to_contain_text(name)
    assert page.locator("main img[src=x]").count() == 0


def test_groups_and_the_report_download(page):
    open_example(page, "Loans")
    expect(table(page, "by segment").locator("tbody th")).to_have_text(
        ["business", "card", "mortgage"]
    )
    with page.expect_download() as download:
        page.get_by_role("button", name="Report as HTML").click()
    assert auc(page).inner_text() in download.value.path().read_text("utf-8")


@pytest.mark.parametrize("title", ["Wine", "Loans"])
def test_fits_a_phone_and_every_control_has_a_name(open_page, title):
    page = open_page(width=360, color_scheme="dark")
    open_example(page, title)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    unnamed = r"- (textbox|combobox|slider|checkbox|button|img)(:|$| \[)"
    assert not re.findall(unnamed, page.locator("main").aria_snapshot(), re.MULTILINE)


def test_a_stopped_server_is_announced_and_the_page_recovers(open_page, start_server):
    with start_server() as address:
        page = open_page(address)
        open_example(page, "Loans")
    page.get_by_label("Direction of score").select_option("higher")
    expect(page.locator("#connection")).to_contain_text("server has stopped")
    with start_server(int(address.rstrip("/").rpartition(":")[2])):
        expect(auc(page)).to_have_text("0.2803")
        expect(page.locator("#connection")).to_be_empty()


def test_points_in_percent_leave_the_target_where_it_was(page):
    open_text(page, "Sensitivity (%),Specificity (%)\n60,90\n90,50\n")
    expect(page.locator("#points-headline .value").first).to_have_text("0.8050")
    expect(page.locator("#target-where")).to_have_text("FPR 0.12, TPR 0.72")


def test_grades_with_totals(page):
    open_text(page, "grade,obligors,defaults\n1,10,1\n2,10,9\n")
    expect(auc(page)).to_have_text("0.9000")
    expect(page.get_by_label("Count of all cases")).to_be_visible()
    expect(page.get_by_label("Count of all cases")).to_have_value("obligors")


def test_the_group_table_and_the_figure_follow_the_threshold(page):
    open_example(page, "Loans")
    expect(page.locator("#command")).to_contain_text("rocline example loans")
    page.get_by_label("Exact threshold").fill("520")
    rows = pd.read_csv(EXAMPLES["loans"].path).query("segment == 'card' and default == 1")
    card = table(page, "by segment").locator("tr", has_text="card")
    expect(card).to_contain_text(f"{(rows.score <= 520).mean():.1%}")
    picture = page.locator("#first-figure img")
    picture.scroll_into_view_if_needed()
    expect(picture).not_to_have_attribute("aria-busy", "true")
    with page.expect_download() as download:
        page.get_by_role("button", name="Figure roc as SVG").click()
    assert "≤ 520" in download.value.path().read_text("utf-8")


def test_rules_survive_a_switch_of_score_and_a_reload(page):
    open_example(page, "Breast cancer")
    page.get_by_label("Exact threshold").fill("14")
    page.get_by_label("Curve to explore").select_option("texture")
    page.get_by_role("button", name="Screening").click()
    page.get_by_label("Curve to explore").select_option("radius")
    expect(page.get_by_label("Exact threshold")).to_have_value("14")
    page.reload()
    expect(page.locator("#condition")).to_contain_text("radius ≥ 14")
    expect(page.locator("#command")).to_contain_text("radius=14 --min-sensitivity texture=0.95")


def test_back_finds_the_file_and_its_choices(page, address):
    open_text(page, "state;value\nill;1\nill;3\nwell;2\nwell;4\n")
    page.get_by_label("Positive class", exact=True).select_option(label="well")
    expect(auc(page)).to_have_text("0.7500")
    page.goto(f"{address}favicon.svg")
    page.go_back()
    expect(auc(page)).to_have_text("0.7500")


def test_any_option_can_be_found_and_a_remedy_is_one_click(page):
    open_example(page, "Loans")
    control(page, "Folds").select_option("month")
    expect(table(page, "by fold")).to_contain_text("2025-03")
    page.get_by_role("button", name="Change file").click()
    content = "y;größe\n0;1\n0;3\n1;2\n1;4\n".encode("cp1252")
    page.set_input_files("#file", {"name": "w.csv", "mimeType": "text/csv", "buffer": content})
    page.locator("#data-problem").get_by_role("button", name=re.compile("Encoding")).first.click()
    expect(auc(page)).to_have_text("0.7500")


def test_an_empty_sheet_shows_no_other_sheets_results(page, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"y": [0, 0, 1, 1], "s": [1, 3, 2, 4]}).to_excel(book, index=False)
        pd.DataFrame().to_excel(book, sheet_name="Empty")
    page.get_by_role("tab", name="Data").click()
    page.set_input_files("#file", tmp_path / "book.xlsx")
    expect(auc(page)).to_have_text("0.7500")
    page.get_by_label("Sheet", exact=True).select_option("Empty")
    expect(page.locator("#data-problem")).not_to_be_empty()
    expect(page.locator("#data-results")).to_be_hidden()
    page.get_by_label("Sheet", exact=True).select_option("Sheet1")
    expect(auc(page)).to_have_text("0.7500")


def test_a_file_dropped_while_the_server_is_down_opens_later(open_page, start_server):
    with start_server() as address:
        page = open_page(address)
        expect(page.locator("#examples button").first).to_be_attached()
    open_text(page, "y,s\n0,1\n0,3\n1,2\n1,4\n")
    expect(page.locator("#data-prompt")).to_contain_text("once the server is back")
    with start_server(int(address.rstrip("/").rpartition(":")[2])):
        expect(auc(page)).to_have_text("0.7500")


def test_grades_are_ordered_by_a_click_that_names_the_risky_end(page):
    open_text(page, "default,rating\n0,AAA\n0,AA\n1,AA\n0,B\n1,B\n1,C\n")
    page.locator("#scores").get_by_role("checkbox", name="rating").check()
    page.get_by_role("button", name="As in the rows: AAA, AA, B, C (C most likely").click()
    expect(auc(page)).to_have_text("0.7778")
    expect(page.locator("#data-account")).to_contain_text("C is the most likely")


def test_some_classes_against_others(page):
    open_text(page, "stage,s\nnone,1\nnone,3\nmild,2\nsevere,4\nunclear,0\n")
    page.get_by_label("Label what really").select_option("stage")
    page.locator("#scores").get_by_role("checkbox").last.check()
    page.get_by_label("Positive class", exact=True).select_option(label="Some against others")
    for name, part in {"none": "negative", "mild": "positive", "severe": "positive"}.items():
        page.get_by_label(f"Part of class {name}").select_option(part)
    expect(auc(page)).to_have_text("0.7500")


def test_ratings_that_are_mostly_numbers_can_be_ordered(page):
    open_text(page, "y,score\n0,1\n0,2\n0,4a\n1,3\n1,4b\n1,5\n")
    expect(page.locator("#data-problem")).to_contain_text("'4a'")
    enter(page.get_by_label("Order of ratings"), "1, 2, 3, 4a, 4b, 5")
    expect(auc(page)).to_have_text("0.8889")


def test_follow_up_with_events_in_words_needs_no_label(page):
    rows = pd.read_csv(EXAMPLES["follow-up"].path)
    codes = rows.status.map({0: "alive", 1: "relapse", 2: "died"})
    open_text(page, rows.assign(status=codes).to_csv(index=False))
    control(page, "Time").select_option("months")
    control(page, "Event").select_option("status")
    page.locator("#scores").get_by_role("checkbox", name="marker").check()
    remedy(page, "Clear “Label”")
    remedy(page, "Use “Positive class: relapse”")
    enter(control(page, "Censored"), "alive")
    enter(control(page, "Horizons"), "12")
    enter(control(page, "Prevalence").first, "20%")
    expect(page.locator("#command")).to_contain_text("--prevalence 0.2")
    expected = rocline.survival(rows.months, rows.status, rows.marker, horizons=[12])
    expect(auc(page)).to_have_text(f"{expected.auc[0]:.4f}")
    expect(page.locator("#label :checked")).to_have_text("Not needed here")
    expect(page.locator("#by")).to_be_hidden()


def test_indicators_go_with_scores_in_the_order_of_ticking(page):
    open_text(page, "a,b,pb,pa\n1,0,.2,.9\n0,1,.8,.1\n1,1,.7,.6\n0,0,.3,.4\n")
    control(page, "Indicators")
    for name in ("b", "a"):
        page.locator("#option-indicators").get_by_role("checkbox", name=name, exact=True).check()
    page.locator("#label").select_option("")
    for name in ("pb", "pa"):
        page.locator("#scores").get_by_role("checkbox", name=name).check()
    expect(page.locator("#command")).to_contain_text("--indicator b --indicator a")
    expect(auc(page)).to_have_text("1.0000")


def test_a_typed_rule_goes_only_when_the_user_says_so(page):
    open_text(page, "y,__proto__,a=b\n0,1,1\n0,3,2\n1,2,3\n1,4,4\n")
    for name in ("__proto__", "a=b"):
        page.locator("#scores").get_by_role("checkbox", name=name).check()
    expect(page.locator("#explored option")).to_have_count(2)
    page.get_by_label("Exact threshold").fill("2.5")
    enter(control(page, "Margin"), "0.1")
    remedy(page, "Clear “Margin”")
    expect(page.locator("#data-results")).to_have_attribute("data-state", "fresh")
    expect(page.locator("#command")).to_contain_text("--threshold __proto__=2.5")

    page.get_by_label("Exact threshold").fill("x")
    enter(control(page, "Confidence level"), "90%")
    remedy(page, "Reset the thresholds")
    expect(page.locator("#command")).to_contain_text(re.compile("--level 0.9$"))

    page.get_by_label("Exact threshold").fill("2.5")
    enter(control(page, "Least precision"), "90%")
    expect(page.locator("#rule")).to_contain_text("90%")
    expect(page.locator("#command")).not_to_contain_text("--threshold")


def test_a_late_refusal_of_half_a_threshold_does_not_hold_the_results_back(page):
    open_text(page, "y,s\n0,-3\n0,-1\n1,-2\n1,4\n")
    expect(page.locator("#point-results")).to_have_attribute("data-state", "fresh")
    page.get_by_label("Exact threshold").evaluate("""(field) => {
      for (field.value of ["-", "-2"]) field.dispatchEvent(new Event("input", { bubbles: true }));
    }""")
    expect(page.locator("#data-headline")).to_contain_text("s >= -2")


def test_a_reload_finds_a_table_that_the_tab_cannot_store(page, client):
    rows = "ill;1\nill;3\nwell;2\nwell;4\n" * 5000
    page.evaluate("sessionStorage.other = 'x'.repeat(5_200_000)")
    open_text(page, f"state;value\n{rows}")
    page.get_by_label("Positive class", exact=True).select_option(label="well")
    expect(auc(page)).to_have_text("0.7500")
    page.reload()
    expect(auc(page)).to_have_text("0.7500")

    held = page.evaluate("JSON.parse(sessionStorage['rocline-data']).upload.held")
    client.post("api/release", json=held)
    page.reload()
    expect(page.locator("#data-problem")).to_contain_text("Open it again")
    open_text(page, f"state;value\n{rows}")
    expect(auc(page)).to_have_text("0.7500")


def test_a_sheet_of_points_is_added_once(page, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"y": [0, 0, 1, 1], "s": [1, 3, 2, 4]}).to_excel(book, index=False)
        points = pd.DataFrame({"FPR": [0.1, 0.5], "TPR": [0.6, 0.9]})
        points.to_excel(book, sheet_name="Points", index=False)
    page.get_by_role("tab", name="Data").click()
    page.set_input_files("#file", tmp_path / "book.xlsx")
    page.get_by_label("Sheet", exact=True).select_option("Points")
    expect(page.locator("#points-headline .value").first).to_have_text("0.8050")
    page.wait_for_url(re.compile("#"))
    page.reload()
    page.get_by_role("tab", name="Data").click()
    expect(page.locator("#data-prompt")).to_contain_text("now in the Points view")
    expect(page.locator("#data-results")).to_be_hidden()
    expect(page.locator("#scenario-list button")).to_have_count(2)


def test_a_refused_paste_stays_to_be_corrected(page):
    page.get_by_role("tab", name="Data").click()
    box = page.get_by_label("Or paste a table")
    box.fill("y,s")
    page.get_by_role("button", name="Use this table").click()
    expect(page.locator("#data-problem")).not_to_be_empty()
    expect(box).to_be_visible()
    expect(box).to_have_value("y,s")
