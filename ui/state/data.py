"""The rows that a page works on."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.data.moving import MOVED, move_from_json, with_move
from core.data.preparing.replay import prepared
from core.data.roles import Roles, roles_in
from core.data.selection import select
from core.data.simulation import Simulation, simulate
from core.work.document import Document
from core.work.tables import Selection, Table

from .cache import cached, cached_briefly
from .session import document, session
from .simulation import simulation_in

DRAG_MODE = "drag_a_point"  # a page's moved point counts only in this mode


def selection_in(work: Document, address: str) -> Selection:
    simulated, settings = simulation_in(work, address), work.page(address).settings
    chosen = work.selection if simulated is None else replace(work.selection, table=cached(_drawn, simulated))
    move = move_from_json(settings.get(MOVED)) if settings.get("mode") == DRAG_MODE else None
    if move is not None and move.values and move.is_possible_in(table_of(chosen).frame):
        return replace(chosen, move=move)
    return chosen


def _drawn(simulated: Simulation) -> Table:
    return Table(simulate(simulated))


def selection() -> Selection:
    return selection_in(document(), session().page)


def table_of(chosen: Selection) -> Dataset:
    return cached(prepared, chosen.table.data, chosen.preparation)


def rows_of(chosen: Selection) -> Dataset:
    rows = cached(select, table_of(chosen), chosen.filters, chosen.excluded)
    return rows if chosen.move is None else cached_briefly(with_move, rows, chosen.move)


def whole_table() -> Dataset:
    """As prepared, but before filters and exclusions."""
    return table_of(selection())


def current_data() -> Dataset:
    return rows_of(selection())


def roles() -> Roles:
    """Judged on the whole table, so that defaults stay put while rows are filtered or redrawn."""
    return roles_of(table_of(document().selection))


def roles_of(table: Dataset) -> Roles:
    return cached(_roles, table)


def _roles(table: Dataset) -> Roles:
    return roles_in(table.frame, table.case_weight)
