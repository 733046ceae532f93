"""Time the calculator in Chromium, from the user's action to the frame that shows its result.

Then time a shared one while a class types. `--class-only` does just that. All stays on loopback.
"""

from __future__ import annotations

import contextlib
import http.client
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import Browser, Error, Page, sync_playwright

import rocline

from timing import duration

ROWS = 1_000_000
REPEATS = 60
USERS, KEYS_A_SECOND, TYPING_SECONDS = 30, 5, 8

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
FIGURE_STOPWATCH = """() => {
  window.drawn = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("No figure was drawn")), 60000);
    let start;
    addEventListener("change", ({ timeStamp }) => (start = timeStamp), { capture: true });
    const stop = () => setTimeout(() => resolve((performance.now() - start) / 1000));
    const holder = document.querySelector("#first-figure");
    holder.addEventListener("load", () => requestAnimationFrame(stop), { capture: true });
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


def first_results(page: Page, path: Path, auc: float) -> tuple[float, float]:
    """From choosing the file to its AUC, and to its figure, which Python draws afterwards."""
    page.evaluate(FIGURE_STOPWATCH)
    taken = timed(page, "change", "#data-headline", lambda: send(page, path))
    assert page.locator("#data-headline .value").first.inner_text() == f"{auc:.4f}"
    return taken, page.evaluate("drawn")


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


def report(job: str, times: list[float], goal: float | None = None, of_slow: bool = False) -> None:
    """The goal is for the median or, with `of_slow`, for the 95th percentile."""
    median, slow = statistics.median(times), float(np.quantile(times, 0.95))
    verdict = (
        ""
        if goal is None
        else duration(goal) + ", **missed**" * ((slow if of_slow else median) > goal)
    )
    print(f"| {job} | {duration(median)} | {duration(slow)} | {verdict} |", flush=True)


@contextlib.contextmanager
def shared_calculator() -> Iterator[int]:
    """The loopback port of a server that is set up as it would be behind a proxy."""
    flags = ["--port", "0", "--public", "--public-url", "http://127.0.0.1/"]
    command = [sys.executable, "-m", "rocline", "serve", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        try:
            run.stderr.readline()
            yield int(re.search(r"port (\d+)", run.stderr.readline())[1])
        finally:
            run.terminate()


def ask(connection: http.client.HTTPConnection, path: str, body: dict | bytes) -> dict:
    connection.request(
        "POST", f"/api/{path}", body if isinstance(body, bytes) else json.dumps(body)
    )
    response = connection.getresponse()
    assert response.status == 200, response.read()
    return json.loads(response.read())


def typist(port: int, user: int, cases: dict) -> list[float]:
    """Send what the page sends on each key. A key waits from when it was due, however late."""
    connection, rng = (
        http.client.HTTPConnection("127.0.0.1", port, timeout=60),
        np.random.default_rng(user),
    )
    dues = np.sort(rng.uniform(0, TYPING_SECONDS, KEYS_A_SECOND * TYPING_SECONDS))
    times = []
    for due in time.perf_counter() + dues:
        last = int(rng.integers(940, 1000)) / 1000
        scenario = {"fpr": "0.05, 0.12, 0.25, 0.4, 0.65", "tpr": f"0.45, 0.72, 0.88, 0.94, {last}"}
        form = {"scenarios": [scenario | cases], "target_fpr": "0.12", "target_tpr": "0.72"}
        time.sleep(max(due - time.perf_counter(), 0))
        reply = ask(connection, "points", form)
        times.append(time.perf_counter() - due)
        auc = 0.8792 + 0.3 * (last - 0.98)
        assert abs(float(reply["results"]["headline"][0]["value"]) - auc) < 1e-4
    return times


def analyst(port: int, content: bytes, seconds: float) -> None:
    """Load and analyse a large table, again and again."""
    connection, end = (
        http.client.HTTPConnection("127.0.0.1", port, timeout=60),
        time.time() + seconds,
    )
    while True:
        held = ask(connection, "uploads", content)
        ask(connection, "analysis", held | {"choices": {"label": "label", "scores": ["score"]}})
        ask(connection, "release", held)
        if time.time() > end:
            return


def time_a_class(content: bytes) -> None:
    jobs = {
        f"{USERS} users typing {KEYS_A_SECOND} keys a second, from key to reply": ({}, False),
        "The same, with intervals": ({"n_pos": "60", "n_neg": "140"}, False),
        "The same without, while another analyses a million rows": ({}, True),
    }
    with shared_calculator() as port, ThreadPoolExecutor(USERS + 1) as pool:
        analyst(port, content, 0)  # so that the server has finished starting
        for job, (cases, is_loaded) in jobs.items():
            heavy = is_loaded and pool.submit(analyst, port, content, TYPING_SECONDS)
            typists = [pool.submit(typist, port, user, cases) for user in range(USERS)]
            report(job, [taken for each in typists for taken in each.result()], 0.1, of_slow=True)
            if heavy:
                heavy.result()


def main() -> None:
    rng = np.random.default_rng(0)
    labels = rng.random(ROWS) < 0.3
    scores = 1 / (1 + np.exp(-rng.normal(labels * 1.2)))
    auc = rocline.roc_auc(labels, scores)
    print("| Calculator | Median | 95th percentile | Goal |\n|---|--:|--:|--:|")
    content = pl.DataFrame({"label": labels.astype(int), "score": scores}).write_csv().encode()
    time_a_class(content)
    if "--class-only" in sys.argv:
        return
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "million.csv")
        path.write_bytes(content)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        loads = []
        for _ in range(3):
            with calculator(browser) as open_page:
                loads.append(first_results(open_page(), path, auc))
        headlines, figures = map(list, zip(*loads, strict=True))
        report("A million rows of CSV to the AUC, on a new server", headlines, 2)
        report("The same, to the first figure", figures, 2)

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
