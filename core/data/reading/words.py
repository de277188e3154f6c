"""Columns of words to categories, with what is asked and offered about them."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...messages import Note, counted, listed, quoted
from ..questions import Answer, Question
from .cells import MISSING_MARKS, SPREADSHEET_ERRORS, Positions, Table, each_text, paced, tidy
from .levels import look_alikes, make_category, same_word, similar_word
from .options import ReadOptions
from .parsing import Parsed, distinct_cells
from .quoting import Quoting

_YES_OR_NO = {
    *("true", "false", "t", "f", "yes", "no", "y", "n", "wahr", "falsch", "ja", "nein", "vrai", "faux"),
    *("oui", "non", "si", "sí", "verdadero", "falso", "sim", "não", "예", "네", "아니오", "아니요"),
}
_MOST_COMPARED = 2_000


class Words:
    """Makes each column's category in turn, and keeps the notes."""

    def __init__(self, table: Table, options: ReadOptions, quoting: Quoting | None) -> None:
        self.table, self.options, self.quoting = table, options, quoting
        self.notes: list[Note | Question] = []
        self.found_codes: set[str] = set()
        # By whether they were read as missing: the marks, and the columns that have them.
        self.marks: dict[bool, Counter[str]] = defaultdict(Counter)
        self.marked: dict[bool, dict[str, None]] = defaultdict(dict)

    def settle(self, name: str, column: Parsed) -> Any:
        distinct, codes = column.distinct or distinct_cells(column.cells)
        missing = set(self.options.missing_codes)
        if len(distinct) > max(10_000, len(codes) / 2) and name not in dict(self.options.column_types):
            strings = column.as_strings()
            if missing:
                coded = strings.isin(missing)
                self.found_codes.update(strings[coded].unique())
                strings[coded] = None
            return strings
        texts = list(each_text(distinct))
        if missing:
            self.found_codes.update(missing.intersection(map(tidy, paced(texts))))
        spelling = same_word if self.options.merge_levels else None
        values, notes = make_category(
            name,
            texts,
            self._without_marks(name, texts, codes),
            missing,
            spelling=similar_word if name in self.options.merge_similar else spelling,
            declared=pa.types.is_dictionary(column.cells.type),
        )
        self.notes += notes
        self._offer_to_merge(name, values)
        return values

    def finish(self) -> list[Note | Question]:
        return [*map(self._about_marks, list(self.marks)), *self.notes]

    def _without_marks(self, name: str, texts: list[str], codes: Positions) -> Positions:
        """NA is a level among words, unless they are yes and no, or the file quotes them but not it."""
        folded = [text.strip().lower() for text in paced(texts)]
        marks = [
            at
            for at, word in enumerate(folded)
            if word and word in MISSING_MARKS and word not in SPREADSHEET_ERRORS
            if texts[at].strip() not in self.options.missing_codes
        ]
        if not marks:
            return codes
        words = [text for text, word in zip(texts, folded, strict=True) if word not in MISSING_MARKS]
        chosen = dict(self.options.missing_marks).get(name)
        is_binary = bool(words) and all(word.strip().lower() in _YES_OR_NO for word in words)
        codes = codes.copy()
        for at in marks:
            rows = np.flatnonzero(codes == at)
            missing = np.full(len(rows), is_binary if chosen is None else chosen)
            if chosen is None and not is_binary and self.quoting and self.quoting.quotes(words):
                missing = self.quoting.is_bare(texts[at], self.table.places[name], self.table.rows[rows])
            codes[rows[missing]] = len(texts) - 1  # the empty cell
            for is_missing, count in ((True, int(missing.sum())), (False, int((~missing).sum()))):
                if count:
                    self.marks[is_missing][texts[at].strip()] += count
                    self.marked[is_missing][name] = None
        return codes

    def _about_marks(self, is_missing: bool) -> Question:
        names = tuple(self.marked[is_missing])
        marks, cells = (
            listed(map(quoted, self.marks[is_missing])),
            counted(self.marks[is_missing].total(), "cell"),
        )
        if is_missing:
            text = f"Read {marks} as missing: {cells} in {listed(map(quoted, names), 4)}."
            label = "Keep as a level in {}"
        else:
            text = f"Kept {marks} as a level, not as missing: {cells} in {listed(map(quoted, names), 4)}."
            label = "Treat as missing in {}"
        groups = dict.fromkeys([names, *((name,) for name in names)])
        answers = tuple(
            Answer(
                label.format(listed(map(quoted, group), 2)),
                self.options.for_columns("missing_marks", group, not is_missing),
            )
            for group in groups
        )
        return Question(Note("missing", text, names), answers, is_offer=True)

    def _offer_to_merge(self, name: str, values: pd.Categorical) -> None:
        merged = self.options.merge_similar
        if name in merged:
            text = f"Levels of {quoted(name)} that look alike are merged."
            answer = Answer(
                "Keep them apart", {"merge_similar": tuple(each for each in merged if each != name)}
            )
        elif len(values.categories) <= _MOST_COMPARED and (groups := look_alikes(values.categories)):
            pairs = listed((" / ".join(map(quoted, group)) for group in groups), 3)
            text = f"In {quoted(name)}, these levels look alike but are kept apart: {pairs}."
            answer = Answer("Merge them", {"merge_similar": (*merged, name)})
        else:
            return
        self.notes.append(Question(Note("levels", text, (name,)), (answer,), is_offer=True))
