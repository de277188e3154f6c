"""A table as HTML: for a page, and for the clipboard."""

import json
from collections.abc import Callable
from html import escape

from ..characters import xml_safe
from ..progress import checkpoint
from .cells import Cell, Number, paddings
from .contents import Contents

# A page that shows `page_html` needs these rules.
STYLE = (
    ".fl-results{border-collapse:collapse;font-variant-numeric:tabular-nums;"
    "border-top:1.5px solid;border-bottom:1.5px solid}"
    ".fl-results :is(th,td){padding:2px 10px;text-align:center;white-space:nowrap}"
    ".fl-results th{font-weight:600;white-space:normal;vertical-align:bottom}"
    ".fl-results thead,.fl-results th[colspan]:not(:empty){border-bottom:1px solid}"
    ".fl-results .text{text-align:left;white-space:normal;min-width:4em;overflow-wrap:break-word}"
    ".fl-results .group{border-top:1px solid}"
    ".fl-results .heading{font-weight:600}"
    ".fl-results td::before{content:attr(data-before);visibility:hidden;white-space:pre}"
    ".fl-results td::after{content:attr(data-after);visibility:hidden;white-space:pre}"
    ".fl-notes{font-size:0.85em;margin:4px 0 0;max-width:70em;overflow-wrap:anywhere}"
)
_RULE = "1px solid black"


def page_html(table: Contents, heading: Callable[[str], str] = escape) -> str:
    """The table without its title and notes. `heading` gives the HTML of a column's heading."""
    kinds = [' class="text"' if table.is_text(at) else "" for at in range(len(table.headings))]
    columns = [_page_cells(table.column(at), kind) for at, kind in enumerate(kinds)]
    spans = "".join(f'<th colspan="{span.columns}">{escape(span.text)}</th>' for span in table.spans)
    heads = "".join(
        f"<th{kind}>{heading(text)}</th>" for kind, text in zip(kinds, table.headings, strict=True)
    )
    lines = []
    for row, cells in zip(table.rows, zip(*columns, strict=True), strict=True):
        classes = [name for name, on in (("group", row.starts_group), ("heading", row.is_heading)) if on]
        opening = f'<tr class="{" ".join(classes)}">' if classes else "<tr>"
        lines.append(f"{opening}{''.join(cells)}</tr>")
    head = f"<tr>{spans}</tr><tr>{heads}</tr>" if spans else f"<tr>{heads}</tr>"
    return f'<table class="fl-results"><thead>{head}</thead><tbody>{"".join(lines)}</tbody></table>'


def _page_cells(column: list[Cell], kind: str) -> list[str]:
    checkpoint()

    def attributes(before: str, after: str) -> str:
        pairs = (("before", before), ("after", after))
        return "".join(f' data-{side}="{escape(text)}"' for side, text in pairs if text)

    return [
        f"<td{kind}{attributes(*padding)}>{escape(str(cell))}</td>"
        for cell, padding in zip(column, paddings(column), strict=True)
    ]


def notes_html(table: Contents) -> str:
    return f'<p class="fl-notes">{escape(" ".join(table.notes))}</p>' if table.notes else ""


def standalone_html(table: Contents) -> str:
    return xml_safe(f"<style>{STYLE}</style>\n{page_html(table)}\n{notes_html(table)}\n")


def clipboard_html(table: Contents) -> str:
    """Word, Excel and Sheets ignore style sheets, so each cell carries its own style."""
    aligns = ["left" if table.is_text(at) else "right" for at in range(len(table.headings))]
    lines = []
    if table.spans:
        style = f"text-align:center;font-weight:bold;border-top:{_RULE}"
        lines.append([_pasted(span.text, style, span.columns) for span in table.spans])
    rules = f"border-bottom:{_RULE}" if table.spans else f"border-top:{_RULE};border-bottom:{_RULE}"
    headed = zip(table.headings, aligns, strict=True)
    lines.append([_pasted(text, f"text-align:{align};font-weight:bold;{rules}") for text, align in headed])
    for at, row in enumerate(table.rows, 1):
        checkpoint()
        wanted = {
            f"border-top:{_RULE}": row.starts_group,
            f"border-bottom:{_RULE}": at == len(table.rows),
            "font-weight:bold": row.is_heading,
        }
        styles = [style for style, on in wanted.items() if on]
        cells = zip(row.cells, aligns, strict=True)
        lines.append([_pasted(cell, ";".join([f"text-align:{align}", *styles])) for cell, align in cells])
    if table.notes:
        lines.append([_pasted(" ".join(table.notes), "font-size:smaller", len(table.headings))])
    body = "".join(f"<tr>{''.join(cells)}</tr>" for cells in lines)
    return xml_safe(f'<meta charset="utf-8"><table style="border-collapse:collapse">{body}</table>')


def _pasted(cell: Cell, style: str, columns: int = 1) -> str:
    """All but a bare number is marked as text, in the way of Excel, LibreOffice and Sheets in turn."""
    text, style = str(cell), f"padding:1px 8px;{style}"
    if isinstance(cell, Number) and (plain := cell.bare) is not None and text == cell.digits:
        places = len(plain.partition(".")[2])
        shape = "General" if "e" in plain else f"0.{'0' * places}".removesuffix(".")
        marks = f"""style="{style};mso-number-format:'{shape}'" x:num="{plain}" sdval="{plain}" """
        marks += f'sdnum="1033;1033;{shape}"'
    else:
        marks = f"""style="{style};mso-number-format:'\\@'" sdnum="1033;0;@" """
        marks += f'data-sheets-value="{escape(json.dumps({"1": 2, "2": text}))}"'
    return f'<td colspan="{columns}" {marks}>{escape(text)}</td>'
