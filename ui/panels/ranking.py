"""Several models on the same folds: which predicts best, and which differences are clear."""

import math

import streamlit as st

from core.comparison import Comparison
from core.folds import Folds
from core.formatting import number
from core.messages import FitlineError, listed, quoted
from core.reporting.frames import NOTES
from core.work.document import Kept
from core.work.folding import chosen_folds, usual_folds
from core.work.ranking import Ranking, twins_verdict

from ..charts.fits import comparison_chart
from ..render import markup, show, tables
from ..render.markup import Figure, defined
from ..state.data import roles
from ..state.session import document
from ..widgets import pickers
from ..widgets.controls import choose, menu
from .model import stage

_SCHEMES = {"random": "At random", "group": "By group", "time": "In time order"}


def folds_menu(chosen: list[Kept]) -> Folds:
    usual, column = usual_folds(chosen), None
    with menu("folds", "Folds", "view_week"):
        hint = "Keep related rows, such as one patient's, together. For forecasts, train only on the past."
        scheme = choose(
            "scheme", "Hold rows out", list(_SCHEMES), usual.scheme, shown=_SCHEMES.__getitem__, help=hint
        )
        own = usual.column if scheme == usual.scheme else _first_columns().get(scheme)
        if scheme == "group":
            column = pickers.column("group", "Group", roles().predictors, own)
        elif scheme == "time":
            column = pickers.optional_column("time", "Time", roles().numbers, own, none="The rows' own order")
        count, seed = choose("folds", "Folds", (2, 3, 5, 10, 20), 10), choose("seed", "Seed", range(10))
    return Folds(count, scheme, column, seed)


def folds_of_compare(chosen: list[Kept]) -> Folds:
    """What that menu gives on the Compare page, for the report."""
    settings = document().page("compare").settings
    settings = {name: None if value == pickers.NONE else value for name, value in settings.items()}
    return chosen_folds(chosen, settings, _first_columns())


def _first_columns() -> dict[str, str | None]:
    """By scheme, the column that the menu starts on."""
    dates = (name for name, kind in roles().kinds.items() if kind == "date")
    return {"group": next(iter(roles().level_counts), None), "time": next(dates, None)}


def ranked(ranking: Ranking, folds: Folds) -> Comparison | None:
    if (found := ranking.comparison) is None:
        st.html("".join(map(markup.note, ranking.notes)))
        return None
    best = found.validations[found.best]
    figures = [
        defined(tables.held_out(found.loss), number(best.error)),
        Figure("Using the mean", number(best.baseline_error)),
        tables.rows_used(found.models[found.best]),
    ]
    if folds.column is not None:
        figures.append(Figure("Held out by", folds.column))
    tied = [quoted(name) for name, each in found.validations.items() if math.isclose(each.error, best.error)]
    notes = ranking.notes
    if twins := next((names for names in ranking.twins if found.best in names), None):
        stage.announce(st.container(), verdict := twins_verdict(twins), figures)
        notes = tuple(note for note in notes if str(note) != f"{verdict}.")
    elif len(tied) > 1:
        stage.announce(st.container(), f"{listed(tied)} predict these rows equally well", figures)
    else:
        stage.announce(st.container(), f"{quoted(found.best)} predicts unseen rows best", figures)
    table = tables.comparison_table(found)
    # As its own notes, so that they are not taken to describe the regression table below.
    table.attrs[NOTES] = [str(note) for note in notes if note.kind != "unranked"]
    for note in (note for note in notes if note.kind == "unranked"):
        show.note(note)
    show.table("Comparison", table)
    show.chart(comparison_chart(found))
    return found


def nested(found: Comparison | None) -> None:
    if found is None:
        raise FitlineError("A test needs models that can be ranked together.")
    if found.tests.empty:
        raise FitlineError(
            "No model here is another with terms added, so no test applies. Go by the held-out error."
        )
    show.text("Do the larger model's extra terms explain more than chance would?")
    headings = {"smaller": "Smaller", "larger": "Larger", "test": "Test", **tables.terms("df")}
    headings |= {"df_residual": "Residual df", "statistic": "Statistic", **tables.terms("p_value")}
    show.table("Tests of nested models", tables.headed(found.tests, headings))
