"""The points view, in a real browser."""

import pytest
from playwright.sync_api import expect

from rocline.plotting.palette import COLOURS

# Users keep links, so this one must go on working.
FORMAT_1_LINK = (
    "#format=1&name=Old&fpr=0%2C+0.5%2C+1&tpr=0%2C+0.75%2C+1&reads="
    "&name=New+%26+improved&fpr=80&tpr=80&reads=specificity+percent"
    "&target_fpr=20%25&target_tpr=90%25&prevalence=10%25&active=1"
)


def auc(page):
    return page.locator("#points-headline .value").first


def place_on_plot(page, selector):
    """The centre of a mark as (FPR, TPR)."""
    axes = page.locator("#points-plot .area").bounding_box()
    mark = page.locator(f"#points-plot {selector}").bounding_box()
    return (
        (mark["x"] + mark["width"] / 2 - axes["x"]) / axes["width"],
        1 - (mark["y"] + mark["height"] / 2 - axes["y"]) / axes["height"],
    )


def test_opens_on_the_worked_example(page):
    expect(page.locator("#points-headline .value")).to_have_text(["0.8792", "0.7584"])
    expect(page.locator("#cutoff-numbers .value")).to_have_text(["88.0%", "75.0%", "0.6300"])
    expect(page.locator("#target-numbers .value")).to_have_text(["72.0%", "88.0%", "0.6000"])
    expect(page.locator("#verdict")).to_contain_text("on the curve")
    assert place_on_plot(page, ".cutoff") == pytest.approx((0.25, 0.88), abs=0.004)
    assert place_on_plot(page, ".handle") == pytest.approx((0.12, 0.72), abs=0.004)

    page.get_by_text("Show the working").click()
    trapezoids = page.get_by_role("group", name="Trapezoids")
    expect(trapezoids.locator("tbody tr")).to_have_count(6)
    expect(trapezoids.locator("td").last).to_have_text("0.879200")
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").click()
    assert "AUC 0.879" in download.value.path().read_text(encoding="utf-8")


def test_half_typed_input_is_explained_and_results_go_stale(page):
    rates = page.get_by_label("False positive rates")
    rates.fill("0, 0.5")
    expect(page.locator("#fpr-problem")).to_contain_text("FPR has 2 values but TPR has 7")
    expect(rates).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_text("Out of date")).to_be_visible()
    expect(auc(page)).to_have_text("0.8792")

    page.get_by_label("True positive rates").fill("0, 0.7")
    page.keyboard.type("5")
    expect(auc(page)).to_have_text("0.6250")
    expect(page.get_by_text("Out of date")).to_be_hidden()
    expect(page.locator("#fpr-problem")).to_be_hidden()


def test_the_target_moves_by_mouse_and_by_keyboard(page):
    axes = page.locator("#points-plot .area").bounding_box()
    page.locator(".handle").hover()
    page.mouse.down()
    page.mouse.move(axes["x"] + 0.5 * axes["width"], axes["y"] + 0.4 * axes["height"], steps=5)
    page.mouse.up()
    expect(page.get_by_label("Target FPR")).to_have_value("0.5")
    expect(page.get_by_label("Target TPR")).to_have_value("0.6")
    expect(page.locator("#verdict")).to_contain_text("0.356 below the curve")

    for key in ("ArrowUp", "ArrowUp", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator("#target-where")).to_have_text("FPR 0.45, TPR 0.62")


@pytest.fixture
def clipped(open_page):
    """A page that may use the clipboard."""
    return open_page(permissions=["clipboard-read", "clipboard-write"])


def paste(page, label, text):
    page.get_by_label(label).click()
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+v")


def test_a_paste_shows_its_guess_which_can_be_changed_and_undone(clipped):
    page = clipped
    paste(page, "False positive rates", "7\t90\t60 (51-69)\r\n3\t60*\t80 (72-86)\r\n")
    expect(page.locator("#last-change")).to_contain_text("check this guess")
    expect(page.get_by_label("Column 2")).to_have_value("tpr")
    expect(page.get_by_label("Specificities")).to_have_value("60%, 80%")

    page.get_by_label("Column 2").select_option("specificity")
    expect(page.get_by_label("Column 3")).to_have_value("tpr")
    expect(page.get_by_label("Specificities")).to_have_value("90%, 60%")
    expect(page.locator("#cutoff-where")).to_have_text("cutoff 7 (FPR 0.1, TPR 0.6)")
    expect(auc(page)).to_have_text("0.7800")

    page.get_by_role("button", name="Undo").click()
    expect(auc(page)).to_have_text("0.8792")
    expect(page.get_by_label("False positive rates")).to_be_visible()
    expect(page.locator("#cutoffs")).to_have_value("")


def test_columns_pasted_one_by_one_go_where_their_headers_say(clipped):
    page = clipped
    paste(page, "False positive rates", "Sensitivity (%)\n50,0\n80,0\n")
    expect(page.get_by_label("True positive rates")).to_have_value("50.0%, 80.0%")
    paste(page, "True positive rates", "Specificity (%)\n90\n60\n")
    expect(auc(page)).to_have_text("0.7600")


def test_a_remedy_is_one_click_away(page):
    page.get_by_label("False positive rates").fill("10 40")
    page.get_by_label("True positive rates").fill("50 80")
    page.get_by_role("button", name="Read as percentages").click()
    expect(auc(page)).to_have_text("0.7600")
    expect(page.get_by_label("Values are percentages")).to_be_checked()
    expect(page.get_by_label("Target FPR")).to_have_value("12%")
    expect(page.locator("#points-plot .added:visible")).to_have_count(2)


def test_messages_are_in_sight_on_a_phone(open_page):
    page = open_page(width=380)
    page.get_by_label("True positive rates").fill("x")
    expect(page.locator("#tpr-problem")).to_be_in_viewport()
    page.get_by_role("button", name="XLSX").click()
    expect(page.get_by_text("Nothing was saved")).to_be_in_viewport()
    expect(page.get_by_text("Out of date")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_two_papers_get_a_test_that_is_copied_saved_and_linked(clipped, open_page):
    page = clipped
    for field, text in {"#n_pos": "50", "#n_neg": "80"}.items():
        page.fill(field, text)
    expect(page.locator("#points-headline")).to_contain_text("95% CI 0.8")
    page.get_by_role("button", name="Add scenario").click()
    expect(page.locator("#comparison")).to_contain_text("negatives behind Curve 2")
    for field, text in {"#fpr": "0.3", "#tpr": "0.6", "#n_pos": "70", "#n_neg": "99"}.items():
        page.fill(field, text)
    expect(page.locator("#comparison")).to_contain_text("120 positives and 179 negatives")
    test = page.locator("#comparison tbody").last.locator("th, td").all_text_contents()

    page.get_by_role("button", name="Copy", exact=True).click()
    expect(page.locator("#copy-numbers")).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "\t".join(test) in copied.replace("\N{MINUS SIGN}", "-")
    with page.expect_download() as download:
        page.get_by_role("button", name="HTML").click()
    assert test[-1] in download.value.path().read_text(encoding="utf-8")
    page.wait_for_url("**/#format=2*n_neg=99*")
    expect(open_page(page.url).locator("#comparison")).to_contain_text(test[-1])


def test_a_scenario_has_the_colour_of_the_saved_figure(page):
    page.get_by_role("button", name="Add scenario").click()
    red, green, blue = bytes.fromhex(COLOURS[1][1:])
    expect(auc(page)).to_have_css("color", f"rgb({red}, {green}, {blue})")


def test_scenarios_compare_and_come_back_from_their_link(page, open_page):
    name = "<img src=x> & #2"
    page.get_by_role("button", name="Add scenario").click()
    page.keyboard.type(name)
    page.get_by_label("False positive rates").fill("0.5")
    page.get_by_label("True positive rates").fill("0.75")
    row = page.locator("#comparison tbody tr").nth(1)
    expect(row).to_contain_text(f"{name}0.6250\N{MINUS SIGN}0.2542")
    page.wait_for_url("**/*tpr=0.75*")

    other = open_page(page.url)
    expect(other.locator("#comparison")).to_have_text(page.locator("#comparison").text_content())
    expect(other.locator("main img")).to_have_count(0)
    other.get_by_role("button", name="Remove").click()
    expect(auc(other)).to_have_text("0.8792")
    expect(other.locator("#comparison")).to_be_hidden()
    other.get_by_role("button", name="Undo").click()
    expect(other.get_by_label("Scenario name")).to_have_value(name)
    expect(auc(other)).to_have_text("0.6250")


def test_links_of_format_1_are_read_and_written(open_page, address):
    page = open_page(address + FORMAT_1_LINK)
    expect(page.locator("#comparison tbody th")).to_have_text(["Old", "New & improved"])
    expect(auc(page)).to_have_text("0.8000")
    expect(page.locator("#target-numbers")).to_contain_text("PPV33.3%")
    page.get_by_role("button", name="Old").click()
    expect(page).to_have_url(address + FORMAT_1_LINK.replace("active=1", "active=0"))


@pytest.mark.parametrize(
    ("link", "message"),
    [
        (FORMAT_1_LINK.replace("format=1", "format=3"), "another version"),
        (FORMAT_1_LINK[:70], "incomplete"),
    ],
)
def test_a_link_that_cannot_be_read_says_so(open_page, address, link, message):
    page = open_page(address + link)
    expect(page.locator("#link-problem")).to_contain_text(message)
    expect(auc(page)).to_have_text("0.8792")


def test_a_slow_reply_never_overwrites_a_newer_one(page):
    held = []
    page.route("**/api/points", lambda route: route.continue_() if held else held.append(route))
    rates = page.get_by_label("True positive rates")
    rates.fill("0, 0.05, 0.12, 0.25, 0.40, 0.65, 1")
    expect(page.get_by_text("Working…")).to_be_visible()
    rates.fill("1, 1, 1, 1, 1, 1, 1")
    expect(auc(page)).to_have_text("1.0000")

    with page.expect_request_finished():
        held[0].continue_()
    page.wait_for_timeout(150)
    assert auc(page).text_content() == "1.0000"
