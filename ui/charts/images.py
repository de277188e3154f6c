"""Charts as picture files. The renderer can abort its whole process, so it gets a process of its own."""

import base64
import logging
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired
from tempfile import TemporaryFile
from typing import Literal

from core.messages import FitlineError, quoted
from core.progress import BEAT_SECONDS, advance, checkpoint, step

from .plot import Chart
from .standalone import Look, spec_text

_RENDERER = (sys.executable, "-P", str(Path(__file__).with_name("renderer.py")))
_LONGEST_SECONDS = 120
# Each renderer holds a JavaScript engine, so a class that clicks together takes turns.
_TURNS = threading.Semaphore(2)


def svg(chart: Chart, look: Look) -> str:
    return pictures([chart], "svg", look)[0].decode()


def png(chart: Chart, look: Look) -> bytes:
    return pictures([chart], "png", look)[0]


def pictures(charts: Sequence[Chart], kind: Literal["svg", "png"], look: Look) -> list[bytes]:
    """Ask for all at once: starting the renderer takes longer than drawing."""
    if not charts:
        return []
    specs = "".join(f"{spec_text(chart, look)}\n" for chart in charts).encode()
    with step("Drawing the charts"), _turn():
        output, errors = _rendered(specs, kind, len(charts))
    *drawn, _unfinished = output.split(b"\n")
    if len(drawn) < len(charts):
        logging.getLogger(__name__).error("The renderer stopped: %s", errors.decode(errors="replace"))
        title = quoted(charts[len(drawn)].title)
        raise FitlineError(f"The program that draws pictures stopped at the chart {title}.")
    return list(map(base64.b64decode, drawn))


@contextmanager
def _turn() -> Iterator[None]:
    while not _TURNS.acquire(timeout=BEAT_SECONDS):
        checkpoint()
    try:
        yield
    finally:
        _TURNS.release()


def _rendered(specs: bytes, kind: str, count: int) -> tuple[bytes, bytes]:
    deadline = time.monotonic() + _LONGEST_SECONDS
    with TemporaryFile() as given:
        given.write(specs)
        given.seek(0)
        renderer = Popen([*_RENDERER, kind], stdin=given, stdout=PIPE, stderr=PIPE)
    with renderer:
        try:
            while time.monotonic() < deadline:
                try:
                    return renderer.communicate(timeout=BEAT_SECONDS)
                except TimeoutExpired as so_far:
                    advance((so_far.output or b"").count(b"\n") / count)
        finally:
            renderer.kill()
    raise FitlineError(f"Drawing the charts took over {_LONGEST_SECONDS} seconds.")
