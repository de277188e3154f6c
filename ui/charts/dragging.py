"""Drag a point, and the browser refits the line from the five sums, at the speed of the mouse.

The chart's layers are, in order: a one-row table of sums as "text", the moving line's two ends, the
points, and anything that stays still.
"""

from typing import Any

_SUMS = "data('layer0')[0]"
_HELD = [
    {"source": "view", "type": "pointerdown", "marktype": "symbol"},
    {"source": "window", "type": "pointerup"},
]
_RELEASE = {"events": "dblclick", "update": "null"}


def made_draggable(spec: dict[str, Any]) -> dict[str, Any]:
    grab = {"events": _HELD[0] | {"filter": "isValid(event.item.datum.row)"}}

    def pointer(name: str, extent: str) -> dict[str, Any]:
        moved = {"source": "window", "type": "pointermove", "between": [grab["events"], _HELD[1]]}
        on = [
            grab | {"update": f"datum.{name}"},
            {"events": moved, "update": f"invert('{name}', clamp({name}(), 0, {extent}))"},
        ]
        return {"name": f"to_{name}", "value": 0, "on": on}

    formulas = {
        "sums": f"length(data('layer0')) ? {_SUMS} : {{n: 1}}",
        "dx": "held ? to_x - held.x : 0",
        "dy": "held ? to_y - held.y : 0",
        "ux": "held ? held.x - sums.mean_x : 0",
        "uy": "held ? held.y - sums.mean_y : 0",
        "sxx": "sums.sxx + 2 * ux * dx + dx * dx * (1 - 1 / sums.n)",
        "syy": "sums.syy + 2 * uy * dy + dy * dy * (1 - 1 / sums.n)",
        "sxy": "sums.sxy + ux * dy + uy * dx + dx * dy * (1 - 1 / sums.n)",
        "slope": "sxy / sxx",
        "intercept": "sums.mean_y + dy / sums.n - slope * (sums.mean_x + dx / sums.n)",
    }
    params = [
        {
            "name": "held",
            "value": None,
            "on": [grab | {"update": "{row: datum.row, x: datum.x, y: datum.y}"}, _RELEASE],
        },
        pointer("x", "width"),
        pointer("y", "height"),
        *({"name": name, "expr": formula} for name, formula in formulas.items()),
    ]
    frame, readout, line, points, *still = spec["layer"]
    text = (
        "'slope ' + format(slope, ',.4~r') + '    intercept ' + format(intercept, ',.4~r')"
        " + '    R² ' + format(slope * sxy / syy, '.3f')"
    )
    readout["mark"] |= {"text": {"expr": text}, "x": 8, "y": 12, "align": "left", "fontWeight": 600}
    line["transform"] = [{"calculate": "intercept + slope * datum.x", "as": "moved_y"}]
    line["encoding"]["y"]["field"] = "moved_y"
    points["transform"] = []
    for name in "xy":
        moved = f"held && datum.row == held.row ? to_{name} : datum.{name}"
        points["transform"].append({"calculate": moved, "as": f"moved_{name}"})
        points["encoding"][name]["field"] = f"moved_{name}"
    points["mark"] |= {"cursor": "grab", "stroke": "transparent", "strokeWidth": 10}
    del points["mark"]["tooltip"]
    return spec | {"layer": [frame, *still, readout, line, points], "params": spec["params"] + params}
