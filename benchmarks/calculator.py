"""Time the calculator in Chromium, from the user's action to the frame that shows its result."""

from __future__ import annotations

import contextlib
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import Browser, Error, Page, sync_playwright

import rocline

from timing import duration

ROWS = 1_000_000
REPEATS = 60

# Resolves after the first frame that follows a change within `selector`.
STOPWATCH = """([event, selector]) => {
  window.lap = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`${selector} did not change`)), 30000);
    let start;
    addEventListener(event, ({ timeStamp }) => (start = timeStamp), { once: true, capture: true });
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
    });
    observer.observe(document.querySelector(selector), { childList: true, subtree: true });
  });
}"""


@contextlib.contextmanager
def calculator(browser: Browser) -> Iterator[Callable[[], Page]]:
    """A newly started server, and a function that opens a page on it."""
    code = "from rocline.app.web.server import serve; serve(port=0, open_browser=False)"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as run:
        address = re.search(r"http://\S+", run.stderr.readline())[0]

        def open_page() -> Page:
            page = browser.new_page(viewport={"width": 1360, "height": 900})
            page.goto(address)
            page.wait_for_selector("#points-results[data-state=fresh]")
            return page

        try:
            yield open_page
        finally:
            for context in browser.contexts:
                context.close()
            run.terminate()


def timed(page: Page, event: str, selector: str, act: Callable[[], object]) -> float:
    page.evaluate(STOPWATCH, [event, selector])
    act()
    try:
        return page.evaluate("lap")
    except Error:
        raise SystemExit(f"No result. The page says:\n{page.inner_text('main')}") from None


def key_time(page: Page, key: str, selector: str) -> float:
    return timed(page, "keydown", selector, lambda: page.keyboard.press(key))


def keystrokes(page: Page, go_on: Callable[[int], bool]) -> list[float]:
    """Add a digit to the last TPR and take it away again, for as long as `go_on` says."""
    page.get_by_label("True positive rates").fill("0, 0.45, 0.72, 0.88, 0.94, 0.98, 0.99")
    page.wait_for_timeout(200)
    times: list[float] = []
    while go_on(len(times)):
        times += [key_time(page, key, "#points-headline") for key in ("7", "Backspace")]
    return times


def send(page: Page, path: Path) -> None:
    page.get_by_role("tab", name="Data").click()
    page.set_input_files("#file", path)


def first_plot(page: Page, path: Path, auc: float) -> float:
    taken = timed(page, "change", "#data-headline", lambda: send(page, path))
    assert page.locator("#data-headline .value").first.inner_text() == f"{auc:.4f}"
    return taken


def slides(page: Page, labels: np.ndarray, scores: np.ndarray) -> list[float]:
    """Move the threshold, and check every confusion matrix against the rows."""
    page.wait_for_selector("#point-results[data-state=fresh]")
    page.focus("#threshold-slider")
    times = []
    for key in ["PageUp", "ArrowLeft", "PageDown", "ArrowLeft"] * (REPEATS // 4):
        times.append(key_time(page, key, "#tp"))
        called = scores >= float(page.get_by_label("Exact threshold").input_value())
        for cell, rows in (("#tp", labels), ("#fp", ~labels)):
            assert page.inner_text(cell) == f"{np.count_nonzero(called & rows):,}"
    return times


def report(job: str, times: list[float], goal: float | None = None) -> None:
    median, slow = statistics.median(times), np.quantile(times, 0.95)
    verdict = "" if goal is None else duration(goal) + ", **missed**" * (median > goal)
    print(f"| {job} | {duration(median)} | {duration(slow)} | {verdict} |", flush=True)


def main() -> None:
    rng = np.random.default_rng(0)
    labels = rng.random(ROWS) < 0.3
    scores = 1 / (1 + np.exp(-rng.normal(labels * 1.2)))
    auc = rocline.roc_auc(labels, scores)
    print("| Calculator | Median | 95th percentile | Goal |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "million.csv")
        pl.DataFrame({"label": labels.astype(int), "score": scores}).write_csv(path)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        loads = []
        for _ in range(3):
            with calculator(browser) as open_page:
                loads.append(first_plot(open_page(), path, auc))
        report("A million rows of CSV to the first plot, on a new server", loads, 2)

        with calculator(browser) as open_page:
            typing, loading = open_page(), open_page()
            report("Keystroke to redraw", keystrokes(typing, lambda done: done < REPEATS), 0.05)
            send(loading, path)
            explorer = loading.locator("#point-results")
            times = keystrokes(typing, lambda done: not done or explorer.is_hidden())
            report("The same, while another page loads a million rows", times)
            report("Threshold slider on a million rows", slides(loading, labels, scores), 0.05)
            loading.focus("#prevalence-slider")
            keys = ["ArrowLeft", "ArrowRight"] * (REPEATS // 2)
            times = [key_time(loading, key, "#pr-caption") for key in keys]
            report("Prevalence slider on a million rows", times, 0.05)


if __name__ == "__main__":
    main()
