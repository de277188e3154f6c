"""Every operator and function: what it takes, what it does, and how R and Python spell it.

In a spelling, {0} is the first value and {all} is all of them. Names that neither
language has are defined in `helpers`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from . import operations as do
from .tree import COMPARISONS
from .values import Answers, Value, answers, dates, missing_in, numbers, words

MANY = 10_000
# Why a row got no value, although nothing was missing in it.
CAUSES = {
    "zero": "Division by zero leaves {rows} missing.",
    "logarithm": "Zero and negative numbers have no logarithm, which leaves {rows} missing.",
    "root": "Negative numbers have no square root, which leaves {rows} missing.",
    "power": "A power with no value, or too large a value, leaves {rows} missing.",
    "large": "A result too large to calculate with leaves {rows} missing.",
    "number": "Text that is not a number leaves {rows} missing.",
    "date": "A value that is not a date, written as 2025-12-31, leaves {rows} missing.",
    "unlisted": "A value with no new value leaves {rows} missing.",
}


@dataclass(frozen=True)
class Function:
    usage: str
    run: Callable[..., Value]
    r: str
    python: str
    takes: Callable[[Value], Any] | None = numbers  # None for values of any kind
    least: int = 1
    most: int = 1
    cause: str | None = None  # set where a result can be undefined; `run` then leaves its operands intact
    converts: bool = False  # its first value can be lost with no floating-point error to show it
    rowwise: bool = True  # a row's result needs no other row


def _operator(sign: str, run: Callable[..., Value], python: str = "", **more: Any) -> Function:
    spelled = f"{{0}} {sign} {{1}}"
    return Function(f"a {sign} b", run, spelled, python or spelled, least=2, most=2, **more)


def _comparison(sign: str) -> Function:
    spelled = {"=": "==", "<>": "!="}.get(sign, sign)
    r, python = f"{{0}} {spelled} {{1}}", f'compare({{0}}, "{spelled}", {{1}})'
    return Function(f"a {sign} b", partial(do.compare, sign), r, python, None, 2, 2)


def _simple(name: str, function: np.ufunc, cause: str | None = None, r: str = "") -> Function:
    run = function if cause else partial(do.in_place, function)
    return Function(f"{name}(x)", run, f"{r or name}({{0}})", f"np.{function.__name__}({{0}})", cause=cause)


def _date_part(name: str, attribute: str, code: str, first: int = 0) -> Function:
    python = f"as_dates({{0}}).dt.{attribute}"
    return Function(
        f"{name}(date)",
        lambda value: do.date_part(attribute, value) + first,
        f'date_part({{0}}, "{code}")',
        f"({python} + {first})" if first else python,
        dates,
    )


def _many(usage: str, run: Callable[..., Value], r: str, python: str, takes: Any = numbers) -> Function:
    return Function(usage, run, r, python, takes, 2, MANY)


def _total(*values: Any) -> Any:
    return reduce(partial(do.in_place, np.add), values)


def _lagged(name: str, run: Callable[..., Value], helper: str) -> Function:
    spelled = f"{helper}({{all}})"
    return Function(f"{name}(x, rows, order, group)", run, spelled, spelled, None, 1, 12, rowwise=False)


FUNCTIONS: dict[str, Function] = {
    "+": _operator("+", do.add, takes=None),
    "-": _operator("-", do.subtract, takes=None),
    "*": _operator("*", partial(do.in_place, np.multiply)),
    "/": _operator("/", np.divide, cause="zero"),
    "^": Function("a^b", do.power, "power({all})", "power({all})", least=2, most=2, cause="power"),
    "negative": Function("-x", partial(do.in_place, np.negative), "-{0}", "-{0}"),
    **{sign: _comparison(sign) for sign in COMPARISONS},
    "and": _many("a and b", partial(do.connect, np.logical_and), "all_of({all})", "all_of({all})", answers),
    "or": _many("a or b", partial(do.connect, np.logical_or), "any_of({all})", "any_of({all})", answers),
    "not": Function(
        "not a", lambda test: Answers(~test.yes, test.missing), "(!{0})", 'compare({0}, "==", 0)', answers
    ),
    "if": Function("if(test, yes, no)", do.choose, "pick({all})", "pick({all})", None, 3, 3),
    "oneof": _many("oneof(x, a, b)", do.one_of, "one_of({all})", "one_of({all})", None),
    "ismissing": Function(
        "ismissing(x)",
        lambda value: Answers(missing_in(value), np.asarray(False)),
        "is.na({0})",
        "column({0}).isna().astype(float)",
        None,
    ),
    "ifmissing": Function(
        "ifmissing(x, other)", do.if_missing, "if_missing({all})", "if_missing({all})", None, 2, 2
    ),
    "missing": Function("missing()", lambda: np.asarray(np.nan), "NA", "np.nan", least=0, most=0),
    "pi": Function("pi()", lambda: np.asarray(np.pi), "pi", "np.pi", least=0, most=0),
    "log": Function(
        "log(x, base)", do.logarithm, "logarithm({all})", "logarithm({all})", most=2, cause="logarithm"
    ),
    "ln": _simple("ln", np.log, "logarithm", r="log"),
    "log10": _simple("log10", np.log10, "logarithm"),
    "log2": _simple("log2", np.log2, "logarithm"),
    "exp": _simple("exp", np.exp, "large"),
    "sqrt": _simple("sqrt", np.sqrt, "root"),
    "abs": _simple("abs", np.abs),
    "sign": _simple("sign", np.sign),
    "floor": _simple("floor", np.floor),
    "ceiling": _simple("ceiling", np.ceil),
    "sin": _simple("sin", np.sin),
    "cos": _simple("cos", np.cos),
    "tan": _simple("tan", np.tan),
    "round": Function("round(x, digits)", do.rounded, "rounded({all})", "rounded({all})", most=2),
    "mod": Function("mod(a, b)", np.mod, "`%%`({all})", "np.mod({all})", least=2, most=2, cause="zero"),
    "sum": _many("sum(a, b)", _total, "rowSums(cbind({all}))", "sum([{all}])"),
    "mean": _many(
        "mean(a, b)", lambda *each: _total(*each) / len(each), "rowMeans(cbind({all}))", "row_mean({all})"
    ),
    "min": _many("min(a, b)", partial(do.across, np.minimum), "pmin({all})", "row_min({all})", None),
    "max": _many("max(a, b)", partial(do.across, np.maximum), "pmax({all})", "row_max({all})", None),
    "bins": _many("bins(x, cut, cut)", do.bins, "bins({all})", "bins({all})"),
    "recode": Function(
        "recode(x, old, new, old, new, others)",
        do.recode,
        "recode({all})",
        "recode({all})",
        None,
        3,
        MANY,
        "unlisted",
        converts=True,
    ),
    "lag": _lagged("lag", do.lag, "lagged"),
    "diff": _lagged("diff", do.difference, "change"),
    "row": Function(
        "row()",
        np.asarray,
        "seq_len(nrow(data))",
        "column(range(1, len(data) + 1))",
        None,
        0,
        0,
        rowwise=False,
    ),
    "year": _date_part("year", "year", "%Y"),
    "quarter": Function(
        "quarter(date)",
        partial(do.date_part, "quarter"),
        'ceiling(date_part({0}, "%m") / 3)',
        "as_dates({0}).dt.quarter",
        dates,
    ),
    "month": _date_part("month", "month", "%m"),
    "day": _date_part("day", "day", "%d"),
    "weekday": _date_part("weekday", "day_of_week", "%u", first=1),
    "hour": _date_part("hour", "hour", "%H"),
    "date": Function(
        "date(year, month, day)", do.as_date, "as_days({all})", "as_days({all})", None, 1, 3, "date", True
    ),
    "number": Function(
        "number(x)",
        do.as_number,
        "suppressWarnings(as.numeric({0}))",
        'pd.to_numeric(column({0}), errors="coerce")',
        None,
        cause="number",
        converts=True,
    ),
    "category": Function("category(x)", words, "as_text({0})", "as_text({0})", None),
    "concat": _many(
        "concat(a, b)", lambda *each: reduce(do.join, each), "concat({all})", "concat({all})", words
    ),
    "contains": Function("contains(x, text)", do.contains, "contains({all})", "contains({all})", words, 2, 2),
}
# As spreadsheets and statistics programs name them.
ALIASES = {"average": "mean", "stdev": "sd", "std": "sd", "power": "^", "ifelse": "if", "ceil": "ceiling"}
ALIASES |= {"centre": "center", "standardise": "standardize", "isblank": "ismissing", "na": "missing"}
