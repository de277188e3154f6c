"""Filters and Specs as JSON values. The tags and keys are the file format: they outlast any renaming."""

from dataclasses import asdict
from typing import Any, NotRequired, TypedDict

from ..data.selection import Between, Contains, DropLevels, Filter, KeepLevels, NotMissing
from ..design.rows import level_label
from ..specs.spec import Penalty, Spec
from ..specs.terms import Factor, Interaction, Log, Poly, Season, Spline, Term
from .typed import typed

_FILTERS: dict[str, type[Filter]] = {
    "keep": KeepLevels,
    "drop": DropLevels,
    "between": Between,
    "contains": Contains,
    "present": NotMissing,
}


class _Settings(TypedDict):
    family: str
    intercept: bool
    event: str | None
    weights: str | None
    errors: str
    cluster: str | None
    frequencies: NotRequired[str | None]
    weight_power: NotRequired[int]
    time: NotRequired[str | None]
    exposure: NotRequired[str | None]
    method: NotRequired[str | None]
    group: NotRequired[str | None]


def filter_to_json(condition: Filter) -> dict[str, Any]:
    return {
        "kind": next(tag for tag, kind in _FILTERS.items() if type(condition) is kind),
        **asdict(condition),
    }


def filter_from_json(value: dict[str, Any]) -> Filter:
    fields = dict(value)
    kind = _FILTERS[fields.pop("kind")]
    return typed(fields, kind)


def spec_to_json(spec: Spec) -> dict[str, Any]:
    return {
        "response": _term_to_json(spec.response),
        "terms": list(map(_term_to_json, spec.terms)),
        "family": spec.family,
        "intercept": spec.intercept,
        "event": _level(spec.event),
        "weights": spec.weights,
        "errors": spec.errors,
        "cluster": spec.cluster,
        "frequencies": spec.frequencies,
        "weight_power": spec.weight_power,
        "time": spec.time,
        "exposure": spec.exposure,
        "method": spec.method,
        "group": spec.group,
        "penalty": spec.penalty and asdict(spec.penalty),
    }


def spec_from_json(value: dict[str, Any]) -> Spec:
    return Spec(
        _term_from_json(value["response"]),
        tuple(map(_term_from_json, typed(value["terms"], list[Any]))),
        **typed(value, _Settings),
        penalty=None if value["penalty"] is None else typed(value["penalty"], Penalty),
    )


def _term_to_json(term: Term) -> Any:
    match term:
        case Log():
            return {"log": term.column}
        case Poly():
            return {"poly": _term_to_json(term.variable), "degree": int(term.degree)}
        case Spline():
            return {"spline": _term_to_json(term.variable), "df": int(term.df)}
        case Season():
            return {"season": term.column, "by": term.by}
        case Factor():
            return {"factor": term.column, "baseline": _level(term.baseline), "coding": term.coding}
        case Interaction():
            return {"interaction": list(map(_term_to_json, term.parts))}
    return term


def _term_from_json(value: Any) -> Any:
    match value:
        case {"log": column}:
            return Log(typed(column, str))
        case {"poly": variable, "degree": degree}:
            return Poly(_term_from_json(variable), typed(degree, int))
        case {"spline": variable, "df": df}:
            return Spline(_term_from_json(variable), typed(df, int))
        case {"season": column, "by": by}:
            return Season(typed(column, str), typed(by, str))
        case {"factor": column, "baseline": baseline}:
            level = None if baseline is None else typed(baseline, str)
            return Factor(typed(column, str), level, typed(value.get("coding", "dummy"), str))
        case {"interaction": [*parts]}:
            return Interaction(*map(_term_from_json, parts))
    return typed(value, str)


def _level(value: object) -> str | None:
    return None if value is None else level_label(value)
