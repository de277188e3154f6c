"""Long work: how long it goes without a word, and how soon it ends when the user has had enough."""

import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import psutil
from playwright.sync_api import Page

from core.progress import watching

from .browser import tab, write_table
from .driving import chromium, serve, settle, upload, visit
from .harness import Line, at_most, case
from .tables import MILLION
from .work import jobs

_WINDOW_SECONDS, _IDLE_SHARE = 0.15, 0.2


def silence_of(job: Callable[[], object]) -> tuple[float, float]:
    """The longest time between two points at which it could be stopped, and its whole time."""
    moments = [time.perf_counter()]
    with watching(lambda _: moments.append(time.perf_counter())):
        job()
    moments.append(time.perf_counter())
    return max(b - a for a, b in pairwise(moments)), moments[-1] - moments[0]


@case
def longest_silence() -> Iterator[Line]:
    for name, job in jobs(5 * MILLION).items():
        silence, whole = silence_of(job)
        yield at_most(f"{name}, at 5M rows", silence, 1, f"seconds, of {whole:.1f} in all")


def seconds_until_idle(server: psutil.Process) -> float:
    def used() -> float:
        return float(sum(sum(each.cpu_times()[:2]) for each in (server, *server.children(recursive=True))))

    start = time.perf_counter()
    while True:
        began, before = time.perf_counter(), used()
        time.sleep(_WINDOW_SECONDS)
        if used() - before < _IDLE_SHARE * _WINDOW_SECONDS:
            return round(began - start, 2)


@case
def stopping() -> Iterator[Line]:
    """From the click until the server is at rest, which takes in drawing the next page."""
    leaving: dict[str, Callable[[Page], object]] = {
        "Stop": lambda page: page.get_by_role("button", name="Stop", exact=True).click(),
        "another page": lambda page: page.locator(".st-key-navigation a").first.click(),
        "closing the tab": lambda page: page.close(),
    }
    with chromium() as browser, serve() as server, tempfile.TemporaryDirectory() as folder:
        long = write_table(Path(folder, "long.csv"), 8 * MILLION)

        def importing(page: Page) -> None:
            page.locator("input[type=file]").first.set_input_files(long)

        def reporting(page: Page) -> None:
            upload(page, long)
            page.locator(".st-key-navigation a[href$='report']").click()

        for job, begin in (("an import of 8M rows", importing), ("its report", reporting)):
            for way, leave in leaving.items():
                with tab(browser, f"{server.url}/simple") as page:
                    begin(page)
                    page.locator(".fl-busy").wait_for()
                    leave(page)
                    seconds = seconds_until_idle(psutil.Process(server.pid))
                yield at_most(f"{job}, ended by {way}", seconds, 1, "seconds")


@case
def drags_beside_slow_tabs() -> Iterator[Line]:
    with chromium() as browser, serve() as server, tempfile.TemporaryDirectory() as folder:
        path = write_table(Path(folder, "million.csv"), MILLION)
        with tab(browser, server.url) as page:
            upload(page, path)
            for address in ("multiple", "polynomial", "regularization", "logistic"):
                visit(page, address)
                for name in ("Checks", "Rows"):
                    page.get_by_role("tab", name=name, exact=True).click()
                    settle(page, 700)
                    slider = page.locator("[data-testid=stMain]").get_by_role("slider").first
                    rate = slider.evaluate("range => sweep(range, 3)")
                    settle(page, 700)
                    text = f"{address} at 1M rows, {name} open: {rate:.0f} repaints a second, target 15"
                    yield Line(text, rate >= 15)
