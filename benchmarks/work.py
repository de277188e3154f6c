"""What an analyst waits for besides the fit, on a mixed table with gaps. These jobs have no peer."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from core import Interaction, Log, fit, read_table, regression_table
from core.checks import run_checks
from core.comparison import compare
from core.data.columns import column_profile, correlations
from core.data.roles import roles_in
from core.data.selection import Between, select
from core.data.writing import to_csv
from core.export import workbook
from core.specs.spec import Penalty, Spec
from core.suggestion import suggest
from core.work.archive import open_work, save
from core.work.document import document_of
from core.work.tables import File, Table
from ui.render.documents import html_file
from ui.render.report import Report, Reported

from .harness import Line, case, race
from .tables import MILLION, numbers, predictors, with_factor


def mixed_file(rows: int) -> bytes:
    random = np.random.default_rng(rows)
    frame = pd.DataFrame(random.lognormal(size=(rows, 8)).round(3)).add_prefix("x")
    frame["x7"] = frame.x7.mask(random.random(rows) < 0.05)
    frame["town"] = random.choice([f"town {number}" for number in range(40)], rows)
    frame["day"] = np.datetime64("2020-01-01") + random.integers(1500, size=rows)
    frame["y"] = np.exp(0.2 * np.log(frame.x0) + 0.05 * frame.x1 + random.normal(0, 0.3, rows)).round(4)
    return to_csv(frame, index=False)


def jobs(rows: int) -> dict[str, Callable[[], object]]:
    source = mixed_file(rows)
    data = read_table(source)
    frame, names = data.frame, tuple(data.frame.columns[:-1])
    specs = {
        "plain": Spec("y", names),
        "logged": Spec(Log("y"), (*names, Interaction("x0", "x1"))),
        "lasso": Spec("y", names, penalty=Penalty(0.01, 1, tuned="best")),
    }
    work = document_of(Table(data, source=File("table.csv", source)))
    model, saved = fit(frame, "y", names), save(work)

    def report() -> str:
        entries = (Reported("Model", data, fit(frame, "y", names), work.selection),)
        made = Report(entries, entries, regression_table({"Model": entries[0].model}))
        return html_file(made.title, list(made.parts()))

    return {
        "import": lambda: read_table(source),
        "Data page": lambda: (roles_in(frame), column_profile(frame), correlations(frame, names[:8])),
        "filter": lambda: select(data, (Between("x0", 1),)),
        "fit and checks": lambda: run_checks(fit(frame, "y", names)),
        "compare three models": lambda: compare(frame, specs),
        "suggest a model": lambda: suggest(frame, specs["plain"]),
        "predict every row, as CSV": lambda: to_csv(model.predict(frame), index=True),
        "report": report,
        "workbook": lambda: workbook(model, ()),
        "save": lambda: save(work),
        "open": lambda: open_work(saved),
    }


@case
def many_terms() -> Iterator[Line]:
    long, wide = numbers(100_000, 30, binary=True), numbers(300, 1500)
    search = Spec("y", tuple(predictors(long)), "binomial")
    levels = with_factor(numbers(100_000, 100), "town", 200).assign(y=lambda frame: frame.y > 0)
    work: dict[str, Callable[[], object]] = {
        "suggest a logistic model, 100,000 × 30": lambda: suggest(long, search),
        "logistic fit and term tests, 100,000 × 100 and 200 levels": lambda: (
            fit(levels, "y", predictors(levels), family="binomial").anova
        ),
        "least squares and term tests, 300 × 1,500": lambda: fit(wide, "y", predictors(wide)).anova,
    }
    for name, job in work.items():
        yield Line(f"{name}: {race(job)[0]}")


@case
def analysis() -> Iterator[Line]:
    small, large = jobs(2000), jobs(MILLION)
    for name in small:
        few, many = race(small[name], large[name])
        yield Line(f"{name}: {few} at 2,000 rows; {many} at a million")
