"""Bytes to UTF-8 text, and the other readings of text that is not Unicode."""

import codecs
import io
import mmap
import re
from collections.abc import Iterator

from ...messages import Note, listed, quoted
from ...progress import checkpoint
from ..questions import Answer, LayoutError, Question
from .limits import require_room

Content = bytes | mmap.mmap

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp949": "Korean",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "mac-roman": "Western (old Mac)",
    "cp850": "Western (DOS)",
}
# No detector tells more encodings than these apart on tables.
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp949", "cp1252")
_BLOCK, _SLICE = 2**16, 2**21
_SPECIAL_CELL = re.compile(r'[^,;\t|"\r\n]{0,20}[^\x00-\x7f][^,;\t|"\r\n]{0,20}')


def decode(data: Content, chosen: str | None) -> tuple[Content, str, Note | Question]:
    """The text as UTF-8, the encoding that it had, and what to tell the user."""
    import chardet

    sample = _sample(data)
    found = chosen or chardet.detect(sample, include_encodings=_DETECTED, max_bytes=2 * _BLOCK)["encoding"]
    encoding = codecs.lookup(found or "utf-8").name.removesuffix("-sig")
    try:
        text = data if encoding == "utf-8" else _recoded(data, encoding)
    except UnicodeError:
        raise undecodable(data, encoding) from None
    name = ENCODINGS.get(encoding, encoding.upper())
    if encoding.startswith("utf") or not (words := _special_words(sample, encoding)):
        return text, encoding, Note("encoding", f"Read the text as {name}.")
    others = _readings(sample, besides=words)
    if chosen:
        note = Note("encoding", f"Read the text as {name}: {words}.")
        return text, encoding, Question(note, others, is_offer=True)
    note = Note(
        "encoding", f"The file does not name its encoding. Read as {name}, it has {words}. Is that right?"
    )
    return text, encoding, Question(note, (Answer("Yes, that is right", {"encoding": encoding}), *others))


def _recoded(data: Content, encoding: str) -> bytes:
    require_room(2 * len(data))
    decoder, text = codecs.getincrementaldecoder(encoding)(), io.BytesIO()
    for part in slices(data):
        text.write(decoder.decode(data[part], final=part.stop >= len(data)).encode())
    return text.getvalue()


def slices(data: Content) -> Iterator[slice]:
    """Short ones, so that a pass over the text can be stopped and does not hold up other threads."""
    for start in range(0, len(data), _SLICE):
        checkpoint()
        yield slice(start, start + _SLICE)


def contains(data: Content, wanted: bytes) -> bool:
    return any(data.find(wanted, part.start, part.stop + len(wanted)) >= 0 for part in slices(data))


def set_aside(data: Content) -> None:
    """A mapped file then takes no memory, unless it is read again."""
    if isinstance(data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        data.madvise(mmap.MADV_DONTNEED)


def undecodable(data: Content, encoding: str) -> LayoutError:
    return LayoutError(
        f"The file is not {quoted(encoding)} text throughout. Choose its encoding, or save it as CSV UTF-8.",
        _readings(_sample(data)),
    )


def _sample(data: Content) -> bytes:
    """A bounded part, from the first line that is not ASCII: only that says anything about the encoding."""
    first = next((part.start for part in slices(data) if not data[part].isascii()), 0)
    blocks = range(first, first + _SLICE, _BLOCK)
    block = next((at for at in blocks if not data[at : at + _BLOCK].isascii()), 0)
    # ASCII without zeros, which would be halves of UTF-16 characters.
    lines = re.match(rb"[\x01-\x7f]*[\r\n](?!\0)", data[block : block + _BLOCK])
    start = block + lines.end() if lines else block
    return data[start : start + 3 * _BLOCK] or data[:_BLOCK]


def _special_words(sample: bytes, encoding: str) -> str:
    """The first cells that are not ASCII, quoted. Empty if the encoding does not fit."""
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeError:
        return ""
    lines = [line for line in text.splitlines() if not line.isascii()][:20]
    cells = dict.fromkeys(cell.strip() for line in lines for cell in _SPECIAL_CELL.findall(line[:2000]))
    return listed(map(quoted, list(cells)[:3]))


def _readings(sample: bytes, besides: str = "") -> tuple[Answer, ...]:
    """One answer for each way in which the common encodings spell the file's words."""
    answers: dict[str, Answer] = {}
    for encoding, name in ENCODINGS.items():
        if (words := _special_words(sample, encoding)) and words != besides:
            answers.setdefault(words, Answer(f"{words} ({name})", {"encoding": encoding}))
    return tuple(answers.values())
