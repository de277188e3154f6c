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
from .vega import standalone

_RENDERER = (sys.executable, "-P", str(Path(__file__).with_name("renderer.py")))
_LONGEST_SECONDS = 120
# Each renderer holds a JavaScript engine, so a class that clicks together takes turns.
_TURNS = threading.Semaphore(2)


def svg(chart: Chart, footer: str = "") -> str:
    return pictures([chart], "svg", footer=footer)[0].decode()


def png(chart: Chart, footer: str = "") -> bytes:
    return pictures([chart], "png", footer=footer)[0]


def pictures(
    charts: Sequence[Chart], kind: Literal["svg", "png"], width: int = 640, footer: str = ""
) -> list[bytes]:
    """Ask for all at once: starting the renderer takes longer than drawing."""
    specs = "".join(f"{standalone(chart, width, footer)}\n" for chart in charts).encode()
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
