"""A formula in R or Python, on a table called `data` whose dates are days from 1 January 1970."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import pandas as pd

from ...formatting import exact
from .evaluation import Evaluation
from .functions import FUNCTIONS
from .helpers import HELPERS
from .tree import BINDING, COMPARISONS, WHOLE, Call, Name, Node, Number, Text, binding, least_bindings
from .values import Dates

Language: TypeAlias = Literal["r", "python"]
_ARITHMETIC = ("+", "-", "*", "/", "negative")
# R and numpy give infinity where Fitline gives missing.
_CAN_BE_INFINITE = ("/", "^", "log", "ln", "log10", "log2", "exp")
_MOST_COMMENT = 200
_R_KEYWORDS = re.compile(
    r"if|else|repeat|while|function|for|next|break|in|TRUE|FALSE|NULL|Inf|NaN|NA|NA_\w+_"
)


def is_r_name(name: str) -> bool:
    """Whether R takes it without quotation marks."""
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9._]*", name)) and not _R_KEYWORDS.fullmatch(name)


def literal(text: str, *, ascii_only: bool = False) -> str:
    """A string that Python and R read alike. R cannot mix escapes with other characters in every locale."""
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\0": "\\ufffd"}
    readable = text.isprintable() and not ascii_only

    def spelled(character: str) -> str:
        if readable or " " <= character <= "~":
            return character
        code = ord(character)
        return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"

    return '"' + "".join(escapes.get(character) or spelled(character) for character in text) + '"'


@dataclass(frozen=True, eq=False)
class Speller:
    """Remembers which helper functions its lines have used."""

    language: Language
    _used: set[str] = field(default_factory=set)

    def helpers(self) -> list[str]:
        """Their definitions, with those that they use in turn."""
        known, used = HELPERS[self.language], set(self._used)
        for name in reversed(known):
            if name in used:
                used.update(_named_in(known[name]))
        blocks = [code for name, code in known.items() if name in used]
        gap = "\n" if self.language == "r" else "\n\n"
        return [*gap.join(blocks).split("\n"), ""] if blocks else []

    def comment(self, text: str) -> str:
        short = text if len(text) <= _MOST_COMMENT else f"{text[:_MOST_COMMENT]}..."
        return "# " + "".join(character if character.isprintable() else " " for character in short)

    def text(self, value: str) -> str:
        # Outside a UTF-8 locale, R matches a script's text with the data's only if it is spelled in escapes.
        return literal(value, ascii_only=self.language == "r")

    def column(self, name: str) -> str:
        if self.language == "python":
            return f"data[{self.text(name)}]"
        return f"data${name}" if is_r_name(name) else f"data[[{self.text(name)}]]"

    def vector(self, values: Iterable[str | float]) -> str:
        items = ", ".join(self.text(each) if isinstance(each, str) else exact(each) for each in values)
        return f"[{items}]" if self.language == "python" else f"c({items})" if items else "character()"

    def assign(self, name: str, tree: Node, *, dated: bool = False) -> str:
        """With `dated`, category() is given dates, which look like numbers here."""
        value = self.expression(tree, dated)
        if self.language == "python":
            return f"{self.column(name)} = {value}"
        return f"{self.column(name)} <- {f'as.numeric({value})' if _is_test(tree) else value}"

    def expression(self, node: Node, dated: bool = False) -> str:
        if isinstance(node, Number):
            return exact(node.value)
        if isinstance(node, Text):
            return self.text(node.value) if node.value else getattr(FUNCTIONS["missing"], self.language)
        if isinstance(node, Name):
            return self.column(node.column)
        if node.function == "date" and len(node.arguments) == 1 and isinstance(node.arguments[0], Text):
            moment = Evaluation(pd.DataFrame()).value(node)
            assert isinstance(moment, Dates)
            return repr(float(moment.days)) if moment.days == moment.days else self.expression(Text(""))
        parts = [self.expression(each, dated) for each in node.arguments]
        if self._is_infix(node):
            parts = [
                part if self._binding(each) >= least else f"({part})"
                for part, each, least in zip(parts, node.arguments, least_bindings(node), strict=True)
            ]
        template: str = getattr(FUNCTIONS[node.function], self.language)
        if dated and node.function == "category":
            template = "date_text({0})"
        elif node.function in _CAN_BE_INFINITE and not _divides_by_constant(node):
            template = f"finite({template})"
        self._used.update(_named_in(template))
        return template.format(*parts, all=", ".join(parts))

    def _is_infix(self, node: Call) -> bool:
        return node.function in _ARITHMETIC or (node.function in COMPARISONS and self.language == "r")

    def _binding(self, node: Node) -> int:
        if not isinstance(node, Call):
            return binding(node)
        enclosed = node.function == "/" and not _divides_by_constant(node)
        return BINDING[node.function] if self._is_infix(node) and not enclosed else WHOLE


def _divides_by_constant(node: Call) -> bool:
    return node.function == "/" and isinstance(node.arguments[1], Number) and node.arguments[1].value != 0


def _is_test(node: Node) -> bool:
    tests = (*COMPARISONS, "and", "or", "not", "oneof", "ismissing", "contains")
    return isinstance(node, Call) and node.function in tests


def _named_in(code: str) -> list[str]:
    """Called, or passed to another function as in map(as_text, values)."""
    return re.findall(r"(?<![\w.])(\w+)[(,)]", code)
