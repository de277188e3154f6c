"""Rows that sum up the others, or those of their group."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...messages import Note, counted, listed, quoted
from ...progress import checkpoint
from ..questions import Answer, Question
from .cells import Cells, Floats, Mask, Positions, matches, named_rows
from .limits import require_room
from .options import ReadOptions
from .parsing import Parsed

_TOTAL = (
    r"\b(sub-?|sous-)?(totals?|totale|totaal|totaux|sum|(zwischen)?summe|gesamt\w*|insgesamt)\b"
    r"|합\s*계|총\s*계|소\s*계|^(all|overall|world|계|전체|전국)$|[合总總小][計计]"
)
_MEAN = r"^(average|mean|mittelwert|durchschnitt|평균)\b"
SUMMARY_LABEL = re.compile(f"{_TOTAL}|{_MEAN}", re.IGNORECASE)
_MOST_LABELS = 200_000
# Rounded parts add up roughly. Where many groups are tried, a rough match would come by chance.
_ROUGH, _CLOSE = 1e-2, 1e-3
_MOST_NESTED = 60
_MOST_COLUMNS = 12


def find_totals(
    parsed: dict[str, Parsed], rows: Positions, options: ReadOptions
) -> tuple[Positions, list[Question]]:
    """The positions to leave out, and what to tell the user."""
    readings = [column.reading for column in parsed.values() if column.reading and column.kind == "number"]
    labels = {
        name: column for name, column in parsed.items() if column.kind == "category" or len(column.strays)
    }
    called = {
        name: found
        for name, column in labels.items()
        if (found := _called(column, SUMMARY_LABEL.pattern)) is not None and found.mean() <= 0.5
    }
    for mark in ".," if any(reading.doubtful for reading in readings) else ".":
        numbers = [reading.values.get(mark, reading.either) for reading in readings]
        if (is_total := _totals(numbers, labels, called, len(rows))).any():
            break
    questions = []
    for name, found in called.items():
        if f"totals:{name}" in options.confirmed:
            is_total |= found
        elif f"records:{name}" not in options.confirmed and (rest := found & ~is_total).any():
            questions.append(_unproven(name, labels[name].cells.filter(rest), rows[rest], options))
    if is_total.any():
        questions.append(_offer(rows[is_total], options))
    return np.flatnonzero(is_total & (not options.keep_totals)), questions


def _totals(numbers: list[Floats], labels: dict[str, Parsed], called: dict[str, Mask], height: int) -> Mask:
    is_total, words = np.zeros(height, dtype=bool), [column.cells for column in labels.values()]
    grand = _grand_totals(numbers, words)
    # Trying every way to form groups is slow, and needless if the grand total is all that is called one.
    is_explained = all(np.isin(np.flatnonzero(rows), grand).all() for rows in called.values())
    if not is_explained and (subtotals := _subtotals(numbers, labels, called)):
        is_total[subtotals] = True
        require_room(8 * height * len(numbers))
        grand = _grand_totals([np.where(is_total, np.nan, values) for values in numbers], words)
    is_total[grand] = True
    return is_total


def _called(column: Parsed, pattern: str) -> Mask | None:
    """The rows with such a label, if there are any."""
    if column.distinct is None or len(column.distinct[0]) > _MOST_LABELS:
        return None
    texts, codes = column.distinct
    is_sentence = matches(texts, r"(\S+\s+){5}\S")
    found = matches(pc.utf8_trim_whitespace(texts), f"(?i){pattern}") & ~is_sentence
    return found[codes] if found.any() else None


def _subtotals(numbers: list[Floats], labels: dict[str, Parsed], called: dict[str, Mask]) -> list[int]:
    found: list[int] = []
    aside = np.logical_or.reduce(list(called.values()))
    for name, rows in called.items():
        others = [each.distinct[1] for other, each in labels.items() if other != name and each.distinct]
        if (is_mean := _called(labels[name], _MEAN)) is None:
            is_mean = np.zeros_like(rows)
        with np.errstate(all="ignore"):
            found.extend(_subtotal_rows(numbers, rows, is_mean, aside, others))
    return found


def _offer(rows: Positions, options: ReadOptions) -> Question:
    if options.keep_totals:
        text = f"Kept {named_rows(rows)}, although a total of other rows distorts a fit."
        label = "Leave the total out" if len(rows) == 1 else "Leave the totals out"
    else:
        text = f"Left out {named_rows(rows)}: a total of other rows would distort a fit."
        label = "Bring the total back" if len(rows) == 1 else "Bring the totals back"
    return Question(
        Note("total", text), (Answer(label, {"keep_totals": not options.keep_totals}),), is_offer=True
    )


def _unproven(name: str, cells: Cells, rows: Positions, options: ReadOptions) -> Question:
    """Rows that are called totals but do not add up stay, until the user says otherwise."""
    text = (
        f"{quoted(name)} says {listed(map(quoted, pc.unique(cells).to_pylist()), 3)} in "
        f"{counted(len(rows), 'row')} ({named_rows(rows)}). If these sum up other rows, they distort a fit."
    )
    answers = (
        Answer("Leave them out", options.confirming(f"totals:{name}") | {"keep_totals": False}),
        Answer("They are ordinary rows", options.confirming(f"records:{name}")),
    )
    return Question(Note("subtotal", text, (name,)), answers)


def _grand_totals(numbers: Sequence[Floats], labels: Sequence[Cells]) -> list[int]:
    """Positions of a grand total and of an average beside it. `labels` are the columns with words."""
    height = len(numbers[0]) if numbers else 0
    if height < 3:
        return []
    with np.errstate(all="ignore"):
        # A total stands at either end or, in a sorted table, anywhere as its largest row.
        largest = {int(np.argmax(values == np.fmax.reduce(values))) for values in numbers[:8]}
        candidates = sorted(largest | {0, 1, height - 3, height - 2, height - 1})
        words = {row: [str(cells[row].as_py() or "").strip() for cells in labels] for row in candidates}
        labelled = [row for row in candidates if any(map(SUMMARY_LABEL.search, words[row]))]
        sums = np.array([_sum(values) for values in numbers])
        found = []
        for row in candidates:
            aside = sorted({row, *labelled})
            own = np.array([values[row] for values in numbers])
            others = sums - np.array([np.nansum(values[aside]) for values in numbers])
            if any(re.search(_MEAN, word, re.IGNORECASE) for word in words[row]):
                others /= [np.isfinite(values).sum() - np.isfinite(values[aside]).sum() for values in numbers]
            present = np.isfinite(own) & (own != 0)
            error = np.where(present, np.abs(own - others) / np.abs(own), np.inf)
            if row in labelled:
                # Rates do not add up and rounded parts add up roughly, so one column is proof enough.
                if height - len(aside) >= 2 and (error < 0.01).any():
                    found.append(row)
            elif _is_unlabelled_total(numbers, error, int(present.sum()), words[row]):
                found.append(row)
    return found


def _sum(values: Floats) -> float:
    total = float(values.sum())
    return float(np.nansum(values)) if np.isnan(total) else total


def _is_unlabelled_total(numbers: Sequence[Floats], error: Floats, present: int, words: list[str]) -> bool:
    """In 1, 2, 3 the last sums the others by chance, so this takes many parts in most columns."""
    close = np.flatnonzero(error < 1e-3).tolist()
    parts = {at: int(np.count_nonzero(np.nan_to_num(numbers[at]))) - 1 for at in close}
    summed = [at for at in close if parts[at] >= 3]
    if not summed or 2 * len(summed) < present:
        return False
    # A label left blank, or a number left out, sets the row apart from the records.
    set_apart = "" in words or present < len(numbers)
    if len(summed) == 1:
        return bool(
            error[summed[0]] < 1e-9 and (set_apart or words) and parts[summed[0]] >= (5 if set_apart else 8)
        )
    return sum(parts[at] for at in summed) >= (6 if set_apart or words else 12)


def _subtotal_rows(
    numbers: Sequence[Floats], called: Mask, is_mean: Mask, aside: Mask, labels: Sequence[Positions]
) -> Positions:
    """Those of the rows that one column calls totals which are.

    `aside` are the rows that any column calls totals, and `labels` the codes of the other columns of words.
    One column of numbers must bear out most of the rows, since a rate does not add up and a firm can be
    named Total.
    """
    rows = np.flatnonzero(called)
    groups = _same_labels(numbers, called, labels)
    found = np.zeros(len(rows), dtype=bool)
    for values in numbers[:_MOST_COLUMNS]:
        own = values[rows]
        testable = np.isfinite(own) & (own != 0)
        several, single = np.zeros((2, len(rows)), dtype=bool)
        for total, parts, tolerance in _sums(values, called, aside, groups):
            checkpoint()
            expected = np.where(is_mean[rows], total / parts, total)
            agrees = testable & (np.abs(own - expected) <= tolerance * np.abs(own))
            several |= agrees & (parts > 1)
            single |= agrees & (parts == 1)
        if (
            several.sum() >= single.sum() / 4
            and several.any()
            and 2 * (several | single).sum() > testable.sum()
        ):
            found |= several | single | ~testable
    return rows[found]


def _sums(
    values: Floats, called: Mask, aside: Mask, groups: Positions
) -> Iterator[tuple[Floats, Floats, float]]:
    """For each way to form the groups: each called row's sum, its number of parts, and a tolerance."""
    rows, present = np.flatnonzero(called), np.isfinite(values)
    part = present & ~called
    totals, counts = (
        np.bincount(groups, each).astype(np.float64) for each in (np.where(part, values, 0), part)
    )
    yield totals[groups[rows]], counts[groups[rows]], _ROUGH

    part = present & ~aside
    running, count = np.r_[0, np.cumsum(np.where(part, values, 0))], np.r_[0.0, np.cumsum(part)]
    borders = np.r_[0, np.flatnonzero(aside), len(values)]
    place = np.searchsorted(borders[1:], rows) + 1
    # Above or below the row, as far as the next total, as one further off (totals of totals), or the end.
    for reach in [*range(1, min(len(borders), _MOST_NESTED)), len(borders)]:
        for step in (-reach, reach):
            end = borders[np.clip(place + step, 0, len(borders) - 1)]
            total, parts = np.sign(step) * (running[end] - running[rows]), np.abs(count[end] - count[rows])
            yield total, parts, _ROUGH if reach == 1 else _CLOSE


def _same_labels(numbers: Sequence[Floats], called: Mask, labels: Sequence[Positions]) -> Positions:
    """A code for each combination of the other labels. A number that recurs, such as a year, is one too."""
    groups = np.zeros(len(called), dtype=np.intp)
    recurring = [
        pd.factorize(values, use_na_sentinel=False)[0]
        for values in numbers[:4]
        if np.isin(values[called][:200], values[~called]).all()
    ]
    for codes in [*labels, *recurring]:
        groups = pd.factorize(groups * (codes.max() + 1) + codes)[0]
    return groups
