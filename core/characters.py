"""Text that every kind of file can hold."""

import unicodedata
from collections.abc import Iterable

# XML forbids these. Control characters become their own symbols (␁), so labels that differ still do.
_REPLACEMENTS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"} | dict.fromkeys(
    [*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD
)


def xml_safe(text: str) -> str:
    return text.translate(_REPLACEMENTS)


def shortened(text: str, letters: int) -> str:
    """About as wide as so many small Latin letters at most, and cut only between characters."""
    width, end = 0.0, 0
    for at, character in enumerate(text):
        width += _width(character)
        if width > letters:
            return f"{text[:end].rstrip()}…"
        if width <= letters - 1:
            end = at + 1
    return text


def distinct(names: Iterable[str]) -> list[str]:
    """The same names, with a number after any repeat."""
    taken: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in taken:
            count += 1
            candidate = f"{name} ({count})"
        taken[candidate] = None
    return list(taken)


def text_width(text: str) -> float:
    """In small Latin letters."""
    return sum(map(_width, text))


def _width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):  # accents and joiners
        return 0
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return 2
    return 1.3 if character.isupper() else 1
