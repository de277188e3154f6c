"""A chart as a picture file."""

import vl_convert

from .plot import Chart
from .vega import standalone


def svg(chart: Chart, width: int = 640) -> str:
    return vl_convert.vegalite_to_svg(standalone(chart, width), allowed_base_urls=[])


def png(chart: Chart) -> bytes:
    return vl_convert.vegalite_to_png(standalone(chart), scale=2, allowed_base_urls=[])
