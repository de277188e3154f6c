"""A chart as a picture file."""

import vl_convert

from .plot import Chart
from .vega import standalone


def svg(chart: Chart, width: int = 640, footer: str = "") -> str:
    return vl_convert.vegalite_to_svg(standalone(chart, width, footer), allowed_base_urls=[])


def png(chart: Chart, footer: str = "") -> bytes:
    return vl_convert.vegalite_to_png(standalone(chart, footer=footer), scale=2, allowed_base_urls=[])
