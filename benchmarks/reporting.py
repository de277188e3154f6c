"""Means, slopes and marginal effects against R and statsmodels, and the time of each table and export."""

import time
from collections.abc import Callable, Iterator, Mapping

import pandas as pd
import statsmodels.api as sm

from core import (
    Dataset,
    Factor,
    Interaction,
    adjusted_means,
    fit,
    marginal_effects,
    regression_table,
    simple_slopes,
)
from core.export import python_script, r_script, script_data, workbook
from core.reporting.frames import tabulated
from core.reporting.html import page_html
from core.specs.terms import Term
from core.work.tables import Selection, Table
from ui.charts.plot import Chart
from ui.render.documents import html_of
from ui.render.report import Report, Reported

from .harness import Line, at_most, case, in_r, race, versus
from .tables import MILLION, numbers, predictors, with_factor

_ROWS = 200_000
_EMMEANS = (
    "suppressMessages(library(emmeans)); emm_options(msg.interaction = FALSE); frame$g <- factor(frame$g)"
)


@case
def means_and_slopes() -> Iterator[Line]:
    frame = with_factor(numbers(_ROWS, 10), "g", 8)
    frame["g"] = frame["g"].cat.codes
    terms: list[Term] = [*predictors(frame)[:-1], Factor("g"), Interaction("x0", Factor("g"))]
    means, slopes = race(
        lambda: adjusted_means(fit(frame, "y", terms), "g")[["estimate", "std_error"]].T,
        lambda: simple_slopes(fit(frame, "y", terms), "x0", by="g")[["estimate", "std_error"]].T,
    )
    model = "lm(y ~ . + x0:g, frame)"
    for job, ours, call in (
        ("Adjusted means", means, f'emmeans({model}, "g")'),
        ("Simple slopes", slopes, f'emtrends({model}, "g", "x0")'),
    ):
        peer = in_r(frame, _EMMEANS, f"unlist(summary({call})[2:3])", 2)
        yield versus(f"{job}, 200,000 × 10 and 8 levels", ours, "emmeans", peer, target=2)


@case
def average_marginal_effects() -> Iterator[Line]:
    frame = numbers(_ROWS, 10, binary=True)
    names = predictors(frame)

    def peer() -> object:
        effects = sm.Logit(frame["y"], sm.add_constant(frame[names])).fit(disp=False).get_margeff()
        return [effects.margeff, effects.margeff_se]

    ours, theirs = race(
        lambda: marginal_effects(fit(frame, "y", names, family="binomial"))[["estimate", "std_error"]].T, peer
    )
    yield versus("Marginal effects, 200,000 × 10", ours, "statsmodels", theirs, target=2, tolerance=1e-6)


def _timed(jobs: Mapping[str, tuple[Callable[[], object], float]]) -> Iterator[Line]:
    for job, (work, limit) in jobs.items():
        (run,) = race(work)
        yield at_most(f"{job}, seconds", run.seconds, limit, run)


@case
def result_tables() -> Iterator[Line]:
    frame = numbers(MILLION, 20)
    names = predictors(frame)
    models = {f"Model {count}": fit(frame, "y", names[: 4 * count], errors="HC1") for count in range(1, 6)}
    table, largest = regression_table(models), models["Model 5"]
    jobs = {
        "Regression table of five fitted models, 1M × 20": (lambda: regression_table(models), 1.0),
        "The same in APA style": (lambda: regression_table(models, style="apa"), 2.0),
        "That table as Word": (table.to_docx, 0.2),
        "21 coefficients as HTML, as in a drag": (
            lambda: page_html(tabulated("", largest.coefficients)),
            0.005,
        ),
    }
    yield from _timed(jobs)


def _report_page(frame: pd.DataFrame) -> list[str]:
    """All that the page works out for two models, their fits included."""
    data, names = Dataset("table", frame), predictors(frame)
    models = {"Smaller": fit(frame, "y", names[1:]), "Larger": fit(frame, "y", names)}
    entries = tuple(Reported(name, data, model, Selection(Table(data))) for name, model in models.items())
    parts = Report(entries, entries[1:], regression_table(models)).parts()
    return [html_of(part) for part in parts if not isinstance(part, Chart)]


def _exports(size: str, frame: pd.DataFrame, page: float, each: float) -> Iterator[Line]:
    """`page` and `each` are the targets of the Report page and of every other export."""
    model = fit(frame, "y", predictors(frame))
    table = regression_table({"Model": model})
    yield from _timed({f"Report page with two models, {size}": (lambda: _report_page(frame), page)})
    jobs: dict[str, Callable[[], object]] = {
        "Regression table": lambda: regression_table({"Model": model}),
        "Word table": table.to_docx,
        "LaTeX table": table.to_latex,
        "Workbook": lambda: workbook(model),
        "Python and R scripts": lambda: (python_script(model), r_script(model)),
        "data.csv": lambda: script_data(model),
    }
    for job, work in jobs.items():
        start = time.perf_counter()  # once, as a user would
        work()
        yield at_most(f"{job}, {size}, seconds", time.perf_counter() - start, each, "first time")


@case
def exports_by_rows() -> Iterator[Line]:
    for rows, page, each in ((10_000, 0.5, 0.5), (100_000, 1.0, 1.0), (MILLION, 3.0, 3.0)):
        yield from _exports(f"{rows:,} × 20", with_factor(numbers(rows, 19), "g", 5), page, each)


@case
def exports_by_levels() -> Iterator[Line]:
    for levels, page, each in ((240, 1.0, 1.0), (2_400, 3.0, 1.5)):
        yield from _exports(
            f"50,000 rows and {levels:,} levels", with_factor(numbers(50_000, 3), "g", levels), page, each
        )


@case
def exports_by_columns() -> Iterator[Line]:
    for columns, page, each in ((200, 1.0, 1.0), (2_000, 3.0, 3.0)):
        yield from _exports(f"5,000 × {columns:,}", numbers(5_000, columns), page, each)
