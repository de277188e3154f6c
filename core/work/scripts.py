"""Where the scripts of a piece of work start from."""

from ..export import Source
from ..model.model import Model
from .tables import Selection


def source_of(selection: Selection, model: Model) -> Source:
    """The table as it was read, with the new columns and filters that this model needs as lines."""
    r, python = (selection.script(model.spec.columns, language) for language in ("r", "python"))
    return Source(selection.table.data.frame[list(r.reads)], r.lines, python.lines)
