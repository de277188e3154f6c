"""Rows inside a table that are no records, or have another length than its header."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...messages import Note
from ..questions import Answer, LayoutError, Question
from .cells import Grid, Positions, matches, named_rows
from .options import ReadOptions

TABLES_APART, _JOINED = "tables:apart", "tables:joined"


def without_interruptions(
    grid: Grid, body: Positions, header_rows: list[int], options: ReadOptions, notes: list[Note | Question]
) -> Positions:
    """Joined files and printed reports repeat their header, and logs put comments between records."""
    dropped = np.zeros(grid.height, dtype=bool)
    for cells in grid.rows(np.array(header_rows) - 1):
        same = body
        for column, name in zip(grid.columns, cells, strict=True):
            if name:
                same = column.reading(name, same)
        dropped[same] = sum(map(bool, cells)) > 1
    repeats = np.flatnonzero(dropped)
    after_gap = repeats[body[np.searchsorted(body, repeats) - 1] < repeats - 1]
    if len(after_gap) and {TABLES_APART, _JOINED}.isdisjoint(options.confirmed):
        note = Note("header", f"The header comes again in {named_rows(after_gap + 1)}. Is it all one table?")
        answers = (
            Answer("It is one table", options.confirming(_JOINED)),
            Answer("They are separate tables", options.confirming(TABLES_APART)),
        )
        notes.append(Question(note, answers))
    if grid.lengths is not None and len(
        short := body[grid.lengths[body] < grid.lengths[header_rows[-1] - 1]]
    ):
        dropped[short[matches(grid.columns[0].take(short).cast(pa.string()), r"^#\s")]] = True
    if dropped.any():
        where = named_rows(np.flatnonzero(dropped) + 1)
        notes.append(Note("footer", f"Left out {where}: a comment, or the header again."))
        return body[~dropped[body]]
    return body


def _are_flags(grid: Grid, long: Positions, width: int) -> bool:
    """Words after a row's last number, such as "provisional", push no value out of its column."""
    number = r"^[-+]?[.,]?\d"
    return bool(
        matches(grid.columns[width - 1].take(long), number).all()
        and not any(matches(cells.take(long), number).any() for cells in grid.columns[width:])
    )


def check_lengths(
    grid: Grid,
    body: Positions,
    header_rows: list[int],
    names: list[str],
    options: ReadOptions,
    notes: list[Note | Question],
) -> tuple[Positions, list[str]]:
    """In a text file, a row of another length than the header may have its cells under the wrong names."""
    assert grid.lengths is not None
    lengths = grid.lengths[body]
    width = int(grid.lengths[np.array(header_rows) - 1].max() if header_rows else np.ceil(np.median(lengths)))
    spilled = np.zeros(len(body), dtype=bool)
    for cells in grid.columns[width:]:
        spilled[np.searchsorted(body, cells.filled(body[lengths > width]))] = True
    if options.separator == " " and spilled.any() and _are_flags(grid, body[spilled], width):
        return body, names
    if header_rows and (lengths == width + 1).all() and spilled.mean() > 0.5:
        first = grid.columns[0].take(body)
        if len(pc.unique(first)) == len(first):
            notes.append(Note("header", "The header is one name short, so the first column holds row names."))
            return body, ["", *names[:-1]]
    if spilled.any():
        long = body[spilled]
        if not options.drop_long_rows:
            raise LayoutError(
                f"Row {long[0] + 1} has {grid.lengths[long[0]]} cells where the table has {width} columns. "
                "Put quotation marks around any cell that contains the separator, or choose another "
                "separator or header row.",
                []
                if spilled.all()
                else [Answer(f"Leave out {named_rows(long + 1)}", {"drop_long_rows": True})],
            )
        notes.append(
            Note("layout", f"Left out {named_rows(long + 1)}: more cells than the table has columns.")
        )
        body, lengths = body[~spilled], lengths[~spilled]
    short = body[lengths < min(width, lengths.max(initial=0))]
    if grid.open_ended and not options.keep_footer and short.tolist() == [len(grid.lengths) - 1]:
        notes.append(
            Note("footer", f"Left out row {short[0] + 1}, which is incomplete: the file looks cut short.")
        )
        return body[:-1], names
    if len(short):
        notes.append(
            Note("layout", f"The last cells of {named_rows(short + 1)} are absent and count as missing.")
        )
    return body, names
