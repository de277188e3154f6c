"""What every benchmark shares. A case is a generator of lines, marked `@case`, in any module here:

@case
def sorting() -> Iterator[Line]:
    ours, peer = race(lambda: our_sort(values), lambda: np.sort(values))
    yield versus("1M numbers", ours, "numpy", peer, target=2)
"""

import math
import shutil
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_PATIENCE = 1.5  # seconds spent on repeating one contender
_LEAST_ROUNDS, _MOST_ROUNDS = 3, 200


@dataclass(frozen=True)
class Line:
    """`met` is None where there is no target. A line that does not `agree` fails the run."""

    text: str
    met: bool | None = None
    agree: bool = True


@dataclass
class Run:
    seconds: float = math.inf
    answer: Any = None
    peak: int | None = None  # bytes that Python and numpy allocated at once

    def __str__(self) -> str:
        took = f"{self.seconds * 1000:.3g} ms" if self.seconds < 0.9995 else f"{self.seconds:.3g} s"
        return took if self.peak is None else f"{took}, {self.peak / 1e6:,.0f} MB"


Case = Callable[[], Iterator[Line]]
CASES: dict[str, Case] = {}


def case(function: Case) -> Case:
    if CASES.setdefault(function.__name__, function) is not function:
        raise ValueError(f"Two benchmarks are named {function.__name__}.")
    return function


def race(*contenders: Callable[[], Any]) -> list[Run]:
    """Each one's best time. They take turns, so that a busy moment does not fall on one alone.

    A slow contender runs once. A quick one runs once more under tracemalloc, for its peak memory.
    """
    runs, spent = [Run() for _ in contenders], [0.0] * len(contenders)
    for round_ in range(_MOST_ROUNDS):
        for at, (work, run) in enumerate(zip(contenders, runs, strict=True)):
            if spent[at] < _PATIENCE or (round_ < _LEAST_ROUNDS and run.seconds < _PATIENCE):
                start = time.perf_counter()
                run.answer = work()
                took = time.perf_counter() - start
                run.seconds, spent[at] = min(run.seconds, took), spent[at] + took
                if took > 0.05:  # BLAS's threads spin for a while, on cores that the next one needs
                    time.sleep(0.15)
    for work, run in zip(contenders, runs, strict=True):
        if run.seconds < _PATIENCE:
            tracemalloc.start()
            work()
            run.peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
    return runs


def versus(
    job: str, ours: Run, name: str, peer: Run | None, target: float | None = None, tolerance: float = 1e-7
) -> Line:
    """Our speed as a multiple of a peer's. The answers must agree, relative to the largest number in them."""
    if peer is None:
        return Line(f"{job}: {name} is not installed")
    mine, theirs = (np.asarray(run.answer, float).ravel() for run in (ours, peer))
    gap = np.abs(mine - theirs).max() / np.abs(theirs).max() if len(mine) == len(theirs) else math.inf
    ratio = peer.seconds / ours.seconds
    aim = "" if target is None else f", target {target:g}×"
    text = f"{job}: {ratio:.1f}× {name}{aim} ({ours} against {peer}; answers within {gap:.0e})"
    return Line(text, None if target is None else ratio >= target, bool(gap <= tolerance))


def at_most(job: str, value: float, limit: float, detail: object = "") -> Line:
    return Line(f"{job}: {value:.3g}, target at most {limit:g} ({detail})", value <= limit)


def in_r(frame: pd.DataFrame, setup: str, timed: str, repeats: int = 1, **vectors: Any) -> Run | None:
    """Time an R expression, whose value is the answer. It sees `frame`, as numbers, and `vectors` by name."""
    if shutil.which("Rscript") is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        script = []
        for name, values in {"frame": frame.to_numpy().T, **vectors}.items():
            np.asarray(values, np.float64).tofile(Path(folder, name))
            script.append(f'{name} <- readBin("{name}", "double", {np.size(values)})')
        script += [
            f"frame <- as.data.frame(matrix(frame, {len(frame)}))",
            f"names(frame) <- c({', '.join(map(repr, frame.columns))})".replace(", ", ",\n"),
            setup,
            f'took <- replicate({repeats}, system.time(answer <<- {timed})[["elapsed"]])',
            'writeBin(c(min(took), as.numeric(answer)), "result")',
        ]
        Path(folder, "peer.R").write_text("\n".join(script))
        subprocess.run(["Rscript", "peer.R"], cwd=folder, check=True)
        result = np.fromfile(Path(folder, "result"))
    return Run(float(result[0]), result[1:])
