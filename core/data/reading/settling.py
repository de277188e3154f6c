"""Each column's final values, and the receipt's notes and questions about them."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from ...messages import Note, counted, listed, quoted
from ..questions import Answer, Question
from .cells import Table, tidy
from .doubts import Doubt, Urgency
from .levels import make_category
from .options import DATE_ORDERS, DECIMALS, ReadOptions
from .parsing import Parsed
from .quoting import Quoting
from .words import Words
from .years import century_question

_CONVENTIONS: dict[Any, str] = {
    ".": "a decimal point",
    ",": "a decimal comma",
    True: "the day before the month",
    False: "the month before the day",
}


class Receipt:
    """Settles each column in turn, and keeps the notes. Columns with the same story share one."""

    def __init__(self, table: Table, options: ReadOptions, quoting: Quoting | None) -> None:
        self.table, self.options = table, options
        self.words = Words(table, options, quoting)
        self.wanted = dict(options.column_types)
        self.unsettled: dict[str, str] = {}
        self.notes: list[Note | Question] = []
        self.stories: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.marks = Counter[str]()
        self.marked: list[str] = []
        self.labelled_pairs: list[str] = []

    def settle(self, name: str, column: Parsed) -> Any:
        reading, doubt = column.reading, column.doubt
        if doubt and doubt.urgency is Urgency.BLOCKING:
            return self._wait(name, column, self._about(name, column, doubt))
        if reading is None:
            if doubt:
                self.notes.append(self._about(name, column, doubt))
            return self.words.settle(name, column)
        control = "decimal" if column.kind == "number" else "day_first"
        convention = (
            next(iter(reading.proven)) if len(reading.proven) == 1 else getattr(self.options, control)
        )
        if len(column.strays) and name not in self.wanted and not self.table.is_typed:
            text = (
                f"{quoted(name)} holds {column.kind}s, except for {self._strays(column)}. Correct the file, "
                f"or set the column's type: {column.kind} makes such cells missing, category makes every "
                "value a level."
            )
            return self._wait(
                name, column, self._about(name, column, Doubt(text, "category", Urgency.BLOCKING))
            )
        if reading.doubtful and convention is None:
            return self._wait(name, column, _two_ways(name, column.kind, reading.doubtful))
        values = reading.values.get(convention, reading.either)
        if doubt:
            self.notes.append(self._about(name, column, doubt))
        if column.short_years is not None:
            self.notes.append(
                century_question(name, column.short_years, self.options, is_guess=column.century_is_guess)
            )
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
        notes = [
            Note(kind, f"Read {listed(map(quoted, names), 4)} {how}.", tuple(names))
            for (kind, how), names in self.stories.items()
        ]
        if self.marks:
            text = (
                f"Read {listed(map(quoted, self.marks))} as missing: {counted(self.marks.total(), 'cell')} "
                f"in {listed(map(quoted, self.marked), 4)}."
            )
            notes.append(Note("missing", text, tuple(self.marked)))
        return [*self._unmatched_codes(), *self._about_pairs(), *self.words.finish(), *self.notes, *notes]

    def _unmatched_codes(self) -> list[Question]:
        codes = self.options.missing_codes
        found = tuple(code for code in codes if code in self.marks or code in self.words.found_codes)
        if found == codes:
            return []
        unmatched = listed(quoted(code) for code in codes if code not in found)
        note = Note("missing", f"No cell was made missing by {unmatched}. Check the codes for missing.")
        return [Question(note, (Answer(f"Remove {unmatched}", {"missing_codes": found}),))]

    def _about_pairs(self) -> list[Question]:
        """Two labelled codes serve as numbers too, such as 0 and 1 to add up, so the user is asked."""
        if not (names := self.labelled_pairs):
            return []
        text = (
            f"The file names the two codes of {listed(map(quoted, names), 3)}. Show the names, as categories?"
        )
        answers = (
            Answer("Use the names", self.options.for_columns("column_types", names, "category")),
            Answer("Keep the numbers", self.options.for_columns("column_types", names, "number")),
        )
        return [Question(Note("type", text, tuple(names)), answers)]

    def _strays(self, column: Parsed) -> str:
        cells = [
            f"{quoted(tidy(column.written(int(at)))[:40])} in row {self.table.rows[at]}"
            for at in column.strays[:3]
        ]
        if len(column.strays) > 3:
            cells.append(f"{len(column.strays) - 3:,} more")
        return listed(cells)

    def _about(self, name: str, column: Parsed, doubt: Doubt) -> Question:
        is_offer = doubt.urgency is Urgency.OFFER
        answers = tuple(
            Answer(f"It is a {kind}", self.options.for_columns("column_types", [name], kind))
            for kind in ([doubt.other_kind] if is_offer else [column.kind, doubt.other_kind])
        )
        return Question(Note("type", doubt.text, (name,)), answers, is_offer)

    def _wait(self, name: str, column: Parsed, question: Question) -> Any:
        """The column stays text until the user answers."""
        self.unsettled[name] = question.note.text
        self.notes.append(question)
        self.words.found_codes.update(column.marks)
        return column.as_strings()

    def _labelled(self, name: str, values: Any) -> Any:
        """Three or more codes, all labelled, are a category. A lone label such as "refused" makes none."""
        labels = self.table.value_labels[name]
        codes, which = np.unique(values, return_inverse=True)
        known = codes[~np.isnan(codes)]
        is_labelled = all(code in labels for code in known)
        if self.wanted.get(name, "category" if is_labelled and len(known) > 2 else "number") != "category":
            present = (code for code in labels if code in known)
            if meanings := listed(f"{code:.15g} = {quoted(labels[code])}" for code in present):
                self.stories["type", f"as numbers; the file's labels are {meanings}"].append(name)
            if len(known) == 2 and is_labelled and name not in self.wanted:
                self.labelled_pairs.append(name)
            return values
        self.stories["type", "as categories, by the file's value labels"].append(name)
        texts = [tidy(str(labels.get(code, ""))) or f"{code:.15g}" for code in known]
        missing = set(self.options.missing_codes).intersection(texts)
        self.words.found_codes.update(missing)
        uses = Counter(texts)
        texts = [
            text if uses[text] == 1 or text in missing else f"{text} ({code:.15g})"
            for code, text in zip(known, texts, strict=True)
        ]
        return make_category(name, [*texts, ""], which, missing, spelling=None, declared=True)[0]


def _two_ways(name: str, kind: str, cell: str) -> Question:
    if kind == "date":
        text = (
            f"{quoted(name)} can be read two ways: {quoted(cell)} may have the day first or the month first. "
            "Choose the date order (day_first)."
        )
        answers = tuple(Answer(label, {"day_first": order}) for order, label in DATE_ORDERS.items())
        return Question(Note("day_first", text, (name,)), answers)
    whole = cell.replace(",", "").replace(".", "")
    text = (
        f"{quoted(name)} can be read two ways: {quoted(cell)} may be {whole}, or have three decimals. "
        "Choose the decimal mark, point or comma (decimal)."
    )
    answers = tuple(Answer(label, {"decimal": mark}) for mark, label in DECIMALS.items())
    return Question(Note("decimal", text, (name,)), answers)
