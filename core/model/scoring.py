"""Predictions for a file of new rows, read the way that the model's own data was."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import UNSETTLED, Dataset
from ..data.preparing.replay import kind_of
from ..data.reading.cells import tidy
from ..data.reading.files import read_table
from ..data.reading.options import ReadOptions
from ..data.written import written_cells
from ..messages import FitlineError, quoted
from .model import Model

_NOT_READ = "This row is empty, a note or incomplete, so it was not read as data."
_LIKE_A_TOTAL = "This row looks like a total of the other rows."


@dataclass(frozen=True, eq=False)
class Scored:
    """The user's cells and what is added to them, both under the file's row numbers."""

    cells: pd.DataFrame
    predictions: pd.DataFrame
    notes: "pd.Series[str]"

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([self.cells, self.predictions, self.notes], axis=1)

    @property
    def answers_first(self) -> pd.DataFrame:
        return pd.concat([self.predictions, self.notes, self.cells], axis=1)


def score_file(model: Model, source: bytes, name: str, options: ReadOptions, level: float) -> Scored:
    """Every row of the file comes back, with its cells as they are written."""
    table = read_table(source, options, name=name)
    predicted = model.predict(_as_fitted(model, source, table, options), level)
    totals = predicted.index.difference(table.frame.index)
    predicted.loc[totals, "note"] = (f"{_LIKE_A_TOTAL} " + predicted.note.loc[totals]).str.strip()
    cells = written_cells(source, table)
    return _beside(model, cells, predicted.reindex(cells.index).fillna({"note": _NOT_READ}))


def score_blanks(model: Model, data: Dataset, whole: Dataset, source: bytes | None, level: float) -> Scored:
    """The rows of `data` that lack a response. With a `source`, they are rows of `whole`, read from it."""
    response = model.response
    blank = data.frame[data.frame[response].isna()]
    if blank.empty:
        raise FitlineError(f"No row of this table has a blank {quoted(response)}.")
    if source is None:
        return _beside(model, blank, model.predict(blank, level))
    # The notes stand beside the file's own headings, and so use them.
    headings = {
        each.name: each.source for each in model.codebook.columns if each.source and each.source not in blank
    }
    predicted = model.predict(blank.rename(columns=headings), level)
    return _beside(model, written_cells(source, whole).loc[blank.index], predicted)


def _as_fitted(model: Model, source: bytes, table: Dataset, options: ReadOptions) -> pd.DataFrame:
    """Columns and levels take the model's spelling, and columns its types: a short file cannot show them."""
    known, frame = model.matrix.rows.columns, table.frame
    columns = [model.codebook.column(name) for name in model.codebook.lineage(model.spec.columns)]
    names = _respellings(
        frame.columns, {name for each in columns for name in (each.name, each.source) if name}
    )
    read = model.codebook.lineage(model.spec.predictors)
    # A column whose type was changed is converted from whatever it is read as.
    plain = [each for each in columns if each.name in read and each.kind is None]
    behind = {name: each.name for each in plain for name in (each.source, each.name)}
    wanted = {found: kind_of(known.series(behind[name])) for found, name in names.items() if name in behind}
    kinds = {"f": "number", "i": "number", "M": "date"}
    settled = frame.columns.difference(list(frame.attrs.get(UNSETTLED, {})))
    read_as = {found: kinds.get(frame[found].dtype.kind, "category") for found in settled}
    has_total = any(note.kind == "total" for note in table.notes)
    if has_total or any(read_as.get(found) != kind for found, kind in wanted.items()):
        options = replace(options, column_types=tuple(wanted.items()), keep_totals=True)
        frame = read_table(source, options, name=table.name).frame
    unsettled = {
        names.get(found, found): question for found, question in frame.attrs.get(UNSETTLED, {}).items()
    }
    frame = frame.rename(columns=names)
    frame.attrs[UNSETTLED] = unsettled
    for column in columns:
        found = next((name for name in (column.name, column.source) if name in frame.columns), None)
        if found is not None and isinstance(frame[found].dtype, pd.CategoricalDtype):
            levels = [*model.inputs.levels.get(column.name, ())]
            if column.name in known.frame and kind_of(known.series(column.name)) == "category":
                levels += known.categories(column.name)[1]  # those of groups, and those left out
            words = frame[found].cat.categories
            # A level that was renamed from male to Male is not two levels.
            matches = _matches(words, levels) | _matches(words, [*levels, *dict(column.levels)])
            frame[found] = _respelled(frame[found], matches)
    return frame


def _respelled(cells: "pd.Series[Any]", matches: dict[str, str]) -> "pd.Categorical[str]":
    spelled = [matches.get(each, each) for each in cells.cat.categories]
    names = pd.Index(list(dict.fromkeys(spelled)), dtype="str")
    return pd.Categorical.from_codes(
        np.append(names.get_indexer(pd.Index(spelled)), -1)[cells.cat.codes], names
    )


def _respellings(found: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """As `_matches`, but never two to the same."""
    matches = _matches(found, known)
    owners = {match: word for word, match in reversed(matches.items())}
    owners |= {word: word for word, match in matches.items() if word == match}
    return {word: match for match, word in owners.items()}


def _matches(found: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """From each found word to the one known word that it spells. Beside Aa and aa, AA is neither."""
    exact, words = set(known), list(found)
    matches = {word: word for word in words if word in exact}
    for key in (_unspaced, lambda word: _unspaced(word).casefold().removesuffix(".")):
        if len(matches) == len(words):
            break
        spellings = defaultdict(list)
        for word in exact:
            spellings[key(word)].append(word)
        for word in words:
            if word not in matches and len(alike := spellings.get(key(word), [])) == 1:
                matches[word] = alike[0]
    return matches


def _unspaced(word: str) -> str:
    """A space between digits stays: 1 2 is not 12."""
    return re.sub(r"(?<!\d) | (?!\d)", "", unicodedata.normalize("NFKC", tidy(word)))


def _beside(model: Model, cells: pd.DataFrame, predicted: pd.DataFrame) -> Scored:
    response = model.response
    estimate = model.family.words.estimate_column.format(response=response, event=model.event)
    names = {"estimate": estimate, "note": "prediction note"}
    names |= {f"conf_{end}": f"confidence {end}" for end in ("low", "high")}
    names |= {f"pred_{end}": f"prediction {end}" for end in ("low", "high")}
    empty = [name for name in predicted.columns[1:-1] if predicted[name].isna().all()]
    while taken := [old for old, name in names.items() if name in cells.columns]:
        names |= {old: f"{names[old]} (new)" for old in taken}
    numbers = predicted.drop(columns=[*empty, "note"]).rename(columns=names)
    return Scored(cells, numbers, predicted.note.rename(names["note"]))
