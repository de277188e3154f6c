"""Models one below another, in APA style."""

import math
from collections.abc import Iterator, Mapping
from itertools import groupby

import pandas as pd

from ..formatting import MISSING, number, percent
from ..inference import standardized
from ..model.model import Model
from ..progress import checkpoint
from ..wording.equation import modelled
from .cells import Cell, Number, degrees, fixed, p_text, visible, without_zero
from .contents import Row, Span
from .layout import Estimates, Layout
from .statistics import fit_statistics, printed, share, statistic_symbol
from .table import Table

_BETA = "β is the coefficient with each number in standard deviations; categories stay 0 or 1."


class Apa(Layout):
    def table(self) -> Table:
        lines: list[tuple[dict[str, Cell], bool]] = []
        for column in self.columns:
            if len(self.columns) > 1:
                lines.append((self._heading(column), True))
            betas = self._betas(column)
            lines += [(self._line(column, term, betas), False) for term in self.terms if term in column.rows]
        ratios = [model.family.words.short_ratio or "" for model in self.models.values()]
        order = [
            "Predictor",
            "B",
            "SE",
            "β",
            "t",
            "z",
            "df",
            "p",
            *dict.fromkeys(ratios),
            "LL",
            "UL",
            "R²",
            "ΔR²",
        ]
        headings = [name for name in order if name == order[0] or any(name in cells for cells, _ in lines)]
        rows = [
            Row(tuple(cells.get(name, "") for name in headings), is_heading and at > 0, is_heading)
            for at, (cells, is_heading) in enumerate(lines)
        ]
        spans = [
            Span(f"{percent(self.level)} CI" if is_limit else "", len(list(run)))
            for is_limit, run in groupby(name in ("LL", "UL") for name in headings)
        ]
        notes = self.notes(self._fit, without_zero)
        return Table(
            self.title, tuple(headings), tuple(rows), tuple(notes), tuple(spans if len(spans) > 1 else ())
        )

    def _heading(self, column: Estimates) -> dict[str, Cell]:
        if column.is_crude:
            return {"Predictor": f"{column.name}, crude"}
        cells: dict[str, Cell] = {"Predictor": f"{column.name}, adjusted" if self.crude else column.name}
        if math.isfinite(column.model.summary.r_squared):
            cells["R²"] = Number(share(column.model.summary.r_squared))
        if change := self.changes.get(column.name):
            cells["ΔR²"] = Number(share(change.r_squared), self.stars_of(change.p_value))
        return cells

    def _betas(self, column: Estimates) -> dict[str, float]:
        model = column.model
        if column.is_crude or not model.has_sums_of_squares:
            return {}
        betas = pd.Series(standardized(model)["estimate"].to_numpy(), self.terms_of(model, model))
        return dict(betas.iloc[int(model.spec.intercept) :].to_dict())  # type: ignore[arg-type]

    def _line(self, column: Estimates, term: str, betas: Mapping[str, float]) -> dict[str, Cell]:
        checkpoint()
        model, row = column.model, column.rows[term]
        text = printed(row, self.decimals, with_error=True)
        cells: dict[str, Cell] = {"Predictor": self.label(term)}
        cells["B"] = Number(text.estimate, self.stars_of(row.p_value))
        if term in betas:
            cells["β"] = Number(visible(betas[term], self.decimals))
        if model.has_tests:
            cells["SE"] = Number(text.std_error)
            cells[statistic_symbol(model)] = Number(fixed(row.statistic, 2))
            cells |= {"df": Number(degrees(row.df))} if hasattr(row, "df") else {}
            cells["p"] = Number(MISSING if math.isnan(row.p_value) else without_zero(p_text(row.p_value)))
        if self.ratio(model):
            text = printed(row, self.decimals, as_ratio=True)
            cells[model.family.words.short_ratio or ""] = Number(text.estimate)
        return cells | {"LL": Number(text.low), "UL": Number(text.high)} if model.has_tests else cells

    def _fit(self, name: str, model: Model) -> Iterator[str]:
        yield f"N = {number(model.summary.n, 6)}."
        if statistics := fit_statistics(model):
            yield f"{statistics}."
        if change := self.changes.get(name):
            yield change.sentence(model)
        if modelled(model) != model.response:
            yield f"B is on the scale of {modelled(model)}."
        if model.has_tests and (ratio := self.ratio(model)):
            yield f"The limits are those of the {ratio.lower()} ({model.family.words.short_ratio})."
        if model.has_sums_of_squares and model.design.terms:
            yield _BETA
