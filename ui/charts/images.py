"""Charts as picture files. The renderer can abort its whole process, so it gets a process of its own."""

import base64
import logging
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from core.messages import FitlineError, quoted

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
    try:
        with _TURNS:
            done = subprocess.run(
                [*_RENDERER, kind], input=specs, capture_output=True, timeout=_LONGEST_SECONDS, check=False
            )
    except subprocess.TimeoutExpired:
        raise FitlineError(f"Drawing the charts took over {_LONGEST_SECONDS} seconds.") from None
    *drawn, _unfinished = done.stdout.split(b"\n")
    if len(drawn) < len(charts):
        logging.getLogger(__name__).error("The renderer stopped: %s", done.stderr.decode(errors="replace"))
        title = quoted(charts[len(drawn)].title)
        raise FitlineError(f"The program that draws pictures stopped at the chart {title}.")
    return list(map(base64.b64decode, drawn))
