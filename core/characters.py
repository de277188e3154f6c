"""Text that every kind of file can hold."""

import unicodedata

# XML forbids these. Control characters become their own symbols (␁), so labels that differ still do.
_REPLACEMENTS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"} | dict.fromkeys(
    [*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD
)


def xml_safe(text: str) -> str:
    return text.translate(_REPLACEMENTS)


def shortened(text: str, letters: int) -> str:
    """About as wide as so many Latin letters at most, and cut only between characters."""
    width, end = 0, 0
    for at, character in enumerate(text):
        if unicodedata.category(character) not in ("Mn", "Me", "Cf"):
            width += 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if width > letters:
            return f"{text[:end].rstrip()}…"
        if width < letters:
            end = at + 1
    return text
