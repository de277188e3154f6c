"""What must be said below a table of a model."""

from collections.abc import Iterable, Mapping, Sequence

from ..messages import listed
from ..model.model import Model
from ..specs.terms import column_of
from ..wording.method import describe_errors, describe_method


def model_notes(model: Model, others: Iterable[Model] = ()) -> list[str]:
    """Its kind of errors, its baselines, the rows left out, and why any figure is missing.

    Where the `others` beside it agree on their categories and baselines, all get the same sentence on those.
    """
    models = (*others, model)
    together = dict.fromkeys(pair for each in models for pair in _baselines(each))
    columns = dict(together.keys())
    agree = len(columns) == len(together) and not columns.keys() & number_columns(models)
    pairs = together if agree else _baselines(model)
    levels = [f"{model.codebook.label(name)} = {level}" for name, level in pairs]
    sentence = "The reference category is {}." if len(levels) == 1 else "The reference categories are {}."
    errors = [describe_errors(model)] if model.has_tests else []
    references = [sentence.format(listed(levels, 20))] if levels else []
    return [*dict.fromkeys([*describe_method(model), *errors]), *references, *map(str, model.notes)]


def number_columns(models: Iterable[Model]) -> set[str]:
    """Those that count as numbers in any of these models."""
    return {column_of(variable) for model in models for variable in model.design.numbers}


def _baselines(model: Model) -> dict[tuple[str, str], None]:
    codings = (each for term in model.design.terms for each in term.factors)
    return dict.fromkeys(
        (each.column, each.levels[0]) for each in codings if each.compares and not each.has_spare
    )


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
