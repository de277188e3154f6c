"""What a page says about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from core.specs.spec import Spec


@dataclass(frozen=True)
class Prompt:
    """A "try this": one click sets the scene, and the hint says what to do in it."""

    label: str
    hint: str
    source: str
    choices: Mapping[str, object] = field(default_factory=dict)
    below: bool = False  # its lesson is in a tab, so the page scrolls there


@dataclass(frozen=True)
class Page:
    address: str
    title: str
    blurb: str
    render: Callable[[], None]
    example: str  # the data that it shows until the user chooses some
    prompts: tuple[Prompt, ...] = ()
    short_title: str = ""
    known_as: str = ""  # beside its name in the navigation
    # Whether its own controls lead from the first model to the second. If not, a remedy opens another page.
    can_change: Callable[[Spec, Spec], bool] = lambda _shown, _wanted: False
