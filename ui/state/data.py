"""The rows that a page works on."""

from dataclasses import replace

from core.data.dataset import Dataset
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


def rows_of(chosen: Selection) -> Dataset:
    return cached(select, chosen.table.data, chosen.filters, chosen.excluded)


def whole_table() -> Dataset:
    """Before filters and exclusions."""
    return selection().table.data


def current_data() -> Dataset:
    return rows_of(selection())


def roles() -> Roles:
    """Judged on the whole table, so that defaults stay put while rows are filtered or redrawn."""
    return roles_of(document().table.data)


def roles_of(table: Dataset) -> Roles:
    return cached(_roles, table)


def _roles(table: Dataset) -> Roles:
    return roles_in(table.frame)
