"""Steps as JSON values. The tags and keys are the file format: they outlast any renaming."""

from dataclasses import asdict
from typing import Any

from ..data.reading.options import ReadOptions
from ..data.selection import Between, Contains, DropLevels, Filter, KeepLevels, NotMissing
from ..rows import level_label
from ..spec import Penalty, Spec
from ..terms import Factor, Interaction, Log, Poly, Term
from .project import Steps

_FILTERS: dict[str, type[Filter]] = {
    "keep": KeepLevels,
    "drop": DropLevels,
    "between": Between,
    "contains": Contains,
    "present": NotMissing,
}


def steps_to_json(steps: Steps) -> dict[str, Any]:
    return {
        "options": asdict(steps.options),
        "filters": list(map(filter_to_json, steps.filters)),
        "excluded": list(map(int, steps.excluded)),
        "models": [{"name": name, **_spec_to_json(spec)} for name, spec in steps.models],
    }


def steps_from_json(value: dict[str, Any]) -> Steps:
    """Raises KeyError, TypeError or ValueError on anything that steps_to_json could not have written."""
    steps = Steps(
        ReadOptions(**value["options"]),
        tuple(map(filter_from_json, value["filters"])),
        tuple(map(int, value["excluded"])),
        tuple((as_text(model["name"]), _spec_from_json(model)) for model in value["models"]),
    )
    hash(steps)  # refuses a list or an object where a plain value belongs
    return steps


def filter_to_json(condition: Filter) -> dict[str, Any]:
    return {
        "kind": next(tag for tag, kind in _FILTERS.items() if type(condition) is kind),
        **asdict(condition),
    }


def filter_from_json(value: dict[str, Any]) -> Filter:
    fields: dict[str, Any] = dict(value, column=as_text(value["column"]))
    if "text" in fields:
        as_text(fields["text"])
    condition = _FILTERS[fields.pop("kind")](**fields)
    hash((condition, str(condition)))
    return condition


def as_text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("text was expected")
    return value


def _spec_to_json(spec: Spec) -> dict[str, Any]:
    return {
        "response": _term_to_json(spec.response),
        "terms": list(map(_term_to_json, spec.terms)),
        "family": spec.family,
        "intercept": spec.intercept,
        "event": _level(spec.event),
        "weights": spec.weights,
        "errors": spec.errors,
        "cluster": spec.cluster,
        "penalty": spec.penalty and asdict(spec.penalty),
    }


def _spec_from_json(value: dict[str, Any]) -> Spec:
    return Spec(
        _term_from_json(value["response"]),
        tuple(map(_term_from_json, value["terms"])),
        **{key: value[key] for key in ("family", "intercept", "event", "weights", "errors", "cluster")},
        penalty=None if value["penalty"] is None else Penalty(**value["penalty"]),
    )


def _term_to_json(term: Term) -> Any:
    match term:
        case Log():
            return {"log": term.column}
        case Poly():
            return {"poly": _term_to_json(term.variable), "degree": int(term.degree)}
        case Factor():
            return {"factor": term.column, "baseline": _level(term.baseline)}
        case Interaction():
            return {"interaction": list(map(_term_to_json, term.parts))}
    return term


def _term_from_json(value: Any) -> Any:
    match value:
        case {"log": column}:
            return Log(as_text(column))
        case {"poly": variable, "degree": degree}:
            return Poly(_term_from_json(variable), degree)
        case {"factor": column, "baseline": baseline}:
            return Factor(as_text(column), baseline)
        case {"interaction": [*parts]}:
            return Interaction(*map(_term_from_json, parts))
    return as_text(value)


def _level(value: object) -> str | None:
    return None if value is None else level_label(value)
