"""Under the mouse: Fitline's pages beside a plain Streamlit app and a bare slider, in one Chromium."""

import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, Locator, Page

from .driving import ROOT, Server, chromium, serve, settle, streamlit_run, upload, visit
from .harness import Line, at_most, case

PAGES = (
    "simple multiple polynomial categorical mle gradient_descent bias_variance regularization "
    "logistic predict"
)
_PRESSES, _ROUNDS = 11, 3


def baseline(name: str) -> AbstractContextManager[Server]:
    """With Streamlit's defaults, apart from staying on loopback."""
    script = ROOT / "benchmarks" / "baselines" / f"{name}_app.py"
    quiet = ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
    return serve([*streamlit_run(script), *quiet], script.parent)


@contextmanager
def tab(browser: Browser, url: str) -> Iterator[Page]:
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.add_init_script(path=ROOT / "benchmarks" / "repaints.js")
        page.set_default_timeout(120_000)
        page.goto(url)
        first_slider(page).wait_for(state="attached")
        settle(page, 700)
        yield page


def first_slider(page: Page) -> Locator:
    return page.locator("[data-testid=stMain]").get_by_role("slider").first


def key_to_repaint(page: Page) -> float:
    """The median milliseconds from an arrow key to the last repaint that it causes. No value repeats."""
    first_slider(page).focus()
    times = []
    for _ in range(_PRESSES):
        page.keyboard.press("ArrowRight")
        time.sleep(0.3)  # asking the page anything now would slow what is being timed
        page.wait_for_function("repaints.at(-1) > presses.at(-1)", polling=250)
        settle(page, 100)
        times.append(page.evaluate("repaints.at(-1) - presses.at(-1)"))
    return float(statistics.median(times))


def baseline_repaint(browser: Browser, name: str, rows: int = 200) -> float:
    with baseline(name) as server, tab(browser, f"{server.url}/?rows={rows}") as page:
        return key_to_repaint(page)


def faster(job: str, ours: float, plain: float, target: float) -> Line:
    text = f"{job}: {plain / ours:.1f}× the plain app, target {target:g}× ({ours:.0f} against {plain:.0f} ms)"
    return Line(text, plain / ours >= target)


@case
def sliders_on_samples() -> Iterator[Line]:
    """In rounds, so that a busy minute does not fall on one contender alone."""
    repaints, rates = defaultdict(list), defaultdict(list)
    with chromium() as browser:
        for _ in range(_ROUNDS):
            for name in ("plain", "bare"):
                repaints[name].append(baseline_repaint(browser, name))
            with serve() as server:
                for address in PAGES.split():
                    with tab(browser, f"{server.url}/{address}") as page:
                        repaints[address].append(key_to_repaint(page))
                        rates[address].append(first_slider(page).evaluate("range => sweep(range, 3)"))
    plain, bare = (statistics.median(repaints[name]) for name in ("plain", "bare"))
    for address in PAGES.split():
        ours, rate = statistics.median(repaints[address]), statistics.median(rates[address])
        yield faster(address, ours, plain, 3)
        yield at_most(f"{address}, in bare sliders", ours / bare, 2, f"{bare:.0f} ms")
        yield Line(f"{address}, dragged: {rate:.0f} repaints a second, target 15", rate >= 15)


def write_table(path: Path, rows: int, seed: int = 0) -> Path:
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        random.normal(10, 3, (rows, 4)).round(3), columns=["size", "age", "distance", "rating"]
    )
    frame["region"] = random.choice(["north", "south", "east", "west"], rows)
    signal = frame["size"] + 0.02 * frame["size"] ** 2 - 0.5 * frame.age + (frame.region == "north")
    frame["sold"] = np.where(signal + 2 * random.logistic(size=rows) > 7, "yes", "no")
    frame.assign(price=(signal + random.normal(0, 2, rows)).round(3)).to_csv(path, index=False)
    return path


@case
def sliders_on_a_million_rows() -> Iterator[Line]:
    with chromium() as browser, serve() as server, tempfile.TemporaryDirectory() as folder:
        plain = baseline_repaint(browser, "plain", 1_000_000)
        path = write_table(Path(folder, "million.csv"), 1_000_000)
        with tab(browser, server.url) as page:
            start = time.perf_counter()
            upload(page, path)
            yield Line(f"upload of {path.stat().st_size / 1e6:.0f} MB: {time.perf_counter() - start:.1f} s")
            for address in ("data", *PAGES.split(), "compare", "report"):
                start = time.perf_counter()
                visit(page, address)
                yield Line(f"{address}, first opened: {time.perf_counter() - start - 0.3:.1f} s")
                if address in PAGES.split():
                    yield faster(address, key_to_repaint(page), plain, 8)


@case
def start_to_first_chart() -> Iterator[Line]:
    def seconds(browser: Browser, server: AbstractContextManager[Server], address: str) -> float:
        with browser.new_page() as page:
            start = time.perf_counter()
            with server as started:
                page.goto(f"{started.url}/{address}")
                page.locator("[data-testid=stVegaLiteChart] .marks").first.wait_for()
                return time.perf_counter() - start

    with chromium() as browser:
        rounds = [
            (seconds(browser, serve(), "polynomial"), seconds(browser, baseline("plain"), ""))
            for _ in range(5)
        ]
    ours, plain = np.median(rounds, axis=0)
    yield faster("start of the server to the first chart", 1000 * ours, 1000 * plain, 1)


@case
def server_memory() -> Iterator[Line]:
    """The first half of each job warms the caches; growth is measured over the second."""
    with chromium() as browser, serve() as server, tempfile.TemporaryDirectory() as folder:

        def megabytes() -> float:
            return float(psutil.Process(server.pid).memory_info().rss / 1e6)

        with tab(browser, f"{server.url}/regularization") as page:
            sizes = []
            for moves in (1000, 2000):
                while page.evaluate("chartFrames") < moves:
                    first_slider(page).evaluate("range => sweep(range, 3)")
                sizes.append(megabytes())
            yield at_most(
                "MB gained from 1,000 to 2,000 slider moves", sizes[1] - sizes[0], 10, f"{sizes[1]:.0f} MB"
            )
            visit(page, "multiple")
            sizes = []
            for number in range(20):
                upload(page, write_table(Path(folder, f"table{number}.csv"), 200_000, number))
                sizes.append(megabytes())
            yield at_most(
                "MB gained from 10 to 20 uploads of 9 MB",
                max(sizes[10:]) - max(sizes[:10]),
                30,
                f"{sizes[-1]:.0f} MB",
            )


@case
def memory_after_users_leave() -> Iterator[Line]:
    """With Streamlit's wait for a closed tab cut from two minutes to two seconds."""
    with (
        chromium() as browser,
        serve(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="2") as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        memory, path = psutil.Process(server.pid).memory_info, write_table(Path(folder, "table.csv"), 200_000)
        sizes = []
        for users in (1, 10):  # the first one's run loads the libraries
            with ExitStack() as tabs:
                for _ in range(users):
                    upload(tabs.enter_context(tab(browser, f"{server.url}/multiple")), path)
                busy = memory().rss / 1e6
            time.sleep(12)
            sizes.append(memory().rss / 1e6)
        detail = f"{sizes[0]:.0f} MB before, {busy:.0f} MB with them, {sizes[1]:.0f} MB after"
        yield at_most("MB still held after 10 users of a 9 MB file left", sizes[1] - sizes[0], 50, detail)
