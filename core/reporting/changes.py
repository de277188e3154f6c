"""What each model in a table adds to an earlier one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ..messages import quoted
from ..model.model import Model
from ..model.nesting import nested_tests
from ..progress import tracked
from .statistics import in_a_list, joint_test, share, stated


class Change(NamedTuple):
    versus: str
    r_squared: float
    statistic: float
    df: float
    p_value: float
    df_error: float

    def sentence(self, larger: Model) -> str:
        test = joint_test(larger, self.statistic, self.df, self.p_value, self.df_error)
        return (
            f"Compared with {quoted(self.versus)}, {in_a_list([stated('ΔR²', share(self.r_squared)), test])}."
        )


def changes(models: Mapping[str, Model]) -> dict[str, Change]:
    """Against the nearest earlier model that is a special case of it, on the same rows."""
    names, found = list(models), {}
    for at, name in enumerate(tracked(names)):
        for earlier in reversed(names[:at]):
            small, large = models[earlier], models[name]
            if small.solution.df < large.solution.df and _same_data(small, large):
                tests = nested_tests({earlier: small, name: large})
                if len(tests):
                    # From the deviances, since one R² may be centred and the other not.
                    gain = (small.summary.deviance - large.summary.deviance) / large.summary.null_deviance
                    test = tests[["statistic", "df", "p_value", "df_residual"]].iloc[0]
                    found[name] = Change(earlier, max(gain, 0), *map(float, test))
                    break
    return found


def _same_data(one: Model, other: Model) -> bool:
    """Kept models each have their own rows, and a column's name may stand for different numbers."""
    if _kind(one) != _kind(other) or not one.row_labels.equals(other.row_labels):
        return False
    shared = set(one.spec.columns) & set(other.spec.columns)
    doubtful = [name for name in shared if not _is_one_column(one, other, name)]
    return one.cells(doubtful).equals(other.cells(doubtful))


def _is_one_column(one: Model, other: Model, name: str) -> bool:
    """Both read the same memory under the same row numbers, as models of one table mostly do."""
    columns = one.matrix.rows.columns, other.matrix.rows.columns
    if not (one.table.index.is_(other.table.index) and all(each.is_numeric(name) for each in columns)):
        return False
    first, second = (each.numbers(name).__array_interface__ for each in columns)
    return one.table.index.is_unique and first == second


def _kind(model: Model) -> tuple[object, ...]:
    """All but its terms and its kind of errors."""
    bare = replace(
        model.spec, terms=(), intercept=True, event=None, errors="classical", cluster=None, time=None
    )
    return bare, model.event
