"""Models side by side, as economics journals print them."""

import math
from collections.abc import Iterator
from itertools import groupby

from ..formatting import number, percent
from ..model.model import Model
from ..progress import checkpoint
from ..wording.equation import modelled
from .cells import Cell, Number, degrees, fixed, p_text, visible
from .contents import Row, Span
from .layout import Estimates, Layout
from .statistics import as_f, own_figures, printed, r_squared_name
from .table import Table


class SideBySide(Layout):
    def table(self) -> Table:
        rows = [row for term in self.terms for row in self._term_rows(term)]
        first, *others = self._figure_rows()
        headings = [column.name for column in self.columns]
        above = [modelled(column.model) for column in self.columns]
        if self.crude:
            headings, above = ["Crude" if each.is_crude else "Adjusted" for each in self.columns], headings
        spans = [Span(text, len(list(run))) for text, run in groupby(above)]
        return Table(
            self.title,
            ("Term", *headings),
            (*rows, first._replace(starts_group=True), *others),
            tuple(self.notes(self._contents)),
            (Span("", 1), *self._headed(spans)) if len(spans) > 1 else (),
        )

    def _headed(self, spans: list[Span]) -> list[Span]:
        if self.crude:
            return spans
        responses = {modelled(model): str(model.spec.response) for model in self.models.values()}
        return [Span(self.labels.get(responses[text], responses[text]), count) for text, count in spans]

    def _contents(self, name: str, model: Model) -> Iterator[str]:
        if ratio := self.ratio(model):
            yield f"Each estimate is the {ratio.lower()}."
        elif modelled(model) != model.response:
            yield f"The estimates are on the scale of {modelled(model)}."
        if model.has_tests and self.intervals:
            yield f"{percent(self.level)} confidence intervals are in brackets."
        elif model.has_tests:
            yield "Standard errors are in brackets."

    def _term_rows(self, term: str) -> Iterator[Row]:
        checkpoint()
        estimates: list[Cell] = []
        spreads: list[Cell] = []
        for column in self.columns:
            if (row := column.rows.get(term)) is None:
                estimates.append("")
                spreads.append("")
                continue
            as_ratio = self.ratio(column.model) is not None
            text = printed(row, self.decimals, as_ratio=as_ratio, with_error=not self.intervals)
            estimates.append(Number(text.estimate, self.stars_of(row.p_value)))
            spread = text.interval if self.intervals else Number(text.std_error, bracketed=True)
            spreads.append("" if math.isnan(row.std_error) else spread)
        label = self.label(term)
        yield Row((label, *estimates))
        if any(spreads):
            kind = f"{percent(self.level)} interval" if self.intervals else "standard error"
            yield Row(("", *spreads), description=f"{label}: {kind}")

    def _figure_rows(self) -> Iterator[Row]:
        figures = [
            {"N": Number(number(column.model.summary.n, 6))} if column.is_crude else self._figures(column)
            for column in self.columns
        ]
        changed = [{} if column.is_crude else self._change(column.name) for column in self.columns]
        for group in (figures, changed):
            for name in dict.fromkeys(name for own in group for name in own):
                yield Row((name, *(own.get(name, "") for own in group)))

    def _figures(self, column: Estimates) -> dict[str, Cell]:
        model, summary = column.model, column.model.summary
        values = {r_squared_name(model): summary.r_squared}
        if model.has_sums_of_squares:
            values["Adjusted R²"] = summary.adj_r_squared
        else:
            values |= {"Log-likelihood": summary.log_likelihood, "AIC": summary.aic}
        values |= own_figures(model)
        cells = {
            name: Number(fixed(value, self._places))
            for name, value in values.items()
            if not math.isnan(value)
        }
        groups = {} if model.spec.group is None else {"Groups": Number(number(summary.groups, 6))}
        return {"N": Number(number(summary.n, 6)), **groups, **cells}

    @property
    def _places(self) -> int:
        return max(self.decimals, 2)

    def _change(self, name: str) -> dict[str, Cell]:
        if (change := self.changes.get(name)) is None:
            return {}
        model, names = self.models[name], list(self.models)
        by_f = model.has_t_tests
        value = as_f(model, change.statistic, change.df) if by_f else change.statistic
        statistic = Number(fixed(value, self._places), self.stars_of(change.p_value))
        cells: dict[str, Cell] = {
            "ΔR²": Number(visible(change.r_squared, self._places)),
            "F for the change" if by_f else "χ² for the change": statistic,
            "df": f"{degrees(change.df)}, {degrees(change.df_error)}" if by_f else degrees(change.df),
            "p": Number(p_text(change.p_value)),
        }
        if any(names[names.index(each) - 1] != own.versus for each, own in self.changes.items()):
            cells["Change from"] = change.versus
        return cells
