"""A preparation and its filters as lines of R or Python.

The lines work on `data`: the table as it was read, under the file's row numbers (R's row names, pandas'
index), with dates as days from 1 January 1970, categories as plain text, and gaps as NA or NaN.
They leave it in the same form. Python needs `numpy as np` and `pandas as pd`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pandas as pd

from ..dataset import Dataset
from ..formulas.spelling import Language, Speller
from ..formulas.tree import Name, Node, Number, call, columns_in
from ..formulas.values import days_of
from ..selection import Between, Contains, Filter, KeepLevels, NotMissing
from .codebook import Codebook
from .replay import edits_as_formula, kind_of, prepared, shaped, with_columns
from .reshaping import stacked_names, told
from .steps import Column, Kind, Preparation, ToGroups, ToLong


@dataclass(frozen=True)
class Script:
    reads: tuple[str, ...]  # the table's columns that the lines need
    lines: tuple[str, ...]  # starting with the functions that they use


def preparation_script(
    table: Dataset,
    preparation: Preparation,
    filters: tuple[Filter, ...],
    excluded: tuple[int, ...],
    wanted: Iterable[str],
    language: Language,
) -> Script:
    """What gives `data` the `wanted` columns on the rows in use. Other steps are left out."""
    writer = _Writer(table, Speller(language))
    needed = writer.stage(preparation, filters, excluded, set(wanted))
    reads = tuple(name for name in table.frame.columns if name in needed)
    return Script(reads, (*writer.speller.helpers(), *writer.lines))


def _filter_line(say: Speller, condition: Filter, kind: Kind) -> str:
    """In each language's own words. A missing value passes only a test that leaves something out."""
    own, in_r = say.column(condition.column), say.language == "r"
    test = f"!is.na({own})" if in_r else f"{own}.notna()"
    if isinstance(condition, Between):
        bounds = ((">=", condition.low), ("<=", condition.high))
        tests = [
            f"{own} {sign} {say.expression(_bound(bound, kind, last=sign == '<='))}"
            for sign, bound in bounds
            if bound is not None
        ]
        test = " & ".join(each if in_r or len(tests) == 1 else f"({each})" for each in tests) or test
    elif isinstance(condition, Contains):
        found = call("ifmissing", call("contains", Name(condition.column), condition.text), 0)
        test = f"{say.expression(found)} == {int(condition.wanted)}"
    elif not isinstance(condition, NotMissing):
        levels = say.vector(_levels(condition.levels, kind))
        test = f"{own} %in% {levels}" if in_r else f"{own}.isin({levels})"
        if not isinstance(condition, KeepLevels):
            test = f"!{test}" if in_r else f"~{test}"
    return f"data <- data[which({test}), , drop = FALSE]" if in_r else f"data = data[{test}]"


def _levels(levels: tuple[str, ...], kind: Kind) -> list[float] | list[str]:
    if kind == "number":
        return list(pd.to_numeric(pd.Series(levels), errors="coerce").dropna())
    if kind == "date":
        return list(days_of(pd.to_datetime(pd.Series(levels), errors="coerce", format="ISO8601").dropna()))
    return list(levels)


def _bound(bound: float | str, kind: Kind, *, last: bool) -> Node:
    if kind != "date":
        return Number(float(bound))
    return call("date", str(pd.Period(str(bound)).end_time.floor("ms") if last else bound))


@dataclass(frozen=True, eq=False)
class _Writer:
    table: Dataset
    speller: Speller
    lines: list[str] = field(default_factory=list)

    def stage(
        self,
        preparation: Preparation,
        filters: tuple[Filter, ...],
        excluded: tuple[int, ...],
        wanted: set[str],
    ) -> set[str]:
        """Adds the lines for a preparation, after those of the one before it, and gives the columns read."""
        base, book = shaped(self.table, preparation), Codebook(preparation.columns)
        needed = book.lineage({*wanted, *(condition.column for condition in filters)})
        reads = {source for name in needed if (source := book.column(name).source) is not None}
        if step := preparation.reshaping:
            before = list(prepared(self.table, step.before).frame.columns)
            shape = step.shape
            kept = [name for name in before if name in reads and name not in shape.columns]
            keys = kept if isinstance(shape, ToLong) else shape.by
            reads = self.stage(step.before, step.filters, step.excluded, {*keys, *shape.columns})
            self.lines.append(self.speller.comment(told(shape)))
            self.lines.extend(self._long(shape, kept) if isinstance(shape, ToLong) else self._groups(shape))
        for at, column in enumerate(preparation.columns):
            if column.name in needed:
                self.lines.extend(self._column(base, preparation.columns[:at], column))
        frame = with_columns(base, preparation.columns).frame
        for condition in filters:
            self.lines.append(self.speller.comment(f"Keep the rows where {condition}."))
            self.lines.append(_filter_line(self.speller, condition, kind_of(frame[condition.column])))
        if excluded:
            rows, whole = ", ".join(map(str, excluded)), ", ".join(f"{row}L" for row in excluded)
            self.lines.append(
                f"data <- data[!rownames(data) %in% c({whole}), , drop = FALSE]"
                if self.speller.language == "r"
                else f'data = data.drop(index=[{rows}], errors="ignore")'
            )
        return reads

    def _column(self, base: Dataset, earlier: tuple[Column, ...], column: Column) -> Iterator[str]:
        say = self.speller
        if column.source is None:
            yield say.comment(f"{column.name} = {column.formula}")
            yield say.assign(column.name, column.tree)
            inputs = tuple(
                each for each in earlier if each.name in Codebook(earlier).lineage(columns_in(column.tree))
            )
            plain = with_columns(base, (*inputs, Column(column.name, None, column.formula, column.frozen)))
            kind = kind_of(plain.frame[column.name])
        else:
            if column.source != column.name:
                yield say.assign(column.name, Name(column.source))
            kind = kind_of(base.frame[column.source])
        if not isinstance(edits := edits_as_formula(column, kind), Name):
            yield say.assign(column.name, edits, dated=kind == "date")

    def _long(self, shape: ToLong, kept: list[str]) -> Iterator[str]:
        say, count = self.speller, len(shape.columns)
        names, values = say.column(shape.names_to), say.column(shape.values_to)
        labels, stacked = say.vector(stacked_names(shape.columns)), say.vector(shape.columns)
        if say.language == "r":
            yield f"stacked <- c(t(data[{stacked}]))"
            yield f"data <- data[rep(seq_len(nrow(data)), each = {count}), {say.vector(kept)}, drop = FALSE]"
            yield "rownames(data) <- NULL"
            yield f"{names} <- rep_len({labels}, nrow(data))"
            yield f"{values} <- stacked"
        else:
            yield f"stacked = data[{stacked}].to_numpy().ravel()"
            yield f"data = data.loc[data.index.repeat({count}), {say.vector(kept)}]"
            yield "data.index = range(1, len(data) + 1)"
            yield f"{names} = {labels} * (len(data) // {count})"
            yield f"{values} = stacked"

    def _groups(self, shape: ToGroups) -> Iterator[str]:
        say = self.speller
        by, columns, count = say.vector(shape.by), say.vector(shape.columns), say.column(shape.count_to)
        if say.language == "r":
            summary = {
                "mean": "mean(x, na.rm = TRUE)",
                "sum": "if (all(is.na(x))) NA else sum(x, na.rm = TRUE)",
                "count": "sum(!is.na(x))",
            }[shape.summary]
            yield f"key <- do.call(paste, lapply(unname(data[{by}]), function(x) match(x, x)))"
            yield "group <- match(key, key)"
            yield f"summaries <- lapply(data[{columns}], function(values)"
            yield f"  as.numeric(tapply(values, group, function(x) {summary})))"
            yield f"data <- data[!duplicated(group), {by}, drop = FALSE]"
            yield "rownames(data) <- NULL"
            yield "data[names(summaries)] <- summaries"
            yield f"{count} <- as.numeric(table(group))"
        else:
            summary = "sum(min_count=1)" if shape.summary == "sum" else f"{shape.summary}()"
            yield f"groups = data.groupby({by}, sort=False, dropna=False)"
            yield f"data = groups[{columns}].{summary}"
            yield f"{count} = groups.size()"
            yield "data = data.reset_index().set_axis(range(1, len(data) + 1))"
