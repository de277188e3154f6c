"""A small picture of each step of the course, as SVG. They show an idea, and no data."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from . import palette

_WIDTH, _HEIGHT = 160, 84
_X, _FINE = np.linspace(0.08, 0.92, 8), np.linspace(0.04, 0.96, 50)
_NOISE = np.array([0.1, -0.12, 0.16, -0.07, -0.17, 0.13, -0.1, 0.06])


@cache
def sketch(name: str) -> str:
    shapes = "".join(_SKETCHES[name]())
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}">{shapes}</svg>'


def _pixels(x: ArrayLike, y: ArrayLike) -> list[tuple[float, float]]:
    """From shares of the width and height, with 0 at the bottom left."""
    return list(
        zip(np.round(np.multiply(x, _WIDTH), 1), np.round(np.subtract(1, y) * _HEIGHT, 1), strict=True)
    )


def _line(x: ArrayLike, y: ArrayLike, colour: str = palette.FIT, width: float = 2, opacity: float = 1) -> str:
    points = " ".join(f"{across},{down}" for across, down in _pixels(x, y))
    look = f'stroke="{colour}" stroke-width="{width}" opacity="{opacity}"'
    return f'<polyline points="{points}" fill="none" {look}/>'


def _dots(x: ArrayLike, y: ArrayLike, colour: str = palette.DATA, radius: float = 2.4) -> str:
    return "".join(
        f'<circle cx="{across}" cy="{down}" r="{radius}" fill="{colour}"/>' for across, down in _pixels(x, y)
    )


def _trend(x: ArrayLike) -> np.ndarray:
    return np.asarray(0.22 + 0.56 * np.asarray(x))


def _squares() -> Iterator[str]:
    for x, error in zip(_X, _NOISE, strict=True):
        side, low = abs(error) * _HEIGHT / _WIDTH, _trend(x)
        yield _line([x, x + side, x + side, x, x], low + error * np.array([0, 0, 1, 1, 0]), palette.GUESS, 1)
    yield _line(_FINE, _trend(_FINE)) + _dots(_X, _trend(_X) + _NOISE)


def _outlier() -> Iterator[str]:
    yield _line(_FINE, _trend(_FINE), palette.GUIDE, 1) + _line(_FINE, 0.34 + 0.14 * _FINE)
    yield _dots(_X[:-1], _trend(_X[:-1]) + _NOISE[:-1] / 2) + _dots([0.92], [0.1], palette.GUESS, 4)


def _fan() -> Iterator[str]:
    for tilt, lift in zip(2.2 * _NOISE, _NOISE[::-1] / 3, strict=True):
        yield _line(_FINE, _trend(_FINE) + tilt * (_FINE - 0.5) + lift, width=1, opacity=0.55)
    yield _line(_FINE, _trend(_FINE), palette.TRUTH)


def _bells() -> Iterator[str]:
    gaps = np.linspace(-0.28, 0.28, 25)
    for x in (0.18, 0.45, 0.72):
        yield _line(x + 0.13 * np.exp(-((gaps / 0.12) ** 2)), _trend(x) + gaps, palette.GUESS, 1.5)
    yield _line(_FINE, _trend(_FINE))


def _descent() -> Iterator[str]:
    turn, steps = np.linspace(0, 2 * np.pi, 40), np.arange(9)
    for size in (0.12, 0.26, 0.42):
        yield _line(0.52 + size * np.cos(turn), 0.5 + size * np.sin(turn), width=1, opacity=0.6)
    x, y = 0.52 - 0.42 * 0.72**steps, 0.5 + 0.36 * (-0.68) ** steps
    yield _line(x, y, palette.GUESS, 1.5) + _dots(x, y, palette.GUESS, 2)


def _wiggle() -> Iterator[str]:
    y, inside = _trend(_X) + _NOISE, np.linspace(0.075, 0.925, 80)
    yield _line(inside, np.polynomial.Polynomial.fit(_X, y, 7)(inside)) + _dots(_X, y)


def _groups() -> Iterator[str]:
    for colour, height in zip(palette.GROUPS, (0.12, 0.36, 0.6), strict=False):
        yield _line(_FINE, height + 0.28 * _FINE, colour) + _dots(
            _X, height + 0.28 * _X + _NOISE / 2.5, colour, 1.8
        )


def _paths() -> Iterator[str]:
    for colour, start, end in zip(
        palette.GROUPS, (0.42, -0.36, 0.24, -0.14), (0.9, 0.68, 0.48, 0.3), strict=False
    ):
        yield _line([0.04, end, 0.96], [0.5 + start, 0.5, 0.5], colour)


def _sigmoid() -> Iterator[str]:
    yield _line([0.04, 0.96], [0.5, 0.5], palette.GUESS, 1)
    yield _line(_FINE, 0.12 + 0.76 / (1 + np.exp(12 * (0.5 - _FINE)))) + _dots(
        _X, 0.12 + 0.76 * np.array([0, 0, 0, 1, 0, 1, 1, 1])
    )


_SKETCHES: dict[str, Callable[[], Iterator[str]]] = {
    "squares": _squares,
    "outlier": _outlier,
    "fan": _fan,
    "bells": _bells,
    "descent": _descent,
    "wiggle": _wiggle,
    "groups": _groups,
    "paths": _paths,
    "sigmoid": _sigmoid,
}
