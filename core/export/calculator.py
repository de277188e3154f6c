"""The workbook's live prediction and its intervals, each with its value filled in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..formatting import percent
from ..messages import quoted
from ..model.covariance import Covariance
from ..model.model import Model
from ..model.prediction import TYPICAL_WEIGHT
from ..progress import checkpoint
from .cells import EPOCH, put
from .inputs import Inputs, date_format

_MOST_COLUMNS_WITH_INTERVALS = 300


class _Result(NamedTuple):
    """On the model's scale. `defined` is a condition, where there is one."""

    label: str
    formula: str
    value: float
    defined: str = ""


class Calculator:
    def __init__(self, inputs: Inputs, level: float) -> None:
        self.inputs, self.model, self.level = inputs, inputs.model, level
        self.next_column = 2

    def write(self) -> None:
        model, inputs, centre = self.model, self.inputs, self.model.design.response_centre
        value = float(inputs.values @ model.internal) + centre
        linear = inputs.step(
            "Linear predictor", f"{self._product('Coefficients', model.internal)}+({centre!r})", value
        )
        results = [_Result(model.family.words.estimate.format(event=model.event), linear, value)]
        if _has_intervals(model):
            results += self._intervals(results[0])
        unknown = len(model.solution.redundant) and self._product("Unlike any fitted row", _redundancy(model))

        unlink, values, number_format = self._unlinked(np.array([result.value for result in results]))
        style = inputs.book.add_format({"bold": True, "align": "right", "num_format": number_format})
        for row, (result, shown) in enumerate(zip(results, values, strict=True), inputs.next_row):
            formula = unlink.format(result.formula)
            if result.defined:
                formula = f'IF({result.defined},{formula},"Undefined")'
            if unknown:
                formula = f'IF(ABS({unknown})<1E-6,{formula},"No fitted row is like this")'
            cached = float(shown) if np.isfinite(shown) else "Undefined"
            put(inputs.front, row, 0, result.label, inputs.bold)
            inputs.front.write_formula(
                row, 1, f'=IF({inputs.valid}=1,{formula},"Check the inputs")', style, cached
            )
        for row, text in enumerate(_footnotes(model), inputs.next_row + len(results) + 1):
            put(inputs.front, row, 0, text)

    def _product(self, label: str, weights: Array) -> str:
        """Stores weights beside the columns, and adds their sum of products to the working."""
        from xlsxwriter.utility import xl_range_abs

        inputs, column = self.inputs, self.next_column
        self.next_column += 1
        checkpoint()
        put(inputs.columns, 0, column, label, inputs.bold)
        inputs.columns.write_column(1, column, weights.tolist())
        ranges = (f"Columns!{xl_range_abs(1, at, len(weights), at)}" for at in (1, column))
        return inputs.step(label, f"SUMPRODUCT({','.join(ranges)})", float(inputs.values @ weights))

    def _sum_of_squares(self, label: str, part_label: str, directions: Array) -> tuple[str, float]:
        """Of the columns' products with each direction: its address and its value."""
        parts = [self._product(part_label.format(at), each) for at, each in enumerate(directions.T, 1)]
        value = float(np.square(self.inputs.values @ directions).sum())
        return self.inputs.step(label, f"SUMSQ({parts[0]}:{parts[-1].partition('!')[2]})", value), value

    def _intervals(self, estimate: _Result) -> Iterator[_Result]:
        model, covariance, values = self.model, self.model.covariance, self.inputs.values
        whitening = model.whitening.toarray()
        roots = covariance.scale * (whitening if covariance.root is None else whitening @ covariance.root.T)
        squares, variance = self._sum_of_squares("Variance", "Error, part {}", roots)
        conditions = []
        if _can_cancel(covariance):
            least, size = self._sum_of_squares(
                "Rounding", "Rounding, part {}", covariance.scale * covariance.rounding * whitening
            )
            conditions.append(f"{squares}>={least}")
            variance = variance if variance >= size else np.nan
        if covariance.lone_coordinates is not None:
            lone = model.whitening @ _mixture(covariance.lone_coordinates.T) / np.sqrt(model.reach)
            conditions.append(f"ABS({self._product('Rests on a lone row', lone)})<1E-7")
            variance = variance if abs(values @ lone) < 1e-7 else np.nan
        defined = f"AND({','.join(conditions)})" if conditions else ""
        critical = covariance.critical_value(self.level)
        noises = {"confidence": ("0", 0.0)} | (
            {"prediction": self._noise()} if model.has_prediction_intervals else {}
        )
        for kind, (spelled, noise) in noises.items():
            for end, multiple in (("low", -critical), ("high", critical)):
                yield _Result(
                    f"{percent(self.level, 4)} {kind} interval, {end}",
                    f"{estimate.formula}+({multiple!r})*SQRT({squares}+{spelled})",
                    estimate.value + multiple * np.sqrt(variance + noise),
                    defined,
                )

    def _noise(self) -> tuple[str, float]:
        """The variance of a new row, as a formula and as it stands."""
        spec, noise = self.model.spec, float(self.model.dispersion)
        if spec.weights is None or not _knows_weight(self.model):
            return repr(noise / self.model.typical_weight), noise / self.model.typical_weight
        cell, value = (
            self.inputs.cells[spec.weights, False],
            float(self.inputs.example.numbers(spec.weights)[0]),
        )
        return (
            f"{noise!r}/IF({cell}>0,{cell}^({spec.weight_power}),{self.model.typical_weight!r})",
            noise * value**-spec.weight_power,
        )

    def _unlinked(self, values: Array) -> tuple[str, Array, str]:
        """In the response's own units: the formula, the values and their number format."""
        model = self.model
        formula, values = model.family.exports.workbook, model.family.in_own_units(values)
        if model.is_date(model.response) and not model.has_classes:
            return f"{formula}+{EPOCH}", values + EPOCH, date_format(0)
        return formula, values, "General"


def _knows_weight(model: Model) -> bool:
    """The weights are a power of a number that the user types."""
    return model.spec.weights in model.ranges


def _has_intervals(model: Model) -> bool:
    finite = model.covariance.df > 0 and not model.solution.separated and model.spec.group is None
    return finite and 0 < len(model.solution.kept) <= _MOST_COLUMNS_WITH_INTERVALS


def _can_cancel(covariance: Covariance) -> bool:
    """Whether some prediction has a variance of zero by construction, and so no interval."""
    root = covariance.root
    return root is not None and bool(np.linalg.svd(root, compute_uv=False)[-1] < covariance.rounding)


def _footnotes(model: Model) -> Iterator[str]:
    if model.spec.exposure is not None:
        yield f"The estimate is for {quoted(model.spec.exposure)} = 1. Multiply it by the exposure."
    if model.spec.group is not None:
        yield f"The estimate is for a typical group of {quoted(model.spec.group)}: see the sheet Groups."
        yield "Intervals are left out, because each prediction has its own degrees of freedom."
    if len(model.solution.kept) > _MOST_COLUMNS_WITH_INTERVALS and model.has_tests:
        yield f"Intervals are left out for more than {_MOST_COLUMNS_WITH_INTERVALS} coefficients."
    if (
        _has_intervals(model)
        and model.spec.weights is not None
        and not _knows_weight(model)
        and model.has_prediction_intervals
    ):
        yield TYPICAL_WEIGHT


def _mixture(directions: Array) -> Array:
    """One direction that stands for several: a row that has a part along any has a part along this."""
    return np.asarray(directions @ np.random.default_rng(0).uniform(1, 2, directions.shape[1]))


def _redundancy(model: Model) -> Array:
    """Weights whose sum of products is zero, up to rounding, only for rows that the model can predict."""
    sizes = model.root.norms @ np.abs(model.solution.dependence) / np.sqrt(model.matrix.n)
    return _mixture(model.null_space / np.where(sizes > 0, sizes, 1))
