"""Labels that are written once for several rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...messages import Note, quoted
from ..questions import Answer, Question
from .cells import Cells, Positions, Table, has_content
from .options import ReadOptions

_LABEL_COLUMNS, _SAMPLE_ROWS = 3, 2_000


def fill_down(table: Table, options: ReadOptions) -> tuple[Table, list[Question]]:
    """A workbook says which cells are merged. Other files keep only the gaps, so the user is asked."""
    columns, questions, chosen = dict(table.columns), [], dict(options.fill_down)
    for at, (name, cells) in enumerate(table.columns.items()):
        fill = Answer("Repeat the label above", options.for_columns("fill_down", [name], True))
        leave = Answer("Leave them empty", options.for_columns("fill_down", [name], False))
        sources = _merged_sources(table.rows, table.merged.get(table.places.get(name, -1), []))
        if chosen.get(name) is False:
            text, answers = f"The empty cells of {quoted(name)} are missing.", [fill]
        elif sources is not None:
            columns[name] = cells.take(sources)
            text, answers = f"In {quoted(name)}, a merged cell gives its value to each of its rows.", [leave]
        elif chosen.get(name):
            columns[name] = cells.take(np.maximum.accumulate(np.arange(len(cells)) * has_content(cells)))
            text, answers = f"In {quoted(name)}, an empty cell repeats the label above it.", [leave]
        elif at < _LABEL_COLUMNS and not table.is_typed and _heads_groups(cells.slice(0, _SAMPLE_ROWS)):
            text = f"In {quoted(name)}, each label has empty cells under it. Do those rows share the label?"
            answers = [fill, leave]
        else:
            continue
        questions.append(Question(Note("fill", text, (name,)), tuple(answers), is_offer=len(answers) == 1))
    return replace(table, columns=columns), questions


def _merged_sources(rows: Positions, spans: list[tuple[int, int]]) -> Positions | None:
    """For each row, the position of the row that holds its value. `None` if no cell is merged downwards."""
    if not spans:
        return None
    sources = np.arange(len(rows))
    for first, last in spans:
        start, stop = np.searchsorted(rows, [first, last + 1])
        if start < stop and rows[start] == first:
            sources[start:stop] = start
    return sources if (sources != np.arange(len(rows))).any() else None


def _heads_groups(cells: Cells) -> bool:
    """Whether the column starts with a label, and most labels differ from the last and have a gap below."""
    if not pa.types.is_string(cells.type):
        return False
    at = np.flatnonzero(has_content(cells))
    if len(at) < 2 or at[0] or (np.diff([*at, len(cells)]) > 1).mean() < 0.75:
        return False
    labels = np.array(cells.take(at).to_pylist(), dtype=object)
    return bool((labels[1:] != labels[:-1]).all())
