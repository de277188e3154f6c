"""The rows that a page works on."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.data.preparing.replay import prepared
from core.data.roles import Roles, roles_in
from core.data.selection import select
from core.data.simulation import Simulation, simulate
from core.work.document import Document
from core.work.tables import Selection, Table

from .cache import cached
from .session import document, session
from .simulation import simulation_in


def selection_in(work: Document, address: str) -> Selection:
    simulated = simulation_in(work, address)
    return work.selection if simulated is None else replace(work.selection, table=cached(_drawn, simulated))


def _drawn(simulated: Simulation) -> Table:
    return Table(simulate(simulated))


def selection() -> Selection:
    return selection_in(document(), session().page)


def table_of(chosen: Selection) -> Dataset:
    return cached(prepared, chosen.table.data, chosen.preparation)


def rows_of(chosen: Selection) -> Dataset:
    return cached(select, table_of(chosen), chosen.filters, chosen.excluded)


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
    return roles_in(table.frame)
