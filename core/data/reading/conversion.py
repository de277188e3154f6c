"""Columns of cells to a typed frame: what one column leaves in doubt is settled from the others."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...messages import Note, counted, listed, quoted
from ..columns import suspected_missing_codes
from ..dataset import UNSETTLED
from ..questions import Answer, Question
from .cells import WORKBOOK_NUMBER, Table, blanks_as_null, matches, named_rows, tidy
from .levels import make_category
from .options import DATE_ORDERS, DECIMALS, ReadOptions
from .parsing import Parsed, distinct_cells, parse_column
from .totals import SUMMARY_PATTERN, total_rows

_CONVENTIONS: dict[Any, str] = {
    ".": "a decimal point",
    ",": "a decimal comma",
    True: "the day before the month",
    False: "the month before the day",
}


def convert(table: Table, options: ReadOptions) -> tuple[pd.DataFrame, list[Note | Question], ReadOptions]:
    parsed = _parse(table, options)
    notes: list[Note | Question] = []
    if totals := _find_totals(parsed):
        rows = named_rows(table.rows[totals])
        if options.keep_totals:
            note = Note("total", f"Kept {rows}, a total of the other rows.")
            notes.append(Question(note, (Answer("Leave the total out", {"keep_totals": False}),), True))
        else:
            note = Note("total", f"Left out {rows}: a total of the other rows would distort a fit.")
            notes.append(Question(note, (Answer("Bring the total back", {"keep_totals": True}),), True))
            keep = np.ones(len(table.rows), dtype=bool)
            keep[totals] = False
            columns = {name: cells.filter(keep) for name, cells in table.columns.items()}
            table = replace(table, columns=columns, rows=table.rows[keep])
            parsed = _parse(table, options)
    # A comma that separates cells is hardly also the decimal mark.
    decimal = options.decimal or _shared(parsed, "number", "." if options.separator == "," else None)
    day_first = _shared(parsed, "date", None) if options.day_first is None else options.day_first
    receipt = _Receipt(table, replace(options, decimal=decimal, day_first=day_first))
    values = {name: receipt.settle(name, column) for name, column in parsed.items()}
    frame = pd.DataFrame(values, index=pd.Index(table.rows, name="row"), copy=False)
    if receipt.unsettled:
        frame.attrs[UNSETTLED] = receipt.unsettled
    return (
        frame,
        notes
        + receipt.finish()
        + _suspected_codes(frame, options)
        + _subtotal_notes(frame, table.rows[totals].tolist() if options.keep_totals else []),
        receipt.options,
    )


def _parse(table: Table, options: ReadOptions) -> dict[str, Parsed]:
    wanted = dict(options.column_types)

    def parse(name: str) -> Parsed:
        # Labelled codes are read as numbers first, since the labels hang on the numbers.
        labelled = name in table.value_labels and not pa.types.is_string(table.columns[name].type)
        kind = None if labelled and wanted.get(name) == "category" else wanted.get(name)
        parsed = parse_column(name, table.columns[name], kind, options.missing_codes)
        if options.separator and parsed.reading and pa.types.is_floating(table.columns[name].type):
            parsed.reading.proven.add(".")  # a text file's column arrives parsed only if it has shown a point
        return parsed

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return dict(zip(table.columns, pool.map(parse, table.columns), strict=True))


def _find_totals(parsed: dict[str, Parsed]) -> list[int]:
    readings = [column.reading for column in parsed.values() if column.reading and column.kind == "number"]
    labels = [column.cells for column in parsed.values() if column.kind == "category" or len(column.strays)]
    for mark in ".," if any(reading.doubtful for reading in readings) else ".":
        if found := total_rows([reading.values.get(mark, reading.either) for reading in readings], labels):
            return found
    return []


def _shared(parsed: dict[str, Parsed], kind: str, default: Any) -> Any:
    """The convention that the file's columns prove, if they agree."""
    proven = {
        each
        for column in parsed.values()
        if column.reading and column.kind == kind
        for each in column.reading.proven
    }
    return default if not proven else proven.pop() if len(proven) == 1 else None


def _suspected_codes(frame: pd.DataFrame, options: ReadOptions) -> list[Note | Question]:
    return [
        Question(
            Note(
                "missing",
                f"{code} recurs far from the other values. If it means missing, it will ruin a fit.",
            ),
            (
                Answer(f"Treat {code} as missing", {"missing_codes": (*options.missing_codes, code)}),
                Answer("It is a real value", options.confirming(f"value:{code}")),
            ),
        )
        for code in suspected_missing_codes(frame)
        if f"value:{code}" not in options.confirmed
    ]


def _subtotal_notes(frame: pd.DataFrame, known: list[int]) -> list[Note]:
    """Rows called totals that do not sum all the others stay, but the user should look at them."""
    for name, column in frame.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = column.cat.categories
            pattern = f"(?i){SUMMARY_PATTERN}"
            called = levels[matches(pa.array(levels, pa.string()), pattern)]
            rows = frame.index[column.isin(called)].difference(known).tolist() if len(called) else []
            if 0 < len(rows) < len(frame) / 2:
                text = (
                    f"{quoted(name)} says {listed(map(quoted, called), 3)} in {counted(len(rows), 'row')} "
                    f"({named_rows(rows)}). If these sum up other rows, filter them out."
                )
                return [Note("subtotal", text, (str(name),))]
    return []


class _Receipt:
    """Settles each column in turn, and keeps the notes. Columns with the same story share one."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.wanted = dict(options.column_types)
        self.unsettled: dict[str, str] = {}
        self.notes: list[Note | Question] = []
        self.stories: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.marks = Counter[str]()
        self.marked: list[str] = []

    def settle(self, name: str, column: Parsed) -> Any:
        reading = column.reading
        if reading is None:
            return self._words(name, column)
        control = "decimal" if column.kind == "number" else "day_first"
        convention = (
            next(iter(reading.proven)) if len(reading.proven) == 1 else getattr(self.options, control)
        )
        if len(column.strays) and name not in self.wanted:
            return self._ask(
                name,
                column,
                "type",
                f"holds {column.kind}s, except for {self._strays(column)}. Correct the file, or set the "
                f"column's type: {column.kind} makes such cells missing, category makes every value a level",
            )
        if reading.doubtful and convention is None:
            return self._ask(name, column, control, _question(column.kind, reading.doubtful))
        values = reading.values.get(convention, reading.either)
        if len(column.strays):
            text = f"In {quoted(name)}, what is not a {column.kind} is missing: {self._strays(column)}."
            self.notes.append(Note("type", text, (name,)))
        for used in [convention] if reading.doubtful else reading.proven - {"."}:
            self.stories[control, f"with {_CONVENTIONS[used]}"].append(name)
        if reading.remarks or column.kind == "date":
            self.stories["type", "; ".join([f"as {column.kind}s", *reading.remarks])].append(name)
        if column.marks:
            self.marks.update(column.marks)
            self.marked.append(name)
        if column.kind == "number" and name in self.table.value_labels:
            return self._labelled(name, values)
        return values if values.flags.writeable else values.copy()

    def finish(self) -> list[Note | Question]:
        notes: list[Note | Question] = [
            Note(kind, f"Read {listed(map(quoted, names), 4)} {how}.", tuple(names))
            for (kind, how), names in self.stories.items()
        ]
        if self.marks:
            text = (
                f"Read {listed(map(quoted, self.marks))} as missing: {counted(self.marks.total(), 'cell')} "
                f"in {listed(map(quoted, self.marked), 4)}."
            )
            notes.append(Note("missing", text, tuple(self.marked)))
        return self.notes + notes

    def _strays(self, column: Parsed) -> str:
        first = column.strays[:3]
        cells = [
            f"{quoted(tidy(str(column.cells[int(at)]))[:40])} in row {self.table.rows[at]}" for at in first
        ]
        return listed(cells + [f"{len(column.strays) - 3:,} more"] * (len(column.strays) > 3))

    def _ask(self, name: str, column: Parsed, control: str, question: str) -> Any:
        self.unsettled[name] = f"{quoted(name)} {question}."
        if control == "type":
            answers = [
                Answer(f"It is a {kind}", self.options.for_columns("column_types", [name], kind))
                for kind in (column.kind, "category")
            ]
        else:
            spellings: dict[Any, str] = DECIMALS if control == "decimal" else DATE_ORDERS
            answers = [Answer(label, {control: value}) for value, label in spellings.items()]
        self.notes.append(Question(Note(control, self.unsettled[name], (name,)), tuple(answers)))
        return _as_strings(column)

    def _words(self, name: str, column: Parsed) -> Any:
        texts, codes = column.distinct or distinct_cells(column.cells)
        missing = set(self.options.missing_codes)
        if len(texts) > max(10_000, len(codes) / 2) and name not in self.wanted:
            strings = _as_strings(column)
            strings[strings.isin(missing)] = None
            return strings
        declared = pa.types.is_dictionary(column.cells.type)
        values, notes = make_category(
            name, texts.to_pylist(), codes, missing, merge=self.options.merge_levels, declared=declared
        )
        self.notes += notes
        return values

    def _labelled(self, name: str, values: Any) -> Any:
        """Three or more codes, all labelled, are a category. A lone label such as "refused" makes none."""
        labels = self.table.value_labels[name]
        codes, which = np.unique(values, return_inverse=True)
        known = codes[~np.isnan(codes)]
        named = len(known) > 2 and all(code in labels for code in known)
        if self.wanted.get(name, "category" if named else "number") != "category":
            meanings = listed(
                f"{code} = {quoted(label)}".replace(".0 =", " =") for code, label in labels.items()
            )
            self.stories["type", f"as numbers; the file's labels are {meanings}"].append(name)
            return values
        self.stories["type", "as categories, by the file's value labels"].append(name)
        texts = ["" if np.isnan(code) else str(labels.get(code, f"{code:.15g}")) for code in codes]
        return make_category(name, texts, which, set(self.options.missing_codes), merge=False, declared=True)[
            0
        ]


def _as_strings(column: Parsed) -> Any:
    cells = pc.utf8_trim_whitespace(column.cells.cast(pa.string()))
    cells = (
        pc.replace_substring_regex(cells, WORKBOOK_NUMBER, r"\1")
        if pc.any(pc.ends_with(cells, "e0")).as_py()
        else cells
    )
    return pd.array(blanks_as_null(cells), dtype="str")


def _question(kind: str, cell: str) -> str:
    if kind == "date":
        return (
            f"can be read two ways: {quoted(cell)} may have the day first or the month first. "
            "Choose the date order (day_first)"
        )
    whole = cell.replace(",", "").replace(".", "")
    return (
        f"can be read two ways: {quoted(cell)} may be {whole}, or have three decimals. "
        "Choose the decimal mark, point or comma (decimal)"
    )
