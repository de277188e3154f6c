"""Tables and reports as Word files."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from html import escape
from itertools import accumulate
from typing import NamedTuple

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.section import Section
from docx.shared import Pt, RGBColor, Twips

from ..characters import text_width, xml_safe
from ..progress import checkpoint, step, stoppable, tracked
from .cells import Cell, Number, sides
from .contents import Block, Bullets, Contents, Heading, Paragraph, Picture

# Lengths are in twentieths of a point. The text fits both A4 and Letter paper.
_SHORT_SIDE, _LONG_SIDE, _MARGIN = 11_906, 16_838, 1_300
_CELL_MARGIN = 80
_POINTS, _LEAST_POINTS = 10, 7
_LETTER = 11  # the width of a digit for each point of type, with some room
_LONGEST_UNBROKEN, _LONGEST_WRAPPED = 28, 20  # letters of a text column
_PICTURE_WIDTH = Twips(6_600)
_ROWS_AT_ONCE, _MOST_ROWS_UNBROKEN = 200, 30


class _Measure(NamedTuple):
    """Of a column, in letters: its width, and its numbers' on either side of the decimal point."""

    letters: float
    fewest_letters: float  # with its text wrapped
    before: int
    after: int


class _Placed(NamedTuple):
    block: Block
    is_sideways: bool = False
    measures: Sequence[_Measure] = ()  # of a table


def word_file(blocks: Sequence[Block]) -> bytes:
    with step("Writing the Word file"):
        document, sink, placed = _blank(), io.BytesIO(), _placed(blocks)
        is_sideways = bool(placed) and placed[0].is_sideways
        room = _set_page(document.sections[0], is_sideways)
        with step(stop=0.8):
            for each in tracked(placed):
                if each.is_sideways != is_sideways:
                    is_sideways = each.is_sideways
                    room = _set_page(document.add_section(), is_sideways)
                if isinstance(each.block, Contents):
                    _add_table(document, each.block, each.measures, room)
                else:
                    _add(document, each.block)
        stoppable(lambda: document.save(sink))
    return sink.getvalue()


def _placed(blocks: Sequence[Block]) -> list[_Placed]:
    """A heading goes on the page of what follows it."""
    placed: list[_Placed] = []
    for block in reversed(blocks):
        if isinstance(block, Contents):
            placed.append(_placed_table(block))
        else:
            placed.append(
                _Placed(block, isinstance(block, Heading) and bool(placed) and placed[-1].is_sideways)
            )
    return placed[::-1]


def _placed_table(table: Contents) -> _Placed:
    """Its text is wrapped, and its type made small, before its page is turned."""
    roomy = _measures(table)
    wrapped = [each._replace(letters=each.fewest_letters) for each in roomy]
    for measures, points in ((roomy, _POINTS - 1), (wrapped, _LEAST_POINTS)):
        if sum(_widths(measures, points)) <= _SHORT_SIDE - 2 * _MARGIN:
            return _Placed(table, False, measures)
    return _Placed(table, True, roomy)


def _add(document: Document, block: Heading | Paragraph | Bullets | Picture) -> None:
    match block:
        case Heading(text, level):
            document.add_heading(xml_safe(text), level)
        case Paragraph(text):
            document.add_paragraph(xml_safe(text))
        case Bullets(items):
            for item in items:
                document.add_paragraph(xml_safe(item), "List Bullet")
        case Picture(png, caption):
            holder = document.add_paragraph()
            holder.paragraph_format.keep_with_next = True
            holder.add_run().add_picture(io.BytesIO(png), _PICTURE_WIDTH)
            _add_small(document, caption)


def _blank() -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    for name in ("Title", "Heading 1", "Heading 2", "Heading 3", "Caption"):
        document.styles[name].font.color.rgb = RGBColor(0, 0, 0)
    document.styles["Caption"].font.size = Pt(_POINTS)
    return document


def _set_page(section: Section, is_wide: bool) -> int:
    """Gives the width between the margins."""
    width, height = (_LONG_SIDE, _SHORT_SIDE) if is_wide else (_SHORT_SIDE, _LONG_SIDE)
    section.orientation = WD_ORIENT.LANDSCAPE if is_wide else WD_ORIENT.PORTRAIT
    section.page_width, section.page_height = Twips(width), Twips(height)
    section.left_margin = section.right_margin = Twips(_MARGIN)
    return width - 2 * _MARGIN


def _add_small(document: Document, text: str) -> None:
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.space_before = Pt(3)
    paragraph.paragraph_format.keep_together = True
    paragraph.add_run(xml_safe(text)).font.size = Pt(9)


def _add_table(document: Document, table: Contents, measures: Sequence[_Measure], room: int) -> None:
    caption = document.add_paragraph(xml_safe(table.title), "Caption")
    caption.paragraph_format.keep_with_next = True
    caption.paragraph_format.space_before, caption.paragraph_format.space_after = Pt(8), Pt(4)
    # As XML, since each of python-docx's own cells takes time in proportion to the whole table.
    xml = _TableXml(table, measures, room)
    caption._p.addnext(element := parse_xml(xml.headings()))
    for start in tracked(range(0, len(table.rows), _ROWS_AT_ONCE)):
        element.extend(parse_xml(xml.body(start, start + _ROWS_AT_ONCE)))
    _add_small(document, " ".join(table.notes))


def _measures(table: Contents) -> list[_Measure]:
    measures = []
    for at, heading in enumerate(table.headings):
        checkpoint()
        column = table.column(at)
        pairs = [sides(cell) for cell in column if isinstance(cell, Number)]
        before, after = (max((pair[side] for pair in pairs), default=0) for side in (0, 1))
        longest = max((text_width(cell) + 1 for cell in column if isinstance(cell, str)), default=0)
        words = [text_width(word) + 1 for word in heading.split()]  # a heading may take two lines
        # A letter to spare, or in a font with wider digits a number breaks at its decimal point.
        letters = max(min(max([longest, sum(words) / 2, *words]), _LONGEST_UNBROKEN), before + after + 1, 4)
        fewest = max(min(longest, _LONGEST_WRAPPED), sum(words) / 3, *words, before + after + 1, 4)
        measures.append(_Measure(letters, min(fewest, letters), before, after))
    return measures


def _widths(measures: Sequence[_Measure], points: int) -> list[int]:
    return [round(each.letters * _LETTER * points) + 2 * _CELL_MARGIN for each in measures]


class _TableXml:
    def __init__(self, table: Contents, measures: Sequence[_Measure], room: int) -> None:
        sizes = range(_POINTS, _LEAST_POINTS - 1, -1)
        self.table = table
        self.points = next((size for size in sizes if sum(_widths(measures, size)) <= room), _LEAST_POINTS)
        widths = _widths(measures, self.points)
        stretch = min(room / sum(widths), 1.25)
        self.widths = [int(width * stretch) for width in widths]
        self.layouts = [self._layouts(at, measure) for at, measure in enumerate(measures)]

    def _layouts(self, at: int, measure: _Measure) -> tuple[str, str]:
        """For the column's text and its numbers. In a cell, Word obeys a decimal tab stop without a tab."""
        off_centre = (measure.before - measure.after) * _LETTER * self.points
        stop = (self.widths[at] - 2 * _CELL_MARGIN + off_centre) // 2
        return (
            f'<w:jc w:val="{"left" if self.table.is_text(at) else "center"}"/>',
            f'<w:tabs><w:tab w:val="decimal" w:pos="{stop}"/></w:tabs>',
        )

    def headings(self) -> str:
        """The table without its body."""
        table, lines = self.table, []
        if table.spans:
            ends = list(accumulate(span.columns for span in table.spans))
            cells = [
                self._cell(span.text, end - 1, "bottom" if span.text else "", span.columns, bold=True)
                for span, end in zip(table.spans, ends, strict=True)
            ]
            lines.append(_row(cells, repeats=True))
        cells = [self._cell(text, at, "bottom", bold=True) for at, text in enumerate(table.headings)]
        lines.append(_row(cells, repeats=True))
        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in self.widths)
        margins = "".join(f'<w:{side} w:w="{_CELL_MARGIN}" w:type="dxa"/>' for side in ("left", "right"))
        return (
            f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(self.widths)}" w:type="dxa"/>'
            f"<w:tblBorders>{_rule('top', 10)}{_rule('bottom', 10)}</w:tblBorders>"
            f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
            f"<w:tblGrid>{grid}</w:tblGrid>{''.join(lines)}</w:tbl>"
        )

    def body(self, start: int, stop: int) -> str:
        """A short table stays on one page with its notes. Of a long one, the last rows do."""
        lines, count = [], len(self.table.rows)
        for place, row in enumerate(self.table.rows[start:stop], start):
            stays = count <= _MOST_ROWS_UNBROKEN or place >= count - 2
            rule = "top" if row.starts_group else ""
            cells = [
                self._cell(cell, at, rule, bold=row.is_heading, stays=stays)
                for at, cell in enumerate(row.cells)
            ]
            lines.append(_row(cells))
        return f"<w:tbl {nsdecls('w')}>{''.join(lines)}</w:tbl>"

    def _cell(
        self, cell: Cell, at: int, rule: str, columns: int = 1, *, bold: bool, stays: bool = True
    ) -> str:
        """`at` is the last of the columns that it covers. One that `stays` is on the page of what follows."""
        width = sum(self.widths[at + 1 - columns : at + 1])
        span = f'<w:gridSpan w:val="{columns}"/>' if columns > 1 else ""
        border = f"<w:tcBorders>{_rule(rule, 4)}</w:tcBorders>" if rule else ""
        keep = "<w:keepNext/>" if stays else ""
        spacing = '<w:spacing w:before="20" w:after="20" w:line="240" w:lineRule="auto"/>'
        justified, tabbed = self.layouts[at]
        layout = tabbed + spacing if isinstance(cell, Number) else spacing + justified
        font = f'<w:rPr>{"<w:b/>" if bold else ""}<w:sz w:val="{2 * self.points}"/></w:rPr>'
        return (
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{span}{border}<w:vAlign w:val="bottom"/>'
            f"</w:tcPr><w:p><w:pPr>{keep}{layout}{font}</w:pPr>"
            f'<w:r>{font}<w:t xml:space="preserve">{escape(xml_safe(str(cell)))}</w:t></w:r></w:p></w:tc>'
        )


def _rule(side: str, eighths: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="0" w:color="000000"/>'


def _row(cells: list[str], *, repeats: bool = False) -> str:
    return (
        f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' if repeats else ''}</w:trPr>{''.join(cells)}</w:tr>"
    )
