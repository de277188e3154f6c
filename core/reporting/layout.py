"""What both styles of regression table share: their estimates, stars and notes."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..characters import distinct
from ..data.calendar import DAYS_IN
from ..data.preparing.definitions import meaning
from ..formatting import exact
from ..inference.steps import Steps, crude_models, per_step, with_step
from ..messages import FitlineError, listed, quoted
from ..model.dates import slope_units
from ..model.model import Model
from ..progress import step, tracked
from .changes import Change, changes
from .matching import Matching
from .notes import by_model, model_notes


class Estimates(NamedTuple):
    """One column of a table, or in APA style one block."""

    name: str
    model: Model
    rows: dict[str, Any]  # by term
    is_crude: bool = False


@dataclass(frozen=True, kw_only=True)
class Layout:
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
    own_notes: Mapping[str, Sequence[str]]

    @cached_property
    def matching(self) -> Matching:
        return Matching(self.models.values())

    @cached_property
    def columns(self) -> list[Estimates]:
        columns = []
        with step(stop=0.6):
            for name, model in tracked(self.models.items()):
                if self.crude:
                    alone = (
                        self._rows(each, model)[int(each.spec.intercept) :] for each in crude_models(model)
                    )
                    columns.append(Estimates(name, model, dict(row for rows in alone for row in rows), True))
                columns.append(Estimates(name, model, dict(self._rows(model, model))))
        return columns

    @cached_property
    def _steps(self) -> dict[Hashable, float]:
        """A row has one label, so its models must share a column's step or a date's period."""
        periods: dict[Hashable, set[float]] = {}
        given: dict[Hashable, float] = {}
        for model, columns in self.matching.columns.items():
            for name, unit in slope_units(model).items():
                periods.setdefault(columns[name], set()).add(DAYS_IN[unit])
            given |= {column: self.steps[name] for name, column in columns.items() if name in self.steps}
        # A step of 1 would mean that none is given.
        shared = {column: max(days - {1.0}) for column, days in periods.items() if len(days) > 1}
        return given | shared | {column: size for column, size in given.items() if size != 1}

    def terms_of(self, fitted: Model, model: Model) -> list[str]:
        """The rows of `fitted`, which is the model or one of its crude models."""
        return [self.matching.rows[model].get(name, name) for name in distinct(fitted.coefficient_names)]

    def _rows(self, fitted: Model, model: Model) -> list[tuple[str, Any]]:
        columns = self.matching.columns[model].items()
        steps = {name: self._steps[column] for name, column in columns if column in self._steps}
        rows = per_step(fitted, {**self.steps, **steps}, self.level).itertuples()
        return list(zip(self.terms_of(fitted, model), rows, strict=True))

    @cached_property
    def _given_labels(self) -> dict[str, str]:
        aliases = self.matching.aliases
        return {aliases[name]: text for name, text in self.labels.items() if name in aliases} | {
            **self.labels
        }

    @cached_property
    def terms(self) -> list[str]:
        known = dict.fromkeys(self.matching.terms)
        wanted = [self.matching.aliases.get(term, term) for term in self.wanted or ()]
        if unknown := [term for term in wanted if term not in known]:
            raise FitlineError(
                f"No model has the term {quoted(unknown[0])}. The terms are {listed(map(quoted, known), 12)}."
            )
        return list(known if self.wanted is None else dict.fromkeys(wanted))

    @cached_property
    def changes(self) -> dict[str, Change]:
        with step(start=0.6):
            return changes(self.models)

    @property
    def title(self) -> str:
        names = {meaning(each.codebook, each.response): self._response(each) for each in self.models.values()}
        return f"Regression of {listed(dict.fromkeys(names.values()))}"

    def _response(self, model: Model) -> str:
        return self.labels.get(model.response) or model.codebook.title(model.response)

    def label(self, term: str) -> str:
        row = next(column.rows[term] for column in reversed(self.columns) if term in column.rows)
        name = self.matching.label(term, self._given_labels)
        states_step = re.search(rf"\bper {re.escape(row.per)}(?![.,]?\d)", name, re.IGNORECASE)
        return name if states_step else with_step(name, row.per)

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
        notes = [*by_model(said), *self.matching.notes()]
        if self.crude:
            notes.append("Crude estimates come from a model of each predictor alone, on the same rows.")
        shown = set(self.terms)
        if hidden := [term for term in self.matching.terms if term not in shown]:
            notes.append(f"Estimated but not shown: {listed(self.label(term) for term in hidden)}.")
        if self.stars:
            keys = (f"{self.stars_of(p * 0.999)} p < {p_form(_limit(p))}" for p in self.stars)
            notes.append(f"{', '.join(keys)}.")
        return notes


def _limit(p_value: float) -> str:
    return max(exact(p_value), f"{p_value:.2f}", key=len)
