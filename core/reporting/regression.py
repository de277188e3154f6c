"""Models side by side, as economics journals print them, or one below another in APA style."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple

import pandas as pd

from ..characters import distinct
from ..formatting import MISSING, exact, number, percent
from ..inference import standardized
from ..inference.steps import Steps, crude_models, per_step
from ..messages import FitlineError, listed, quoted
from ..model.model import Model
from ..wording.equation import modelled
from .cells import MOST_DECIMALS, Cell, Number, degrees, fixed, p_text, visible, without_zero
from .changes import Change, changes
from .contents import Row, Span
from .notes import by_model, model_notes
from .statistics import as_f, fit_statistics, own_figures, printed, r_squared_name, share, statistic_symbol
from .table import Table

Style = Literal["economics", "apa"]
USUAL_STARS = (0.05, 0.01, 0.001)
_DECIMALS = {"economics": 3, "apa": 2}
_BETA = "β is the coefficient with each number in standard deviations; categories stay 0 or 1."


def regression_table(
    models: Mapping[str, Model],
    *,
    style: Style = "economics",
    decimals: int | None = None,
    intervals: bool = False,
    level: float = 0.95,
    stars: bool | Sequence[float] = False,
    terms: Sequence[str] | None = None,
    labels: Mapping[str, str] | None = None,
    ratios: bool = True,
    steps: Steps | None = None,
    crude: bool = False,
    notes: Mapping[str, Sequence[str]] | None = None,
) -> Table:
    """docs/reporting.md describes the options."""
    if not (isinstance(models, Mapping) and models and all(isinstance(m, Model) for m in models.values())):
        raise FitlineError('A regression table needs one or more named models, as in {"Model 1": model}.')
    if style not in _DECIMALS:
        raise FitlineError(f'The style is "economics" or "apa", not {quoted(style)}.')
    if decimals is not None and decimals not in range(MOST_DECIMALS + 1):
        raise FitlineError(f"A table has 0 to {MOST_DECIMALS} decimals, not {decimals}.")
    layout = _Apa if style == "apa" else _SideBySide
    return layout(
        {str(name): model for name, model in models.items()},
        _DECIMALS[style] if decimals is None else int(decimals),
        intervals,
        level,
        sorted(USUAL_STARS if stars is True else stars or (), reverse=True),
        terms,
        labels or {},
        ratios,
        steps or {},
        crude,
        notes or {},
    ).table()


def term_names(models: Iterable[Model]) -> list[str]:
    """Every coefficient of these models, in order of first appearance."""
    return list(dict.fromkeys(name for model in models for name in distinct(model.coefficient_names)))


class _Estimates(NamedTuple):
    """One column of a table, or in APA style one block."""

    name: str
    model: Model
    rows: dict[str, Any]  # by term
    is_crude: bool = False


@dataclass(frozen=True)
class _Layout:
    models: Mapping[str, Model]
    decimals: int
    intervals: bool
    level: float
    stars: Sequence[float]
    wanted: Sequence[str] | None
    labels: Mapping[str, str]
    ratios: bool
    steps: Steps
    crude: bool
    own_notes: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @cached_property
    def columns(self) -> list[_Estimates]:
        columns = []
        for name, model in self.models.items():
            if self.crude:
                alone = (self._rows(each)[int(each.spec.intercept) :] for each in crude_models(model))
                columns.append(_Estimates(name, model, dict(row for rows in alone for row in rows), True))
            columns.append(_Estimates(name, model, dict(self._rows(model))))
        return columns

    def _rows(self, model: Model) -> list[tuple[str, Any]]:
        rows = per_step(model, self.steps, self.level).itertuples()
        return list(zip(distinct(model.coefficient_names), rows, strict=True))

    @cached_property
    def terms(self) -> list[str]:
        known = term_names(self.models.values())
        if unknown := [term for term in self.wanted or () if term not in known]:
            raise FitlineError(
                f"No model has the term {quoted(unknown[0])}. The terms are {listed(map(quoted, known), 12)}."
            )
        return known if self.wanted is None else list(dict.fromkeys(self.wanted))

    @cached_property
    def changes(self) -> dict[str, Change]:
        return changes(self.models)

    @property
    def title(self) -> str:
        names = dict.fromkeys(self._response(model) for model in self.models.values())
        return f"Regression of {listed(names)}"

    def _response(self, model: Model) -> str:
        return self.labels.get(model.response) or model.codebook.title(model.response)

    def label(self, term: str) -> str:
        row = next(column.rows[term] for column in self.columns if term in column.rows)
        return self.labels.get(term) or str(row.label if row.term == term else term)

    def ratio(self, model: Model) -> str | None:
        return model.family.words.ratio if self.ratios else None

    def stars_of(self, p_value: float) -> str:
        return "".join("*" for limit in self.stars if p_value < limit)

    def notes(
        self, own: Callable[[str, Model], Iterable[str]], p_form: Callable[[str], str] = str
    ) -> list[str]:
        said = {
            name: [
                *own(name, model),
                *model_notes(model, self.models.values()),
                *self.own_notes.get(name, ()),
            ]
            for name, model in self.models.items()
        }
        notes = by_model(said)
        if self.crude:
            notes.append("Crude estimates come from a model of each predictor alone, on the same rows.")
        shown = set(self.terms)
        if hidden := [term for term in term_names(self.models.values()) if term not in shown]:
            notes.append(f"Estimated but not shown: {listed(self.label(term) for term in hidden)}.")
        if self.stars:
            keys = (f"{self.stars_of(p * 0.999)} p < {p_form(_limit(p))}" for p in self.stars)
            notes.append(f"{', '.join(keys)}.")
        return notes


def _limit(p_value: float) -> str:
    return max(exact(p_value), f"{p_value:.2f}", key=len)


class _SideBySide(_Layout):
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

    def _figures(self, column: _Estimates) -> dict[str, Cell]:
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


class _Apa(_Layout):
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

    def _heading(self, column: _Estimates) -> dict[str, Cell]:
        if column.is_crude:
            return {"Predictor": f"{column.name}, crude"}
        cells: dict[str, Cell] = {"Predictor": f"{column.name}, adjusted" if self.crude else column.name}
        if math.isfinite(column.model.summary.r_squared):
            cells["R²"] = Number(share(column.model.summary.r_squared))
        if change := self.changes.get(column.name):
            cells["ΔR²"] = Number(share(change.r_squared), self.stars_of(change.p_value))
        return cells

    def _betas(self, column: _Estimates) -> dict[str, float]:
        model = column.model
        if column.is_crude or not model.has_sums_of_squares:
            return {}
        betas = pd.Series(standardized(model)["estimate"].to_numpy(), distinct(model.coefficient_names))
        return dict(betas.iloc[int(model.spec.intercept) :].to_dict())  # type: ignore[arg-type]

    def _line(self, column: _Estimates, term: str, betas: Mapping[str, float]) -> dict[str, Cell]:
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
