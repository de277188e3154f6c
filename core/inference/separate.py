"""One model for each group of rows, and whether their slopes differ."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..design.rows import Rows, usable_rows
from ..messages import FitlineError, Note, quoted
from ..model.fitting import fit_rows
from ..model.model import Model
from ..model.nesting import nested_tests
from ..progress import tracked
from ..specs.spec import Spec
from ..specs.terms import Factor, Interaction, Season, column_of, parts_of

MOST_GROUPS = 30


class SlopeTest(NamedTuple):
    test: str
    df: int
    df_residual: float
    statistic: float
    p_value: float


@dataclass(frozen=True, eq=False)
class SeparateFits:
    spec: Spec  # of each group's model
    by: str
    rows: Rows  # of the groups that have a model
    models: dict[str, Model]
    refusals: dict[str, str]  # why each other group has none
    notes: tuple[Note, ...]

    def coefficients_at(self, level: float) -> pd.DataFrame:
        """The groups' coefficient tables, one below another."""
        tables = {
            group: model.coefficients_at(level).assign(n=model.summary.n)
            for group, model in self.models.items()
        }
        return pd.concat(tables, names=["group", None]).reset_index("group").reset_index(drop=True)

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.coefficients_at(0.95)

    @cached_property
    def slope_test(self) -> SlopeTest | None:
        """Shared slopes against one for each group. Each has its own intercept, and all share a season."""
        if len(self.models) < 2:
            return None
        own = (Factor(self.by),) if self.spec.intercept else ()
        crossed = (
            Interaction(term, Factor(self.by)) for term in self.spec.terms if not isinstance(term, Season)
        )
        try:
            shared = replace(self.spec, terms=(*self.spec.terms, *own))
            apart = replace(shared, terms=(*shared.terms, *crossed))
            tests = nested_tests({"shared": fit_rows(shared, self.rows), "apart": fit_rows(apart, self.rows)})
        except FitlineError:  # too many coefficients for one model
            return None
        if tests.empty or np.isnan(tests.p_value.iloc[0]):
            return None
        return SlopeTest(*tests.loc[0, list(SlopeTest._fields)])


def fit_separately(frame: pd.DataFrame, spec: Spec, by: str) -> SeparateFits:
    """The terms that use `by` are left out, since it does not vary within a group."""
    if by == spec.response_column:
        raise FitlineError(f"{quoted(by)} is the response, so it cannot divide the rows into groups.")
    spec = replace(spec, terms=tuple(term for term in spec.terms if by not in map(column_of, parts_of(term))))
    rows, notes = usable_rows(frame, replace(spec, terms=(*spec.terms, Factor(by))))
    if len(groups := rows.level_counts(by)) > MOST_GROUPS:
        raise FitlineError(
            f"{quoted(by)} has {len(groups):,} different values. "
            f"Up to {MOST_GROUPS} groups are fitted separately."
        )
    codes, levels = rows.columns.categories(by)
    codes = rows.take(codes)
    models, refusals = {}, {}
    for group in tracked(groups):
        try:
            model = fit_rows(spec, rows.subset(np.flatnonzero(codes == levels.index(group))))
            model.covariance  # noqa: B018  (a group with one cluster is refused here)
            models[group] = model
        except FitlineError as error:
            refusals[group] = str(error)
    if not models:
        raise FitlineError(f"No group of {quoted(by)} can be fitted. {next(iter(refusals.values()))}")
    fitted = np.flatnonzero(np.isin(codes, [levels.index(group) for group in models]))
    return SeparateFits(spec, by, rows.subset(fitted), models, refusals, notes)
