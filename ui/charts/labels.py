"""Fitting names into the room that a chart has for them, so that they neither overprint nor look alike.

Names are cut here, because Vega's own limits drop their ends and cut an emoji in half. A chart's height is
known, but only the browser knows its width, so what depends on that is an expression of `room`.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from core.characters import distinct, shortened, text_width, xml_safe

from .plot import Axis

EXPORT_WIDTH = 640
_LETTER_PIXELS, _LINE_PIXELS = 6.2, 13
_AXIS_PIXELS, _BELOW_PIXELS = 75, 60  # what the other axis and the padding take, across and upward
_TITLE_LETTERS = (12, 18, 24, 30, 38, 46, 54, 64, 80)
_TICK_LETTERS, _WIDE_TICK_LETTERS, _WIDE_PIXELS = 22, 42, 560
_FEWEST_LETTERS = 8
_TWO_LINE_PIXELS = 26
_SLANT, _SLANTED_PIXELS = -40, 20


def literal(text: str) -> str:
    """Vega parses titles as code: a line break, a backslash or the word `constructor` blanks a chart."""
    return xml_safe(" ".join(text.split())).replace("\\", "∖") + "\u200b"


def without_middle(text: str, letters: int) -> str:
    """Names from one survey, and the levels of one column, differ most often at the end."""
    if text_width(text) <= letters:
        return text
    end = shortened(text[::-1], letters // 2 + 1)[-2::-1]
    if not text.removesuffix(end).endswith(" "):
        end = end.split(" ", 1)[-1]  # whole words where there are any
    return shortened(text, int(letters - text_width(end))) + end


def told_apart(texts: Sequence[str], letters: int) -> list[str]:
    """Short labels, the same only for texts that are the same."""
    different = list(dict.fromkeys(texts))
    plain = [literal(text).removesuffix("\u200b") for text in different]
    labels = dict(zip(different, distinct(_showing_differences(plain, letters)), strict=True))
    return [literal(labels[text]) for text in texts]


def _showing_differences(texts: list[str], letters: int) -> list[str]:
    labels = [without_middle(text, letters) for text in texts]
    alike: dict[str, list[int]] = defaultdict(list)
    for at, label in enumerate(labels):
        alike[label].append(at)
    for places in alike.values():
        if len(places) == 1 or letters < _FEWEST_LETTERS:
            continue
        shared = _shared_start([texts[at] for at in places])
        in_last_word = len(shared.rpartition(" ")[2])
        start = len(shared) - (in_last_word if in_last_word < letters // 4 else 0)
        head = shortened(shared[:start], letters // 4)
        rests = [texts[at][start:] for at in places]
        room = int(letters - text_width(head))
        starts = [shortened(rest, room) for rest in rests]
        rests = _showing_differences(rests, room) if start and len(set(starts)) < len(starts) else starts
        for at, rest in zip(places, rests, strict=True):
            labels[at] = head + rest
    return labels


def _shared_start(texts: list[str]) -> str:
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in same)


def expressions(x: Axis, y: Axis, height: int) -> dict[str, Any]:
    """The parameters that `across` and `upward` refer to, each a value or an expression."""
    x_title, y_ticks = literal(x.title), _y_ticks(y, height)
    narrow, wide = (_pixels([line for lines in ticks for line in lines]) for ticks in y_ticks)
    y_tick_pixels = f"max((room > {_WIDE_PIXELS} ? {wide} : {narrow}) - 50, 0)"
    return {
        # It mentions `width` so that it is worked out again when the chart is resized.
        "room": {"expr": f"0 * width + (containerSize()[0] || {EXPORT_WIDTH})"},
        "x_titles": {"value": [literal(without_middle(x_title, letters)) for letters in _title_lengths(x)]},
        "x_ticks": {"value": _x_ticks(x, height)},
        "y_ticks": {"value": y_ticks},
        "x_room": {"expr": f"room - {_AXIS_PIXELS} - {y_tick_pixels}"},
    }


def _title_lengths(axis: Axis) -> list[int]:
    """From short to long, ending with the whole title unless that is very long."""
    whole = min(text_width(literal(axis.title)), _TITLE_LETTERS[-1])
    return [*(letters for letters in _TITLE_LETTERS if letters < whole), math.ceil(whole)]


def across(x: Axis, height: int) -> dict[str, Any]:
    """Categories stand level, slanted or upright, as their room allows. Beyond that only some are named."""
    guide: dict[str, Any] = {"title": literal(x.title) if x.title else None}
    if longer := _title_lengths(x)[1:]:
        fitting = " + ".join(f"(x_room + 20 >= {each * _LETTER_PIXELS:.0f})" for each in longer)
        guide["title"] = {"expr": f"x_titles[+{fitting}]"}
    if x.labels:
        each = f"(max(x_room, 40) / {len(x.labels)})"
        is_level, *longer_fit = (f"({each} >= {_pixels(ticks) + 6})" for ticks in _x_ticks(x, height))
        is_slanted = f"{each} >= {_SLANTED_PIXELS}"
        guide["labelAngle"] = {"expr": f"{is_level} ? 0 : {is_slanted} ? {_SLANT} : -90"}
        guide["labelAlign"] = {"expr": f"{is_level} ? 'center' : 'right'"}
        guide["labelBaseline"] = {"expr": f"{is_level} || {is_slanted} ? 'top' : 'middle'"}
        label = f"x_ticks[{' + '.join(longer_fit)}][datum.value]"
        guide["labelExpr"] = f"datum.value % ceil({_LINE_PIXELS} / {each}) ? '' : {label}"
    return guide


def upward(y: Axis, x: Axis, height: int) -> dict[str, Any]:
    """A long title takes two lines."""
    below = 0.7 * _pixels(_x_ticks(x, height)[0])
    letters = max(int((height - below - 45) / _LETTER_PIXELS), _FEWEST_LETTERS)
    title = literal(y.title).removesuffix("\u200b")
    lines = [title] if text_width(title) <= letters else _two_lines(title, letters)
    guide: dict[str, Any] = {"title": list(map(literal, lines)) if y.title else None}
    if y.labels:
        tick = f"(y_ticks[+(room > {_WIDE_PIXELS})][datum.value] || [''])"
        guide["labelExpr"] = tick
        guide["labelOffset"] = {"expr": f"(1 - length({tick})) * {_LINE_PIXELS / 2}"}
    return guide


def _two_lines(text: str, letters: int) -> list[str]:
    fitting = shortened(text, letters + 1).removesuffix("…")
    first = fitting.rsplit(" ", 1)[0]
    return [first, without_middle(text[len(first) :].lstrip(), letters)]


def _x_ticks(x: Axis, height: int) -> list[list[str]]:
    """From short to long. The shortest may be slanted, and then take their room from the chart's height."""
    fewest = min(max(height // 13, _FEWEST_LETTERS), _TICK_LETTERS)
    return [told_apart(x.labels, letters) for letters in (fewest, _TICK_LETTERS, _WIDE_TICK_LETTERS)]


def _y_ticks(y: Axis, height: int) -> list[list[list[str]]]:
    """The lines of each name, for a narrow chart and for a wide one. Names wrap where the rows are tall."""
    lengths = _TICK_LETTERS, _WIDE_TICK_LETTERS
    if height - _BELOW_PIXELS < _TWO_LINE_PIXELS * len(y.labels):
        return [[[name] for name in told_apart(y.labels, letters)] for letters in lengths]
    return [[_halves(name, letters) for name in told_apart(y.labels, 2 * letters - 4)] for letters in lengths]


def _halves(text: str, letters: int) -> list[str]:
    """Parted at the space nearest its middle, or at the middle itself if no space is near."""
    if text_width(text) <= letters + 1:
        return [text]

    def longer_half(at: int) -> float:
        return max(text_width(text[:at]), text_width(text[at:].lstrip()))

    spaces = [at for at, letter in enumerate(text) if letter == " " and longer_half(at) <= letters + 2]
    cut = min(spaces or range(1, len(text)), key=longer_half)
    return [literal(text[:cut]), text[cut:].lstrip()]


def _pixels(labels: Sequence[str]) -> int:
    return round(_LETTER_PIXELS * max(map(text_width, labels), default=0))
