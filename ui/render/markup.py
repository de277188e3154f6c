"""Fitline's HTML, for the screen and the report. All text is escaped here, so users' text stays text."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from functools import cache
from html import escape
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from core.checks import Check
from core.progress import Job
from core.reporting.frames import tabulated
from core.reporting.html import notes_html, page_html
from core.reporting.table import Table

from .glossary import GLOSSARY, Entry

Tone = Literal["info", "ok", "caution", "problem"]
MOST_TABLE_ROWS = 300
TERMS = "fitline_terms"  # in a table's attrs: the glossary entry of each heading that has one
_VERDICTS = {"ok": "✓ Fine", "caution": "! Caution", "problem": "✕ Problem"}


class Figure(NamedTuple):
    label: str
    value: str
    colour: str | None = None
    meaning: str | None = None


def defined(term: str | Entry, value: str, colour: str | None = None) -> Figure:
    """A figure from the glossary, by its id."""
    label, meaning = GLOSSARY[term] if isinstance(term, str) else term
    return Figure(label, value, colour, meaning)


@cache
def asset(name: str) -> str:
    return (Path(__file__).parents[1] / "assets" / name).read_text(encoding="utf-8")


def inert(text: str) -> str:
    """For widget labels, which are Markdown. The word joiners stop links, emoji and arrows from forming."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda found: f"\\{found[0]}\u2060", " ".join(text.split()))


def _with_tooltip(label: str, meaning: str | None) -> str:
    return f'<abbr title="{escape(meaning)}">{escape(label)}</abbr>' if meaning else escape(label)


def paragraph(text: str, style: Literal["text", "quiet", "group"] = "text") -> str:
    return f'<p class="fl-{style}">{escape(text)}</p>'


def captioned(name: str, facts: str) -> str:
    return f'<p class="fl-text"><b>{escape(name)}</b></p>{paragraph(facts, "quiet")}'


def explained(text: str, explanation: str) -> str:
    return f'<p class="fl-quiet"><abbr title="{escape(explanation)}">{escape(text)}</abbr></p>'


def heading(text: str) -> str:
    return f'<h3 class="fl-heading">{escape(text)}</h3>'


def title(text: str) -> str:
    return f'<div class="fl-title"><h1>{escape(text)}</h1></div>'


def stack(parts: Iterable[str]) -> str:
    return f'<div class="fl-stack">{"".join(parts)}</div>'


def bullets(items: Iterable[object]) -> str:
    return f'<ul class="fl-text">{"".join(f"<li>{escape(str(item))}</li>" for item in items)}</ul>'


def note(text: object, tone: Tone = "info") -> str:
    role = "alert" if tone == "problem" else "note"
    return f'<div class="fl-note fl-{tone}" role="{role}">{escape(str(text))}</div>'


def verdict(tone: str, subject: str) -> str:
    return (
        f'<h3 class="fl-heading"><span class="fl-verdict fl-{tone}">{_VERDICTS[tone]}</span> '
        f"{escape(subject)}</h3>"
    )


def plain_verdict(check: Check) -> str:
    return f"{_VERDICTS[check.verdict]}: {check.heading}"


def check_heading(check: Check) -> str:
    return verdict(check.verdict, check.heading)


def figures(items: Iterable[Figure]) -> str:
    def one(figure: Figure) -> str:
        dot = f'<i style="background:{figure.colour}"></i>' if figure.colour else ""
        return (
            f"<span>{dot}{_with_tooltip(figure.label, figure.meaning)} <b>{escape(figure.value)}</b></span>"
        )

    return f'<div class="fl-figures">{" ".join(map(one, items))}</div>'


def headline(equation: str, items: Iterable[Figure], finding: str = "") -> str:
    size = " long" if len(equation) > 90 else ""
    lead = f'<p class="fl-finding">{escape(finding)}</p>' if finding else ""
    return (
        f'<div class="fl-headline">{lead}<div '
        f'class="fl-equation{size}">{escape(equation)}</div>{figures(items)}</div>'
    )


def question(text: str, aside: str) -> str:
    return f'<div class="fl-question"><h2>{escape(text)}</h2>{paragraph(aside, "quiet")}</div>'


def folded(label: str, text: str) -> str:
    return f"<details><summary>{escape(label)}</summary>{escape(text)}</details>"


def progress(done: int, total: int) -> str:
    bar = f'<progress value="{done}" max="{total}"></progress>'
    return f'<label class="fl-progress">Step {done} of {total}{bar}</label>'


def waiting(job: Job | None, seconds: float = 0) -> str:
    """Without a job it is what app.css reveals when a run lasts and has nothing to say."""
    if job is None:
        return '<label class="fl-waiting">Working<progress></progress></label>'
    done, how_far = job.done, f"{seconds:.0f} s"
    if done is not None:
        how_far = f"{done:.0%}, {how_far}"
    elif job.passes:
        done, how_far = job.pass_done, f"pass {job.passes} over the rows, {how_far}"
    bar = "<progress></progress>" if done is None else f'<progress value="{done:.3f}"></progress>'
    words = escape(job.words or "Working")
    return f'<label class="fl-waiting fl-busy">{words}<small>{how_far}</small>{bar}</label>'


def pending(is_pending: bool) -> str:
    """Above a tab's content, which app.css dims while it is out of date."""
    words = "Pending: this tab follows when you let go." if is_pending else ""
    return f'<div class="fl-pending" role="status">{words}</div>'


def picture(svg: str) -> str:
    """One that only decorates the words beside it."""
    return f'<img alt="" src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'


def table(frame: pd.DataFrame, digits: int = 4, most: int = MOST_TABLE_ROWS) -> str:
    shown = tabulated("", frame.iloc[:most] if len(frame) > most else frame, digits=digits)
    rest = paragraph(f"The first {most:,} of {len(frame):,} rows.", "quiet") if len(frame) > most else ""
    return results(shown, frame.attrs.get(TERMS)) + rest


def results(shown: Table, terms: Mapping[str, Entry] | None = None, *, tall: bool = False) -> str:
    """Without `terms`, a heading has the tooltip of its tidy column."""
    if terms is None:
        terms = {GLOSSARY[each].label: GLOSSARY[each] for each in shown.ids if each in GLOSSARY}
    meanings = {label: entry.meaning for label, entry in terms.items()}
    body = page_html(shown, lambda heading: _with_tooltip(heading, meanings.get(heading)))
    # A table may scroll, and keys can scroll only what takes the focus.
    return f'<div class="fl-table{" tall" if tall else ""}" tabindex="0">{body}</div>{notes_html(shown)}'
