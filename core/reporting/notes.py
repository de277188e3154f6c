"""What must be said below a table of a model."""

from collections.abc import Mapping, Sequence

from ..messages import listed
from ..model.model import Model
from ..wording.method import describe_method


def model_notes(model: Model) -> list[str]:
    """Its kind of errors, its baselines, the rows left out, and why any figure is missing."""
    return [*describe_method(model, with_defaults=True), *baselines(model), *map(str, model.notes)]


def baselines(model: Model) -> list[str]:
    compared = (each.column for term in model.design.terms for each in term.factors if each.compares)
    levels = [f"{name} = {model.levels[name][0]}" for name in dict.fromkeys(compared)]
    if not levels:
        return []
    if len(levels) == 1:
        return [f"The reference category is {levels[0]}."]
    return [f"The reference categories are {listed(levels, 20)}."]


def by_model(sentences: Mapping[str, Sequence[str]]) -> list[str]:
    """Each sentence once: first those of every model, then the others after their models' names."""
    holders: dict[str, list[str]] = {}
    for name, own in sentences.items():
        for sentence in dict.fromkeys(own):
            holders.setdefault(sentence, []).append(name)
    groups: dict[tuple[str, ...], list[str]] = {tuple(sentences): []}
    for sentence, names in holders.items():
        groups.setdefault(tuple(names), []).append(sentence)
    shared = groups.pop(tuple(sentences))
    return [*shared, *(f"{listed(names, len(names))}: {' '.join(own)}" for names, own in groups.items())]
