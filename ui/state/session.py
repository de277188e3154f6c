"""Everything that belongs to one browser tab. Nothing here is shared between users."""

import threading
from collections import Counter
from collections.abc import Callable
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
from ..runtime.pacing import Turns
from ..runtime.spot import Spot
from ..runtime.tab import per_tab
from .page import Page
from .results import Results


@dataclass
class Drawn:
    """What the current run has put on the page, for the toolbar and the address to offer."""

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
    stopped_parts: int = 0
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


class Interrupted(NamedTuple):
    """An action that was stopped before it changed anything."""

    words: str
    page: str
    work: Work | None
    again: Callable[[], object]


@dataclass
class Waiting:
    """See waiting.py."""

    spot: Spot | None = None
    shows_progress: bool = False
    is_drawing: bool = False  # a run has begun the page and not finished it
    is_paused: bool = False  # slow parts of the page wait to be asked for
    scene: tuple[object, ...] = ()  # what the page was last asked to show
    stops: int = 0  # raised to end the work on other threads
    interrupted: Interrupted | None = None


class Panel(NamedTuple):
    """How a tab's content was last drawn."""

    seconds: float
    sliders: tuple[str, ...]


@dataclass(eq=False)
class Session:
    desk: Desk = field(default_factory=Desk)
    page: str = ""
    shown: Work | None = None  # what the screen was drawn from, and so what a click acts on
    link: dict[str, object] = field(default_factory=dict)  # values for the controls of this run to take
    page_links: dict[str, str] = field(default_factory=dict)  # what each page last put in the address
    detours: list[Detour] = field(default_factory=list)
    undone_detours: list[Detour] = field(default_factory=list)
    refusal: Refusal | None = None
    refused_file: RefusedFile | None = None
    toast: str = ""
    destination: str = ""  # a page to turn to, since a callback cannot
    gesture: str | None = None  # the drag that this run answers: its control, a slash and an id
    last_gesture: str | None = None  # and the one that the run before it answered
    turns: Turns = field(default_factory=Turns)
    downloaded: Document | None = None  # as the browser last received it in a saved file
    # A click starts a second run while the first is still carrying out an action. It waits for this.
    acting: threading.RLock = field(default_factory=threading.RLock)
    waiting: Waiting = field(default_factory=Waiting)
    shelved: str | None = None  # the id of the chosen work, while only the store has it
    panels: dict[tuple[str, str], Panel] = field(default_factory=dict)  # by page and tab
    scrolls: int = 0  # raised to bring the tabs into view
    sidebar: object = None  # what the sidebar was last drawn for
    dials: object = None  # and the simulation's sliders in it
    presenting: bool = False
    drawn: Drawn = field(default_factory=Drawn)
    pages: dict[str, Page] = field(default_factory=dict)  # by address
    links: dict[str, Any] = field(default_factory=dict)  # address to st.Page
    # By slider: the ticket of the last move that was carried out, and what to say about it.
    answers: dict[str, tuple[Any, str]] = field(default_factory=dict)
    mounts: list[Callable[[], None]] = field(default_factory=list)
    axes: dict[tuple[str, ...], Axis] = field(default_factory=dict)
    cache: Results = field(default_factory=Results)

    @property
    def work(self) -> Work:
        assert self.shown is not None
        return self.shown

    @property
    def dragging(self) -> bool:
        return self.gesture is not None

    @property
    def dragged(self) -> str | None:
        """The name of the control."""
        return self.gesture and self.gesture.rpartition("/")[0]

    @property
    def continues_drag(self) -> bool:
        return self.dragging and self.gesture == self.last_gesture

    def show_on(self, address: str) -> None:
        """Have another page show the work that is on screen."""
        if self.work is self.desk.chosen:
            self.desk.lessons.pop(address, None)
        else:
            self.desk.lessons[address] = self.work

    def forget_results(self) -> None:
        self.cache = Results()

    def close(self) -> None:
        """The browser has gone, though it may come back."""
        self.waiting.stops += 1
        self.forget_results()

    def shelve(self) -> None:
        """Let go of the chosen work, and of everything that refers to its table."""
        if (work_id := self.desk.shelve()) is None:
            return
        self.shelved, self.drawn, self.waiting.interrupted = work_id, Drawn(), None
        self.shown = self.sidebar = self.downloaded = self.refused_file = None
        self.forget_results()


def session() -> Session:
    return per_tab("fitline", Session)


def document() -> Document:
    return session().work.document
