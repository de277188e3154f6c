"""Where the scripts of a piece of work start from."""

from dataclasses import replace

from ..data.formulas.evaluation import is_rowwise
from ..data.preparing.steps import Preparation
from ..export import Source
from ..model.model import Model
from .tables import Selection


def source_of(selection: Selection, model: Model) -> Source | None:
    """The table as it was read, with lines that make this model's columns.

    It never holds a row that the user left out. Where a lag or a reshaping would need such a row there is no
    source, and the scripts start from the finished columns.
    """
    frame, move = selection.table.data.frame, selection.move
    if not _needs_other_rows(selection.preparation, model):
        frame = frame.loc[model.row_labels]
    elif selection.filters or selection.excluded or _leaves_out_rows(selection.preparation):
        return None
    if move is not None and move.row not in model.row_labels:
        move = None
    unfiltered = replace(selection, filters=(), excluded=(), move=move)
    r, python = (unfiltered.script(model.spec.columns, language) for language in ("r", "python"))
    return Source(frame[list(r.reads)], r.lines, python.lines)


def _needs_other_rows(preparation: Preparation, model: Model) -> bool:
    columns = map(model.codebook.column, model.codebook.lineage(model.spec.columns))
    return preparation.reshaping is not None or any(
        column.is_made and not is_rowwise(column.tree) for column in columns
    )


def _leaves_out_rows(preparation: Preparation) -> bool:
    step = preparation.reshaping
    return step is not None and bool(step.filters or step.excluded or _leaves_out_rows(step.before))
