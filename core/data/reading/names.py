"""The columns' names, from the rows of a header or as a file declares them."""

import re
from collections import Counter

import numpy as np

from ...messages import Note, listed, quoted
from .cells import Cells, Table, tidy
from .limits import check_shape


def is_ruled(row: list[str]) -> bool:
    """A line of dashes, or a row of units in which no column has one."""
    return all(re.fullmatch(r":?[-–—=_]+:?", cell) for cell in row if cell)


def header_names(rows: list[list[str]]) -> list[str]:
    """One row's names if they tell the columns apart; otherwise each column's words from all rows."""
    rows = rows[:1] + [row for row in rows[1:] if not is_ruled(row)]
    best = max(rows, key=lambda row: len(set(row) - {""}))
    named = [best[at] for at in range(len(best)) if any(row[at] for row in rows)]
    if len(rows) == 1 or (all(named) and len(set(named)) == len(named)):
        return best
    rows = [list(row) for row in rows]
    # A merged cell keeps its text in the first column that it spans.
    for level, row in enumerate(rows[:-1]):
        for at in range(1, len(row)):
            same_group = all(upper[at] == upper[at - 1] for upper in rows[:level])
            if (
                not row[at]
                and same_group
                and all(any(low[c] for low in rows[level + 1 :]) for c in (at - 1, at))
            ):
                row[at] = row[at - 1]
    return [" ".join(dict.fromkeys(filter(None, words))) for words in zip(*rows, strict=True)]


def unique_names(given: list[str]) -> tuple[list[str], list[Note]]:
    wanted = [tidy(name) or f"Column {position}" for position, name in enumerate(given, 1)]
    taken, seen, names = set(wanted), Counter[str](), []
    for name in wanted:
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            name = f"{name} ({seen[name]})"
        names.append(name)
    made = tuple(new for old, new in zip(given, names, strict=True) if new != tidy(old))
    note = Note("header", f"Blank or repeated column names became {listed(map(quoted, made))}.", made)
    return names, [note] if made else []


def typed_table(names: list[str], columns: list[Cells]) -> Table:
    """For a file that declares its columns' names and types."""
    unique, notes = unique_names(names)
    height = len(columns[0]) if columns else 0
    check_shape(height, len(columns))
    return Table(dict(zip(unique, columns, strict=True)), np.arange(1, height + 1), [*notes], is_typed=True)
