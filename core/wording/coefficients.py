"""What each coefficient means."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..design.layout import EncodedTerm
from ..formatting import percent
from ..inference.contrasts import design_row, estimate_contrasts
from ..messages import counted, listed, quoted
from ..model.covariance import check_level
from ..model.model import Model
from ..specs.terms import Log, Variable, column_of
from .phrases import Phrases, factor, figure

_MOST_PER_TERM, _MOST_TERMS = 6, 30


def explain_coefficients(model: Model, level: float = 0.95) -> list[str]:
    """A sentence for each coefficient or curve. Of many levels, those with the clearest results are told."""
    check_level(level)
    teller, terms = _Teller(model, level), model.design.terms
    told = (sentence for term in terms[:_MOST_TERMS] for sentence in teller.of_term(term))
    sentences = list(dict.fromkeys(told))
    if len(terms) > _MOST_TERMS:
        sentences.append(f"The table has the other {counted(len(terms) - _MOST_TERMS, 'term')}.")
    if model.spec.intercept:
        sentences.append(teller.of_intercept())
    if len(model.spec.predictors) > 1:
        sentences.append("Each comparison is between rows that are alike in the other predictors.")
    if not model.has_inference:
        sentences.append("The penalty pulls these figures towards zero, so they have no intervals.")
    return sentences


class _Estimate(NamedTuple):
    value: float
    low: float
    high: float


def _sentence(*clauses: str) -> str:
    text = ", ".join(filter(None, clauses))
    return f"{text[0].upper()}{text[1:]}."


@dataclass(frozen=True)
class _Teller:
    model: Model
    level: float

    @cached_property
    def say(self) -> Phrases:
        return Phrases(self.model)

    @cached_property
    def numbers(self) -> list[Variable]:
        return list(dict.fromkeys(basis.variable for term in self.model.design.terms for basis in term.bases))

    @cached_property
    def medians(self) -> dict[Variable, float]:
        """Of the numbers that interact. Zero, where a coefficient holds, is often far outside the data."""
        rows, terms = self.model.matrix.rows, self.model.design.terms
        crossed = {basis.variable for term in terms if len(term.variables) > 1 for basis in term.bases}
        return {each: float(np.quantile(rows.numbers(each), 0.5, method="lower")) for each in crossed}

    def _at_medians(self, term: EncodedTerm, at: int) -> Array:
        """A column's coefficient, plus what its products with other numbers add at their medians."""
        design, own = self.model.design, self.model.design.columns[at]
        contrast = design.to_user[at].copy()
        for outer in (other for other in design.terms if term.variables < other.variables):
            for position in outer.span:
                column = design.columns[position]
                if set(column.levels) == set(own.levels) and set(column.powers) > set(own.powers):
                    extra = set(column.powers) - set(own.powers)
                    contrast += (
                        math.prod(self.medians[each] ** power for each, power in extra)
                        * design.to_user[position]
                    )
        return np.asarray(contrast)

    def of_intercept(self) -> str:
        for variable in self.numbers:
            low, high = self.model.ranges[column_of(variable)]
            if not low <= isinstance(variable, Log) <= high:
                return (
                    f"The intercept only anchors the fit: {self.say.origin([variable])} is outside the data."
                )
        where = self.say.origin([*self.numbers, *self.model.design.levels])
        return self._prediction(f"with {where}" if where else "overall", 0)

    def of_term(self, term: EncodedTerm) -> Iterator[str]:
        model = self.model
        if len(term.variables) == 1 and term.bases and self._is_curve(column_of(term.bases[0].variable)):
            yield from self._curve(column_of(term.bases[0].variable))
        elif any(basis.degree > 1 for basis in term.bases) or len(term.variables) > 2:
            yield f"{quoted(term.term)} lets each part's pattern depend on the rest: see the effect plots."
        else:
            table = model.coefficients.iloc[term.span.start : term.span.stop]
            clearness = table["statistic" if model.has_inference else "estimate"].fillna(0).abs()
            yield from (self._of_column(term, at) for at in sorted(clearness.nlargest(_MOST_PER_TERM).index))
            if (rest := len(term.span) - _MOST_PER_TERM) > 0:
                yield f"Those stand out most in {quoted(term.term)}; the table has the other {rest:,}."

    def _of_column(self, term: EncodedTerm, at: int) -> str:
        model, design, say = self.model, self.model.design, self.say
        column, contrast = design.columns[at], design.to_user[at]
        if model.unbounded[at]:
            return f"{quoted(column.name)} has no finite estimate, as some rows are predicted without error."
        if math.isnan(self._estimate(contrast).value):
            return f"The data cannot tell {quoted(column.name)} apart from the other predictors."
        if not model.has_inference and model.estimates[at] == 0:
            return f"The penalty leaves {quoted(column.name)} out of the model."

        # A factor with an indicator for every level is compared with nothing: it says which rows are meant.
        whole = [name for name, coded in term.factors if len(coded) == len(design.levels[name])]
        within = listed(say.level(name, level) for name, level in column.levels if name in whole)
        moves = [say.step(variable) for variable, _ in column.powers] + [
            (f"{say.level(name, level)} (rather than {quoted(design.levels[name][0])})", 1.0)
            for name, level in column.levels
            if name not in whole
        ]
        stepped = self._estimate(self._at_medians(term, at) * math.prod(size for _, size in moves))
        where = ", ".join(filter(None, [within and f"with {within}", self._where(term.variables)]))
        present = {each.variables for each in design.terms}
        if len(moves) == 1:
            return self._change(where, moves[0][0], stepped)
        if moves and all(frozenset([variable]) in present for variable in term.variables):
            return self._interaction(where, moves[0][0], moves[1][0], stepped)
        if not moves and not model.spec.intercept:
            others = say.origin([*self.numbers, *(name for name in design.levels if name not in whole)])
            return self._prediction(f"with {within}{others and ', ' + others}", at)
        estimate = self._estimate(contrast)
        return (
            f"{quoted(column.name)} is in the model without all of its parts: see the effect plots. "
            f"Its coefficient is {figure(*estimate)}{self._interval(estimate, figure)}."
        )

    def _is_curve(self, name: str) -> bool:
        own = (term for term in self.model.design.terms if len(term.variables) == 1 and term.bases)
        return sum(len(term.span) for term in own if column_of(term.bases[0].variable) == name) > 1

    def _curve(self, name: str) -> Iterator[str]:
        """Powers mean nothing one by one, so the curve is read off at three values."""
        model, variables = self.model, [each for each in self.numbers if column_of(each) == name]
        points = np.unique(np.quantile(model.matrix.rows.numbers(name), [0.1, 0.5, 0.9], method="nearest"))
        points = points if len(points) > 1 else np.unique(model.ranges[name])
        settings = [{each: math.log(x) if isinstance(each, Log) else x for each in variables} for x in points]
        rows = [design_row(model.design, {**self.medians, **numbers}, {}) for numbers in settings]
        yield f"{quoted(name)} follows a curve, so its coefficients have no meaning one by one."
        where = self._where(frozenset(variables), any_of=True)
        for at in range(1, len(points)):
            start, stop = (self.say.value(name, float(x)) for x in points[at - 1 : at + 1])
            move = f"{quoted(name)} at {stop} (rather than {start})"
            yield self._change(where, move, self._estimate(rows[at] - rows[at - 1]))

    def _change(self, where: str, move: str, estimate: _Estimate) -> str:
        say = self.say
        if math.isnan(estimate.value):
            return _sentence(where, f"{move} goes with a difference that the data cannot determine")
        if self.model.design.event is None:
            outcome = f"{say.response} being {say.difference(*estimate)}{self._range(estimate)}"
        elif estimate.value > math.log(2):
            outcome = f"{factor(*estimate)} times the odds that {say.response}"
            outcome += self._interval(estimate, factor)
        else:
            outcome = f"{say.difference(*estimate)} odds that {say.response}{self._range(estimate)}"
        return _sentence(where, f"{move} goes with {outcome}{self._doubt(estimate)}")

    def _interaction(self, where: str, first: str, second: str, estimate: _Estimate) -> str:
        say = self.say
        if say.multiplies:
            measure = f"ratio in {say.response}" if self.model.design.event is None else "odds ratio"
            outcome = f"{factor(*estimate)} times as large{self._interval(estimate, factor)}"
        else:
            measure = f"difference in {say.response}"
            outcome = say.difference(*estimate) + self._range(estimate)
        return _sentence(
            where, f"with {second}", f"the {measure} for {first} is {outcome}{self._doubt(estimate)}"
        )

    def _prediction(self, where: str, at: int) -> str:
        design, say = self.model.design, self.say
        estimate = _Estimate(*(each + design.response_centre for each in self._estimate(design.to_user[at])))
        if math.isnan(estimate.value):
            return _sentence(where, "the data cannot determine a prediction")
        told = say.prediction(*estimate) + self._interval(estimate, say.prediction)
        if design.event is not None:
            return _sentence(where, f"the predicted chance that {say.response} is {told}")
        if say.multiplies:
            return _sentence(where, f"the predicted median of {say.response} is {told}")
        return _sentence(where, f"the predicted {say.response} is {told}")

    def _estimate(self, contrast: Array) -> _Estimate:
        (value,), (error,) = estimate_contrasts(self.model, contrast[None])
        margin = self.model.covariance.critical_value(self.level) * error
        return _Estimate(float(value), float(value - margin), float(value + margin))

    def _interval(self, estimate: _Estimate, shown: Callable[..., str]) -> str:
        if math.isnan(estimate.low):
            return ""
        low, high = shown(estimate.low, *estimate), shown(estimate.high, *estimate)
        return f" ({percent(self.level, 4)} interval {low} to {high})"

    def _range(self, estimate: _Estimate) -> str:
        """The interval after a difference whose direction has been said."""
        value, low, high = estimate
        if low < 0 < high:
            return self._interval(estimate, self.say.difference)
        return self._interval(estimate if value >= 0 else _Estimate(value, high, low), self.say.size)

    def _doubt(self, estimate: _Estimate) -> str:
        return "; the data leave the direction open" if estimate.low < 0 < estimate.high else ""

    def _where(self, variables: frozenset[Variable], *, any_of: bool = False) -> str:
        """A term inside an interaction is told with its partners at their medians or baselines."""
        sets = (term.variables for term in self.model.design.terms)
        outer = [other for other in sets if (variables & other if any_of else variables < other)]
        partners = sorted(frozenset().union(*outer) - variables, key=str)
        return f"with {self.say.origin(partners, self.medians)}" if partners else ""
