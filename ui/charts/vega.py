"""From a Chart to Altair. The spec holds no numbers, so it is built once and a slider changes only data."""

import json
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import altair as alt
import numpy as np
import pyarrow as pa
from altair.utils.schemapi import debug_mode

from core.characters import text_width, xml_safe
from core.data.calendar import calendar_ticks

from . import labels, palette
from .labels import literal
from .plot import Axis, Chart, Kind, log_ticks

BRUSH, CLICK = "brush", "click"
_FRAME = "frame"
_PICKABLE = "pickable"
_SELECTIONS = [
    {
        "name": BRUSH,
        "select": {"type": "interval", "encodings": ["x", "y"], "zoom": False},
        "views": [_PICKABLE],
    },
    {"name": CLICK, "select": {"type": "point", "fields": ["row"]}, "views": [_PICKABLE]},
]
_LEGEND_LETTERS, _LEGEND_PIXELS = 28, 300
_ISO_DATE = "utcFormat({} * 864e5, '%Y-%m-%d')"
_TICK_FORMATS = {
    "year": "%Y",
    "month": "%b %Y",
    "week": "%-d %b %Y",
    "day": "%-d %b %Y",
    "hour": "%-d %b %H:%M",
    "minute": "%H:%M",
    "second": "%H:%M:%S",
}
_NUMBER_LABEL = (
    "abs(datum.value) >= 1e10 || (datum.value != 0 && abs(datum.value) < 1e-5) ? format(datum.value, '.4~e')"
    " : format(datum.value, abs(datum.value) < 1e4 ? '.10~r' : ',.10~r')"
)
_MARKS: dict[Kind, dict[str, Any]] = {
    "points": {"type": "point", "filled": True, "size": 40, "opacity": 0.7},
    "line": {"type": "line", "strokeWidth": 2.5, "order": False},
    "region": {"type": "line", "strokeWidth": 1, "order": False, "fillOpacity": 0.09, "strokeOpacity": 0.5},
    "band": {"type": "area", "opacity": 0.18},
    "segments": {"type": "rule", "strokeWidth": 1},
    "across": {"type": "rule"},
    "upright": {"type": "rule"},
    "boxes": {"type": "rect", "opacity": 0.85},
    "squares": {"type": "rect", "fillOpacity": 0.12, "strokeWidth": 1, "strokeOpacity": 0.55},
    "text": {"type": "text", "fontSize": 12},
}
_SIZE_PROPERTY = {"points": "size", "text": "fontSize"}


class _LayerShape(NamedTuple):
    kind: Kind
    fields: frozenset[str]
    colour: str
    label: str | None
    size: float | None
    opacity: float | None
    dashed: bool


def spec_of(chart: Chart, selectable: bool = False, *, alone: bool = False) -> dict[str, Any]:
    """Shared between callers, so never changed. A chart that stands `alone` has no page to explain it."""
    shapes = tuple(
        _LayerShape(
            layer.kind,
            frozenset(layer.table),
            layer.colour,
            layer.label,
            # A point's size follows the row count, and so travels with the data.
            None if layer.kind == "points" else layer.size,
            layer.opacity,
            layer.dashed,
        )
        for layer in chart.layers
    )
    x, y = (replace(axis, low=0, high=0, loose=False) for axis in (chart.x, chart.y))
    return _build(
        x, y, shapes, chart.groups, chart.grouped_by, chart.height, selectable, chart.draggable, alone
    )


def for_screen(chart: Chart, selectable: bool) -> dict[str, Any]:
    """Tooltips are made only while the pointer is over the chart: they double the cost of moving points."""
    spec = spec_of(chart, selectable)
    on = [{"events": "pointerenter", "update": "true"}, {"events": "pointerleave", "update": "false"}]
    if chart.draggable:  # a tooltip would stay behind, with the point's old values
        on = on[1:]
    params = [
        each | {"value": False, "on": on} if each["name"] == "pointing" else each for each in spec["params"]
    ]
    datasets = {name: _arrow_bytes(table) for name, table in tables_of(chart).items()}
    return spec | {"params": params, "datasets": datasets}


def tables_of(chart: Chart) -> dict[str, pa.Table]:
    frame: dict[str, Any] = {
        "x0": [chart.x.low],
        "x1": [chart.x.high],
        "y0": [chart.y.low],
        "y1": [chart.y.high],
    }
    frame |= {
        f"size{at}": [layer.size or 40] for at, layer in enumerate(chart.layers) if layer.kind == "points"
    }
    for name, axis in (("x", chart.x), ("y", chart.y)):
        if axis.scale == "date":
            ticks, unit = calendar_ticks(axis.low, axis.high)
            frame |= {
                f"{name}_ticks": [",".join(map(str, ticks.tolist()))],
                f"{name}_format": [_TICK_FORMATS[unit]],
            }
        elif axis.scale == "log":
            frame[f"{name}_ticks"] = [",".join(map(str, log_ticks(axis.low, axis.high)))]
    tables = {_FRAME: frame} | {f"layer{at}": layer.table for at, layer in enumerate(chart.layers)}
    groups = np.array([literal(group) for group in chart.groups], dtype=object)
    return {
        name: pa.table({field: _column(field, values, groups) for field, values in table.items()})
        for name, table in tables.items()
    }


def _arrow_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def _column(field: str, values: Any, groups: Any) -> pa.Array:
    if field == "group":
        return pa.array(groups[np.asarray(values, int)], pa.string())
    if field in ("text", "name") or field.endswith(("_ticks", "_format")):
        return pa.array([xml_safe(str(value)) for value in values], pa.string())
    numbers = np.asarray(values, np.float64)
    return pa.array(numbers, mask=~np.isfinite(numbers))


@lru_cache(maxsize=256)
def _build(
    x: Axis,
    y: Axis,
    shapes: tuple[_LayerShape, ...],
    groups: tuple[str, ...],
    grouped_by: str,
    height: int,
    selectable: bool,
    draggable: bool,
    alone: bool,
) -> dict[str, Any]:
    legend = {literal(group): palette.GROUPS[at % len(palette.GROUPS)] for at, group in enumerate(groups)}
    legend |= {literal(shape.label): shape.colour for shape in shapes if shape.label}
    colouring: dict[str, Any] = {
        "scale": {"domain": list(legend), "range": list(legend.values())},
        "legend": {"orient": "top", "symbolOpacity": 1, "offset": 4}
        | _legend_title(grouped_by, list(legend), alone)
        | {
            "columns": _legend_columns(list(legend)),
            "columnPadding": 10,
            "labelLimit": 0,
            "labelExpr": "legend_labels[indexof(legend_values, datum.value)]",
            "padding": 0,
        }
        if len(legend) <= 15
        else None,
    }
    hoverable = next((at for at, shape in enumerate(shapes) if "row" in shape.fields), None)
    picking = hoverable if selectable else None
    frame = {
        "x": _position("x", x, labels.across(x, height)),
        "y": _position("y", y, labels.upward(y, x, height)),
    }
    if legend:
        frame["color"] = {"field": "group", "type": "nominal", **colouring}
    # Validating against the schema would take 50 times as long, so a test does it instead. `encode`,
    # `add_params` and `alt.layer` are avoided too, since they validate, copy and hash every layer.
    with debug_mode(False):
        layers = [
            _unit(_FRAME, {"type": "point", "opacity": 0, "filled": True, "aria": False}, frame),
            *(
                _layer(at, shape, x, y, colouring, len(groups), at == picking)
                for at, shape in enumerate(shapes)
            ),
        ]
        params = [
            alt.param("ranges", expr=f"data('{_FRAME}')[0] || {{x0: 1, x1: 2, y0: 1, y1: 2}}"),
            alt.param("pointing", True),
            alt.param("x_labels", list(map(literal, x.labels))),
            alt.param("y_labels", list(map(literal, y.labels))),
            *(alt.param(name, **given) for name, given in labels.expressions(x, y, height).items()),
            alt.param("legend_values", list(legend)),
            alt.param("legend_labels", labels.told_apart(list(legend), _LEGEND_LETTERS)),
        ]
        spec = alt.LayerSpec(layer=layers).to_dict(validate=False)
        spec["params"] = [each.param.to_dict(validate=False) for each in params]
    if picking is not None:
        spec["params"] = [*_SELECTIONS, *spec["params"]]
    spec["padding"] = {"left": 2, "right": 6, "top": 4, "bottom": 2}
    spec["config"] = {"legend": {"labelFontSize": 12, "titleFontSize": 12}}
    spec["usermeta"] = {"embedOptions": {"renderer": "svg" if draggable else "canvas"}}
    return spec


def _legend_columns(names: list[str]) -> int:
    """As many as fit a narrow chart, since Vega does not wrap a legend."""
    counts = range(len(names), 1, -1)
    return next((columns for columns in counts if _legend_pixels(names, columns) <= _LEGEND_PIXELS), 1)


def _legend_pixels(names: list[str], columns: int) -> int:
    return sum(24 + 6 * min(max(map(len, names[at::columns])), _LEGEND_LETTERS) for at in range(columns))


def _legend_title(column: str, names: list[str], alone: bool) -> dict[str, Any]:
    """Beside the entries if it fits there. A line of its own is spent only on a chart that stands alone."""
    if not (column and names):
        return {"title": None}
    title = labels.without_middle(column, 2 * _LEGEND_LETTERS)
    is_beside = _legend_pixels(names, _legend_columns(names)) + 7 * text_width(title) + 10 <= _LEGEND_PIXELS
    if not (is_beside or alone):
        return {"title": None}
    place = {"titleOrient": "left", "titlePadding": 10} if is_beside else {}
    return {"title": literal(f"{title}:"), "titleLimit": 0, **place}


def _position(name: str, axis: Axis, names: dict[str, Any]) -> Any:
    ends = {"expr": f"[ranges.{name}0, ranges.{name}1]"}
    scale = {
        "type": "log" if axis.scale == "log" else "linear",
        "domain": ends,
        "nice": False,
    }
    scale |= {} if axis.scale == "log" else {"zero": False}
    guide: dict[str, Any] = {
        "titlePadding": 6,
        "labelPadding": 4,
        "titleLimit": 0,
        "labelExpr": _NUMBER_LABEL,
        "tickCount": 6,
        "labelOverlap": "greedy",
        "labelSeparation": 6,
    }
    guide |= {"minExtent": 30, "grid": axis.scale != "log"} if name == "y" else {"grid": False}
    guide |= {"tickMinStep": 1} if axis.scale == "whole" else {}
    if axis.scale in ("date", "log"):  # the ticks travel as data, as the range does
        guide |= {"values": {"expr": f"split(ranges.{name}_ticks || '', ',')"}, "tickCount": 12}
    if axis.scale == "date":
        guide["labelExpr"] = f"utcFormat(round(datum.value * 86400) * 1000, ranges.{name}_format || '%Y')"
    if axis.labels:
        guide |= {"values": list(range(len(axis.labels))), "tickCount": len(axis.labels)}
        guide |= {"labelOverlap": False, "labelLimit": 0, "grid": False}
    shown = None if axis.scale == "hidden" else guide | names
    return {"field": f"{name}0", "type": "quantitative", "scale": scale, "axis": shown}


def _layer(
    at: int, shape: _LayerShape, x: Axis, y: Axis, colouring: dict[str, Any], groups: int, is_pickable: bool
) -> alt.UnitSpec:
    fields, kind = shape.fields, shape.kind
    mark = {**_MARKS[kind], "color": shape.colour, "clip": kind != "text", "aria": False}
    mark |= {} if shape.size is None else {_SIZE_PROPERTY.get(kind, "strokeWidth"): shape.size}
    mark |= {} if shape.opacity is None else {"opacity": shape.opacity}
    mark |= {"strokeDash": [6, 4]} if shape.dashed else {}
    encoding: dict[str, Any] = {name: {"field": name, "type": "quantitative"} for name in fields & {"x", "y"}}
    encoding |= {name: {"field": name} for name in fields & {"x2", "y2", "text"}}
    if "series" in fields:
        encoding["detail"] = {"field": "series", "type": "nominal"}
    if "group" in fields:
        encoding["color"] = {"field": "group", "type": "nominal", "legend": colouring["legend"]}
    elif shape.label:
        encoding["color"] = {"datum": literal(shape.label)}
    if "shade" in fields:
        ramp = {"domain": [0, 0.5, 1], "range": [palette.GROUPS[0], palette.NEUTRAL, palette.GROUPS[1]]}
        encoding["fill"] = {"field": "shade", "type": "quantitative", "scale": ramp, "legend": None}
    if kind == "points":
        mark["size"] = {"expr": "datum.size" if "size" in fields else f"ranges.size{at}"}
        if "group" in fields:
            symbols = [palette.SHAPES[at % len(palette.SHAPES)] for at in range(groups)]
            names = colouring["scale"]["domain"]
            shapes = {"domain": names, "range": symbols + ["circle"] * (len(names) - groups)}
            encoding["shape"] = {
                "field": "group",
                "type": "nominal",
                "scale": shapes,
                "legend": colouring["legend"],
            }
    if kind == "region":
        mark |= {"fill": mark.pop("color"), "stroke": shape.colour}
    if kind == "squares":  # square on the screen, whatever the axes' units
        mark["stroke"] = shape.colour
        side = "abs(scale('y', datum.y) - scale('y', datum.y2))"
        encoding["x2"] = {"value": {"expr": f"scale('x', datum.x) + {side}"}}
    if "row" in fields:
        mark["tooltip"] = {"expr": f"pointing ? {_tooltip(fields, x, y)} : null"}
    if not is_pickable:
        return _unit(f"layer{at}", mark, encoding)
    picked = [{"param": name, "empty": False, "value": palette.ALERT} for name in (BRUSH, CLICK)]
    return _unit(
        f"layer{at}", mark, encoding | {"stroke": {"condition": picked, "value": None}}, name=_PICKABLE
    )


def _unit(table: str, mark: dict[str, Any], encoding: dict[str, Any], **more: Any) -> alt.UnitSpec:
    return alt.UnitSpec(
        data=alt.NamedData(table), mark=alt.MarkDef(**mark), encoding=alt.Encoding(**encoding), **more
    )


def _tooltip(fields: frozenset[str], x: Axis, y: Axis) -> str:
    tips = {"File row": "'' + datum.row"} | ({"Label": "datum.name"} if "name" in fields else {})
    for name, axis in (("x", x), ("y", y)):
        text = _ISO_DATE.format(f"datum.{name}") if axis.scale == "date" else f"format(datum.{name}, ',.6~r')"
        tips[literal(axis.title)] = f"{name}_labels[round(datum.{name})]" if axis.labels else text
    return "{" + ", ".join(f"{json.dumps(title)}: {text}" for title, text in tips.items()) + "}"
