"""Cells that read as numbers or dates, but may mean something else."""

import re
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...messages import quoted
from ..columns import is_named_as_id
from .cells import Cells, Mask, matches
from .numerals import as_floats

_DATE_WORD = re.compile(r"(?i)(^|[\W_])(date|datum|fecha)($|[\W_])|^(day|week|month|timestamp)$|날짜|일자")
# "Order date" and "Date of birth" name a date. "Sales to date" and "Balance on due date" only mention one.
_DATE_NAME = re.compile(
    r"(?i)(?!to[\W_])[^\W_]+([\W_]+[^\W_]+)?\W*|(date|datum|fecha)[\W_](of|de|der)[\W_].*"
)
_UNIT_LETTERS = r"[gmshldtxLV]|[KMGT]B|KG|KM|CM|MM|ML|[KM]W|USD|EUR|GBP|CHF|KRW|JPY|CNY|INR"


class Urgency(Enum):
    OFFER = auto()
    QUESTION = auto()
    BLOCKING = auto()  # no model takes the column until the user answers


@dataclass(frozen=True)
class Doubt:
    text: str
    other_kind: str  # what the column may be instead
    urgency: Urgency


def _first(cells: Cells, which: Mask) -> str:
    return quoted(cells[int(which.argmax())].as_py())


def leading_zeros(name: str, texts: Cells) -> Doubt | None:
    """`texts`, here and below, are the distinct cells that hold something."""
    padded, whole = matches(texts, r"^0\d+$"), texts.filter(matches(texts, r"^\d+$"))
    if not padded.any() or len(whole) < len(texts):
        return None
    cell = _first(texts, padded)
    if len(np.unique(as_floats(whole))) < len(whole):
        text = f"{quoted(name)} has cells such as {cell} that differ only in leading zeros. Are they codes?"
        return Doubt(text, "category", Urgency.BLOCKING)
    text = f"Read {quoted(name)} as numbers, so {cell} loses its leading zero. These may be codes instead."
    # An ID enters no model unasked, and months and hours are padded to two digits.
    is_harmless = is_named_as_id(name) or not matches(texts, r"^0\d\d").any()
    return Doubt(text, "category", Urgency.OFFER if is_harmless else Urgency.QUESTION)


def lettered_codes(name: str, texts: Cells) -> Doubt | None:
    """A letter that is no usual unit may be a part of a code (12B), or give a sign (41.2S)."""
    lettered = matches(texts, r"\d([a-z]|[A-Z]{1,3}|[ °]+[NS]|° ?[EW]| E)$")
    lettered &= ~matches(texts, rf"\d({_UNIT_LETTERS})$")
    if not lettered.any():
        return None
    text = (
        f"{quoted(name)} has cells such as {_first(texts, lettered)}, which may be codes. "
        "As numbers they would lose their letters."
    )
    return Doubt(text, "category", Urgency.BLOCKING)


def lists_of_choices(name: str, texts: Cells) -> Doubt | None:
    """A survey writes two ticked boxes as 1,3. Cells such as 0,5 or 2,2 or 1,05 can only be decimals."""
    pairs = matches(texts, ",")
    if not pairs.any() or not matches(texts, r"^[1-9]\d?(,[1-9]\d?)?$").all():
        return None
    if any(len(set(cell.split(","))) == 1 for cell in texts.filter(pairs).to_pylist()):
        return None
    text = f"{quoted(name)} has cells such as {_first(texts, pairs)}: a list of codes, or a decimal number."
    return Doubt(text, "category", Urgency.BLOCKING)


def clock_codes(name: str, texts: Cells) -> Doubt | None:
    """With seconds, a cell is surely a time. Without them it may be a ratio or a slot in a timetable."""
    if matches(texts, r":\d\d[:.,]").any():
        return None
    text = f"Read {quoted(name)} as times. Are cells such as {quoted(texts[0].as_py())} labels instead?"
    return Doubt(text, "category", Urgency.QUESTION)


def seasons(name: str, texts: Cells) -> Doubt | None:
    """In 2009-10 and 2010-11 the second part is always the next year, which months would not be."""
    parts = pc.extract_regex(texts, r"^(?P<year>\d{4})[-/](?P<next>\d\d)$")
    if parts.null_count or not len(parts):
        return None
    if ((as_floats(parts.field("year")) + 1) % 100 != as_floats(parts.field("next"))).any():
        return None
    text = f"Read {quoted(name)} as categories: {quoted(texts[0].as_py())} is taken for a span of two years."
    return Doubt(text, "date", Urgency.OFFER)


def may_count_days(name: str, values: NDArray[np.float64]) -> bool:
    """Spreadsheet days from 1954 to 2064, or digits such as 20250304, under a name that suggests a date."""
    if not _DATE_WORD.search(name):
        return False
    known = values[~np.isnan(values)]
    return bool(
        len(known) and (((known > 2e4) & (known < 6e4)).all() or ((known > 19e6) & (known < 21e6)).all())
    )


def counts_days(name: str, values: NDArray[np.float64]) -> bool:
    """Whether numbers that may count days more likely do than not."""
    return bool(_DATE_NAME.fullmatch(name) and not np.nansum(values % 1))
