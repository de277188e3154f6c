"""Words to the levels of a category."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from ...messages import Note, listed, quoted
from .cells import SPREADSHEET_ERRORS, WORKBOOK_NUMBER, Positions, is_missing_word, tidy
from .dates import MONTHS, WEEKDAYS

_SHORT_WORDS = {"no", "ja", "si", "sí", "ok", "on", "up"}


def make_category(
    name: str,
    texts: list[str],
    codes: Positions,
    missing: set[str],
    *,
    spelling: Callable[[str], str] | None,
    declared: bool = False,
) -> tuple[pd.Categorical, list[Note]]:
    """`texts` are the distinct cells, and `codes` says which one each row has.

    Texts with the same `spelling` become one level.
    """
    counts = np.bincount(codes, minlength=len(texts))
    spellings: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    keys: list[str | None] = []
    for text, count in zip(texts, counts.tolist(), strict=True):
        clean = tidy(text)
        if not count or not clean or clean in missing or clean.lower() in SPREADSHEET_ERRORS:
            keys.append(None)
            continue
        key = spelling(clean) if spelling else re.sub(WORKBOOK_NUMBER, r"\1", text)
        spellings[key][clean if spelling else key] += count
        keys.append(key)
    labels = {key: max(found, key=found.__getitem__) for key, found in spellings.items()}
    levels = list(labels.values()) if declared else _in_order(list(labels.values()))
    position = {level: at for at, level in enumerate(levels)}
    recoded = np.array([-1 if key is None else position[labels[key]] for key in keys], dtype=np.int32)
    column = pd.Categorical.from_codes(recoded[codes], pd.Index(levels, dtype="str"), validate=False)

    merged: dict[str, list[str]] = defaultdict(list)
    for text, found in zip(texts, keys, strict=True):
        if found is not None:
            merged[found].append(text)
    changes = [
        f"{listed(quoted(text) for text in group if text != labels[key])} as {quoted(labels[key])}"
        for key, group in merged.items()
        if len(group) > 1
    ]
    notes = [Note("levels", f"In {quoted(name)}, counted {listed(changes, 4)}.", (name,))] if changes else []
    return column, notes


def same_word(text: str) -> str:
    """A key that one word's spellings share. In short codes and genotypes (Aa, AaBb) case has meaning."""
    text = unicodedata.normalize("NFKC", text)
    folded = text.casefold()
    letters = "".join(filter(str.isalpha, folded))
    is_code = len(letters) <= 2 or (len(letters) <= 12 and re.fullmatch(r"(?:(.)\1+)+", letters))
    if is_code and folded not in _SHORT_WORDS and letters.isascii():
        return text
    return folded.removesuffix(".")


def similar_word(text: str) -> str:
    """A key that also ignores accents, and spaces and punctuation inside a name: West Side and Westside."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", same_word(text)))
    return re.sub(r"(?<=[^\W\d])[ ._'’-]+(?=\w)|(?<=\d) (?!\d)", "", bare)


def look_alikes(levels: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for level in levels:
        groups[similar_word(level)].append(level)
    return [group for group in groups.values() if len(group) > 1]


def _in_order(levels: list[str]) -> list[str]:
    if all(re.fullmatch(r"-?\d+(\.\d+)?", level) for level in levels):
        return sorted(levels, key=lambda level: (float(level), level))
    folded = {
        level: level.strip().lower().removesuffix(".") for level in levels if not is_missing_word(level)
    }
    for calendar in (MONTHS, WEEKDAYS):
        if all(word in calendar for word in folded.values()):
            return sorted(levels, key=lambda level: (calendar.get(folded.get(level, ""), 99), level))
    return sorted(levels)
