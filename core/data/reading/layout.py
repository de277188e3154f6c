"""Find the table in a grid: under the titles, above the notes, between the blank rows and columns."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...messages import Note, counted, listed, quoted
from ..questions import Answer, LayoutError, Question
from .cells import Column, Grid, Positions, Table, has_content, named_rows, tidy
from .names import header_names, unique_names
from .odd_rows import TABLES_APART, check_lengths, without_interruptions
from .options import ReadOptions
from .sketch import EMPTY, VALUE, WORD, Sketch
from .surroundings import between_settings, summary_start
from .totals import SUMMARY_LABEL

_AROUND_BREAK = 8
_NO_ROWS = "The file has column names but no rows of data under them."
_NOTE = re.compile(r"[*#(※©†`]|.*:|(\S+ ){4}|(source|(foot)?note|quelle|end of|출처|자료)", re.IGNORECASE)


def locate_table(grid: Grid, options: ReadOptions) -> tuple[Table, ReadOptions]:
    filled = _filled_rows(grid)
    if not len(filled):
        raise LayoutError(
            "The file is empty: it has no cells." if not options.sheet else "The sheet is empty."
        )
    if options.header_row and options.header_row - 1 not in filled:
        raise LayoutError(f"Row {options.header_row} is empty, so it cannot be the header. Choose another.")
    start = int(np.searchsorted(filled, (options.header_row or 1) - 1))
    sketch = _sketch(grid, filled[start:])
    if (span := between_settings(sketch)) != range(len(sketch)):
        top = 0 if options.header_row else span.start
        stop = len(sketch) if options.keep_footer else span.stop
        sketch = _sketch(
            grid, filled[(filled >= sketch.numbers[top] - 1) & (filled < sketch.numbers[stop - 1])]
        )
    header, extent = _header(sketch, options)
    if header.stop >= len(sketch):
        raise LayoutError(_NO_ROWS)
    header_rows = [sketch.numbers[row] for row in header]
    end = len(sketch) if options.keep_footer else _end_of_data(sketch, range(header.stop, extent.stop), grid)
    first, last = np.searchsorted(filled, [sketch.numbers[header.stop] - 1, sketch.numbers[end - 1]])
    body, above, below = filled[first:last], filled[: first - len(header)], filled[last:]

    notes: list[Note | Question] = [_about_header(sketch, header, options)]
    notes += _other_tables(_sketch(grid, filled) if start else sketch, body, options)
    if len(above):
        notes.append(Note("header", f"Left out {named_rows(above + 1)}, above the table."))
    if len(below):
        begins = tidy(" ".join(grid.rows(below[:1])[0]))[:60]
        notes.append(Note("footer", f"Left out {named_rows(below + 1)}, below the table: {quoted(begins)}."))
    names = header_names([sketch.text[row] for row in header]) if header else [""] * len(grid.columns)
    names = [name if name.strip(",; ") else "" for name in names]
    if blank := int(body[-1] - body[0] + 1 - len(body)):
        notes.append(Note("layout", f"Left out {counted(blank, 'empty row')}."))
    if header and not options.keep_footer:
        body = without_interruptions(grid, body, header_rows, options, notes)
    if grid.lengths is not None and len(body):
        body, names = check_lengths(grid, body, header_rows, names, options, notes)
    if not len(body):
        raise LayoutError(_NO_ROWS)

    kept = [at for at, cells in enumerate(grid.columns) if names[at] or _holds_something(cells, body)]
    if empty := sum(at not in kept for at in range(max(kept, default=0))):
        notes.append(Note("layout", f"Left out {counted(empty, 'empty column')}."))
    unique, renamed = unique_names([names[at] for at in kept])
    places = dict(zip(unique, kept, strict=True))
    table = Table(
        {name: grid.columns[at].take(body) for name, at in places.items()},
        body + 1,
        [*notes, *renamed] if header else notes,
        places=places,
        merged=grid.merged,
    )
    depth = len(header) or None
    return table, replace(options, header_row=header_rows[0] if header else 0, header_depth=depth)


def _holds_something(column: Column, rows: Positions) -> bool:
    return any(has_content(cells).any() for _, cells in column.stretches(rows))


def _filled_rows(grid: Grid) -> Positions:
    filled = np.zeros(grid.height, dtype=bool)
    # Parsed numbers are the quickest to check, and leave few rows undecided.
    parts = [part for column in grid.columns for part in column.parts.items()]
    for start, cells in sorted(parts, key=lambda part: pa.types.is_string(part[1].type)):
        stretch = filled[start : start + len(cells)]
        if stretch.all():
            continue
        if pa.types.is_string(cells.type):
            filled[Column({start: cells}).filled(start + np.flatnonzero(~stretch))] = True
        else:
            stretch |= has_content(cells)
    return np.flatnonzero(filled)


def _sketch(grid: Grid, filled: Positions) -> Sketch:
    """The first and last rows show the layout, with those where another table may start."""
    reach = int(np.clip(20_000 // len(grid.columns), 40, 150))
    chosen = np.arange(min(len(filled), 2 * reach))
    if len(filled) > 2 * reach:
        breaks = _breaks(grid, filled)
        around = breaks[:, None] + np.arange(-_AROUND_BREAK, _AROUND_BREAK)
        chosen = np.unique(
            np.r_[:reach, around.ravel(), len(filled) - reach : len(filled)].clip(0, len(filled) - 1)
        )
    positions = filled[chosen]
    rows = [
        row for run in np.split(positions, np.flatnonzero(np.diff(chosen) > 1) + 1) for row in grid.rows(run)
    ]
    previous = filled[np.maximum(chosen - 1, 0)]
    return Sketch(rows, (positions + 1).tolist(), (positions - previous > 1).tolist())


def _breaks(grid: Grid, filled: Positions) -> Positions:
    """Which of the filled rows follow an empty one, or have one cell. Many such rows mean nothing."""
    kinds = [np.flatnonzero(np.diff(filled) > 1) + 1] if filled[-1] - filled[0] >= len(filled) else []
    if grid.lengths is not None:
        kinds.append(np.searchsorted(filled, np.flatnonzero(grid.lengths == 1)))
    most = 1_000 // max(len(grid.columns), 25)
    return np.concatenate([filled[:0], *(found for found in kinds if len(found) <= most)])


def _other_tables(sketch: Sketch, body: Positions, options: ReadOptions) -> list[Question]:
    answers = []
    for table in sketch.tables(at_repeats=TABLES_APART in options.confirmed):
        header, last = sketch.header(table), sketch.numbers[table[-1]]
        if header and sketch.size(table) and not sketch.numbers[table.start] <= body[0] + 1 <= last:
            first = sketch.numbers[header.start]
            changes = {"header_row": first, "header_depth": None, "keep_footer": False}
            answers.append(Answer(f"Read the table at row {first}", changes))
    note = Note(
        "header", f"There are {len(answers) + 1} tables here. Read the one in {named_rows(body + 1)}."
    )
    return [Question(note, tuple(answers), is_offer=True)] if answers else []


def _header(sketch: Sketch, options: ReadOptions) -> tuple[range, range]:
    """The header's rows, and those of the whole table."""
    tables = sketch.tables(at_repeats=TABLES_APART in options.confirmed)
    if options.header_row is None:
        table = max(tables, key=sketch.size)
        header = sketch.header(table)
    else:
        header = sketch.header_from(0) if options.header_row else range(0)
        if not options.header_row:
            skipped = int(np.argmax(~sketch.comment))
            header = range(skipped, skipped)
        table = next((table for table in tables if table.stop > header.stop), tables[-1])
    if header and options.header_depth:
        header = range(header.start, header.start + options.header_depth)
    return header, table if table.stop > header.stop else range(len(sketch))


def _about_header(sketch: Sketch, header: range, options: ReadOptions) -> Note | Question:
    first = sketch.numbers[header.start]
    take = Answer(f"Row {first} is the header", {"header_row": first})
    if not header:
        note = Note("header", "No row was taken as a header, so the columns are numbered.")
        return Question(note, (take,), is_offer=True)
    rows = named_rows([sketch.numbers[row] for row in header])
    if len(header) > 1:
        lowest = listed(map(quoted, dict.fromkeys(filter(None, sketch.text[header[-1]]))))
        return Note("header", f"The header is {rows}. Its last row reads {lowest}.")
    kinds = sketch.kinds[header.start]
    if options.header_row is None and WORD not in kinds and VALUE in kinds:
        note = Note("header", f"Row {first} holds only numbers, but looks like a header. Is it one?")
        return Question(note, (take, Answer("It is a row of data", {"header_row": 0})))
    return Note("header", f"The header is {rows}.")


def _end_of_data(sketch: Sketch, rows: range, grid: Grid) -> int:
    """Notes start after the last record: at a blank row, or with something that reads like a note."""

    def first_word(row: int) -> str:
        return next((cell for cell in sketch.text[row] if cell), "")

    def is_record(row: int) -> bool:
        if not sketch.value_columns.any():
            return bool(sketch.wide[row] and (sketch.usual > 1 or not sketch.comment[row]))
        if not sketch.values[row] or (
            first_word(row).endswith(":") and not SUMMARY_LABEL.search(first_word(row))
        ):
            return False
        return bool(sketch.wide[row] or not sketch.words[row] or SUMMARY_LABEL.search(first_word(row)))

    def is_note(row: int) -> bool:
        if sketch.after_gap[row] or sketch.prose[row] or sketch.comment[row] or sketch.values[row]:
            return True
        if sketch.filled[row] > 1 or WORD not in sketch.kinds[row]:
            return bool(not sketch.wide[row] and _NOTE.match(first_word(row)))
        unpadded = grid.lengths is not None and grid.lengths[sketch.numbers[row] - 1] < sketch.usual
        misplaced = sketch.usual > 1 and sketch.words[row]
        return bool(
            unpadded or misplaced or _NOTE.match(first_word(row)) or SUMMARY_LABEL.match(first_word(row))
        )

    # After a last blank row, "Exported, 2025-03-04" is no record of a table whose rows are all longer.
    rows = range(rows.start, summary_start(sketch, rows))
    gap = next((row for row in reversed(rows[1:]) if sketch.after_gap[row]), rows.start)
    details = sketch.kinds[gap : rows.stop]
    if gap > rows.start and sketch.filled[rows.start : gap].min() > 2 and len(details) < 10:
        pairs = (details[:, 0] == WORD).all() and (details[:, 2:] == EMPTY).all()
        rows = range(rows.start, gap) if pairs and not SUMMARY_LABEL.search(first_word(gap)) else rows
    last = next((row for row in reversed(rows) if is_record(row)), rows.start)
    end = next((row for row in range(last + 1, rows.stop) if is_note(row)), rows.stop)
    # A word alone above the notes is their heading.
    is_heading = last + 1 < end < rows.stop and sketch.filled[end - 1] == 1 and not sketch.after_gap[end]
    return end - 1 if is_heading else end
