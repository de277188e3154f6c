"""The regression table and its controls. They belong to the data, so the report has the same table."""

import json
from collections.abc import Sequence

from core.characters import distinct
from core.inference.steps import level_terms
from core.model.model import Model
from core.reporting.cells import MOST_DECIMALS
from core.reporting.matching import Matching
from core.reporting.regression import USUAL_STARS, regression_table
from core.reporting.table import Table
from core.work.document import Kept, as_number

from ..render import show
from ..render.report import Reported
from ..state import models
from ..state.cache import cached
from ..state.session import document
from ..widgets import pickers
from ..widgets.arranging import Arrangement, arranged
from ..widgets.controls import ALL, choose, choose_many, hidden, menu, segments, switch
from .downloading import table_buttons
from .model import calibration
from .model.ratios import steps_in_force
from .model.separately import dividers

_STYLES = {"economics": "Side by side", "apa": "APA"}
_STARS = {"none": (), "usual": USUAL_STARS, "economics": (0.1, 0.05, 0.01)}
_MANY_LEVELS = 5
_MODELS = "data.table_models", "Models"


def offered_on_compare() -> tuple[dict[str, Kept], list[str]]:
    """By id, and the ids that the page starts on."""
    offered, start = models.on_offer()
    usual = [model_id for model_id, model in offered.items() if model in document().kept or model_id == start]
    rivals = {} if document().kept else models.rivals_of(offered[start])
    return rivals | offered, [*rivals, *usual]


def chosen_on_compare() -> dict[str, Kept]:
    """By id, in the table's order. Empty until the user has made a choice there."""
    saved = document().page("compare").settings.get("models")
    if saved is None:
        return {}
    offered, _ = offered_on_compare()
    ids = offered if saved == ALL else saved if isinstance(saved, list) else ()
    return {each: offered[each] for each in map(str, ids) if each in offered}


def reported(chosen: Sequence[Kept]) -> tuple[Reported, ...]:
    """In the user's order and under the user's names, without those hidden from the table unless all are."""
    with hidden():
        arrangement = arranged(*_MODELS, [])
    by_name = dict(zip(distinct(model.name for model in chosen), chosen, strict=True))
    shown = arrangement.shown(list(by_name)) or list(by_name)
    names = distinct(arrangement.names.get(name, name) for name in shown)
    return tuple(as_reported(by_name[own], name) for own, name in zip(shown, names, strict=True))


def as_reported(kept: Kept, name: str) -> Reported:
    _, data, model = models.entry_of(kept)
    forecast = json.dumps(dict(kept.settings)) if kept.page == "forecast" else None
    return Reported(
        name,
        data,
        model,
        kept.selection,
        models.row_label(kept),
        forecast,
        separately=_divider(kept, model),
        is_calibration=kept.page == "simple"
        and (kept.settings.get("calibration") is True or calibration.has_options(kept.spec)),
        measured=as_number(kept.settings.get("measured")),
    )


def _divider(kept: Kept, model: Model) -> str | None:
    """The column that was chosen under By group, or the one on show if that tab was left open."""
    chosen, is_open = kept.settings.get("separately"), kept.settings.get("tab") == "by_group"
    if chosen is None and not is_open:
        return None
    offered = [name for name in dividers(model) if name in model.table]
    return str(chosen) if chosen in offered else offered[0] if offered and is_open else None


def panel(chosen: Sequence[Kept]) -> None:
    with pickers.row():
        table = controlled_table(chosen)
        table_buttons(table, "regression")
    show.results(table, tall=True)


def controlled_table(chosen: Sequence[Kept]) -> Table:
    """Draws the controls, unless they are hidden."""
    entries = reported(chosen)
    fitted = [entry.model for entry in entries]
    style = segments("data.table_style", "Style", _STYLES)
    crude = any(len(model.spec.predictors) > 1 for model in fitted) and switch(
        "data.table_crude", "Crude beside adjusted", help="Adds each predictor's estimate when fitted alone."
    )
    with menu("table_figures", "Figures", "tune"):
        has_ratios = any(model.words.ratio for model in fitted)
        ratios = has_ratios and switch("data.table_ratios", "Odds or rate ratios", True)
        intervals = style == "economics" and switch("data.table_intervals", "Intervals in brackets", ratios)
        level = pickers.confidence_level()
        stars = choose("data.table_stars", "Stars for p below", list(_STARS), "usual", shown=_limits)
        decimals = choose(
            "data.table_decimals", "Decimals", range(MOST_DECIMALS + 1), 2 if style == "apa" else 3
        )
    with menu("table_names", "Names and order", "edit") as is_open:
        if is_open:
            show.caption("Tick what to show. Type over a name to change it.")
        arranged(*_MODELS, distinct(model.name for model in chosen))
        terms, arrangement = _terms(fitted)
    steps = steps_in_force([model for model in fitted if model.words.ratio]) if ratios else {}
    options = {
        "style": style,
        "crude": crude,
        "ratios": ratios,
        "intervals": intervals,
        "level": level,
        "stars": _STARS[stars],
        "decimals": decimals,
        "terms": arrangement.shown(terms),
        "labels": arrangement.names,
        "steps": steps,
    }
    return cached(_table, entries, repr(options), **options)


def _limits(stars: str) -> str:
    return ", ".join(map(str, _STARS[stars])) or "No stars"


def _terms(fitted: list[Model]) -> tuple[list[str], Arrangement]:
    long = [name for model in fitted for name, levels in model.levels.items() if len(levels) > _MANY_LEVELS]
    left_out = choose_many("data.table_fixed", "Hide all levels of", list(dict.fromkeys(long)))
    matching = Matching(fitted)
    of_levels = {matching.rows[model][term] for model in fitted for term in level_terms(model, left_out)}
    terms = [term for term in matching.terms if term not in of_levels]
    return terms, arranged("data.table_terms", "Terms", terms, matching.aliases)


def _table(entries: tuple[Reported, ...], _key: str, **options: object) -> Table:
    notes = {entry.name: entry.selection.in_brief() for entry in entries}
    return regression_table({entry.name: entry.model for entry in entries}, notes=notes, **options)  # type: ignore[arg-type]
