"""The points view, in a real browser."""

import pytest
from playwright.sync_api import expect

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
    expect(page.locator("#best-figures .value")).to_have_text(["88%", "75%", "0.6300"])
    expect(page.locator("#target-figures .value")).to_have_text(["72%", "88%", "0.6000"])
    expect(page.locator("#verdict")).to_contain_text("on the curve")
    assert place_on_plot(page, ".best") == pytest.approx((0.25, 0.88), abs=0.004)
    assert place_on_plot(page, ".handle") == pytest.approx((0.12, 0.72), abs=0.004)

    page.get_by_text("Show the working").click()
    expect(page.locator("#trapezoids tbody tr")).to_have_count(6)
    expect(page.locator("#trapezoids td").last).to_have_text("0.879200")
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


def test_two_pasted_columns_fill_both_fields(open_page):
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    columns = "Sensitivity\tSpecificity\r\n50%\t90%\r\n80%\t60%\r\n"
    page.get_by_label("True positive rates").click()
    page.evaluate("text => navigator.clipboard.writeText(text)", columns)
    page.keyboard.press("ControlOrMeta+v")
    expect(auc(page)).to_have_text("0.7600")
    expect(page.get_by_label("Specificities")).to_have_value("0.9, 0.6")
    expect(page.get_by_label("True positive rates")).to_have_value("0.5, 0.8")


def test_scenarios_compare_and_come_back_from_their_link(page, open_page):
    name = "<img src=x> & #2"
    page.get_by_role("button", name="Add scenario").click()
    page.keyboard.type(name)
    page.get_by_label("False positive rates").fill("0.5")
    page.get_by_label("True positive rates").fill("0.75")
    row = page.locator("#differences tbody tr").nth(1)
    expect(row).to_contain_text(f"{name}0.6250\N{MINUS SIGN}0.2542")
    page.wait_for_url("**/*tpr=0.75*")

    other = open_page(page.url)
    expect(other.locator("#differences")).to_have_text(page.locator("#differences").text_content())
    expect(other.locator("main img")).to_have_count(0)
    other.get_by_role("button", name="Remove").click()
    expect(auc(other)).to_have_text("0.8792")
    expect(other.locator("#differences")).to_be_hidden()


def test_links_of_format_1_are_read_and_written(open_page, address):
    page = open_page(address + FORMAT_1_LINK)
    expect(page.locator("#differences tbody th")).to_have_text(["Old", "New & improved"])
    expect(auc(page)).to_have_text("0.8000")
    expect(page.locator("#target-figures")).to_contain_text("PPV33.3%")
    page.get_by_role("button", name="Old").click()
    expect(page).to_have_url(address + FORMAT_1_LINK.replace("active=1", "active=0"))


@pytest.mark.parametrize(
    ("link", "message"),
    [
        (FORMAT_1_LINK.replace("format=1", "format=2"), "another version"),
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
