"""The simulation that a page shows, as its sliders have it."""

from dataclasses import fields, replace
from typing import NamedTuple

from core.data.simulation import SIMULATIONS, Flaws, Simulation
from core.work.document import Document, Settings, as_number

from .session import document, session

_MOST_COEFFICIENT_SLIDERS = 4
FLAWS = tuple(field.name for field in fields(Flaws))
# A page's own settings that change its sample.
PAGE_SETTINGS = (*FLAWS, "flaw", "strength", "correlation")


class Dial(NamedTuple):
    """A slider of the simulation."""

    name: str
    label: str
    low: float
    high: float
    default: float
    step: float

    def value_in(self, settings: Settings) -> float:
        if (value := as_number(settings.get(self.name))) is None:
            return self.default
        within = min(max(value, self.low), self.high)
        return round(within) if isinstance(self.step, int) else float(within)


STRENGTH = Dial("strength", "How badly", 0, 1, 0.6, 0.01)


def flaw_dial(flaw: str, label: str = "") -> Dial:
    return Dial(flaw, label, 0, 1, 0, 0.01)


def correlation_dial(preset: Simulation) -> Dial:
    return Dial("correlation", "Correlation", 0, 0.995, preset.correlation, 0.005)


def shared_dials(preset: Simulation) -> list[Dial]:
    """Those that serve every page."""
    dials = [Dial("data.size", "Rows", 5, 1000, preset.size, 1)]
    if not preset.binary:
        dials.append(Dial("data.noise", "Noise σ", 0.1, 5 * preset.noise, preset.noise, 0.1))
    names = ["intercept", "x", "x²", "x³"]
    if not preset.polynomial:
        names[1:] = ["slope"] if len(preset.predictors) == 1 else preset.predictors
    for at, value in enumerate(preset.coefficients[:_MOST_COEFFICIENT_SLIDERS]):
        dials.append(Dial(f"data.b{at}", f"True {names[at]}", -10, 10, value, 0.1))
    return [*dials, Dial("data.seed", "Seed", 0, 200, preset.seed, 1)]


def preset() -> Simulation | None:
    return SIMULATIONS.get(document().sample or "")


def simulation() -> Simulation | None:
    return simulation_in(document(), session().page)


def simulation_in(work: Document, address: str) -> Simulation | None:
    start, own = SIMULATIONS.get(work.sample or ""), work.page(address).settings
    if start is None:
        return None
    values = {dial.name: dial.value_in(work.settings) for dial in shared_dials(start)}
    flaws = {flaw: flaw_dial(flaw).value_in(own) for flaw in FLAWS}
    if own.get("flaw") in FLAWS:
        flaws[own["flaw"]] = STRENGTH.value_in(own)
    return replace(
        start,
        size=int(values["data.size"]),
        noise=values.get("data.noise", start.noise),
        coefficients=tuple(values.get(f"data.b{at}", value) for at, value in enumerate(start.coefficients)),
        seed=int(values["data.seed"]),
        flaws=Flaws(**flaws),
        correlation=correlation_dial(start).value_in(own),
    )
