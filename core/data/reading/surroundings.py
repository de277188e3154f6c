"""Lines of names and values around a table: an instrument's settings, or a summary of the columns."""

import re

import numpy as np

from .sketch import EMPTY, VALUE, WORD, Sketch
from .totals import SUMMARY_LABEL

_STATISTIC = re.compile(
    r"(?i)(n|count|mean|average|median|mode|sd|se|std\w*|standard \w+|var\w*|min\w*|max\w*|range"
    r"|sum|total)\W*"
)
_KEY = re.compile(r"[A-Z][A-Z _/]{2,}|.+[:=]|\[.+\]")
_FEWEST_RECORDS = 3


def between_settings(sketch: Sketch) -> range:
    """The rows of a table of numbers, without the settings that a marker or an empty line parts from it."""
    numeric = (sketch.kinds != WORD).all(axis=1) & ((sketch.kinds == VALUE).sum(axis=1) > 1)
    starts = [
        row
        for row in np.flatnonzero(numeric).tolist()
        if numeric[row : row + _FEWEST_RECORDS].sum() == _FEWEST_RECORDS
    ]
    if not starts:
        return range(len(sketch))
    first, stop = starts[0], int(np.flatnonzero(numeric)[-1]) + 1
    # Settings have a name and at most a value and a unit. A table's rows may have more.
    is_marker = (sketch.cells == 1) & (sketch.kinds == WORD).any(axis=1)
    is_setting = ((sketch.kinds[:, 0] == WORD) & (sketch.cells <= 3)) | sketch.comment | is_marker
    above = first - 1
    has_names = first > 0 and bool((sketch.kinds[above][sketch.kinds[first] != EMPTY] == WORD).all())
    top = above if has_names else first
    is_parted = has_names or sketch.after_gap[first] or is_marker[above]
    has_values = is_parted and (sketch.kinds[:top, 1:] == VALUE).any()
    has_keys = top > 2 and stop - first > top and all(_KEY.fullmatch(cells[0]) for cells in sketch.text[:top])
    if not (top > 1 and is_setting[:top].all() and (has_values or has_keys)):
        top = 0
    elif has_names and not (sketch.after_gap[top] or is_marker[top - 1] or sketch.values[top - 1]):
        top = 0  # a header of several rows
    if stop < len(sketch):
        is_parted = bool(top) or sketch.after_gap[stop] or is_marker[stop]
        if is_parted and is_setting[stop:].all() and not SUMMARY_LABEL.search(sketch.text[stop][0]):
            return range(top, stop)
    return range(top, len(sketch))


def summary_start(sketch: Sketch, rows: range) -> int:
    """Where a heading of one cell stands over rows such as Mean and SD. The end of `rows` if nowhere."""
    start = rows.stop
    while start > rows.start and (
        _STATISTIC.fullmatch(sketch.text[start - 1][0]) or not sketch.values[start - 1]
    ):
        start -= 1
    is_heading = rows.start < start < rows.stop and sketch.filled[start] == 1 and sketch.usual > 1
    return start if is_heading and sketch.values[start : rows.stop].any() else rows.stop
