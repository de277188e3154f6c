"""A table as LaTeX with the rules of the booktabs package."""

import re
import unicodedata

from ..characters import xml_safe
from ..progress import step, tracked
from .cells import Cell, Number, paddings
from .contents import Contents

_ROWS_ON_A_PAGE = 44
_CHARACTERS_ON_A_LINE = 72
_MOST_CROWDING = 1.55  # that smaller type makes up for
_LONGEST_UNBROKEN = 32
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_COMMANDS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After \\, a bracket or a star would be read as part of that command.
    **{character: f"{{{character}}}" for character in "[]*"},
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "“": "``",
    "”": "''",
    "–": "--",
    "−": "$-$",
    "×": r"$\times$",
    "±": r"$\pm$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≠": r"$\neq$",
    "∞": r"$\infty$",
    "√": r"$\surd$",
    **{character: rf"\textsuperscript{{{at}}}" for at, character in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{character: rf"\textsubscript{{{at}}}" for at, character in enumerate("₀₁₂₃₄₅₆₇₈₉")},
}
for _letter in _GREEK:
    _name = unicodedata.name(_letter).split()[-1].replace("LAMDA", "LAMBDA")
    _COMMANDS[_letter] = f"$\\{_name.capitalize() if _letter.isupper() else _name.lower()}$"


def escaped(text: str) -> str:
    one_line = " ".join(unicodedata.normalize("NFC", xml_safe(text)).split())
    apart = re.sub(r"-(?=-)", "-\0", one_line)  # two hyphens would become a dash
    return "".join("{}" if character == "\0" else _COMMANDS.get(character, character) for character in apart)


def latex(table: Contents) -> str:
    """A float, or for more rows than a page holds a longtable."""
    with step("Writing the LaTeX table"):
        columns = [_column(table.column(at)) for at in tracked(range(len(table.headings)))]
    longest = [_longest(table, at) for at in range(len(columns))]
    body = []
    for row, cells in zip(table.rows, zip(*columns, strict=True), strict=True):
        if row.starts_group:
            body.append(r"\midrule")
        body.append(_line([rf"\textbf{{{cells[0]}}}", *cells[1:]] if row.is_heading else list(cells)))
    shape = "".join(_alignment(table, at, letters) for at, letters in enumerate(longest))
    head = [r"\toprule", *_spans(table), _line(list(map(escaped, table.headings))), r"\midrule"]
    caption = rf"\caption{{{escaped(table.title)}}}"
    notes = (
        [rf"\parbox{{\linewidth}}{{\footnotesize {escaped(' '.join(table.notes))}}}"] if table.notes else []
    )
    # The table's width in ordinary type, as a share of a line.
    crowding = sum(min(letters, _LONGEST_UNBROKEN) + 2 for letters in longest) / _CHARACTERS_ON_A_LINE
    smaller = [r"\footnotesize", r"\setlength{\tabcolsep}{3pt}"] if crowding > 1 else []
    if len(body) > _ROWS_ON_A_PAGE:
        packages = "booktabs,longtable"
        lines = [r"\begingroup", *smaller, rf"\begin{{longtable}}{{{shape}}}", caption + r" \\"]
        lines += [*head, r"\endfirsthead", *head, r"\endhead", *body, r"\bottomrule", r"\end{longtable}"]
        lines += [r"\noindent", *notes, r"\endgroup"]
    else:
        packages = "booktabs"
        tabular = [rf"\begin{{tabular}}{{{shape}}}", *head, *body, r"\bottomrule", r"\end{tabular}"]
        if crowding > _MOST_CROWDING:
            packages, tabular = "booktabs,graphicx", [r"\resizebox{\linewidth}{!}{%", *tabular, "}"]
        lines = [r"\begin{table}[htbp]", r"\centering", caption, r"\smallskip", *smaller, *tabular]
        lines += [r"\par\smallskip", *notes, r"\end{table}"]
    text = "\n".join(lines)
    needs = [rf"% Needs \usepackage{{{packages}}}."]
    if max(text) > "\u017f":
        needs.append(
            "% For letters outside the Latin alphabet, use XeLaTeX or LuaLaTeX and a font that has them."
        )
    return "\n".join([*needs, text, ""])


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _column(column: list[Cell]) -> list[str]:
    def unseen(text: str) -> str:
        return rf"\phantom{{{_figures(text)}}}" if text else ""

    return [
        unseen(before) + _figures(str(cell)) + unseen(after) if isinstance(cell, Number) else _text(cell)
        for cell, (before, after) in zip(column, paddings(column), strict=True)
    ]


def _text(cell: str) -> str:
    return re.sub(r"(?:(?<=\{\[\})|(?<=, ))-(?=[\d.])", "$-$", escaped(cell))  # in an interval


def _figures(text: str) -> str:
    spelled = {"-": "$-$", " ": "~", "*": "*"}
    return "".join(spelled.get(character) or _COMMANDS.get(character, character) for character in text)


def _spans(table: Contents) -> list[str]:
    cells, rules, start = [], [], 1
    for span in table.spans:
        cells.append(rf"\multicolumn{{{span.columns}}}{{c}}{{{escaped(span.text)}}}")
        if span.text:
            rules.append(rf"\cmidrule(lr){{{start}-{start + span.columns - 1}}}")
        start += span.columns
    return [_line(cells), " ".join(rules)] if cells else []


def _longest(table: Contents, at: int) -> int:
    column = table.column(at)
    padded = (
        len(str(cell)) + len("".join(pads)) for cell, pads in zip(column, paddings(column), strict=True)
    )
    return max([len(table.headings[at]), *padded])


def _alignment(table: Contents, at: int, letters: int) -> str:
    if not table.is_text(at):
        return "c"
    return "l" if letters <= _LONGEST_UNBROKEN else f"p{{{_LONGEST_UNBROKEN // 2}em}}"
