"""Preparing a table: formulas beside numpy, and edits, reshaping and Table 1 beside pandas."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from core import compute
from core.arrays import Array
from core.data.dataset import Dataset
from core.data.describing import table_one
from core.data.preparing.editing import Editor
from core.data.preparing.replay import prepared
from core.data.preparing.reshaping import reshaped
from core.data.preparing.steps import Column, Preparation, ToGroups, ToLong

from .harness import Line, case, race, versus
from .tables import MILLION

FORMULAS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "(a + b) * c - a / b + 1": lambda a, b, c: (a + b) * c - a / b + 1,
    "log(a + 1) * b^2 - c": lambda a, b, c: np.log(a + 1) * b**2 - c,
    "(a - mean(a)) / sd(a) + b": lambda a, b, c: (a - a.mean()) / a.std(ddof=1) + b,
    "if(a > b, a - b, c * 2) + 1": lambda a, b, c: np.where(a > b, a - b, c * 2) + 1,
}


@case
def computed_columns() -> Iterator[Line]:
    columns = np.random.default_rng(0).uniform(1, 9, (3, MILLION))
    frame = pd.DataFrame(dict(zip("abc", columns, strict=True)))
    for formula, plain in FORMULAS.items():
        ours, peer = race(partial(compute, frame, formula), partial(plain, *columns))
        yield versus(formula, ours, "numpy", peer, 1 / 2)
    columns[1, ::50] = 0
    frame, (formula, plain) = frame.assign(b=columns[1]), next(iter(FORMULAS.items()))
    with np.errstate(divide="ignore"):
        ours, peer = race(partial(compute, frame, formula), partial(plain, *columns))
    ours.answer, peer.answer = (np.nan_to_num(run.answer, posinf=0, neginf=0) for run in (ours, peer))
    yield versus(f"{formula}, with b zero in 2% of rows", ours, "numpy", peer, 1 / 2)


def panel(rows: int) -> pd.DataFrame:
    """Firms over twenty years, in no order, with gaps, dates, a large factor and a text for each row."""
    random = np.random.default_rng(rows)
    order = random.permutation(rows)
    waves = {f"wave {at}": random.lognormal(3, 1, rows).round(2) for at in range(1, 9)}
    waves["wave 1"][::17] = np.nan
    return pd.DataFrame(
        {
            "firm": pd.Categorical.from_codes(
                order // 20, pd.Index([f"F{at:06}" for at in range(rows // 20)])
            ),
            "year": 2000.0 + order % 20,
            "region": pd.Categorical.from_codes(random.integers(0, 6, rows), pd.Index(list("ABCDEF"))),
            "day": (14_000 + random.integers(0, 6_000, rows))
            .astype("datetime64[D]")
            .astype("datetime64[us]"),
            "invoice": pd.array([f"INV-{at}" for at in order], dtype="str"),
            "score": random.choice([1.0, 2, 3, 4, 5, -99], rows),
        }
        | waves
    )


def preparing_jobs(frame: pd.DataFrame) -> dict[str, tuple[Callable[[], Any], Callable[[], Any]]]:
    """Each job, by Fitline and by pandas."""
    table, x = Dataset("panel", frame), frame["wave 1"]
    waves = [name for name in frame.columns if name.startswith("wave")]
    edit = Column("score", "score", missing=("-99",), kind="category")
    made: tuple[Column, ...] = ()
    for name in waves:
        made = Editor(table, made).adding(f"log {name}", f"log([{name}] + 1)")

    def formula(text: str) -> Callable[[], Any]:
        return lambda: sampled(compute(frame, text))

    def sampled(column: pd.Series) -> Array:
        values = column.cat.codes if isinstance(column.dtype, pd.CategoricalDtype) else column
        return np.nan_to_num(values.iloc[::97].to_numpy(float))

    def our_summaries() -> Array:
        medians = table_one(frame, waves, "region").query("Statistic.str.startswith('Median')").iloc[:, 3:]
        return np.array([float(cell.split()[0]) for cell in medians.to_numpy().ravel()])

    return {
        "a change within firms": (
            formula("diff([wave 1], 1, year, firm)"),
            lambda: sampled(frame.sort_values("year").groupby("firm")["wave 1"].diff().sort_index()),
        ),
        "ten quantile bins": (
            formula("quantile_bins([wave 2], 10)"),
            lambda: sampled(
                pd.cut(
                    frame["wave 2"],
                    [0, *frame["wave 2"].quantile(np.arange(1, 10) / 10), np.inf],
                    right=False,
                )
            ),
        ),
        "the month of a date": (formula("month(day)"), lambda: sampled(frame["day"].dt.month)),
        "a search in texts that all differ": (
            formula('contains(invoice, "v-12")'),
            lambda: sampled(frame["invoice"].str.contains("v-12", case=False, regex=False)),
        ),
        "a missing code and a new type": (
            lambda: sampled(prepared(table, Preparation((edit,))).frame["score"]),
            lambda: sampled(frame["score"].mask(frame["score"] == -99).astype("category")),
        ),
        "replaying eight new columns": (
            lambda: sampled(prepared(table, Preparation(made)).frame["log wave 1"]),
            lambda: sampled(
                frame.assign(**{f"log {name}": np.log(frame[name] + 1) for name in waves})["log wave 1"]
            ),
        ),
        "stacking eight columns": (
            lambda: reshaped(table, ToLong(tuple(waves), "wave", "value")).frame["value"].sum(),
            lambda: frame.melt(list(frame.columns[:6]))["value"].sum(),
        ),
        "a row for each firm": (
            lambda: sampled(reshaped(table, ToGroups(("firm",), "mean", tuple(waves), "n")).frame[x.name]),
            lambda: sampled(frame.groupby("firm", sort=False)[waves].mean()[x.name]),
        ),
        "Table 1 of eight columns by region": (
            our_summaries,
            lambda: (
                frame.groupby("region")[waves]
                .describe()
                .xs("50%", axis=1, level=1)
                .T.map("{:.1f}".format)
                .to_numpy(float)
            ),
        ),
    }


@case
def preparing() -> Iterator[Line]:
    for rows in (MILLION // 10, MILLION):
        frame = panel(rows)
        for job, contenders in preparing_jobs(frame).items():
            ours, peer = race(*contenders)
            yield versus(f"{job}, {rows:,} rows", ours, "pandas", peer, 1 / 2)
        (printed,) = race(partial(table_one, frame, list(frame.columns), "region"))
        yield Line(f"Table 1 of all 14 columns by region, {rows:,} rows: {printed}")
