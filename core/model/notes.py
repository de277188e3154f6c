"""The notes that a finished fit owes its user."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np
import pandas as pd

from ..design.basis import Powers
from ..design.columns import EncodedTerm
from ..messages import Note, listed, quoted
from ..specs.terms import Spline, Variable, column_of, parts_of
from .covariance import Covariance
from .labels import quoted_label
from .solved import Solved
from .summary import Summary

_MOST_NAMED = 8
_EVENT = "The model gives the probability that {response} is {event} rather than {other}."
_COMPLETE_SEPARATION = (
    "Separation: {terms} can predict every row without error, so no finite estimate exists for the "
    "coefficients and no p-value is shown. Firth's method or a ridge penalty gives finite estimates."
)
_PARTIAL_SEPARATION = (
    "Separation: {terms} can predict some rows without error, so no finite estimate exists for some "
    "coefficients, which have no p-value. Firth's method or a ridge penalty gives finite estimates."
)
_ONLY_ZEROS = (
    "{response} is 0 in every row with {levels}. That rate is estimated as 0, so some coefficients have no "
    "finite estimate and no p-value. Merge those rows with another level, or leave them out."
)
_ZEROS_APART = (
    "{terms} can set apart some rows in which {response} is always 0, so some coefficients have no finite "
    "estimate and no p-value. Remove a term, or leave those rows out."
)
_NO_THETA = (
    "The counts vary no more than a Poisson model allows, so theta is infinite and this is the Poisson fit."
)
_NO_GROUP_VARIANCE = (
    "The groups of {group} differ no more than chance allows, so their variance is estimated as zero and "
    "this is the least-squares fit."
)
_LONE_ROW = "Row {labels} has leverage 1, so HC3 errors are undefined for what rests on that alone."
_LONE_ROWS = "Rows {labels} have leverage 1, so HC3 errors are undefined for what rests on that alone."
_NO_RESIDUALS = (
    "No standard error or p-value is shown for {names}: the rows behind the estimate are fitted exactly, "
    "so its robust variance is zero by construction. Classical errors use the other rows too."
)
_RESTS_ON_A_ROW = (
    "No standard error or p-value is shown for {names}: a single row decides a part of each, as when a level "
    "has one row, so the residuals cannot show how uncertain it is. Classical errors use the other rows too."
)
_RESTS_ON_A_CLUSTER = (
    "No standard error or p-value is shown for {names}: a single cluster of {cluster} decides a part of "
    "each, so the differences between clusters cannot show how uncertain it is. Each group that is compared "
    "needs several clusters."
)


def notes_on(solved: Solved, summary: Summary, covariance: Covariance) -> Iterator[Note]:
    design = solved.design
    if solved.family.has_classes:
        name = solved.spec.response_column
        text = _EVENT.format(
            response=quoted_label(solved, name),
            event=quoted(design.event),
            other=quoted(design.non_event),
        )
        yield Note("event", text, (name,))
    yield from _redundancies(solved)
    yield from _lost_knots(solved)
    if solved.solution.separated:
        yield _separation(solved) if solved.family.has_classes else _only_zeros(solved)
    if summary.theta == np.inf:
        yield Note("no_variance", _NO_THETA)
    if summary.group_sd == 0:
        yield Note("no_variance", _NO_GROUP_VARIANCE.format(group=quoted(solved.spec.group)))
    if solved.has_tests and solved.df_residual <= 0:
        text = "There are no more rows than coefficients, so the fit is exact and nothing can be tested."
        yield Note("exact", text)
    elif solved.family.has_dispersion and summary.deviance < 1e-26 * summary.null_deviance:
        yield Note("exact", "The fit is exact, so standard errors and p-values show only rounding.")
    if not summary.centred:
        yield Note(
            "uncentred",
            "Without an intercept R² is uncentred: it compares the fit with zero, not with the mean, "
            "and cannot be ranked against an ordinary R².",
        )
    if covariance.root is not None and solved.spec.has_robust_errors:
        yield from _undefined_errors(solved, covariance)


def _undefined_errors(solved: Solved, covariance: Covariance) -> Iterator[Note]:
    if covariance.lone_rows:
        labels = listed(solved.matrix.rows.index[list(covariance.lone_rows)])
        text = _LONE_ROW if len(covariance.lone_rows) == 1 else _LONE_ROWS
        yield Note("leverage", text.format(labels=labels))
    combinations, cluster = solved.user_coordinates, solved.spec.cluster
    blank = np.isnan(covariance.standard_errors(combinations)) & ~np.isnan(solved.estimates)
    resting = covariance.rests_on_one_unit(combinations)
    reasons = {_NO_RESIDUALS: blank & ~resting}
    if not covariance.lone_rows:
        reasons[_RESTS_ON_A_ROW if cluster is None else _RESTS_ON_A_CLUSTER] = blank & resting
    for text, own in reasons.items():
        if own.any():
            names = listed(quoted(solved.design.columns[at].name) for at in np.flatnonzero(own))
            yield Note("zero_variance", text.format(names=names, cluster=quoted(cluster)))


def _redundancies(solved: Solved) -> Iterator[Note]:
    design, redundant = solved.design, solved.solution.redundant
    if not len(redundant) or not solved.has_tests:
        return
    explained, lost_columns = set[int](), set(redundant.tolist())
    for variable, (count, degree) in _supported_degrees(solved).items():
        if lost := {at for at in redundant if design.columns[at].powers.get(variable, 0) > degree}:
            explained |= lost
            text = (
                f"{quoted(variable)} has {count:,} distinct values, which support degree {degree} at most. "
                "Higher powers cannot be estimated."
            )
            yield Note("redundant", text, (column_of(variable),))
    for term in design.terms:
        if not lost_columns.isdisjoint(term.span) and (note := _empty_cells(solved, term)):
            explained |= set(term.span)
            yield note
    others = [
        (at, mix) for at, mix in zip(redundant, solved.dependencies.T, strict=True) if at not in explained
    ]
    for at, mix in others[:_MOST_NAMED]:
        sources = [design.columns[k] for k in np.flatnonzero(mix) if k != at]
        names = [quoted(column.name) for column in sources if not column.is_intercept]
        name = quoted(design.columns[at].name)
        if names:
            text = f"{name} cannot be estimated, because it follows exactly from {listed(names)}."
        else:
            text = f"{name} cannot be estimated, because it is constant."
        yield Note("redundant", text, _columns_of([term for term in design.terms if at in term.span]))
    if len(others) > _MOST_NAMED:
        yield Note(
            "redundant", f"{len(others) - _MOST_NAMED:,} more coefficients cannot be estimated either."
        )


def _lost_knots(solved: Solved) -> Iterator[Note]:
    for term in solved.design.terms:
        if isinstance(term.term, Spline) and len(term.span) < term.term.df:
            text = (
                f"{quoted(term.term.variable)} has so many equal values that its spline has "
                f"{len(term.span)} df, "
                f"not {term.term.df}."
            )
            yield Note("redundant", text, (column_of(term.term),))


def _supported_degrees(solved: Solved) -> dict[Variable, tuple[int, int]]:
    """For each curved variable that varies: its number of distinct values, and the degree they determine."""
    supported: dict[Variable, tuple[int, int]] = {}
    for term in solved.design.terms:
        for basis in term.bases:
            if isinstance(basis, Powers) and basis.degree > 1 and basis.variable not in supported:
                values = pd.unique(solved.matrix.rows.numbers(basis.variable))
                # A curve without a constant passes through zero, so a value there tells nothing.
                degree = len(values) - 1 if term.style == "centred" else int(np.count_nonzero(values))
                if len(values) > 1:
                    supported[basis.variable] = len(values), degree
    return supported


def _empty_cells(solved: Solved, term: EncodedTerm) -> Note | None:
    if len(term.factors) < 2 or any(coding.ties_levels for coding in term.factors):
        return None
    rows, names = solved.matrix.rows, [coding.column for coding in term.factors]
    codes, labels = zip(*map(rows.columns.categories, names), strict=True)
    shape = [len(levels) for levels in labels]
    cells = np.unique(np.ravel_multi_index([rows.take(each) for each in codes], shape))
    filled = {
        tuple(levels[code] for levels, code in zip(labels, cell, strict=True))
        for cell in zip(*np.unravel_index(cells, shape), strict=True)
    }
    empty = (cell for cell in product(*(solved.design.levels[name] for name in names)) if cell not in filled)
    named = [
        " with ".join(f"{name} = {quoted(level)}" for name, level in zip(names, cell, strict=True))
        for cell in islice(empty, 1000)
    ]
    text = f"No row has {listed(named, 4)}, so not all of {quoted(term.term)} can be estimated."
    return Note("empty_cell", text, tuple(names)) if named else None


def levels_of_zeros(solved: Solved) -> dict[str, list[str]]:
    """Per factor, the levels whose every row has a response of zero."""
    nonzero, found = solved.matrix.rows.subset(np.flatnonzero(solved.matrix.observed())), {}
    for name, levels in solved.design.levels.items():
        present = nonzero.level_counts(name)
        if empty := [level for level in levels if level not in present]:
            found[name] = empty
    return found


def _only_zeros(solved: Solved) -> Note:
    response = quoted(solved.spec.response_column)
    if found := levels_of_zeros(solved):
        levels = listed(f"{quoted(name)} = {quoted(level)}" for name, own in found.items() for level in own)
        return Note("separation", _ONLY_ZEROS.format(response=response, levels=levels), tuple(found))
    terms = [term for term in solved.design.terms if solved.unbounded[term.span].any()]
    text = _ZEROS_APART.format(terms=listed(quoted(term.term) for term in terms), response=response)
    return Note("separation", text, _columns_of(terms))


def _separation(solved: Solved) -> Note:
    terms = [term for term in solved.design.terms if solved.unbounded[term.span].any()]
    complete = solved.solution.deviance < 1e-4
    alone = [term for term in terms if _separates_alone(solved, term, complete)]
    culprits = alone or terms
    who = listed(quoted(term.term) for term in culprits)
    if not alone and len(terms) > 1:
        who = f"{who} together"
    text = _COMPLETE_SEPARATION if complete else _PARTIAL_SEPARATION
    return Note("separation", text.format(terms=who), _columns_of(culprits))


def _separates_alone(solved: Solved, term: EncodedTerm, completely: bool) -> bool:
    rows, event = solved.matrix.rows, solved.matrix.observed() == 1
    if len(term.variables) > 1:
        return False
    if term.factors:
        codes = rows.take(rows.columns.categories(term.factors[0].column)[0])
        events, others = (set(np.unique(codes[side])) for side in (event, ~event))
        return events.isdisjoint(others) if completely else events != others
    values = rows.numbers(term.bases[0].variable)
    gap = max(values[event].min() - values[~event].max(), values[~event].min() - values[event].max())
    return bool(gap > 0 if completely else gap >= 0)


def _columns_of(terms: list[EncodedTerm]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(column_of(part) for term in terms for part in parts_of(term.term)))
