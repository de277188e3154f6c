"""A chart with its data, title and size, as the program that draws pictures takes it."""

import json
import re
import textwrap
from typing import NamedTuple

from core.characters import text_width

from .labels import EXPORT_WIDTH, literal
from .plot import Chart
from .vega import spec_of, tables_of

_MOST_LINES = 6
_LATIN_FONTS = "Arial, Liberation Sans, sans-serif"
_KOREAN_FONTS = "Malgun Gothic, Apple SD Gothic Neo, Noto Sans CJK KR, NanumGothic"


class Look(NamedTuple):
    """Sizes are in pixels. Without a height the chart keeps its own."""

    width: int = EXPORT_WIDTH
    height: int | None = None
    font_size: int = 11
    title: str = ""
    notes: tuple[str, ...] = ()  # below the title


def spec_text(chart: Chart, look: Look) -> str:
    """Vega-Lite JSON."""
    size, large = look.font_size, round(1.3 * look.font_size)
    title = _wrapped(look.title, look.width / (0.58 * large))
    small = max(0.8 * size, 10)
    notes = [line for note in look.notes for line in _wrapped(note, look.width / (0.55 * small))]
    heading = {"text": title, "subtitle": notes, "fontSize": large, "subtitleFontSize": small}
    config = {
        "font": _font(chart, look),
        "view": {"stroke": None},
        "axis": {
            "gridColor": "#e8eaee",
            "titleFontWeight": 500,
            "labelFontSize": size,
            "titleFontSize": size + 1,
        },
        "legend": {"labelFontSize": size, "titleFontSize": size, "titleFontWeight": 500},
        "title": {"anchor": "start", "offset": size, "subtitlePadding": size / 2, "subtitleColor": "#444b55"},
    }
    shared = spec_of(chart, alone=True)
    room = {"name": "room", "value": look.width * Look().font_size / size}  # larger letters leave less
    spec = {
        **shared,
        "params": [room if each["name"] == "room" else each for each in shared["params"]],
        "width": look.width,
        "height": look.height or chart.height + 1.3 * (large * len(title) + small * len(notes)),
        "padding": {"left": 18, "right": 14, "top": 8, "bottom": 6},
        "autosize": {"type": "fit", "contains": "padding"},
        **({"title": heading} if title or notes else {}),
        "datasets": {name: table.to_pylist() for name, table in tables_of(chart).items()},
        "config": config,
    }
    return json.dumps(spec)


def _font(chart: Chart, look: Look) -> str:
    """Left to itself, the renderer takes any font that has the letters, such as one with serifs."""
    texts = (
        look.title,
        *look.notes,
        chart.x.title,
        chart.y.title,
        *chart.x.labels,
        *chart.y.labels,
        *chart.groups,
        chart.grouped_by,
    )
    return f"{_KOREAN_FONTS}, {_LATIN_FONTS}" if re.search("[가-힣]", "".join(texts)) else _LATIN_FONTS


def _wrapped(text: str, letters: float) -> list[str]:
    """Korean and capital letters are wider than small Latin ones."""
    per_line = letters * len(text) / max(text_width(text), 1)
    return [literal(line) for line in textwrap.wrap(text, max(int(per_line), 12), max_lines=_MOST_LINES)]
