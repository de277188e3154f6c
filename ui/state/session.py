"""Everything that belongs to one browser tab. Nothing here is shared between users."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, TypeVarTuple

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.model.model import Model
from core.specs.spec import Spec
from core.work.project import Project, Steps

from ..charts.plot import Axis, Chart

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Place = tuple[int, ...]
Cache = OrderedDict[tuple[Hashable, tuple[Any, ...]], Any]
_MOST_CACHED = 96
_MOST_MODEL_ROWS, _FEWEST_MODELS = 6_000_000, 6
_thread = threading.local()


@dataclass(frozen=True)
class Fix:
    """An applied remedy, with what Undo puts back."""

    label: str
    origin: str  # the page that it was applied from
    page: str  # the page that shows the result
    spec: Spec
    excluded: tuple[int, ...]
    choices: dict[str, str]


@dataclass
class Workspace:
    """What the user has done with one source of data."""

    upload: Project | None = None  # its table and bytes; `steps` below are the current ones
    steps: Steps = field(default_factory=Steps)
    saved: Steps | None = None
    choices: dict[str, str] = field(default_factory=dict)  # "page.control" to its value, as a link spells it
    latest: Spec | None = None
    new_rows: tuple[bytes, str] | None = None  # a file to predict, and its name
    fixes: list[Fix] = field(default_factory=list)

    @property
    def has_unsaved_steps(self) -> bool:
        if self.upload is None:  # a link restores the rest of a sample's scene
            return bool(self.steps.models) and self.steps != self.saved
        return self.steps != (self.saved or Steps())


@dataclass
class Drawn:
    """What the current run has put on the page, for the toolbar to offer."""

    progress: DeltaGenerator | None = None
    spec: Spec | None = None
    charts: dict[str, Chart] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    sliders: Counter[str] = field(default_factory=Counter)
    hidden: bool = False  # inside a closed menu, controls only answer


@dataclass
class Region:
    """What the browser shows at each place in a live region: see live.py."""

    digests: dict[Place, str] = field(default_factory=dict)
    inputs: dict[Place, object] = field(default_factory=dict)  # what a control was drawn from
    left_over: set[Place] = field(default_factory=set)  # not yet drawn in this run


@dataclass
class Live:
    driver: str = ""
    regions: dict[str, Region] = field(default_factory=dict)
    current: Region = field(default_factory=Region)
    patching: bool = False


@dataclass
class Session:
    chosen: str | None = None  # None until the user chooses data: each page then shows its own example
    examples: dict[str, str] = field(default_factory=dict)  # pages that show a sample for now
    workspaces: dict[str, Workspace] = field(default_factory=dict)
    page: str = ""
    source: str = ""
    uploads: int = 0
    scrolls: int = 0  # raised to bring the tabs into view
    message: str = ""  # why the last upload was refused
    sidebar: Hashable = None  # what the sidebar was last drawn for
    drawn: Drawn = field(default_factory=Drawn)
    live: Live = field(default_factory=Live)
    links: dict[str, Any] = field(default_factory=dict)  # address to st.Page
    mounts: list[Callable[[], None]] = field(default_factory=list)
    axes: dict[tuple[str, ...], Axis] = field(default_factory=dict)
    cache: Cache = field(default_factory=OrderedDict)

    @property
    def workspace(self) -> Workspace:
        return self.workspace_of(self.source)

    def workspace_of(self, source: str) -> Workspace:
        if source not in self.workspaces:
            self.workspaces[source] = Workspace()
        return self.workspaces[source]

    def choose_data(self, source: str | None) -> None:
        self.chosen, self.message = source, ""
        self.examples.clear()
        self.axes.clear()

    def change_steps(self, **changes: Any) -> None:
        self.workspace.steps = replace(self.workspace.steps, **changes)
        if changes.keys() - {"models"}:
            self.cache.clear()  # each selection of rows is a copy of the table
        if self.chosen is None:  # working on an example is choosing it
            self.choose_data(self.source)

    def clear_choices(self, *scopes: str) -> None:
        choices = self.workspace.choices
        for key in [key for key in choices if key.partition(".")[0] in scopes]:
            del choices[key]
        self.axes.clear()


def session() -> Session:
    # A run asks hundreds of times, and st.session_state is slow.
    if getattr(_thread, "run", False) is not (run := get_script_run_ctx()):
        if "fitline" not in st.session_state:
            st.session_state["fitline"] = Session()
        _thread.run, _thread.session = run, st.session_state["fitline"]
    found: Session = _thread.session
    return found


def cached(function: Callable[[*Arguments], T], *arguments: *Arguments, **unkeyed: Any) -> T:
    """The result for these arguments, kept for this user only.

    Datasets and models are immutable and compare by identity, so no table is hashed and none goes stale.
    """
    cache, key = session().cache, (function, arguments)
    if key in cache:
        cache.move_to_end(key)
        found: T = cache[key]
        return found
    result = cache[key] = function(*arguments, **unkeyed)
    while len(cache) > _MOST_CACHED:
        cache.popitem(last=False)
    _forget_old_models(cache)
    return result


def _forget_old_models(cache: Cache) -> None:
    """A model holds about 70 bytes a row once its rows are asked for, and a drag makes one at every step."""
    recent: set[Model] = set()
    rows = 0
    for key, result in reversed(list(cache.items())):
        for model in (each for each in (result, *key[1]) if isinstance(each, Model) and each not in recent):
            rows += model.matrix.n
            if rows > _MOST_MODEL_ROWS and len(recent) >= _FEWEST_MODELS:
                del cache[key]
                break
            recent.add(model)
