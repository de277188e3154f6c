"""From a formula's text to its tree, with a message that points at any mistake."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from ...messages import FitlineError, quoted
from .tree import BARE_NAME, BRACKETED_NAME, NAME_CHARACTER, Call, MistakeError, Name, Node, Number, Text

MOST_CHARACTERS, MOST_DEPTH = 10_000, 100
_QUOTED_AROUND = 30
_SIGNS = {"==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">=", "−": "-", "×": "*", "÷": "/", "**": "^"}
_ENDS = rf"(?!{NAME_CHARACTER})"
_TERMINALS = {
    "OR.2": rf"(?i:or){_ENDS}",
    "AND.2": rf"(?i:and){_ENDS}",
    "NOT.2": rf"(?i:not){_ENDS}",
    "COMPARE": r"==|<>|!=|<=|>=|[=<>≠≤≥]",
    "PLUS": r"[-+−]",
    "TIMES": r"[*/×÷]",
    "POWER.2": r"\^|\*\*",
    "NUMBER": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?",
    "TEXT": r""""(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”|‘[^’]*’""",
    "NAME": BARE_NAME,
    "ENCLOSED": rf"{BRACKETED_NAME}|`(?:[^`]|``)*`",
}
_RULES = r"""
?either: both | either OR both -> operator
?both: denial | both AND denial -> operator
?denial: test | NOT denial -> prefix
?test: sum | sum COMPARE sum -> operator
?sum: product | sum PLUS product -> operator
?product: signed | product TIMES signed -> operator
?signed: power | PLUS signed -> prefix
?power: atom | atom POWER signed -> operator
?atom: NUMBER -> number
    | TEXT -> text
    | NAME -> name
    | ENCLOSED -> enclosed
    | OPEN either CLOSE -> bracketed
    | (NAME | AND | OR) OPEN (either (_COMMA either)*)? CLOSE -> function
OPEN: "("
CLOSE: ")"
_COMMA: "," | ";"
%ignore /\s+/
"""
_UNCLOSED_TEXT = "This text has no closing quotation mark."
_UNCLOSED_NAME = "This name has no closing bracket."
_STRAY = {
    **dict.fromkeys("\"'“‘", _UNCLOSED_TEXT),
    **dict.fromkeys("[`", _UNCLOSED_NAME),
    "&": "Write “and” between two tests, or use concat(a, b) to join texts.",
    "|": "Write “or” between two tests.",
    "!": "Write “not” before a test, or <> for “is not”.",
    "%": "For a remainder, use mod(a, b).",
}
_SEPARATORS = "Write numbers with a decimal point and no thousands mark, such as 2500 or 0.25."


class FormulaError(FitlineError):
    """`formula[start:end]` is the part at fault."""

    def __init__(self, problem: str, formula: str, start: int, end: int) -> None:
        before, after = formula[:start][-_QUOTED_AROUND:], formula[start:][: 2 * _QUOTED_AROUND]
        super().__init__(f"{problem} See character {start + 1:,}: {before}▸{after}")
        self.problem, self.formula, self.start, self.end = problem, formula, start, end


@contextmanager
def pointing_at(formula: str) -> Iterator[None]:
    try:
        yield
    except MistakeError as mistake:
        raise FormulaError(mistake.problem, formula, *(mistake.span or (0, len(formula)))) from None


@lru_cache(maxsize=256)
def parse(formula: str) -> Node:
    if len(formula) > MOST_CHARACTERS:
        raise FitlineError(
            f"The formula is too long: it can have {MOST_CHARACTERS:,} characters. Use several columns."
        )
    text = re.sub(r"^(\s*)=", r"\1 ", formula)  # as a spreadsheet starts one
    if not text.strip():
        raise FitlineError("The formula is empty. Type one, such as price / area.")
    with pointing_at(formula):
        try:
            parsed: _Parsed = _parser().parse(text)  # type: ignore[assignment]
        except UnexpectedInput as error:
            raise _explained(error, text) from None
    return parsed.node


class _Parsed(NamedTuple):
    node: Node
    depth: int = 0


def _span(first: Token | _Parsed, last: Token | _Parsed | None = None) -> tuple[int, int]:
    own = (first.start_pos or 0, first.end_pos or 0) if isinstance(first, Token) else first.node.span
    return own if last is None else (own[0], _span(last)[1])


def _nested(node: Node, *inner: _Parsed) -> _Parsed:
    depth = 1 + max((each.depth for each in inner), default=0)
    if depth > MOST_DEPTH:
        raise MistakeError(
            f"The formula is nested too deeply: more than {MOST_DEPTH} steps. "
            "Make it in several columns, or use sum(a, b, c) for a long sum.",
            node.span,
        )
    return _Parsed(node, depth)


def _called(function: str, span: tuple[int, int], *inner: _Parsed) -> _Parsed:
    return _nested(Call(function, tuple(each.node for each in inner), span=span), *inner)


def _unquoted(token: Token) -> str:
    mark = token[0]
    return token[1:-1].replace(2 * mark, mark) if mark == token[-1] else token[1:-1]


@v_args(inline=True)
class _Builder(Transformer[Token, _Parsed]):
    """Runs while lark parses, so depth is refused before anything recurses."""

    def number(self, token: Token) -> _Parsed:
        if re.match(r"0\d\d", token):  # the end of 2,000, which would pass as two values
            raise MistakeError(_SEPARATORS, _span(token))
        value = float(token[:-1]) / 100 if token.endswith("%") else float(token)
        if math.isinf(value):
            raise MistakeError("This number is too large to calculate with.", _span(token))
        return _Parsed(Number(value, span=_span(token)))

    def text(self, token: Token) -> _Parsed:
        return _Parsed(Text(_unquoted(token), span=_span(token)))

    def name(self, token: Token) -> _Parsed:
        return _Parsed(Name(str(token), span=_span(token)))

    def enclosed(self, token: Token) -> _Parsed:
        return _Parsed(Name(_unquoted(token), span=_span(token)))

    def bracketed(self, opening: Token, inner: _Parsed, closing: Token) -> _Parsed:
        return _nested(replace(inner.node, span=_span(opening, closing)), inner)

    def operator(self, left: _Parsed, sign: Token, right: _Parsed) -> _Parsed:
        return _called(_SIGNS.get(sign, sign.lower()), _span(left, right), left, right)

    def prefix(self, sign: Token, inner: _Parsed) -> _Parsed:
        span = _span(sign, inner)
        if sign == "+":
            return _nested(inner.node, inner)
        if sign.type == "PLUS" and isinstance(inner.node, Number):
            return _nested(Number(-inner.node.value, span=span), inner)
        return _called("not" if sign.type == "NOT" else "negative", span, inner)

    def function(self, name: Token, *rest: Token | _Parsed) -> _Parsed:
        inner = (each for each in rest if isinstance(each, _Parsed))
        return _called(name.casefold(), _span(name, rest[-1]), *inner)


@cache
def _parser() -> Lark:
    patterns = {name: pattern.replace("/", r"\/") for name, pattern in _TERMINALS.items()}
    terminals = "".join(f"{name}: /{pattern}/\n" for name, pattern in patterns.items())
    return Lark(_RULES + terminals, start="either", parser="lalr", lexer="basic", transformer=_Builder())


def _explained(error: UnexpectedInput, text: str) -> MistakeError:
    start = error.pos_in_stream or 0
    if not isinstance(error, UnexpectedToken):
        unknown = f"A formula cannot hold {quoted(text[start])}. If it is in a name, put the name in [ ]."
        return MistakeError(_STRAY.get(text[start], unknown), (start, start + 1))
    token, wants_value = error.token, "NUMBER" in error.expected
    if token.type == "$END":
        problem = "A value is missing at the end." if wants_value else "A closing bracket ) is missing."
        return MistakeError(problem, (len(text), len(text)))
    if wants_value:
        problem = f"A value is missing before {quoted(token)}."
    elif token.type == "CLOSE":
        problem = "This bracket closes nothing."
    elif token.type == "COMPARE":
        problem = "Compare two values at a time, as in 1 < x and x < 5."
    elif token.type == "_COMMA":
        problem = f"A comma stands only between the values of a function. {_SEPARATORS}"
    else:
        problem = (
            f"A sign such as + or * is missing before {quoted(token)}. "
            "A name with spaces, or one that starts with a digit, goes in brackets: [my column]."
        )
    return MistakeError(problem, _span(token))
