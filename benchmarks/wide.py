"""Models with thousands of coefficients, through the pages (without a browser) and through `core`."""

import logging
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core import Interaction, fit
from core.checks import run_checks
from core.export import workbook
from core.inference import variance_inflation, variance_shares
from core.work.store import Storage, Store

from .harness import Line, at_most, case
from .tables import numbers, predictors, with_factor

_TARGET = 3  # seconds
Job = tuple[str, Callable[[], object]]


def with_levels(*levels: int) -> pd.DataFrame:
    """50,000 rows of five numbers, and a factor for each count of levels."""
    frame = numbers(50_000, 5)
    for name, count in zip(("g", "h"), levels, strict=False):
        frame = with_factor(frame, name, count)
    return frame


def _as_events(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(y=(frame["y"] > 0).astype(int))


def page_jobs(frame: pd.DataFrame, *, with_report: bool) -> Iterator[Job]:
    """A user's steps, in order. Opening the file is not among them."""
    app_of, names = import_module("tests.app.driver").App, predictors(frame)
    logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:

        def opened(address: str, table: pd.DataFrame) -> Any:
            store = Store(Storage(Path(folder)), secrets.token_hex(32))
            app = app_of(address, table.round(4), store=store, y="y", xs=names[:1])
            app.test.default_timeout = 3600
            return app

        def shown(app: Any, action: Callable[..., object], *arguments: object, **choices: object) -> None:
            action(*arguments, **choices)
            if not app.charts:  # a refusal would be quick too
                raise RuntimeError(app.text)

        app = opened("multiple", frame)
        yield "Multiple page", partial(shown, app, app.set, xs=names)
        yield "its Checks", partial(shown, app, app.set, tab="checks")
        yield "its term tests", partial(shown, app, app.set, tab="tests", test="terms")
        yield "its shares of R²", partial(shown, app, app.set, tab="tests", test="shares_of_r")
        if with_report:
            app.set(tab="coefficients").keep("Whole").set(xs=names[1:]).keep("Smaller")
            yield "Report page, two models", partial(shown, app, app.visit, "report")
        app = opened("logistic", _as_events(frame))
        yield "Logistic page", partial(shown, app, app.set, xs=names)
        yield "its Checks", partial(shown, app, app.set, tab="checks")
    model = fit(frame, "y", names)
    yield "workbook", partial(workbook, model, ())


def model_jobs(frame: pd.DataFrame, terms: list[Any], **options: Any) -> Iterator[Job]:
    models = []

    def first_result() -> None:
        models.append(model := fit(frame, "y", terms, **options))
        _ = model.coefficients, model.summary, model.notes

    yield "fit", first_result
    (model,) = models
    yield "checks", partial(run_checks, model)
    yield "term tests", lambda: model.anova
    yield "inflation", partial(variance_inflation, model)
    if model.has_refits and model.has_sums_of_squares:
        yield "shares", partial(variance_shares, model)


def shapes() -> dict[str, Iterator[Job]]:
    one, two, half = with_levels(2400), with_levels(1200, 1100), with_levels(1200)
    random, names = np.random.default_rng(0), predictors(one)
    one = one.assign(w=random.uniform(0.5, 2, len(one)), c=random.integers(500, size=len(one)))
    uneven = one.assign(g=pd.Categorical(random.zipf(1.2, len(one)) % 2400))
    counts = one.assign(y=random.poisson(np.exp(one["y"] / 3)))
    return {
        "2,400 levels": model_jobs(one, names),
        "weighted": model_jobs(one, names, weights="w"),
        "HC3": model_jobs(one, names, errors="HC3"),
        "HC3, levels of 1 to 9,000 rows": model_jobs(uneven, names, errors="HC3"),
        "clustered by the factor": model_jobs(one, names, cluster="g"),
        "500 clusters across it": model_jobs(one, names, cluster="c"),
        "a number that the levels fix": model_jobs(one.assign(x0=np.sin(one["g"].cat.codes * 1.0)), names),
        "Newey-West": model_jobs(one, names, errors="HAC"),
        "a random intercept for 500 groups": model_jobs(one, names, group="c"),
        "Huber": model_jobs(one, names, method="huber"),
        "logistic": model_jobs(_as_events(one), names, family="binomial"),
        "Firth": model_jobs(_as_events(one), names, family="binomial", method="firth"),
        "Poisson": model_jobs(counts, names, family="poisson"),
        "negative binomial": model_jobs(counts, names, family="negative_binomial"),
        "1,200 and 1,100 levels": model_jobs(two, predictors(two)),
        "the same, clustered by the second": model_jobs(two, predictors(two), cluster="h"),
        "the same, logistic": model_jobs(_as_events(two), predictors(two), family="binomial"),
        "1,200 levels × a number": model_jobs(half, [*predictors(half), Interaction("x0", "g")]),
    }


def _timed(job: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock and of the processors. Once, since a second time would find the answer kept."""
    start, used = time.perf_counter(), time.process_time()
    job()
    return time.perf_counter() - start, time.process_time() - used


def _lines(shape: str, jobs: Iterator[Job]) -> Iterator[Line]:
    for name, job in jobs:
        seconds, used = _timed(job)
        yield at_most(f"{shape}, {name}, seconds", seconds, _TARGET, f"{used:.2f} of processor time")


@case
def pages_with_many_levels() -> Iterator[Line]:
    yield from _lines("50,000 rows, 2,400 levels", page_jobs(with_levels(2400), with_report=True))


@case
def pages_with_many_columns() -> Iterator[Line]:
    yield from _lines("10,000 × 2,000", page_jobs(numbers(10_000, 1999), with_report=False))


@case
def wide_shapes() -> Iterator[Line]:
    for shape, jobs in shapes().items():
        (_, (seconds, used)), *others = [(name, _timed(job)) for name, job in jobs]
        then = ", ".join(f"{name} {took:.2f}" for name, (took, _) in others)
        yield at_most(
            f"{shape}, seconds to the tables", seconds, _TARGET, f"{used:.2f} of processor time; {then}"
        )
