"""A preparation as JSON values. The keys are the file format: they outlast any renaming."""

from dataclasses import asdict
from typing import Any

from ..data.preparing.steps import Column, Preparation, Reshaping, ToGroups, ToLong
from .encoding import filter_from_json, filter_to_json
from .typed import typed

Json = dict[str, Any]
_SHAPES: dict[str, type[ToLong | ToGroups]] = {"long": ToLong, "groups": ToGroups}
_UNEDITED = asdict(Column(""))


def preparation_to_json(preparation: Preparation) -> Json:
    columns = [
        {key: value for key, value in asdict(column).items() if value != _UNEDITED[key]}
        for column in preparation.columns
    ]
    if (step := preparation.reshaping) is None:
        return {"columns": columns}
    reshaping = {
        "kind": next(tag for tag, kind in _SHAPES.items() if isinstance(step.shape, kind)),
        "shape": asdict(step.shape),
        "before": preparation_to_json(step.before),
        "filters": list(map(filter_to_json, step.filters)),
        "excluded": list(map(int, step.excluded)),
    }
    return {"columns": columns, "reshaping": reshaping}


def preparation_from_json(value: object) -> Preparation:
    """Raises KeyError, TypeError or ValueError on anything that could not have been written."""
    given = typed(value, Json)
    columns = tuple(typed(column, Column) for column in typed(given.get("columns", []), list[Json]))
    if "reshaping" not in given:
        return Preparation(columns)
    step = typed(given["reshaping"], Json)
    reshaping = Reshaping(
        typed(step["shape"], _SHAPES[step["kind"]]),
        preparation_from_json(step["before"]),
        tuple(map(filter_from_json, typed(step["filters"], list[Json]))),
        typed(step["excluded"], tuple[int, ...]),
    )
    return Preparation(columns, reshaping)
