"""Making a column, by menu or by formula, with a look at its values first."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.data.dataset import Dataset
from core.data.formulas.evaluation import Result
from core.data.formulas.parsing import FormulaError, parse
from core.data.formulas.tree import columns_in, written_name
from core.data.formulas.values import value_of, words
from core.data.preparing import menus
from core.data.preparing.editing import MOST_NAME, tidy_name
from core.data.preparing.menus import Proposal
from core.data.preparing.replay import kind_of
from core.data.preparing.telling import with_constants
from core.messages import FitlineError, listed, quoted
from core.work.document import Document, unused_name
from core.work.preparing import add_column, editor_of
from core.work.tables import Selection

from ..charts.describing import spread_of
from ..render import markup, show
from ..render.formulas import FORMULA_HELP, mistake
from ..render.grid import grid
from ..state import defaults
from ..state.cache import cached
from ..state.data import roles, rows_of, selection, whole_table
from ..state.session import session
from ..state.steps import take_step
from . import pickers
from .controls import widget_key

_PLACE = "new column"
_PREVIEW_ROWS, _MOST_RECODED, _MOST_INPUTS_SHOWN = 200, 200, 3
_ROWS_IN_VIEW, _MOST_NAMED = 3, 60


def form(then: Callable[[Document, str], Document] = lambda document, _: document) -> bool:
    """Whether a column was added. `then` does more with it in the same step."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        way = st.selectbox(
            "Make", list(_WAYS), format_func=lambda way: _WAYS[way].label, width=230, **_field("way")
        )
        row = st.container(horizontal=True, vertical_alignment="bottom")
    below, problem, proposal = st.container(), None, None
    try:
        with row:
            proposal = _WAYS[way].ask(below)
    except FitlineError as error:
        problem = error
    taken = whole_table().frame.columns
    suggested = unused_name(tidy_name(proposal.name)[: MOST_NAME - 5] if proposal else "new column", taken)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = (
            tidy_name(st.text_input("Name", placeholder=suggested, width=230, **_field("name"))) or suggested
        )
        wanted = st.button("Add the column", type="primary")
        if proposal and way != "formula":
            show.caption(f"As a formula: {proposal.formula[:200]}")
    with st.container():
        show.refusal(_PLACE)
        try:
            if problem or proposal is None:
                raise problem or FitlineError("Type a formula, such as price / area, or choose from “Make”.")
            frozen, result = cached(_preview, selection(), proposal.formula)
        except FitlineError as error:
            _explain(error, "caution" if wanted or proposal else "info")
            if way == "formula":
                show.caption(f"The columns are {listed(map(written_name, taken), _MOST_NAMED)}.")
            return False
        _show_preview(name, proposal.formula, frozen, result)
    if not wanted:
        return False
    take_step(
        f"Add the column {quoted(name)}",
        lambda old: then(add_column(old, name, proposal.formula), name),
        place=_PLACE,
    )
    if session().refusal is not None:
        st.rerun()
    session().toast = f"Added the column {quoted(name)}."
    st.session_state[widget_key(_PLACE)] = st.session_state.get(widget_key(_PLACE), 0) + 1
    return True


@st.dialog("New predictor", width="large")
def dialog(then: Callable[[Document, str], Document]) -> None:
    if form(then):
        st.rerun()


def _explain(error: FitlineError, tone: markup.Tone) -> None:
    if isinstance(error, FormulaError):
        st.html(mistake(error))
    else:
        show.note(error, tone)


def _preview(chosen: Selection, formula: str) -> tuple[str, Result]:
    return editor_of(chosen).preview(formula)


def _show_preview(name: str, formula: str, frozen: str, result: Result) -> None:
    frame = rows_of(selection()).frame
    values = result.values if len(frame) == len(result.values) else result.values.loc[frame.index]
    for note in result.notes:
        show.note(note, "caution")
    inputs = [each for each in columns_in(parse(frozen)) if each != name][:_MOST_INPUTS_SHOWN]
    # From just before the first value, where a table starts with a long gap.
    first = int(values.notna().to_numpy().argmax())
    shown = slice(start := first - 1 if first > _ROWS_IN_VIEW else 0, start + _PREVIEW_ROWS)
    left, right = st.columns(2)
    with left:
        grid(pd.concat([values.iloc[shown].rename(name), frame[inputs].iloc[shown]], axis=1), 212)
    with right, show.explained():
        show.chart(spread_of(values, name, 212))
    show.caption(f"Rows with a value: {values.count():,} of {len(values):,}.")
    if learned := with_constants(formula, frozen):
        show.caption(f"New rows will get the same constants: {learned[:300]}")


def _field(name: str) -> dict[str, Any]:
    """What is half typed outlasts a look at another page, and is cleared once the column is added."""
    turn = st.session_state.get(widget_key(_PLACE), 0)
    return {"key": widget_key(f"{_PLACE}/{turn}/{name}"), "persist_state": "session"}


def _of_kind(*kinds: str) -> list[str]:
    frame = whole_table().frame
    return [name for name in roles().predictors if kind_of(frame[name]) in kinds]


def _column(label: str, *kinds: str, besides: str | None = None) -> str:
    if not (names := _of_kind(*kinds)):
        raise FitlineError("The table has no column of the type that this needs.")
    avoided = (besides, defaults.usual_response())
    first = next(
        (name for name in names if roles().kinds[name] == kinds[0] and name not in avoided), names[0]
    )
    return str(
        st.selectbox(
            label, names, names.index(first), pickers.namer(), width=190, **_field(f"{label}/{kinds}")
        )
    )


def _formula(_: Any) -> Proposal | None:
    hint = 'Such as  weight / height^2  or  if(age >= 65, "old", "young")'
    text = st.text_input("Formula", placeholder=hint, help=FORMULA_HELP, **_field("formula"))
    return Proposal(text.strip().lstrip("= "), text) if text.strip() else None


def _ratio(_: Any) -> Proposal:
    top = _column("Of", "number")
    return menus.ratio(top, _column("Divided by", "number", besides=top))


def _across(function: str, _: Any) -> Proposal:
    return menus.across(function, st.multiselect("Of", _of_kind("number"), **_field("across")))


def _transformed(how: str, _: Any) -> Proposal:
    return menus.transformed(how, _column("Of", "number"))


def _bins(_: Any) -> Proposal:
    name = _column("Of", "number")
    ways = {
        "quantile_bins": "Equal counts (quantiles)",
        "equal_bins": "Equal widths",
        "cuts": "My own cut points",
    }
    way = st.selectbox("With", list(ways), format_func=ways.__getitem__, width=210, **_field("bins"))
    if way == "cuts":
        return menus.cut_at(
            name, st.text_input("Cut points", placeholder="18, 40, 65", width=170, **_field("cuts"))
        )
    return menus.binned(name, way, st.number_input("Bins", 2, 100, 4, width=130, **_field("count")))


def _recode(below: Any) -> Proposal:
    name = _column("Of", "category", "number")
    levels = cached(_levels, whole_table(), name)
    if len(levels) > _MOST_RECODED:
        raise FitlineError(f"{quoted(name)} has {len(levels):,} values. Try bins, or lump the rare levels.")
    edited = below.data_editor(
        pd.DataFrame({"old": levels, "new": levels}),
        key=_field(f"recode/{name}")["key"],
        disabled=["old"],
        column_config={"old": "Level", "new": "New value"},
        hide_index=True,
        placeholder="",
        width=460,
        height=min(212, 35 * len(levels) + 37),
    )
    names = dict(zip(levels, edited["new"].fillna(""), strict=True))
    return menus.recoded(name, names, numeric=kind_of(whole_table().frame[name]) == "number")


def _levels(table: Dataset, name: str) -> tuple[str, ...]:
    return words(value_of(table.frame[name])).levels


def _lump(_: Any) -> Proposal:
    name = _column("Of", "category", "number")
    return menus.lumped(
        name, st.number_input("With fewer rows than", 2, None, 10, width=170, **_field("least"))
    )


def _lag(function: str, _: Any) -> Proposal:
    name = _column("Of", "number", "date", *(("category",) if function == "lag" else ()))
    rows = st.number_input("Rows back", 1, None, 1, width=90, **_field("rows"))
    order = st.selectbox(
        "In the order of",
        _of_kind("number", "date"),
        None,
        placeholder="The file",
        width=160,
        **_field("order"),
    )
    groups = st.multiselect(
        "Within each", roles().predictors, placeholder="No groups", width=170, **_field("within")
    )
    return menus.lagged(function, name, rows, order, groups)


def _date_part(_: Any) -> Proposal:
    name = _column("Of", "date")
    parts = {"year": "Year", "quarter": "Quarter", "month": "Month", "weekday": "Weekday"}
    return menus.date_part(
        st.selectbox("Part", list(parts), format_func=parts.__getitem__, width=150, **_field("part")), name
    )


@dataclass(frozen=True)
class _Way:
    label: str
    ask: Callable[[Any], Proposal | None]  # draws its controls; it is given a place below their row


_WAYS = {
    "formula": _Way("By formula", _formula),
    "ratio": _Way("Ratio", _ratio),
    "sum": _Way("Sum of columns", partial(_across, "sum")),
    "mean": _Way("Mean of columns", partial(_across, "mean")),
    "center": _Way("Centre (subtract the mean)", partial(_transformed, "center")),
    "standardize": _Way("Standardise (z-score)", partial(_transformed, "standardize")),
    "log1p": _Way("log(x + 1)", partial(_transformed, "log1p")),
    "sqrt": _Way("Square root", partial(_transformed, "sqrt")),
    "reciprocal": _Way("Reciprocal (1 / x)", partial(_transformed, "reciprocal")),
    "bins": _Way("Bins", _bins),
    "recode": _Way("Recode or merge levels", _recode),
    "lump": _Way("Lump rare levels", _lump),
    "lag": _Way("Lag (an earlier value)", partial(_lag, "lag")),
    "diff": _Way("Difference (the change)", partial(_lag, "diff")),
    "date": _Way("Part of a date", _date_part),
}
