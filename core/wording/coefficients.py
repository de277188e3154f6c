"""What each coefficient means."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..design.columns import Column, EncodedTerm
from ..design.seasons import SeasonBasis
from ..design.sources import Setting
from ..formatting import percent
from ..inference.contrasts import contrast_df, estimate_contrasts
from ..messages import counted, listed, quoted
from ..model.covariance import check_level
from ..model.model import Model
from ..specs.terms import Log, Season, Spline, Variable, column_of
from .phrases import Phrases, factor, figure

_MOST_PER_TERM, _MOST_TERMS = 6, 30
# By whether there are conditions, and whether the interval includes zero.
_SENTENCES = {
    (False, False): "{statement}.",
    (False, True): "{statement}; the data leave the direction open.",
    (True, False): "With {where}, {statement}.",
    (True, True): "With {where}, {statement}; the data leave the direction open.",
}


def explain_coefficients(
    model: Model, level: float = 0.95, steps: Mapping[str, float] | None = None
) -> list[str]:
    """A sentence for each coefficient or curve. Of many levels, those with the clearest results are told."""
    check_level(level)
    teller, terms = _Teller(model, level, steps or {}), model.design.terms
    told = (sentence for term in terms[:_MOST_TERMS] for sentence in teller.of_term(term))
    sentences = list(dict.fromkeys(told))
    if len(terms) > _MOST_TERMS:
        sentences.append(f"The table has the other {counted(len(terms) - _MOST_TERMS, 'term')}.")
    if model.spec.intercept:
        sentences.append(teller.of_intercept())
    if len(model.spec.predictors) > 1:
        sentences.append("Each comparison is between rows that are alike in the other predictors.")
    if tied := model.inputs.tied:
        names = listed(map(teller.say.name, tied))
        sentences.append(
            f"{names} are made from the same data, so they change together: see the effect plots."
        )
    if model.method.coefficient_note is not None:
        sentences.append(model.method.coefficient_note)
    return sentences


def explain_column(model: Model, term: EncodedTerm, at: int, level: float) -> str:
    """The sentence for one of a term's coefficients. Of a curve, it tells the upper half of the data."""
    return _Teller(model, level).of_column(term, at)


class _Estimate(NamedTuple):
    value: float
    low: float
    high: float


def _sentence(statement: str, conditions: Sequence[str] = (), estimate: _Estimate | None = None) -> str:
    """A whole statement, with where it holds and whether its direction is known."""
    is_open = estimate is not None and estimate.low < 0 < estimate.high
    where = ", with ".join(filter(None, conditions))
    text = _SENTENCES[bool(where), is_open].format(where=where, statement=statement)
    return text[0].upper() + text[1:]


def _is_intricate(term: EncodedTerm) -> bool:
    """An interaction with a curve, or of three columns, whose coefficients no sentence can tell."""
    return any(basis.degree > 1 for basis in term.bases) or len(term.variables) > 2


@dataclass(frozen=True)
class _Teller:
    model: Model
    level: float
    steps: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def say(self) -> Phrases:
        return Phrases(self.model, self.steps)

    @cached_property
    def medians(self) -> dict[Variable, float]:
        """Of the numbers that interact. Zero, where a coefficient holds, is often far outside the data."""
        rows, terms = self.model.matrix.rows, self.model.design.terms
        crossed = {basis.variable for term in terms if len(term.variables) > 1 for basis in term.bases}
        return {each: float(np.quantile(rows.numbers(each), 0.5, method="lower")) for each in crossed}

    def _effect(self, term: EncodedTerm, own: Column) -> Array:
        """A column's coefficient, plus what the terms around it add at the medians and baselines."""
        design = self.model.design
        meant = design.baselines | {code.column: code.levels[0] for code in own.codes}
        compared = {coding.column for coding in term.factors if coding.compares}
        contrast = np.zeros(design.width)
        for outer in (other for other in design.terms if other is term or term.variables < other.variables):
            for at in outer.span:
                column = design.columns[at]
                if not set(own.pieces) <= set(column.pieces):
                    continue
                weight = math.prod(
                    code.at(meant[code.column]) - code.at(design.baselines[code.column])
                    if code.column in compared
                    else code.at(meant[code.column])
                    for code in column.codes
                )
                if weight:
                    extra = (piece for piece in column.pieces if piece not in own.pieces)
                    size = math.prod(piece.of(self.medians[piece.variable]) for piece in extra)
                    contrast += weight * size * design.to_user[at]
        return contrast

    def of_intercept(self) -> str:
        if any(isinstance(part, Spline | Season) for part in self.model.spec.parts):
            return "The intercept only anchors the fit."
        for variable in self.model.design.numbers:
            low, high = self.model.ranges[column_of(variable)]
            if not low <= isinstance(variable, Log) <= high:
                return (
                    f"The intercept only anchors the fit: {self.say.origin([variable])} is outside the data."
                )
        where = self.say.origin([*self.model.design.numbers, *self.model.design.levels])
        return self._prediction(where, {})

    def of_term(self, term: EncodedTerm) -> Iterator[str]:
        model = self.model
        if term.bases and isinstance(term.bases[0], SeasonBasis):
            yield self._season(term, term.bases[0])
        elif (name := self._curved_column(term)) is not None:
            yield from self._curve(name)
        elif _is_intricate(term):
            yield f"{quoted(term.term)} lets each part's pattern depend on the rest: see the effect plots."
        else:
            table = model.coefficients.iloc[term.span.start : term.span.stop]
            clearness = table["statistic" if model.has_tests else "estimate"].fillna(0).abs()
            yield from (self._of_column(term, at) for at in sorted(clearness.nlargest(_MOST_PER_TERM).index))
            if (rest := len(term.span) - _MOST_PER_TERM) > 0:
                yield f"Those stand out most in {quoted(term.term)}; the table has the other {rest:,}."

    def of_column(self, term: EncodedTerm, at: int) -> str:
        if isinstance(term.term, Season):
            return next(self.of_term(term))
        if (name := self._curved_column(term)) is not None:
            return f"The link with {self.say.name(name)} is a curve. {list(self._curve(name))[-1]}"
        return next(self.of_term(term)) if _is_intricate(term) else self._of_column(term, at)

    def _of_column(self, term: EncodedTerm, at: int) -> str:
        model, design, say = self.model, self.model.design, self.say
        column, name = design.columns[at], quoted(design.columns[at].name)
        coded = list(zip(term.factors, column.codes, strict=True))
        spare = [code for coding, code in coded if coding.has_spare]
        if any(code.levels[0] == design.baselines[code.column] for code in spare):
            return (
                f"{name} is one column more than the model needs, so the other levels are compared with it."
            )
        effect = self._effect(term, column)
        # Beside a spare column no coefficient is determined, only the gaps between them.
        contrast = effect if design.spare_factors else design.to_user[at]
        if model.unbounded[at]:
            return f"{name} has no finite estimate, as some rows are predicted without error."
        if math.isnan(self._estimate(contrast).value):
            return f"The data cannot tell {name} apart from the other predictors."
        if model.is_shrunk and model.estimates[at] == 0:
            return f"The penalty leaves {name} out of the model."

        # A factor with an indicator for every level is compared with nothing: it says which rows are meant.
        meant = [code for coding, code in coded if not coding.compares]
        within = listed(map(say.levels, meant))
        moves = [say.step(piece.variable) for piece in column.pieces]
        moves += [(say.gap(code), 1.0) for coding, code in coded if coding.compares]
        stepped = self._estimate(effect * math.prod(size for _, size in moves))
        where = [within, self._where(term.variables)]
        present = {each.variables for each in design.terms}
        if len(moves) == 1:
            return self._change(where, moves[0][0], stepped)
        if moves and all(frozenset([variable]) in present for variable in term.variables):
            return self._interaction(where, moves[0][0], moves[1][0], stepped)
        if not moves and not model.spec.intercept:
            levels = {code.column: code.levels[0] for code in meant}
            others = say.origin([*design.numbers, *(each for each in design.levels if each not in levels)])
            return self._prediction(", ".join(filter(None, [within, others])), levels)
        estimate = self._estimate(design.to_user[at])
        return (
            f"{name} is in the model without all of its parts: see the effect plots. "
            f"Its coefficient is {figure(*estimate)}{self._interval(estimate, figure)}."
        )

    def _curved_column(self, term: EncodedTerm) -> str | None:
        if len(term.variables) != 1 or not term.bases:
            return None
        name = column_of(term.bases[0].variable)
        return name if self._is_curve(name) else None

    def _is_curve(self, name: str) -> bool:
        own = (term for term in self.model.design.terms if len(term.variables) == 1 and term.bases)
        terms = [
            term
            for term in own
            if column_of(term.bases[0].variable) == name and not isinstance(term.term, Season)
        ]
        return sum(len(term.span) for term in terms) > 1 or any(
            isinstance(term.term, Spline) for term in terms
        )

    def _season(self, term: EncodedTerm, basis: SeasonBasis) -> str:
        """Its highest part against its lowest."""
        labels, columns = basis.round_of_columns()
        rows = np.zeros((len(labels), self.model.design.width))
        rows[:, term.span] = columns
        heights = rows @ self.model.internal
        high, low = heights.argmax(), heights.argmin()
        move = f"the season's high, {labels[high]} (rather than its low, {labels[low]}),"
        return self._change([], move, self._estimate(rows[high] - rows[low]))

    def _curve(self, name: str) -> Iterator[str]:
        """Powers mean nothing one by one, so the curve is read off at three values."""
        model, variables = self.model, [each for each in self.model.design.numbers if column_of(each) == name]
        points = np.unique(np.quantile(model.matrix.rows.numbers(name), [0.1, 0.5, 0.9], method="nearest"))
        points = points if len(points) > 1 else np.unique(model.ranges[name])
        settings = [{each: math.log(x) if isinstance(each, Log) else x for each in variables} for x in points]
        shares = {column: {level: 1.0} for column, level in model.design.baselines.items()}
        rows = [
            Setting(model.design, {**self.medians, **numbers}, shares).solver_row() for numbers in settings
        ]
        for row, term in product(rows, model.design.terms):
            if isinstance(term.term, Season):  # the trend alone
                row[term.span] = 0
        yield f"{self.say.name(name)} follows a curve, so its coefficients have no meaning one by one."
        where = [self._where(frozenset(variables), any_of=True)]
        for at in range(1, len(points)):
            start, stop = (self.say.value(name, float(x)) for x in points[at - 1 : at + 1])
            move = f"{self.say.name(name)} at {stop} (rather than {start})"
            yield self._change(where, move, self._estimate(rows[at] - rows[at - 1]))

    def _change(self, where: Sequence[str], move: str, estimate: _Estimate) -> str:
        words = self.model.family.words
        if math.isnan(estimate.value):
            return _sentence(f"{move} goes with a difference that the data cannot determine", where)
        # Beyond these a percentage reads badly: "340% higher", or "100% lower" for what is not quite that.
        if words.large_change is not None and not math.log(0.01) <= estimate.value <= math.log(2):
            return _sentence(self._as_factor(words.large_change, estimate, move=move), where, estimate)
        return _sentence(self._as_difference(words.change, estimate, move=move), where, estimate)

    def _interaction(self, where: Sequence[str], first: str, second: str, estimate: _Estimate) -> str:
        if (
            self.say.multiplies and self.model.family.words.ratio is None
        ):  # no table shows a ratio to speak of
            move = f"on top of their separate effects, {first} together with {second}"
            return self._change(where, move, estimate)
        told = self._as_factor if self.say.multiplies else self._as_difference
        return _sentence(
            told(self.model.family.words.interaction, estimate, first=first, second=second), where, estimate
        )

    def _as_factor(self, template: str, estimate: _Estimate, **values: str) -> str:
        return self.say.fill(
            template, factor=factor(*estimate), interval=self._interval(estimate, factor), **values
        )

    def _as_difference(self, template: str, estimate: _Estimate, **values: str) -> str:
        difference = self.say.difference(*estimate)
        return self.say.fill(template, difference=difference, interval=self._range(estimate), **values)

    def _prediction(self, where: str, levels: Mapping[str, str]) -> str:
        """With every number at zero, and every other factor at its baseline."""
        design, say = self.model.design, self.say
        meant = {**design.baselines, **levels}
        weights = {
            at: math.prod(code.at(meant[code.column]) for code in column.codes)
            for at, column in enumerate(design.columns)
            if not column.pieces
        }
        contrast = np.sum([weight * design.to_user[at] for at, weight in weights.items() if weight], axis=0)
        estimate = _Estimate(*(each + design.response_centre for each in self._estimate(contrast)))
        if math.isnan(estimate.value):
            statement = "the data cannot determine a prediction"
        else:
            value, interval = say.prediction(*estimate), self._interval(estimate, say.prediction)
            statement = say.fill(design.family.words.prediction, value=value, interval=interval)
        conditions = (
            [where] if design.spec.exposure is None else [where, f"{quoted(design.spec.exposure)} = 1"]
        )
        return _sentence(statement, conditions) if any(conditions) else f"Overall, {statement}."

    def _estimate(self, contrast: Array) -> _Estimate:
        (value,), (error,) = estimate_contrasts(self.model, contrast[None])
        df = contrast_df(self.model, contrast[None])
        margin = self.model.covariance.critical_values(self.level, df).item() * error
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

    def _where(self, variables: frozenset[Variable], *, any_of: bool = False) -> str:
        """A term inside an interaction is told with its partners at their medians or baselines."""
        sets = (term.variables for term in self.model.design.terms)
        outer = [other for other in sets if (variables & other if any_of else variables < other)]
        partners = sorted(frozenset().union(*outer) - variables, key=str)
        return self.say.origin(partners, self.medians) if partners else ""
