"""Where the data on a page comes from: an upload, a sample or a simulation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.data.dataset import Dataset
from core.data.questions import LayoutError
from core.data.reading.options import ReadOptions
from core.data.roles import Roles, roles_in
from core.data.samples import SAMPLES, load_sample
from core.data.selection import select
from core.data.simulation import SIMULATIONS, Flaws, Simulation, simulate
from core.messages import FitlineError
from core.work.archive import is_saved_work, load
from core.work.project import Project, Steps, carry_over, import_file

from ..widgets.controls import hidden
from ..widgets.slider import slider, whole_slider
from .session import Workspace, cached, session

BUNDLED = {name: sample.title for name, sample in SAMPLES.items()}
BUNDLED |= {name: f"Simulation: {simulation.title}" for name, simulation in SIMULATIONS.items()}
_MOST_COEFFICIENT_SLIDERS = 4
_REFUSED = "refused-file"


@dataclass(frozen=True)
class RefusedFile:
    """Kept while its message shows, so that it can be read another way without a second upload."""

    data: bytes
    name: str
    with_steps: bool
    options: ReadOptions
    error: LayoutError


def titles() -> dict[str, str]:
    spaces = reversed(session().workspaces.items())
    return {source: space.upload.table.name for source, space in spaces if space.upload} | BUNDLED


def simulation_controls() -> Simulation | None:
    """The page's simulation, if it shows one."""
    preset = SIMULATIONS.get(session().source)
    if preset is None:
        return None
    size = slider("data.size", "Rows", 5, 1000, preset.size, step=1)
    noise = preset.noise
    if not preset.binary:
        noise = slider("data.noise", "Noise σ", 0.1, 5 * noise, noise, step=0.1)
    names = ["intercept", *(f"x{'' if power == 1 else '²³'[power - 2]}" for power in range(1, 4))]
    if not preset.polynomial:
        names[1:] = ["slope"] if len(preset.predictors) == 1 else preset.predictors
    coefficients = [
        slider(f"data.b{at}", f"True {names[at]}", -10, 10, value, step=0.1)
        if at < _MOST_COEFFICIENT_SLIDERS
        else value
        for at, value in enumerate(preset.coefficients)
    ]
    seed = whole_slider("data.seed", "Seed", 0, 200, preset.seed, help="Each seed draws another sample.")
    return replace(preset, size=int(size), noise=noise, coefficients=tuple(coefficients), seed=seed)


def simulation(flaws: Flaws | None = None, correlation: float | None = None) -> Simulation | None:
    """As the sidebar has it, with what the page adds."""
    with hidden():
        found = simulation_controls()
    if found is None:
        return None
    return replace(
        found, flaws=flaws or Flaws(), correlation=found.correlation if correlation is None else correlation
    )


def whole_table(simulated: Simulation | None = None) -> Dataset:
    """Before filters and exclusions."""
    state = session()
    if state.workspace.upload is not None:
        return state.workspace.upload.table
    simulated = simulated or simulation()
    return load_sample(state.source) if simulated is None else cached(simulate, simulated)


def current_data(simulated: Simulation | None = None) -> Dataset:
    steps = session().workspace.steps
    return cached(select, whole_table(simulated), steps.filters, steps.excluded)


def roles() -> Roles:
    """Judged on the whole table, so that defaults stay put while rows are filtered or redrawn."""
    preset = SIMULATIONS.get(session().source)
    return cached(_roles, whole_table(preset))


def _roles(table: Dataset) -> Roles:
    return roles_in(table.frame)


def adopt(project: Project, *, saved: bool = False) -> None:
    """Make a project the user's data. Earlier uploads stay on offer only while they hold unsaved work."""
    state = session()
    state.workspaces = {
        source: space
        for source, space in state.workspaces.items()
        if not space.upload or space.has_unsaved_steps
    }
    taken, name, copy = set(titles().values()), project.table.name, 1
    while project.table.name in taken:
        copy += 1
        project = replace(project, table=replace(project.table, name=f"{name} ({copy})"))
    state.uploads += 1
    source = f"upload{state.uploads}"
    state.workspaces[source] = Workspace(project, project.steps, project.steps if saved else None)
    state.cache.clear()
    state.choose_data(source)


def open_bytes(data: bytes, name: str, with_steps: bool = False, options: ReadOptions | None = None) -> bool:
    """A refusal leaves everything as it was."""
    forget_refused()
    steps = session().workspace.steps if with_steps else Steps()
    steps = replace(steps, options=options or steps.options)
    try:
        if with_steps:
            adopt(carry_over(steps, data, name))
        elif is_saved_work(data, name):
            adopt(load(data), saved=True)
        else:
            adopt(import_file(data, name, steps))
    except FitlineError as error:
        session().message = f"{name}: {error}"
        if isinstance(error, LayoutError):
            error.__traceback__ = error.__context__ = None  # they hold all the cells
            st.session_state[_REFUSED] = RefusedFile(data, name, with_steps, steps.options, error)
        return False
    return True


def refused_file() -> RefusedFile | None:
    if not session().message:  # other data was chosen since
        forget_refused()
    refused: RefusedFile | None = st.session_state.get(_REFUSED)
    return refused


def open_refused(changes: Mapping[str, Any]) -> None:
    if refused := refused_file():
        open_bytes(refused.data, refused.name, refused.with_steps, replace(refused.options, **changes))


def forget_refused() -> None:
    session().message = ""
    st.session_state.pop(_REFUSED, None)


def take_upload(label: str, key: str, *, show_label: bool = True) -> tuple[bytes, str] | None:
    """A file's bytes and name, once. The widget is then emptied, and the server's own copy dropped."""
    turn = f"{key}-turn"
    file = st.file_uploader(
        label,
        key=f"{key}-{st.session_state.get(turn, 0)}",
        label_visibility="visible" if show_label else "collapsed",
    )
    if file is None:
        return None
    st.session_state[turn] = st.session_state.get(turn, 0) + 1
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return file.getvalue(), file.name
