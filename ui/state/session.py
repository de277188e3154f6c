"""Everything that belongs to one browser tab. Nothing here is shared between users."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd
from streamlit.delta_generator import DeltaGenerator

from core.data.questions import LayoutError
from core.data.reading.options import ReadOptions
from core.model.model import Model
from core.reporting.table import Table
from core.specs.spec import Spec
from core.work.autosave import Work
from core.work.desk import Desk
from core.work.document import Document
from core.work.tables import File

from ..charts.plot import Axis, Chart
from ..runtime.tab import per_tab

Cache = OrderedDict[tuple[Hashable, tuple[Any, ...]], Any]


@dataclass
class Drawn:
    """What the current run has put on the page, for the toolbar and the address to offer."""

    progress: DeltaGenerator | None = None
    spec: Spec | None = None
    spec_controls: set[str] = field(default_factory=set)
    link: dict[str, object] = field(default_factory=dict)  # the values of those that are off their defaults
    charts: dict[str, Chart] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame | Table] = field(default_factory=dict)
    # By a chart's title: whether its points are adjusted, and the chart with either kind.
    adjustable: dict[str, tuple[bool, Callable[[bool], Chart]]] = field(default_factory=dict)
    shows_kept_models: bool = False  # whose rows are their own, and not the current ones
    verdict: tuple[DeltaGenerator, Model] | None = None  # where the checks' verdict goes, and on which model
    awaits_main_chart: bool = False
    picker_rows: int = 0
    tabs: tuple[str, ...] = ()
    sliders: Counter[str] = field(default_factory=Counter)
    hidden: bool = False  # inside a closed menu, controls only answer


class Refusal(NamedTuple):
    """Why the user's last action was not carried out. It lasts until their next step or page."""

    place: str  # the id of the part of the screen where they acted
    text: str


@dataclass(frozen=True, eq=False)
class RefusedFile:
    """Kept while its message shows, so that it can be read another way without a second upload."""

    file: File
    place: str
    carried: bool
    options: ReadOptions
    error: LayoutError


class Detour(NamedTuple):
    """A prompt has turned a page from one piece of work to another, which Undo and Redo can turn back."""

    label: str
    page: str
    before: Work | None  # None: the user's own data
    after: Work


@dataclass
class Session:
    desk: Desk = field(default_factory=Desk)
    page: str = ""
    shown: Work | None = None  # what the screen was drawn from, and so what a click acts on
    link: dict[str, object] = field(default_factory=dict)  # values for the controls of this run to take
    detours: list[Detour] = field(default_factory=list)
    undone_detours: list[Detour] = field(default_factory=list)
    refusal: Refusal | None = None
    refused_file: RefusedFile | None = None
    toast: str = ""
    destination: str = ""  # a page to turn to, since a callback cannot
    dragging: bool = False  # this run answers a slider
    downloaded: Document | None = None  # as the browser last received it in a saved file
    # A click starts a second run while the first is still reading a file. It waits for this.
    reading: threading.RLock = field(default_factory=threading.RLock)
    scrolls: int = 0  # raised to bring the tabs into view
    sidebar: object = None  # what the sidebar was last drawn for
    dials: object = None  # and the simulation's sliders in it
    presenting: bool = False
    drawn: Drawn = field(default_factory=Drawn)
    links: dict[str, Any] = field(default_factory=dict)  # address to st.Page
    # By slider: the ticket of the last move that was carried out, and what to say about it.
    answers: dict[str, tuple[Any, str]] = field(default_factory=dict)
    mounts: list[Callable[[], None]] = field(default_factory=list)
    axes: dict[tuple[str, ...], Axis] = field(default_factory=dict)
    cache: Cache = field(default_factory=OrderedDict)

    @property
    def work(self) -> Work:
        assert self.shown is not None
        return self.shown

    def show_on(self, address: str) -> None:
        """Have another page show the work that is on screen."""
        if self.work is self.desk.chosen:
            self.desk.lessons.pop(address, None)
        else:
            self.desk.lessons[address] = self.work

    def forget_results(self) -> None:
        self.cache = OrderedDict()


def session() -> Session:
    return per_tab("fitline", Session)


def document() -> Document:
    return session().work.document
