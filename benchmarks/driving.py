"""A Streamlit server on loopback, and Chromium to look at it. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
_IDLE = """quiet => new Promise((done, fail) => {
    let since = performance.now();
    const deadline = since + 180_000;
    const look = () => {
        const state = document.querySelector('[data-testid=stApp]')?.dataset.testScriptState;
        if (state !== 'notRunning') since = performance.now();
        since = Math.max(since, window.busyAt?.() ?? 0);  // a slider's quick runs are not announced
        if (performance.now() - since > quiet) return done();
        if (performance.now() < deadline) return setTimeout(look, 10);
        const loading = document.querySelectorAll('[data-testid=stSkeleton]').length;
        fail(new Error(`The page never came to rest: script ${state}, ${loading} elements loading.`));
    };
    look();
})"""


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    home: Path


def streamlit_run(script: Path) -> list[str]:
    return [sys.executable, "-m", "streamlit", "run", str(script)]


@contextmanager
def serve(
    command: Sequence[str] = tuple(streamlit_run(ROOT / "dashboard.py")),
    folder: Path = ROOT,
    port: int = 0,
    **environment: str,
) -> Iterator[Server]:
    """Its autosaved work goes to a folder of its own, unless FITLINE_HOME is given."""
    with socket.create_server(("127.0.0.1", port)) as spare:
        port = spare.getsockname()[1]
    options = ["--server.port", str(port), "--server.headless", "true"]
    with tempfile.TemporaryDirectory() as home:
        variables = {**os.environ, "FITLINE_HOME": home, **environment}
        with subprocess.Popen(
            [*command, *options], cwd=folder, env=variables, stdout=subprocess.DEVNULL
        ) as process:
            try:
                deadline = time.monotonic() + 60
                while not _listens(port):
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError("The server did not start.")
                    time.sleep(0.02)
                yield Server(f"http://127.0.0.1:{port}", process.pid, Path(variables["FITLINE_HOME"]))
            finally:
                process.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def chromium_path() -> str | None:
    found = map(shutil.which, (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"))
    return next(filter(None, found), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-quic"])


def settle(page: Page, quiet_ms: int = 300) -> None:
    """Wait until the script has been at rest for a moment."""
    page.evaluate(_IDLE, quiet_ms)


def upload(page: Page, path: Path) -> None:
    """Comes back to the page, from the question that follows an upload."""
    address = urlsplit(page.url).path.strip("/")
    page.locator("input[type=file]").first.set_input_files(path)
    page.locator(f"[data-testid=stSidebar] input[value^='{path.stem}']").wait_for(timeout=120_000)
    settle(page)
    if urlsplit(page.url).path.strip("/") != address:
        visit(page, address)


def visit(page: Page, address: str) -> None:
    """By the sidebar's link, which keeps the session."""
    page.locator(f".st-key-navigation a[href$='{address}']").click()
    page.wait_for_url(f"**/{address}*")
    settle(page)
