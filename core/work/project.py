"""A piece of work: a table, and the steps taken on it."""

from dataclasses import dataclass, field, replace

from ..data.dataset import Dataset
from ..data.reading.files import read_table
from ..data.reading.options import ReadOptions
from ..data.selection import Filter, select
from ..messages import FitlineError, listed, quoted
from ..specs.spec import Spec


@dataclass(frozen=True)
class Steps:
    options: ReadOptions = field(default_factory=ReadOptions)
    filters: tuple[Filter, ...] = ()
    excluded: tuple[int, ...] = ()
    models: tuple[tuple[str, Spec], ...] = ()

    def filtered(self) -> list[str]:
        return [f"Only rows where {' and '.join(map(str, self.filters))}."] if self.filters else []

    def left_out(self) -> list[str]:
        """In full, for whatever leaves the app."""
        return self.filtered() + [f"Excluded file rows: {', '.join(map(str, self.excluded))}."] * bool(
            self.excluded
        )


@dataclass(frozen=True, eq=False)
class Project:
    table: Dataset  # before filters and exclusions
    steps: Steps = field(default_factory=Steps)
    source: bytes | None = None  # the original file, which other import choices are read from


def import_file(source: bytes, name: str, steps: Steps | None = None) -> Project:
    """Read a file under the steps' import choices, and make sure that their filters suit it."""
    steps = steps or Steps()
    table = read_table(source, steps.options, name=name)
    select(table, steps.filters, steps.excluded)
    return Project(table, steps, source)


def carry_over(steps: Steps, source: bytes, name: str) -> Project:
    """The same steps on another file. Exclusions stay behind: their row numbers belong to the old file."""
    project = import_file(source, name, replace(steps, excluded=()))
    needed = dict.fromkeys(column for _, spec in steps.models for column in spec.columns)
    if absent := [column for column in needed if column not in project.table.frame.columns]:
        raise FitlineError(f"{quoted(name)} lacks {listed(map(quoted, absent))}, which the kept models use.")
    return project
