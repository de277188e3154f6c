"""Autosaved work as lines of JSON: a heading, the document, and the steps that Undo and Redo can take."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from typing import TypedDict

from .document import Document
from .history import History, Step
from .manifest import FORMAT, Json, check_format, document_from_json, document_to_json
from .parts import PartReader, Parts, parts_of
from .typed import DAMAGE, json_of, refusing_damage, typed

_PART = re.compile(r"[0-9a-f]{64}\.[a-z]+")
# The journal is written whole, so its steps must stay small beside a run.
_MOST_STEPS, _MOST_BYTES = 20, 500_000


@dataclass(frozen=True)
class Heading:
    """What a list of work shows, without opening any."""

    format: int
    revision: str  # new at each write, which tells a tab that another has written
    name: str
    sample: str | None = None
    rows: int = 0
    columns: int = 0
    models: int = 0  # kept
    chosen: bool = False  # it has been the user's own data, and not only a page's example
    is_listed: bool = True


class _Step(TypedDict):
    label: str
    page: str
    is_remedy: bool
    undone: bool
    document: Json


def heading_of(document: Document, chosen: bool, revision: str = "") -> Heading:
    built = any(page.built for page in document.pages.values())
    is_listed = document.sample is None or document.has_own_rows_or_models or (chosen and built)
    shape = document.table.data.frame.shape
    return Heading(
        FORMAT, revision, document.name, document.sample, *shape, len(document.kept), chosen, is_listed
    )


def read_heading(line: bytes) -> Heading:
    """Damaged or newer work still has one, so that the user can see it and delete it."""
    try:
        known = {name: value for name, value in json_of(line).items() if name in Heading.__annotations__}
        return typed(known, Heading)
    except DAMAGE:
        return Heading(FORMAT, "", "Damaged work")


def write(heading: Heading, history: History, every_step: bool = False) -> tuple[bytes, Parts]:
    parts = parts_of(history.document)
    if every_step:
        for step in (*history.past, *history.future):
            parts |= parts_of(step.document)
    lines = [json.dumps(asdict(heading)), json.dumps(document_to_json(history.document))]
    for steps, undone in ((history.past, False), (history.future, True)):
        nearest_first = _step_lines(steps[::-1], parts, undone)
        lines += nearest_first if every_step else _first_few(nearest_first)
    return "\n".join(lines).encode(), parts


def _first_few(lines: Iterator[str]) -> Iterator[str]:
    size = 0
    for line in islice(lines, _MOST_STEPS):
        yield line
        if (size := size + len(line)) > _MOST_BYTES:
            return


def _step_lines(steps: tuple[Step, ...], parts: Parts, undone: bool) -> Iterator[str]:
    """As far as they need no table beyond these parts."""
    for step in steps:
        if not parts_of(step.document).keys() <= parts.keys():
            return
        document = document_to_json(step.document)
        yield json.dumps(
            _Step(
                label=step.label, page=step.page, is_remedy=step.is_remedy, undone=undone, document=document
            )
        )


def read(lines: list[bytes], loaded: Parts, read_part: Callable[[str], bytes]) -> tuple[Heading, History]:
    def checked(name: str) -> bytes:
        if not _PART.fullmatch(name):
            raise ValueError("a part lies beside its journal")
        return read_part(name)

    with refusing_damage("Its files on the disk are damaged."):
        check_format(json_of(lines[0])["format"])
        parts = PartReader(checked, loaded)
        document = document_from_json(json_of(lines[1]), parts)
        steps: dict[bool, list[Step]] = {False: [], True: []}
        for line in reversed(lines[2:]):
            step = typed(json_of(line), _Step)
            other = document_from_json(step["document"], parts)
            steps[step["undone"]].append(Step(step["label"], other, step["page"], step["is_remedy"]))
    return read_heading(lines[0]), History(document, tuple(steps[False]), tuple(steps[True]))
