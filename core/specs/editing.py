"""What each control does to a Spec, beside the reading that shows it. An edit changes only what it names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from .spec import Penalty, Spec
from .terms import (
    Factor,
    Interaction,
    Log,
    Part,
    Poly,
    Season,
    Spline,
    Term,
    Variable,
    column_of,
    parts_of,
    variable_of,
)

USUAL_SPLINE_DF = 4


def with_response(spec: Spec, name: str) -> Spec:
    """The column leaves every other role. A logarithm or an event belonged to the old response."""
    if name == spec.response_column:
        return spec
    rest = tuple(term for term in spec.terms if name not in _columns(term))
    spec = with_weights(spec, None) if spec.weights == name else spec
    freed: dict[str, Any] = {
        role: None for role in ("frequencies", "exposure", "group") if getattr(spec, role) == name
    }
    spec = replace(spec, **freed)
    return replace(spec, response=name, terms=rest, event=None, intercept=spec.intercept or not rest)


def with_weights(spec: Spec, name: str | None, power: int = 1) -> Spec:
    return replace(spec, weights=name, weight_power=power)


def with_frequencies(spec: Spec, name: str | None) -> Spec:
    return replace(spec, frequencies=name)


def with_errors(
    spec: Spec, errors: str = "classical", cluster: str | None = None, time: str | None = None
) -> Spec:
    """Replaces all that says how the standard errors are worked out."""
    return replace(spec, errors=errors, cluster=cluster, time=time)


def with_logged_response(spec: Spec, logged: bool) -> Spec:
    return replace(spec, response=Log(spec.response_column) if logged else spec.response_column)


def with_predictors(spec: Spec, names: Sequence[str]) -> Spec:
    """Those that stay keep their logarithms, powers, baselines and interactions."""
    order = {name: at for at, name in enumerate(names)}
    staying = [term for term in spec.terms if all(name in order for name in _columns(term))]
    still_used = {name for term in staying for name in _columns(term)}
    alone = [term for term in staying if not isinstance(term, Interaction)]
    alone += [name for name in names if name not in still_used]
    crossed = [term for term in staying if isinstance(term, Interaction)]
    return replace(spec, terms=(*sorted(alone, key=lambda term: order[column_of(term)]), *crossed))


def with_columns(spec: Spec, new: Mapping[str, str]) -> Spec:
    """The same model of other columns. All move at once, so that two can change places."""

    def moved(part: Part) -> Part:
        name = new.get(column_of(part), column_of(part))
        if name == column_of(part):
            return part
        if isinstance(part, Season):
            return replace(part, column=name)
        if isinstance(part, Poly | Spline):
            return replace(part, variable=name)
        return replace(part, column=name, baseline=None) if isinstance(part, Factor) else name

    terms = _rewritten(spec, set(new), moved)
    if spec.weights is not None and spec.weight_power != 1:  # 1/x follows x
        spec = replace(spec, weights=new.get(spec.weights, spec.weights))
    return replace(spec, response=new.get(spec.response_column, spec.response), terms=terms)


def logged(spec: Spec) -> list[str]:
    return _names(spec, lambda part: isinstance(variable_of(part), Log))


def with_logged(spec: Spec, names: Sequence[str]) -> Spec:
    def switched(part: Part) -> Part:
        if isinstance(part, Season):
            return part
        variable = Log(column_of(part)) if column_of(part) in names else column_of(part)
        return replace(part, variable=variable) if isinstance(part, Poly | Spline) else variable

    return replace(spec, terms=_rewritten(spec, set(names) ^ set(logged(spec)), switched))


def factors(spec: Spec) -> list[str]:
    """The columns that are named as categories, whatever they hold."""
    return _names(spec, lambda part: isinstance(part, Factor))


def with_categories(spec: Spec, names: Sequence[str], among: Sequence[str]) -> Spec:
    """Of the number columns `among`, just these count as categories."""

    def switched(part: Part) -> Part:
        return Factor(column_of(part)) if column_of(part) in names else column_of(part)

    return replace(spec, terms=_rewritten(spec, (set(names) ^ set(factors(spec))) & set(among), switched))


def baseline(spec: Spec, name: str) -> object:
    return next(
        (part.baseline for part in spec.parts if isinstance(part, Factor) and part.column == name), None
    )


def with_baseline(spec: Spec, name: str, level: str) -> Spec:
    def based(part: Part) -> Part:
        return replace(part, baseline=level) if isinstance(part, Factor) else Factor(name, level)

    return replace(spec, terms=_rewritten(spec, {name}, based))


def with_coding(spec: Spec, name: str, coding: str) -> Spec:
    def coded(part: Part) -> Part:
        return replace(part, coding=coding) if isinstance(part, Factor) else Factor(name, coding=coding)

    if spec.codings.get(name, "dummy") == coding:
        return spec
    return replace(spec, terms=_rewritten(spec, {name}, coded))


def degrees(spec: Spec) -> dict[str, int]:
    """Of the predictors that have powers."""
    return {column_of(term): term.degree for term in spec.terms if isinstance(term, Poly) and term.degree > 1}


def with_degree(spec: Spec, name: str, degree: int) -> Spec:
    return with_curve(spec, name, lambda variable: Poly(variable, degree) if degree > 1 else variable)


def with_curve(spec: Spec, name: str, curve: Callable[[Variable], Part]) -> Spec:
    """Another shape for a column's own term. Its interactions and seasons stay as they are."""

    def shaped(term: Term) -> Term:
        is_own = not isinstance(term, Interaction | Season) and column_of(term) == name
        return curve(variable_of(parts_of(term)[0])) if is_own else term

    return replace(spec, terms=tuple(dict.fromkeys(map(shaped, spec.terms))))


def splines(spec: Spec) -> dict[str, int]:
    return {column_of(term): term.df for term in spec.terms if isinstance(term, Spline)}


def with_spline(spec: Spec, name: str, df: int) -> Spec:
    return with_curve(spec, name, lambda variable: Spline(variable, df))


def with_splines_of(spec: Spec, names: Sequence[str]) -> Spec:
    for name in set(names) ^ set(splines(spec)):
        spec = with_spline(spec, name, USUAL_SPLINE_DF) if name in names else with_degree(spec, name, 1)
    return spec


def with_powers_of(spec: Spec, names: Sequence[str]) -> Spec:
    for name in set(names) ^ set(degrees(spec)):
        spec = with_degree(spec, name, 2 if name in names else 1)
    return spec


def interactions(spec: Spec) -> list[list[str]]:
    return [sorted(_columns(term)) for term in spec.terms if isinstance(term, Interaction)]


def with_interactions(spec: Spec, wanted: Sequence[Sequence[str]]) -> Spec:
    own = {tuple(sorted(_columns(term))): term for term in spec.terms if isinstance(term, Interaction)}
    plain = {
        column_of(part): part if isinstance(part, Factor) else variable_of(part) for part in spec.parts[::-1]
    }
    crossed = [
        own.get(tuple(sorted(names)))
        or Interaction(*(plain[name] for name in spec.predictors if name in names))
        for names in wanted
    ]
    alone = [term for term in spec.terms if not isinstance(term, Interaction)]
    return replace(spec, terms=(*alone, *crossed))


def with_penalty(spec: Spec, penalty: Penalty | None) -> Spec:
    """A penalised fit has no standard errors of any kind."""
    if penalty is None:
        return replace(spec, penalty=None)
    return replace(_plainly_fitted(spec), penalty=penalty)


def uses_method(spec: Spec, method: str) -> bool:
    return spec.method == method


def with_method(spec: Spec, method: str | None) -> Spec:
    """It takes the place of any other way of fitting, and brings its own standard errors."""
    return replace(spec if method is None else _plainly_fitted(spec), method=method)


def with_group(spec: Spec, name: str | None) -> Spec:
    """Likewise. A column that names the groups is no longer a predictor."""
    return replace(spec if name is None else _plainly_fitted(_without(spec, name)), group=name)


def with_exposure(spec: Spec, name: str | None) -> Spec:
    """A column that is the exposure is no longer a predictor."""
    return replace(spec if name is None else _without(spec, name), exposure=name)


def have_same_options(first: Spec, second: Spec) -> bool:
    """They differ at most in the response and the terms."""
    options = (field.name for field in fields(Spec) if field.name not in ("response", "terms"))
    return all(getattr(first, name) == getattr(second, name) for name in options)


def _plainly_fitted(spec: Spec) -> Spec:
    return replace(with_errors(spec), penalty=None, method=None, group=None)


def _without(spec: Spec, name: str) -> Spec:
    rest = tuple(term for term in spec.terms if name not in _columns(term))
    return replace(spec, terms=rest, intercept=spec.intercept or not rest)


def _columns(term: Term) -> list[str]:
    return [column_of(part) for part in parts_of(term)]


def _names(spec: Spec, test: Callable[[Part], bool]) -> list[str]:
    return list(dict.fromkeys(column_of(part) for part in spec.parts if test(part)))


def _rewritten(spec: Spec, names: set[str], change: Callable[[Part], Part]) -> tuple[Term, ...]:
    """The terms with every use of these columns changed, inside interactions too."""

    def rewritten(term: Term) -> Term:
        parts = [change(part) if column_of(part) in names else part for part in parts_of(term)]
        return Interaction(*parts) if isinstance(term, Interaction) else parts[0]

    return tuple(dict.fromkeys(map(rewritten, spec.terms)))
