"""The main paths through the calculator in the system's Firefox, which Playwright cannot drive."""

import shutil
import socket

import pytest
from marionette_driver import Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

import support

TOKEN = "a-token-for-the-tests"


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def open(self, link):
        self.driver.navigate("about:blank")
        self.driver.navigate(link)

    def until(self, condition, message=""):
        changing = (NoSuchElementException, StaleElementException)
        return Wait(self.driver, 30, ignored_exceptions=changing).until(condition, message=message)

    def __getitem__(self, selector):
        return self.until(lambda driver: driver.find_element("css selector", selector), selector)

    def shows(self, selector, text):
        self.until(lambda _: text in self[selector].text, f"{selector} lacks {text}")

    def fill(self, selector, *keys):
        self[selector].clear()
        self[selector].send_keys(*keys)

    def saved(self, name):
        self[f'[data-file="{name}"]'].click()
        path = self.downloads / name
        return self.until(lambda _: path.exists() and path.read_bytes(), name)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    support.require(program, "Firefox is not on PATH")
    folder = tmp_path_factory.mktemp("firefox")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    driver = Marionette(
        bin=program,
        app="fxdesktop",
        port=port,
        headless=True,
        workspace=str(folder),
        gecko_log=str(folder / "gecko.log"),
        prefs={"browser.download.folderList": 2, "browser.download.dir": str(folder)},
    )
    driver.start_session({"strictFileInteractability": False})
    driver.set_window_rect(width=1360, height=1000)
    yield Page(driver, folder)
    driver.cleanup()


def test_typing_dragging_and_saving(firefox, address):
    firefox.open(address)
    firefox.shows("#points-headline", "0.8792")
    firefox.fill("#fpr", "0, 0.5")
    firefox.shows("#fpr-problem", "FPR has 2 values but TPR has 7")
    firefox.fill("#tpr", "0, 0.75")
    firefox.shows("#points-headline", "0.6250")

    mouse = firefox.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(0, 0, origin=firefox["#points-plot .handle"]).pointer_down()
    mouse.pointer_move(0, 0, origin=firefox["#points-plot canvas"]).pointer_up().perform()
    firefox.shows("#verdict", "below the curve")
    assert b"AUC 0.625" in firefox.saved("roc.svg")


def test_a_table_is_pasted_saved_and_undone(firefox, address):
    firefox.open(address)
    table = "Cutoff\tSe (%)\tSp (%)\n7\t60\t90\n3\t80\t60"
    firefox.driver.execute_script("document.getElementById('tpr').value = arguments[0]", [table])
    firefox["#tpr"].send_keys(Keys.CONTROL, "ac")
    firefox.open(address)
    firefox["#fpr"].send_keys(Keys.CONTROL, "v")
    firefox.shows("#cutoff-where", "cutoff 7")
    assert b"AUC,0.7800" in firefox.saved("points.csv")
    firefox["#undo"].click()
    firefox.shows("#points-headline", "0.8792")


def test_a_link_survives_signing_in(firefox, start_server):
    with start_server(token=TOKEN) as address:
        firefox.open(f"{address}#format=1&name=A&fpr=80&tpr=80&reads=specificity+percent&active=0")
        firefox.fill("#token", TOKEN, Keys.ENTER)
        firefox.shows("#points-headline", "0.8000")
        assert TOKEN not in firefox.driver.get_url()


def test_a_file_is_analysed_and_reported(firefox, address, tmp_path):
    (tmp_path / "cases.csv").write_text("label,score\n0,1\n0,3\n1,2\n1,4\n")
    firefox.open(address)
    firefox["#data-tab"].click()
    firefox["#file"].send_keys(str(tmp_path / "cases.csv"))
    firefox.shows("#data-headline", "0.7500")
    firefox.shows("#tp", "1")
    firefox.fill('[name="threshold"]', "2")
    firefox.shows("#tp", "2")
    assert b"0.7500" in firefox.saved("report.html")
