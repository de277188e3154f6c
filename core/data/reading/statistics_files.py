"""SPSS and Stata files, whose columns have a declared type, format and label."""

import re
import struct
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...formatting import cell_value
from ...messages import Note, listed, quoted
from ...progress import checkpoint
from .cells import Cells, Floats, Table
from .kinds import file_kind
from .limits import check_shape, require_room
from .names import typed_table
from .unpacking import Message, unpacked

_TYPES = {"string": pa.string(), "double": pa.float64(), "float": pa.float64()}  # the rest are whole numbers
_SPSS_DATE = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*")
_SPSS_TIME = re.compile(r"[DM]?TIME[\d.]*")
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqhy])|d)(.*)")
_STATA_CLOCK = re.compile(r"(HH|Hh|hH|hh|MM|mm|SS|ss|\.s+|[ap]\.?m\.?|[AP]\.?M\.?|[:_ ])+")
_DAY = 86_400.0
_SPSS_EPOCH, _STATA_EPOCH = -141_428 * _DAY, -3_653 * _DAY  # 14 October 1582 and 1 January 1960
# The months that began after a leap second, which Stata's %tC counts (IERS Bulletin C).
_LEAPS = np.array(
    [f"{year}-01" for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)]
    + [f"{year}-07" for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)],
    "datetime64[s]",
)


def read_statistics_file(data: bytes, kind: str) -> Table:
    found, stored = _unpack(data, kind)
    names, columns, timed = list(stored), [], []
    for name, cells in stored.items():
        checkpoint()
        form = found["formats"].get(name) or ""
        if not pa.types.is_string(cells.type):
            if _is_time(form):
                timed.append(name)
            cells = _as_declared(cells, form)
        columns.append(pa.chunked_array(getattr(cells, "chunks", [cells]), cells.type))
    table = typed_table([name or "" for name in names], columns)
    renamed = dict(zip(names, table.columns, strict=True))
    table.notes.extend(
        Note("type", f"The times in {quoted(renamed[name])} are in hours.", (renamed[name],))
        for name in timed
    )
    table.notes.extend(_declared_missing(found, renamed))
    weight = None
    if kind == "SPSS" and (at := _weight_position(data)) is not None:
        weight = renamed[[name for name in names if found["types"][name] != "string"][at]]
        text = f"The file is weighted by {quoted(weight)}: each row stands for that many cases."
        table.notes.append(Note("weight", text, (weight,)))
    return replace(
        table,
        value_labels={renamed[name]: each for name, each in found["value_labels"].items() if name in renamed},
        labels={
            renamed[name]: text.strip() for name, text in found["labels"].items() if text and text.strip()
        },
        case_weight=weight,
    )


def _declared_missing(found: Message, renamed: dict[str, str]) -> list[Note]:
    """One note for all the columns that have the same codes."""
    sharing = defaultdict(list)
    for name, ranges in found["missing"].items():
        if name in renamed:
            labels = found["value_labels"].get(name, {})
            sharing[listed(_codes(low, high, labels) for low, high in ranges)].append(renamed[name])
    return [
        Note(
            "missing",
            f"Read {codes} as missing in {listed(map(quoted, names), 4)}, as the file declares.",
            tuple(names),
        )
        for codes, names in sharing.items()
    ]


def _codes(low: float | str, high: float | str, labels: dict[float | str, str]) -> str:
    first, last = (quoted(end) if isinstance(end, str) else cell_value(end, 12) for end in (low, high))
    if low != high:
        return f"{first} to {last}"
    return f"{first} ({quoted(labels[low])})" if low in labels else first


def level_names(source: bytes, column: str) -> tuple[tuple[str, str], ...]:
    """Pairs of a code and its label. A label that is shared, or is itself a number, would merge levels."""
    if (kind := file_kind(source[:1024])) not in ("SPSS", "Stata"):
        return ()
    found = read_statistics_file(source, kind).value_labels.get(column, {})
    labels = {f"{code:.15g}": text.strip() for code, text in found.items() if not isinstance(code, str)}
    uses = Counter(labels.values())
    return tuple(pair for pair in labels.items() if uses[pair[1]] == 1 and any(map(str.isalpha, pair[1])))


def _unpack(data: bytes, kind: str) -> tuple[Message, dict[str, Cells]]:
    """What the file says about its columns, and their cells."""
    found: Message = {}
    chunks: dict[str, list[Cells]] = defaultdict(list)
    with unpacked(kind, data) as messages:
        for message in messages:
            if "cells" in message:
                stored_as = _TYPES.get(found["types"][message["name"]], pa.int64())
                chunks[message["name"]].append(pa.array(message["cells"], stored_as, from_pandas=True))
                continue
            found |= message
            if "rows" in message:
                check_shape(found["rows"], len(found["types"]))
                # Each cell passes through a Python object. SPSS may store one in a byte, or in less.
                require_room(2 * len(data) + 55 * max(found["rows"] * len(found["types"]), len(data) // 8))
    return found, {name: pa.chunked_array(each) for name, each in chunks.items()}


def _is_time(form: str) -> bool:
    stata = _STATA_DATE.fullmatch(form)
    return bool(
        _SPSS_TIME.fullmatch(form) or (stata and stata[1] in ("c", "C") and _STATA_CLOCK.fullmatch(stata[2]))
    )


def _as_declared(cells: Cells, form: str) -> Cells:
    """Both programs store dates and times as numbers, whose meaning only the display format gives."""
    stata = _STATA_DATE.fullmatch(form)
    if not (stata or _is_time(form) or _SPSS_DATE.fullmatch(form)):
        return cells
    values = np.asarray(cells.cast(pa.float64()))
    if _is_time(form):
        return pa.array(values / 3.6e6 % 24 if stata else values / 3600, from_pandas=True)
    # Far beyond any real date, but within what a timestamp can hold.
    known = np.clip(np.nan_to_num(values), -1e15, 1e15)
    seconds = _stata_seconds(known, stata[1] or "d") if stata else known + _SPSS_EPOCH
    stamps = np.round(np.clip(seconds, -9e12, 9e12) * 1e3).astype(np.int64) * 1_000
    return pa.array(stamps, pa.timestamp("us"), mask=np.isnan(values))


def _stata_seconds(values: Floats, unit: str) -> Floats:
    """Seconds since 1970, from a count of `unit` since 1960."""
    if unit in "cCd":
        seconds = values * (_DAY if unit == "d" else 1e-3) + _STATA_EPOCH
        leaps = np.sort(_LEAPS).astype(np.int64) + np.arange(1, len(_LEAPS) + 1)
        return seconds - np.searchsorted(leaps, seconds, "right") if unit == "C" else seconds
    counts = np.floor(np.clip(values, -1e8, 1e8)).astype(np.int64)
    months = {
        "w": counts // 52 * 12,
        "m": counts,
        "q": 3 * counts,
        "h": 6 * counts,
        "y": (counts - 1960) * 12,
    }[unit]
    starts = (np.datetime64("1960-01") + months).astype("datetime64[s]").astype(np.float64)
    return starts + counts % 52 * 7 * _DAY if unit == "w" else starts


def _weight_position(data: bytes) -> int | None:
    """Which of an SPSS file's numeric variables is its weight. pyreadstat does not say.

    The header numbers the weight among the variable records, of which a text variable has several. See
    "System File Format" in the PSPP Developers Guide.
    """
    order = "<" if data[64] else ">"
    (record,) = struct.unpack_from(f"{order}i", data, 76)
    at, numeric = 176, 0
    for number in range(1, record + 1):
        tag, width, has_label, missing = struct.unpack_from(f"{order}4i", data, at)
        if tag != 2:
            break
        if number == record and width == 0:
            return numeric
        at, numeric = at + 32, numeric + (width == 0)
        if has_label:
            at += 4 + (struct.unpack_from(f"{order}i", data, at)[0] + 3) // 4 * 4
        at += 8 * abs(missing)
    return None
