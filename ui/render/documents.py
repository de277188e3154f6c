"""A report's parts as HTML and as a Word file. No Streamlit."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal, NamedTuple

from core.characters import xml_safe
from core.progress import step, tracked
from core.reporting.contents import Block, Bullets, Heading, Paragraph, Picture
from core.reporting.html import STYLE
from core.reporting.table import Table

from ..charts import images
from ..charts.plot import Chart
from ..charts.standalone import Look
from . import markup

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Styled(NamedTuple):
    """A part with HTML of its own, and what stands for it in Word."""

    html: str
    plain: Block


Words = Heading | Paragraph | Bullets | Table | Styled
Part = Words | Chart


def html_of(part: Words) -> str:
    match part:
        case Heading(text, level):
            return f"<h{level + 1}>{escape(text)}</h{level + 1}>"
        case Paragraph(text):
            return markup.paragraph(text)
        case Bullets(items):
            return markup.bullets(items)
        case Styled(html, _):
            return html
    caption = f'<p class="fl-caption">{escape(part.title)}</p>'
    return f'<div class="fl-result">{caption}{markup.results(part, tall=True)}</div>'


def _drawn(parts: Sequence[Part], kind: Literal["svg", "png"]) -> dict[Chart, bytes]:
    charts = [part for part in parts if isinstance(part, Chart) and not part.is_empty]
    with step("Drawing the charts"):
        return dict(zip(charts, images.pictures(charts, kind, Look(440)), strict=True))


def _caption(chart: Chart) -> str:
    return f"{chart.title}. {chart.caption}".strip()


def html_file(title: str, parts: Sequence[Part]) -> str:
    """It holds no script and loads nothing."""
    drawn = _drawn(parts, "svg")

    def figure(chart: Chart) -> str:
        if chart not in drawn:
            return ""
        source = f"data:image/svg+xml;base64,{base64.b64encode(drawn[chart]).decode()}"
        words = markup.paragraph(_caption(chart), "quiet")
        return f'<figure><img alt="{escape(chart.title)}" src="{source}">{words}</figure>'

    with step("Writing the HTML file"):
        body = "\n".join(
            figure(part) if isinstance(part, Chart) else html_of(part) for part in tracked(parts)
        )
    style = STYLE + markup.asset("content.css") + markup.asset("report.css")
    return xml_safe(
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(title)}</title><style>{style}</style></head>\n"
        f"<body><h1>{escape(title)}</h1>\n{body}\n</body></html>\n"
    )


def word_file(title: str, parts: Sequence[Part]) -> bytes:
    from core.reporting import word  # python-docx is slow to import

    drawn = _drawn(parts, "png")

    def blocks(part: Part) -> Iterable[Block]:
        if isinstance(part, Chart):
            return [Picture(drawn[part], _caption(part))] if part in drawn else []
        return [part.plain if isinstance(part, Styled) else part]

    return word.word_file([Heading(title, 0), *(block for part in parts for block in blocks(part))])
