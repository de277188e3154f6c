"""Computed columns as live formulas, so that a workbook asks only for what they are made from.

A missing value is an error value, which spreads through a formula as a gap does. Dates count days from 1970.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..data.formulas.evaluation import Evaluation
from ..data.formulas.operations import bin_names
from ..data.formulas.tree import COMPARISONS, Call, Name, Node, columns_in
from ..data.formulas.values import Dates, Value, Words, constant, missing_in, numbers, series_of
from ..data.preparing.replay import edits_as_formula, kind_of
from ..data.preparing.steps import Column
from ..formatting import exact
from ..model.model import Model
from .cells import EPOCH
from .live import DATE_PARTS

# {0} is the first value, and {all} is all of them. A test gives 1 or 0.
_SPELLINGS = {
    **{sign: f"{{0}}{sign}{{1}}" for sign in "+-*/"},
    "^": "IF(AND({0}=0,{1}=0),1,{0}^{1})",
    "negative": "-{0}",
    "and": "IF(AND({all}),1,0)",
    "or": "IF(OR({all}),1,0)",
    "not": "IF({0}=0,1,0)",
    "if": "IF({0}<>0,{1},{2})",
    "ismissing": "IF(ISERROR({0}),1,0)",
    "ifmissing": "IFERROR({0},{1})",
    **{name: f"{name.upper()}({{all}})" for name in ("ln", "log10", "exp", "sqrt", "abs", "sign", "mod")},
    **{name: f"{name.upper()}({{all}})" for name in ("sin", "cos", "tan", "sum", "min", "max")},
    "log2": "LOG({0},2)",
    "floor": "INT({0})",
    "ceiling": "-INT(-{0})",
    "mean": "AVERAGE({all})",
    **DATE_PARTS,
}
_BY_COUNT = {"log": ("LN({0})", "LN({0})/LN({1})"), "round": ("ROUND({0},0)", "ROUND({0},{1})")}
# Text has a decimal point and ISO dates, whatever the spreadsheet's language.
_NUMBER_AS_TEXT = 'SUBSTITUTE({0}&"",",",".")'
_TEXT_AS_NUMBER = 'VALUE(SUBSTITUTE({0},".",MID(1/2,2,1)))'
_DATE_AS_TEXT = (
    'YEAR({0})&"-"&TEXT(MONTH({0}),"00")&"-"&TEXT(DAY({0}),"00")&IF({0}=INT({0}),"",'
    '" "&TEXT(HOUR({0}),"00")&":"&TEXT(MINUTE({0}),"00")&":"&TEXT(SECOND({0}),"00"))'
)
_TEXT_AS_DATE = (
    'VALUE(IF(LEN({0})=4,{0}&"-01-01",IF(MID({0},5,1)="-",IF(LEN({0})<8,{0}&"-01",{0}),'
    f'LEFT({{0}},4)&"-"&MID({{0}},5,2)&"-"&MID({{0}},7,9))))-{EPOCH}'
)
_LABEL = "Part of a computed column"
_MOST_AT_ONCE = 100  # tests in one formula, which has a limit on its length


class MadeColumns:
    """`step` adds a line of working and `text` a constant. Each returns the address of its cell."""

    def __init__(
        self, model: Model, step: Callable[[str, str, object], str], text: Callable[[str], str]
    ) -> None:
        self._step, self._text = step, text
        book = model.codebook
        self.columns: dict[str, Column] = {}  # those that follow from one row's other values
        wanted = set(model.spec.predictors)
        for column in reversed(book.columns):
            if column.name in wanted and book.inputs(column.name, model.response) != (column.name,):
                self.columns[column.name] = column
                wanted.update(column.inputs)
        read = dict.fromkeys(name for column in reversed(self.columns.values()) for name in column.inputs)
        self.ingredients = [name for name in read if name not in self.columns]
        self.typed: dict[str, str] = {}  # each ingredient's formula, once it has a cell
        self._example = model.cells([*self.columns, *self.ingredients], np.arange(1))
        self._addresses: dict[str, str] = {}

    def address(self, name: str) -> str:
        if name not in self._addresses:
            formula = self._made(self.columns[name]) if name in self.columns else self.typed[name]
            self._addresses[name] = self._step(name, formula, _cached(self._value(Name(name))))
        return self._addresses[name]

    def as_text(self, name: str) -> str:
        return self._as_text(Name(name))

    def _made(self, column: Column) -> str:
        """Its edits read its plain result under its own name."""
        finished, plain = self._example, series_of(self._value(column.tree), self._example.index)
        self._addresses[column.name] = self._cell(column.tree)
        self._example = finished.assign(**{column.name: plain})
        edited = self._cell(edits_as_formula(column, kind_of(plain)))
        self._example = finished
        return edited

    def _value(self, node: Node) -> Value:
        """In the first row. It also shows whether a part gives numbers, dates or text."""
        return Evaluation(self._example).value(node)

    def _cell(self, node: Node) -> str:
        """An address or a constant. Each call gets a line of its own, so that no formula grows too long."""
        if isinstance(node, Name):
            return self.address(node.column)
        value = _cached(self._value(node))
        if isinstance(node, Call) and columns_in(node):
            return self._step(_LABEL, self._spelled(node), value)
        if missing_in(self._value(node)).all():
            return "NA()"
        return self._text(value) if isinstance(value, str) else f"({exact(value)})"

    def _spelled(self, node: Call) -> str:
        name, (first, *rest) = node.function, node.arguments
        if name in _SPELLINGS or name in _BY_COUNT:
            cells = list(map(self._cell, node.arguments))
            template = _SPELLINGS.get(name) or _BY_COUNT[name][len(rest)]
            return template.format(*cells, all=",".join(cells))
        if name in COMPARISONS:
            return self._test(first, name, rest)
        match name:
            case "oneof":
                return self._test(first, "=", rest)
            case "bins":
                return self._bins(first, [constant(self._value(cut)) for cut in rest])
            case "recode":
                return self._recode(node)
            case "category" | "concat":
                return "&".join(map(self._as_text, node.arguments))
            case "contains":
                text, part = (f"LOWER({self._as_text(each)})" for each in node.arguments)
                return f'IF(SUBSTITUTE({text},{part},"")={text},0,1)'
            case "number":
                is_text = isinstance(self._value(first), Words)
                return _TEXT_AS_NUMBER.format(self._cell(first)) if is_text else self._cell(first)
        assert name == "date", name
        return self._date(first, rest)

    def _test(self, subject: Node, sign: str, options: Sequence[Node]) -> str:
        """1 if the subject compares so with any of the options."""
        own = self._cell(subject)
        # A spreadsheet's = ignores the case of letters.
        template = f"{{}}{sign}{{}}"
        if isinstance(self._value(subject), Words):
            template = "EXACT({},{})" if sign == "=" else "NOT(EXACT({},{}))"
        tests = [template.format(own, self._cell(option)) for option in options]
        while len(tests) > _MOST_AT_ONCE:
            tests[:_MOST_AT_ONCE] = [self._step(_LABEL, f"OR({','.join(tests[:_MOST_AT_ONCE])})", "")]
        return f"IF(OR({','.join(tests)}),1,0)"

    def _bins(self, subject: Node, cuts: list[float]) -> str:
        own, names = self._cell(subject), [self._text(name) for name in bin_names(cuts)]
        passed = "+".join(f"({own}>={exact(cut)})" for cut in cuts)
        return f"INDEX({names[0]}:{names[-1].partition('!')[2]},1+{passed})"

    def _recode(self, node: Call) -> str:
        subject, *rest = node.arguments
        if len(rest) % 2:
            result = self._cell(rest.pop())
        elif isinstance(self._value(node), Words):
            result = self._as_text(subject)
        else:
            result = "NA()" if isinstance(self._value(subject), Words) else self._cell(subject)
        for at in reversed(range(0, len(rest), 2)):  # so that the first match wins
            from_here = replace(node, arguments=(subject, *node.arguments[1 + at :]))
            formula = f"IF({self._test(subject, '=', [rest[at]])}=1,{self._cell(rest[at + 1])},{result})"
            result = self._step(_LABEL, formula, _cached(self._value(from_here)))
        return result

    def _date(self, first: Node, rest: Sequence[Node]) -> str:
        if not rest:
            is_date = isinstance(self._value(first), Dates)
            return self._cell(first) if is_date else _TEXT_AS_DATE.format(self._as_text(first))
        year, month, day = [*map(self._cell, (first, *rest)), "1"][:3]
        date = f"DATE({year},{month},{day})"  # which would turn 31 April into 1 May
        return f"IF(AND(MONTH({date})={month},DAY({date})={day}),{date}-{EPOCH},NA())"

    def _as_text(self, node: Node) -> str:
        cell, value = self._cell(node), self._value(node)
        if isinstance(value, Dates):
            return f"({_DATE_AS_TEXT.format(f'({cell}+{EPOCH})')})"
        return cell if isinstance(value, Words) else _NUMBER_AS_TEXT.format(cell)


def _cached(value: Value) -> str | float:
    """What a cell shows until the spreadsheet calculates it."""
    if missing_in(value).all():
        return "#N/A"
    if isinstance(value, Words):
        return value.levels[int(value.codes.item())]
    return float(np.ravel(value.days if isinstance(value, Dates) else numbers(value))[0])
