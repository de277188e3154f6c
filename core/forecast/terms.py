"""What each control of a forecast does to its Spec, whose first predictor is always the time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..messages import FitlineError
from ..specs.editing import with_errors, with_logged_response
from ..specs.spec import Spec, family_of
from ..specs.terms import Season, Term, column_of, parts_of


def time_of(spec: Spec) -> str:
    return spec.predictors[0]


def trend_of(spec: Spec) -> str:
    if not _trend_terms(spec):
        return "none"
    if _trend_terms(spec) != [time_of(spec)]:  # by a check's remedy
        return "curved"
    return "growing" if family_of(spec).multiplies else "straight"


def seasons_of(spec: Spec) -> list[str]:
    return [term.by for term in spec.terms if isinstance(term, Season)]


def others_of(spec: Spec) -> list[str]:
    return list(spec.predictors[1:])


def with_trend(spec: Spec, trend: str) -> Spec:
    if trend == "curved":
        return spec
    terms = [] if trend == "none" else [time_of(spec)]
    return _assembled(with_logged_response(spec, trend == "growing"), time_of(spec), terms, seasons_of(spec))


def with_seasons(spec: Spec, seasons: Iterable[str]) -> Spec:
    return _assembled(spec, time_of(spec), _trend_terms(spec), seasons)


def with_time(spec: Spec, name: str, seasons: Iterable[str]) -> Spec:
    """Another column has seasons of its own."""
    spec = spec if spec.time is None else with_errors(spec, spec.errors, time=name)
    return _assembled(spec, name, [name], seasons)


def with_others(spec: Spec, names: Sequence[str]) -> Spec:
    staying = [term for term in spec.terms if {time_of(spec), *names}.issuperset(_columns(term))]
    return replace(spec, terms=(*staying, *(name for name in names if name not in spec.predictors)))


def _assembled(spec: Spec, time: str, trend: Sequence[Term], seasons: Iterable[str]) -> Spec:
    if not (own := (*trend, *(Season(time, by) for by in seasons))):
        raise FitlineError("A forecast needs a trend or a season. Switch the other one on first.")
    others = (term for term in spec.terms if {time, time_of(spec)}.isdisjoint(_columns(term)))
    return replace(spec, terms=(*own, *others))


def _trend_terms(spec: Spec) -> list[Term]:
    return [term for term in spec.terms if _columns(term) == [time_of(spec)] and not isinstance(term, Season)]


def _columns(term: Term) -> list[str]:
    return list(map(column_of, parts_of(term)))
