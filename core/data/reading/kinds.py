"""What kind of file some bytes are."""

import re

from ...messages import FitlineError

_KINDS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "workbook",
    rb"PAR1[\x00-\x08\x0e-\x1f]": "Parquet",
    rb"\$FL[23]@": "SPSS",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": "Stata",
}
_NOT_TABLES = {
    rb"%PDF": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP": "an image",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a compressed archive",
    rb"SQLite format": "a database",
    rb"\{\\rtf": "a text document",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table|head|meta)": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[': "JSON",
    rb"(?s)(?!\xff\xfe|\xfe\xff).{0,512}?(?:[\x01-\x08].{0,64}?){4}": "binary data",
    rb"(?s).{0,64}?\0\0\0": "binary data",
}


def file_kind(start: bytes) -> str:
    """By content, since a file's name is often wrong."""
    for signature, kind in _KINDS.items():
        if re.match(signature, start):
            return kind
    for signature, what in _NOT_TABLES.items():
        if re.match(signature, start):
            raise FitlineError(f"The file holds {what}, not a table. Save the table as CSV or xlsx.")
    return "text"


def damaged(kind: str) -> FitlineError:
    return FitlineError(f"The {kind} file is damaged or cut short. Save or download it again.")
