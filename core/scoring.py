"""Predictions for a file of new rows, read the way that the model's own data was."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from .data.dataset import UNSETTLED
from .data.reading.cells import tidy
from .data.reading.files import read_table
from .data.reading.levels import same_word
from .data.reading.options import ReadOptions
from .model import Model
from .terms import Log


def read_new_rows(model: Model, source: bytes, name: str, options: ReadOptions) -> pd.DataFrame:
    """Columns and levels take the model's spelling, and columns its types: a short file cannot show them."""
    known = model.matrix.rows.columns
    frame = read_table(source, options, name=name).frame
    names = _respellings(frame.columns, model.spec.columns)
    wanted = {
        found: "category" if not known.is_numeric(column) else "date" if known.is_date(column) else "number"
        for found, column in names.items()
        if column in model.spec.predictors
    }
    kinds = {"f": "number", "i": "number", "M": "date"}
    settled = frame.columns.difference(list(frame.attrs.get(UNSETTLED, {})))
    read_as = {found: kinds.get(frame[found].dtype.kind, "category") for found in settled}
    if any(read_as.get(found) != kind for found, kind in wanted.items()):
        frame = read_table(source, replace(options, column_types=tuple(wanted.items())), name=name).frame
    unsettled = {
        names.get(found, found): question for found, question in frame.attrs.get(UNSETTLED, {}).items()
    }
    frame = frame.rename(columns=names)
    frame.attrs[UNSETTLED] = unsettled
    for column, levels in model.design.levels.items():
        if column in frame.columns and isinstance(frame[column].dtype, pd.CategoricalDtype):
            frame[column] = frame[column].cat.rename_categories(
                _respellings(frame[column].cat.categories, levels)
            )
    return frame


def _respellings(found: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """From each found word to the known one that it spells, never two to the same."""
    exact, present = set(known), list(found)
    spare = {same_word(tidy(word)): word for word in exact.difference(present)}
    matched = {word: word if word in exact else spare.pop(same_word(tidy(word)), None) for word in present}
    return {word: match for word, match in matched.items() if match is not None}


def beside_predictions(model: Model, new: pd.DataFrame, level: float) -> pd.DataFrame:
    """The new rows with the predictions added on the right."""
    predicted, response = model.predict(new, level), model.spec.columns[0]
    estimate = f"predicted {'median ' * isinstance(model.spec.response, Log)}{response}"
    if model.design.event is not None:
        estimate = f"probability that {response} is {model.design.event}"
    names = {"estimate": estimate, "note": "prediction note"}
    names |= {f"conf_{end}": f"confidence {end}" for end in ("low", "high")}
    names |= {f"pred_{end}": f"prediction {end}" for end in ("low", "high")}
    empty = [name for name in predicted.columns[1:-1] if predicted[name].isna().all()]
    names = {old: f"{name} (new)" if name in new.columns else name for old, name in names.items()}
    return pd.concat([new, predicted.drop(columns=empty).rename(columns=names)], axis=1)
