"""Columns of cells to a typed frame: what one column leaves in doubt is settled from the others."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...messages import Note, quoted
from ...progress import on_threads, step, stoppable, tracked
from ..columns import suspected_missing_codes
from ..dataset import UNSETTLED
from ..questions import Answer, Question
from .cells import Positions, Table, taken
from .filling import fill_down
from .options import ReadOptions
from .parsing import Parsed, parse_column
from .quoting import Quoting
from .settling import Receipt
from .totals import find_totals


def convert(
    table: Table, options: ReadOptions, quoting: Quoting | None
) -> tuple[pd.DataFrame, list[Note | Question], ReadOptions]:
    table, about_filling = stoppable(partial(fill_down, table, options))
    with step(stop=0.6):
        parsed = _parse(table, options)
    totals, about_totals = stoppable(partial(find_totals, parsed, table.rows, options))
    if len(totals):
        parsed.clear()  # or both readings would be in memory at once
        table = stoppable(partial(_without_rows, table, totals))
        with step(start=0.6, stop=0.8):
            parsed = _parse(table, options)
    _question_lists(parsed, options)
    # A comma that separates cells is hardly also the decimal mark.
    decimal = options.decimal or _shared(parsed, "number", "." if options.separator == "," else None)
    day_first = _shared(parsed, "date", None) if options.day_first is None else options.day_first
    receipt = Receipt(table, replace(options, decimal=decimal, day_first=day_first), quoting)
    with (
        step(start=0.8),
        on_threads(lambda name: receipt.settle(name, parsed[name]), list(parsed), 1) as settled,
    ):
        values = {name: next(settled) for name in tracked(parsed)}
    frame = pd.DataFrame(values, index=pd.Index(table.rows, name="row"), copy=False)
    if receipt.unsettled:
        frame.attrs[UNSETTLED] = receipt.unsettled
    notes = [*about_totals, *about_filling, *receipt.finish(), *_suspected_codes(frame, options)]
    return frame, notes, receipt.options


def _parse(table: Table, options: ReadOptions) -> dict[str, Parsed]:
    wanted = dict(options.column_types)

    def parse(name: str) -> Parsed:
        # Labelled codes are read as numbers first, since the labels hang on the numbers.
        labelled = name in table.value_labels and not pa.types.is_string(table.columns[name].type)
        kind = None if labelled and wanted.get(name) == "category" else wanted.get(name)
        parsed = parse_column(name, table.columns[name], kind, options, is_typed=table.is_typed)
        if options.separator and parsed.reading and pa.types.is_floating(table.columns[name].type):
            parsed.reading.proven.add(".")  # a text file's column arrives parsed only if it has shown a point
        return parsed

    with on_threads(parse, list(table.columns), pa.cpu_count()) as parsed:
        return {name: next(parsed) for name in tracked(table.columns)}


def _without_rows(table: Table, positions: Positions) -> Table:
    kept = np.delete(np.arange(len(table.rows)), positions)
    columns = {name: taken(cells, 0, kept) for name, cells in table.columns.items()}
    return replace(table, columns=columns, rows=table.rows[kept])


def _question_lists(parsed: dict[str, Parsed], options: ReadOptions) -> None:
    """1,3 is a number only in a file that has, or is likely to have, decimal commas."""
    others = {name: column for name, column in parsed.items() if not column.if_no_decimal_comma}
    usual = "." if options.separator in (",", None) else ","
    if (options.decimal or _shared(others, "number", usual)) == ".":
        for column in parsed.values():
            if column.if_no_decimal_comma and column.reading:
                column.doubt, column.reading.proven = column.if_no_decimal_comma, set()


def _shared(parsed: dict[str, Parsed], kind: str, default: Any) -> Any:
    """The convention that the file's columns prove, if they agree."""
    proven = {
        each
        for column in parsed.values()
        if column.reading and column.kind == kind
        for each in column.reading.proven
    }
    return default if not proven else proven.pop() if len(proven) == 1 else None


def _suspected_codes(frame: pd.DataFrame, options: ReadOptions) -> list[Question]:
    questions = []
    for code in suspected_missing_codes(frame):
        if (guess := f"value:{code}") not in options.confirmed:
            text = (
                f"{quoted(code)} recurs far from the other values. If it means missing, it will ruin a fit."
            )
            answers = (
                Answer(f"Treat {code} as missing", {"missing_codes": (*options.missing_codes, code)}),
                Answer("It is a real value", options.confirming(guess)),
            )
            questions.append(Question(Note("missing", text), answers))
    return questions
