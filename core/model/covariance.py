"""How uncertain a fit's coefficients are, and the tests that follow."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..messages import FitlineError
from ..solvers.absorbed import Coordinates
from ..solvers.random_intercept import Satterthwaite
from ..solvers.triangular import invert, row_norms, solve, triangulate
from .directions import Directions

# How much of a combination may lie along the lone coordinates before it rests on them.
RESTS_ON = 1e-7


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise FitlineError(f"A confidence level lies between 0 and 1, such as 0.95, not {level}.")


@dataclass(frozen=True)
class Covariance:
    """In the fit's orthonormal coordinates the covariance is scale² × rootᵀroot, or scale² × I."""

    scale: float
    root: Array | None  # upper triangular
    df: float  # of t; infinite for a normal
    lone_rows: tuple[int, ...] = ()  # of leverage 1, which HC3 leaves out
    # Directions that one row or one cluster decides, one a row. Residuals cannot show their variance.
    lone_coordinates: Array | None = None
    # Along a direction where the root is no longer than this, the residuals cancel by construction.
    rounding: float = 0.0
    # Where each combination has its own degrees of freedom. `df` is then a cautious stand-in.
    satterthwaite: Satterthwaite | None = None

    def df_of(self, combinations: Array | Coordinates) -> Array | float:
        """For combinations as `standard_errors` takes them."""
        if self.satterthwaite is None:
            return self.df
        return self.satterthwaite.df(Coordinates.of(combinations).toarray())

    def joint_df(self, tested: Directions) -> float:
        return self.df if self.satterthwaite is None else self.satterthwaite.orthogonal_df(tested.columns().T)

    def standard_errors(self, combinations: Array | Coordinates) -> Array:
        """Of combinations of the coefficients, one a row, each given as `weights @ fitted.whitening`."""
        combinations = Coordinates.of(combinations)
        if self.root is None:
            return self.scale * combinations.lengths()
        errors = Coordinates(combinations @ self._transposed_root).lengths()
        errors[(errors < self.rounding * combinations.lengths()) | self.rests_on_one_unit(combinations)] = (
            np.nan
        )
        return self.scale * errors

    @cached_property
    def _transposed_root(self) -> Array:
        assert self.root is not None
        return np.ascontiguousarray(self.root.T)

    def rests_on_one_unit(self, combinations: Coordinates) -> Array:
        """Which have a part that a single row or cluster decides."""
        if self.lone_coordinates is None:
            return np.zeros(len(combinations), bool)
        return row_norms(combinations @ self.lone_coordinates.T) > RESTS_ON * combinations.lengths()

    def wald(self, fit: Array, tested: Directions) -> float:
        """The robust chi-square for a fit being zero along some directions."""
        assert self.root is not None
        lone = self.lone_coordinates
        if lone is not None and np.linalg.norm(tested.part_of(lone.T)) > RESTS_ON:
            return np.nan
        if tested.are_all_others and self._root_is_regular:  # what the few other directions leave of the fit
            both = solve(self.root, np.column_stack([tested.basis, fit]), transposed=True)
            return float(np.square(triangulate(both)[-1, -1] / self.scale))
        spreads = self._nonzero_rows
        if len(spreads) < len(tested):  # as with fewer clusters than directions
            return np.nan
        directions = tested.columns()
        if not self._is_regular(root := triangulate(spreads @ directions)):
            return np.nan
        return float(np.square(solve(root, fit @ directions, transposed=True) / self.scale).sum())

    @cached_property
    def _nonzero_rows(self) -> Array:
        assert self.root is not None
        return np.asarray(self.root[self.root.any(axis=1)])

    @cached_property
    def _root_is_regular(self) -> bool:
        return self.root is not None and self._is_regular(self.root)

    def _is_regular(self, root: Array) -> bool:
        """Whether no direction's spread is only rounding."""
        largest = float(np.abs(root.diagonal()).max())
        least = max(self.rounding, 1e-11 * largest)
        if np.abs(root.diagonal()).min() <= least:
            return False
        with np.errstate(over="ignore", invalid="ignore"):
            return bool(np.linalg.norm(invert(root) * least) < 1)

    def joint_p_value(
        self, chi_square: Array | float, count: Array | float, df: Array | float | None = None
    ) -> Array:
        """Of a test of `count` coefficients together: by F wherever one alone is tested by t."""
        if np.isinf(self.df):
            return np.asarray(special.chdtrc(count, chi_square))
        return np.asarray(
            special.fdtrc(count, self.df if df is None else df, chi_square / np.maximum(count, 1))
        )

    def critical_value(self, level: float) -> float:
        return float(self.critical_values(level, self.df))

    @staticmethod
    def critical_values(level: float, df: Array | float) -> Array:
        check_level(level)
        return np.asarray(special.stdtrit(df, (1 + level) / 2))

    def tests(
        self, names: object, estimates: Array, errors: Array, level: float, df: Array | float | None = None
    ) -> pd.DataFrame:
        """The tidy table of estimates with their t or z tests and intervals, and any `df` of their own."""
        df = self.df if df is None else df
        errors = np.where(np.isnan(estimates), np.nan, errors)
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = estimates / errors
        margin = self.critical_values(level, df) * errors
        return pd.DataFrame(
            {
                "term": names,
                "estimate": estimates,
                "std_error": errors,
                "statistic": statistic,
                "p_value": 2 * special.stdtr(df, -np.abs(statistic)),
                "conf_low": estimates - margin,
                "conf_high": estimates + margin,
                **({} if self.satterthwaite is None else {"df": df}),
            }
        )


NO_COVARIANCE = Covariance(np.nan, None, np.nan)
