"""What a script calls the model's columns and their levels."""

from ..data.formulas.spelling import literal
from ..formatting import exact
from ..specs.terms import Log, Variable, column_of
from .data import ScriptData
from .syntax import Syntax, comma_separated


class Names:
    """A column keeps its own name, unless a formula cannot hold that."""

    def __init__(self, data: ScriptData, syntax: Syntax) -> None:
        self.data, self.syntax = data, syntax
        columns = data.model.spec.columns
        self._taken = {str(name) for name in (*columns, *data.kinds)}
        self._levels: dict[str, dict[str, str]] = {}
        self.of = {name: str(name) if self._suits(str(name)) else self.new(str(name)) for name in columns}

    def _suits(self, name: str) -> bool:
        return name.isprintable() and name not in self.syntax.reserved and bool(name.strip(". 0123456789"))

    def new(self, wanted: str) -> str:
        """A name for a further column."""
        name = "".join(character if character.isprintable() else "_" for character in wanted)
        name = name if self._suits(name) else f"column_{name}"
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def field(self, column: str) -> str:
        return self.syntax.field(self.of[column])

    def value(self, variable: Variable) -> str:
        field = self.field(column_of(variable))
        return self.syntax.log.format(field) if isinstance(variable, Log) else field

    def in_formula(self, variable: Variable) -> str:
        name = self.syntax.name(self.of[column_of(variable)])
        return self.syntax.log.format(name) if isinstance(variable, Log) else name

    def level(self, column: str, level: str) -> str:
        if column not in self._levels:
            self._levels[column] = {
                label: literal(value) if isinstance(value, str) else exact(value)
                for label, value in self.data.levels(column).items()
            }
        return self._levels[column][level]

    def levels(self, column: str) -> str:
        return comma_separated(self.level(column, level) for level in self.data.model.levels[column])
