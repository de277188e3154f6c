"""The same model in each group of rows: small multiples, one table, and a test of the slopes."""

from dataclasses import replace

import pandas as pd

from core.data.dataset import Dataset
from core.inference.separate import MOST_GROUPS, SeparateFits, fit_separately
from core.messages import counted, quoted
from core.model.curves import Held, adjusted_points, effect_curve, typical_values
from core.model.model import Model
from core.model.rates import observed_over_expected
from core.reporting.separate import slopes_verdict
from core.specs.spec import Spec

from ...charts import fits
from ...charts.plot import Chart, Layer, axis_over
from ...charts.slices import observed_rates
from ...render import show, tables
from ...render.tiles import in_grid
from ...state.cache import cached
from ...state.data import current_data, roles
from ...widgets import pickers

_FEW_VALUES = 6  # a number with no more than these may be a code for groups


def dividers(model: Model) -> list[str]:
    """The columns that could divide the rows, categories first."""
    kinds, spec = roles().kinds, model.spec
    names = [
        *(name for name in roles().with_levels(MOST_GROUPS) if kinds[name] == "category"),
        *roles().with_levels(_FEW_VALUES),
    ]
    taken = {name for name in spec.columns if name not in spec.predictors}
    return [name for name in dict.fromkeys(names) if name not in taken and set(spec.predictors) - {name}]


def separate_fits(model: Model, level: float) -> None:
    with pickers.row():
        by = pickers.column("separately", "Fit separately by", dividers(model), width=pickers.NARROW)
        names = sorted(
            (name for name in model.spec.predictors if name != by), key=lambda name: name in model.levels
        )
        along = (
            pickers.column("along", "Draw along", names, width=pickers.NARROW) if len(names) > 1 else names[0]
        )
    found = cached(_fitted, current_data(), model.spec, by)
    show.text(slopes_verdict(found, level))
    for note in (note for note in found.notes if note not in model.notes):
        show.note(note)
    for group, reason in found.refusals.items():
        show.note(f"There is no model for {quoted(group)}. {reason}", "caution")
    for group, chart in in_grid(cached(_charts, model, found, along, level), 3):
        show.heading(f"{model.codebook.label(by)} = {group} ({counted(found.models[group].n, 'row')})")
        show.chart(chart)
    if len(names) > 1:
        moved = "" if model.has_classes else " The points are moved to match."
        show.caption(f"The other predictors are at their median or commonest value.{moved}")
    show.table("Coefficients of each group", cached(_table, found, level))


def _fitted(data: Dataset, spec: Spec, by: str) -> SeparateFits:
    return fit_separately(data.frame, spec, by)


def _table(found: SeparateFits, level: float) -> pd.DataFrame:
    parts = {group: tables.coefficient_table(model, level) for group, model in found.models.items()}
    table = pd.concat(parts.values(), ignore_index=True)
    table.insert(0, "Group", [group for group, part in parts.items() for _ in range(len(part))])
    table.attrs = next(iter(parts.values())).attrs
    return table


def _points(model: Model, along: str, held: Held) -> Layer:
    """A yes or no cannot be moved to other predictors' values, and counts are drawn in groups of rows."""
    if not (model.has_classes or model.has_sums_of_squares):
        xs, ys = observed_rates(model, along, held, observed_over_expected(model, along))
        return Layer("points", {"x": xs, "y": ys})
    sample = fits.sample_of(model, None)
    is_moved = len(held) > 1 and not model.has_classes
    ys = adjusted_points(model, along, held, sample.positions) if is_moved else sample.observed
    return sample.points(sample.numbers(along), ys)


def _charts(whole: Model, found: SeparateFits, along: str, level: float) -> list[tuple[str, Chart]]:
    """On shared axes, so that a steeper line is a steeper slope."""
    charts, usual = {}, typical_values(whole)
    for group, model in found.models.items():
        held = typical_values(model)
        held |= {
            name: usual[name]
            for name in held
            if name not in model.levels or usual[name] in model.levels[name]
        }
        chart = fits.effect_chart(model, along, effect_curve(model, along, held, level), height=200)
        if along in model.ranges:
            points = _points(model, along, held)
            x = axis_over(chart.x.title, whole.ranges[along], date=whole.is_date(along))
            y = axis_over(chart.y.title, [chart.y.low, chart.y.high], points.table["y"], margin=0.02)
            chart = replace(chart, x=x, y=y, layers=[points, *chart.layers])
        charts[group] = replace(chart, title=f"{whole.codebook.label(found.by)} = {group}")
    ends = [end for chart in charts.values() if not chart.is_empty for end in (chart.y.low, chart.y.high)]
    return [
        (group, replace(chart, y=axis_over(chart.y.title, ends, margin=0.03)))
        for group, chart in charts.items()
    ]
