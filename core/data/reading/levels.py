"""Words to the levels of a category."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from ...messages import Note, listed, quoted
from .bands import bands_in_order
from .cells import SPREADSHEET_ERRORS, Positions, as_shown, each_text, is_missing_word, paced, tidy
from .dates import MONTHS, WEEKDAYS

_DOUBLED = re.compile(r"(?:(.)\1+)+")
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
    counts = np.bincount(codes, minlength=len(texts)).tolist()
    keys: list[str | None] = []
    labels: dict[str, str] = {}
    alike: dict[str, list[int]] = {}  # the texts of each level that has several
    firsts: dict[str, int] = {}
    for at, text in enumerate(paced(texts)):
        clean = tidy(text)
        if not counts[at] or not clean or clean in missing or clean.lower() in SPREADSHEET_ERRORS:
            keys.append(None)
            continue
        keys.append(key := spelling(clean) if spelling else as_shown(text))
        if firsts.setdefault(key, at) == at:
            labels[key] = clean if spelling else key
        else:
            alike.setdefault(key, [firsts[key]]).append(at)
    for key, group in alike.items() if spelling else ():
        uses = Counter[str]()
        for at in group:
            uses[tidy(texts[at])] += counts[at]
        labels[key] = uses.most_common(1)[0][0]
    levels = list(labels.values()) if declared else _in_order(list(labels.values()))
    position = {level: at for at, level in enumerate(levels)}
    recoded = np.array([-1 if key is None else position[labels[key]] for key in paced(keys)], dtype=np.int32)
    column = pd.Categorical.from_codes(recoded[codes], pd.Index(levels, dtype="str"), validate=False)
    changes = [
        f"{listed(quoted(texts[at]) for at in group if texts[at] != labels[key])} as {quoted(labels[key])}"
        for key, group in sorted(alike.items(), key=lambda item: item[1][0])
    ]
    notes = [Note("levels", f"In {quoted(name)}, counted {listed(changes, 4)}.", (name,))] if changes else []
    return column, notes


def same_word(text: str) -> str:
    """A key that one word's spellings share. In short codes and genotypes (Aa, AaBb) case has meaning."""
    text = unicodedata.normalize("NFKC", text)
    folded = text.casefold()
    letters = "".join(filter(str.isalpha, folded))
    is_code = len(letters) <= 2 or (len(letters) <= 12 and _DOUBLED.fullmatch(letters))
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
    for calendar in (MONTHS, WEEKDAYS):
        if all(_calendar_word(level) in calendar or is_missing_word(level) for level in levels):
            return sorted(levels, key=lambda level: (calendar.get(_calendar_word(level), 99), level))
    if bands := bands_in_order(levels):
        return bands
    # Arrow sorts by code point, as Python does, but lets other threads run.
    return list(each_text(pa.array(levels, pa.string()).sort()))


def _calendar_word(level: str) -> str:
    return level.strip().lower().removesuffix(".")
