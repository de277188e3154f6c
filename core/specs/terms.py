"""Terms are plain values. No formula is parsed and no user text is evaluated."""

from dataclasses import dataclass
from numbers import Integral

from ..messages import FitlineError, listed, quoted

MAX_DEGREE = 20
CODINGS = ("dummy", "one_hot", "integer", "binary")
SEASONS = {
    "quarter": "quarter",
    "month": "month",
    "weekday": "weekday",
    "hour": "hour of the day",
    "day_of_year": "time of year",
}
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Log:
    """The natural logarithm of a column, as a term or as the response."""

    column: str

    def __str__(self) -> str:
        return f"log({self.column})"


Variable = str | Log


@dataclass(frozen=True)
class Poly:
    """The powers 1 to `degree` of a column or of its logarithm."""

    variable: Variable
    degree: int

    def __post_init__(self) -> None:
        if not isinstance(self.degree, Integral) or not 1 <= self.degree <= MAX_DEGREE:
            raise FitlineError(f"A degree is a whole number from 1 to {MAX_DEGREE}, not {self.degree}.")
        if isinstance(self.variable, Shaped):
            raise FitlineError("Poly takes a column's name or a Log.")

    def __str__(self) -> str:
        return f"{self.variable} (degree {self.degree})" if self.degree > 1 else str(self.variable)


@dataclass(frozen=True)
class Factor:
    """A column as categories. A baseline or a coding holds for that column in every term.

    "dummy" compares each level with the baseline, "one_hot" gives every level an indicator, "integer" numbers
    them 0, 1, 2 … from the baseline, and "binary" sets the baseline against the rest.
    """

    column: str
    baseline: object = None
    coding: str = "dummy"

    def __post_init__(self) -> None:
        if self.coding not in CODINGS:
            raise FitlineError(
                f"{quoted(self.coding)} is no choice of coding. The choices are {listed(CODINGS)}."
            )

    def __str__(self) -> str:
        return str(self.column)


@dataclass(frozen=True)
class Spline:
    """A natural cubic spline of a column or of its logarithm, with `df` columns and knots at quantiles."""

    variable: Variable
    df: int

    def __post_init__(self) -> None:
        if not isinstance(self.df, Integral) or not 1 <= self.df <= MAX_DEGREE:
            raise FitlineError(f"A spline's df is a whole number from 1 to {MAX_DEGREE}, not {self.df}.")
        if isinstance(self.variable, Shaped):
            raise FitlineError("Spline takes a column's name or a Log.")

    def __str__(self) -> str:
        return f"{self.variable} (spline, {self.df} df)"


@dataclass(frozen=True)
class Season:
    """A level for each quarter, month, weekday or hour of a date, or smooth waves that repeat every year."""

    column: str
    by: str

    def __post_init__(self) -> None:
        if self.by not in SEASONS:
            raise FitlineError(f"{quoted(self.by)} is no kind of season. The kinds are {listed(SEASONS)}.")

    def __str__(self) -> str:
        return f"{self.column} ({SEASONS[self.by]})"


Part = str | Log | Poly | Spline | Season | Factor


@dataclass(frozen=True, init=False)
class Interaction:
    """The product of two or more terms. It does not add the terms themselves."""

    parts: tuple[Part, ...]

    def __init__(self, *terms: "Term") -> None:
        parts = tuple(part for term in terms for part in parts_of(term))
        if len(parts) < 2 or len({variable_of(part) for part in parts}) < len(parts):
            raise FitlineError("An interaction needs two or more different columns. For a square, use Poly.")
        if any(isinstance(part, Season) for part in parts):
            raise FitlineError("A season cannot be part of an interaction.")
        object.__setattr__(self, "parts", parts)

    def __str__(self) -> str:
        return " × ".join(map(str, self.parts))


Term = Part | Interaction
Shaped = Poly | Spline | Season | Factor | Interaction  # every term that is more than a variable


def parts_of(term: Term) -> tuple[Part, ...]:
    return term.parts if isinstance(term, Interaction) else (term,)


def variable_of(part: Part) -> Variable:
    if isinstance(part, str):
        return part
    if isinstance(part, Poly | Spline):
        return part.variable
    return part.column if isinstance(part, Factor | Season) else part


def column_of(part: Part) -> str:
    variable = variable_of(part)
    return variable.column if isinstance(variable, Log) else variable


def power_name(variable: Variable, power: int) -> str:
    return f"{variable}{str(power).translate(_SUPERSCRIPTS) if power > 1 else ''}"
