"""The methods and results paragraphs of a paper."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ..design.basis import Powers
from ..design.columns import EncodedTerm
from ..formatting import number, percent
from ..inference.steps import Steps, per_step
from ..messages import listed, quoted
from ..model.labels import column_label, term_label, with_labels
from ..model.model import Model
from ..specs.terms import Part, Season, Term, column_of, parts_of
from ..version import version
from .changes import changes
from .notes import by_model, model_notes, number_columns
from .statistics import coefficient_test, fit_statistics, joint_test

_MOST_TERMS, _MOST_COEFFICIENTS_OF_A_TERM = 15, 5
# None begins with a column's name, whose capitals must stay as they are.
_CLEAR = {
    "number": (
        "Higher {term} was associated with lower {outcome}, {test}.",
        "Higher {term} was associated with higher {outcome}, {test}.",
    ),
    "step": (
        "An increase of {step} in {term} was associated with lower {outcome}, {test}.",
        "An increase of {step} in {term} was associated with higher {outcome}, {test}.",
    ),
    "level": (
        "Compared with {baseline}, {level} was associated with lower {outcome}, {test}.",
        "Compared with {baseline}, {level} was associated with higher {outcome}, {test}.",
    ),
}
_UNCLEAR = {
    "number": "There was no significant association between {term} and {outcome}, {test}.",
    "step": "An increase of {step} in {term} was not significantly associated with {outcome}, {test}.",
    "level": "Compared with {baseline}, {level} did not differ significantly in {outcome}, {test}.",
}
_CODINGS = {
    "dummy": "as categories",
    "one_hot": "as categories, each with an indicator",
    "integer": "as categories numbered in order",
    "binary": "as one category against the rest",
}
_UNTESTED = "For {term}, {test}."
_CONDITIONAL = "For {term}, where {conditions}, {test}."
_WITHOUT_INTERACTIONS = "For {term}, with its interactions at zero, {test}."


def methods_paragraph(
    models: Mapping[str, Model], level: float = 0.95, notes: Mapping[str, Sequence[str]] | None = None
) -> str:
    """`notes` adds to what is said of each model, such as the filters behind its rows."""
    said = {
        name: [*(notes or {}).get(name, ()), *_rows(model), *model_notes(model, models.values())]
        for name, model in models.items()
    }
    numbers = number_columns(models.values())
    sentences = [_fitted(model, name if len(models) > 1 else None, numbers) for name, model in models.items()]
    sentences += by_model(said)
    if any(model.has_tests for model in models.values()):
        sentences.append(
            f"Tests are two-sided, and confidence intervals (CI) are at the {percent(level)} level."
        )
    return " ".join([*sentences, f"The analysis was made with Fitline {version()}."])


def _fitted(model: Model, name: str | None, numbers: Collection[str]) -> str:
    kind, response = model.family.words.model, term_label(model.codebook, model.spec.response)
    terms = listed((_in_prose(model, term, numbers) for term in model.spec.terms), 30) or "a constant alone"
    if not model.spec.intercept:
        terms += ", without an intercept"
    if name is None:
        return f"We fitted a {kind} of {response} on {terms}."
    return f"The model {quoted(name)} is a {kind} of {response} on {terms}."


def _in_prose(model: Model, term: Term, numbers: Collection[str]) -> str:
    label = " × ".join(
        term_label(model.codebook, part) + _counted(model, part, numbers) for part in parts_of(term)
    )
    if isinstance(term, Season):
        season = "seasonal waves" if term.by == "day_of_year" else f"a seasonal effect for each {term.by}"
        return (
            season if term.column in model.spec.terms else f"{season} in {model.codebook.label(term.column)}"
        )
    return f"a trend in {label}" if isinstance(term, str) and model.is_date(term) else label


def _counted(model: Model, part: Part, numbers: Collection[str]) -> str:
    """Said of categories that a reader might take for numbers, or that are coded unusually."""
    if (name := column_of(part)) not in model.levels:
        return ""
    coding = model.spec.codings.get(name, "dummy")
    are_digits = all(re.fullmatch(r"-?[\d.]+", level) for level in model.levels[name])
    return f" ({_CODINGS[coding]})" if coding != "dummy" or name in numbers or are_digits else ""


def _rows(model: Model) -> list[str]:
    """Where rows were left out, the model's own note says how many and why."""
    return [] if model.row_notes else [f"All {model.n:,} rows were complete and were used."]


def results_paragraphs(
    models: Mapping[str, Model], level: float = 0.95, steps: Steps | None = None
) -> list[str]:
    """One for each model. A result is called significant where its interval leaves out no effect."""
    gains, paragraphs = changes(models), []
    for name, model in models.items():
        sentences = [_overall(model, f"The model {quoted(name)}" if len(models) > 1 else "The model")]
        if change := gains.get(name):
            sentences.append(change.sentence(model))
        rows = list(per_step(model, steps or {}, level).itertuples())
        for at, term in enumerate(model.design.terms[:_MOST_TERMS]):
            sentences += _term(model, at, [rows[column] for column in term.span], level)
        if len(model.design.terms) > _MOST_TERMS:
            sentences.append("The table gives the other terms.")
        paragraphs.append(" ".join(sentences))
    return paragraphs


def _overall(model: Model, subject: str) -> str:
    summary, statistics, cases = model.summary, fit_statistics(model), number(model.summary.n, 6)
    if model.has_sums_of_squares and summary.centred and 0 < summary.r_squared < 0.9995:
        explained, response = percent(summary.r_squared), term_label(model.codebook, model.spec.response)
        return f"{subject} explained {explained} of the variance in {response} (N = {cases}), {statistics}."
    if statistics:
        return f"{subject} was fitted to {cases} observations, {statistics}."
    return f"{subject} was fitted to {cases} observations."


def _term(model: Model, at: int, rows: list[Any], level: float) -> Iterator[str]:
    term = model.design.terms[at]
    if model.has_tests and (len(rows) > 1 or len(term.variables) > 1):
        yield from _whole_term(model, at, level)
    if len(rows) > _MOST_COEFFICIENTS_OF_A_TERM:
        yield f"The table gives the {len(rows):,} coefficients of {term_label(model.codebook, term.term)}."
        return
    for column, row in zip(term.span, rows, strict=True):
        if math.isnan(row.estimate):
            yield f"The coefficient of {row.label} could not be estimated."
        else:
            yield _coefficient(model, term, column, row, level)


def _whole_term(model: Model, at: int, level: float) -> Iterator[str]:
    found = with_labels(model, model.anova).iloc[at]
    if test := joint_test(model, found["statistic"], found["df"], found["p_value"], found.get("df_error")):
        if found["p_value"] < 1 - level:
            yield f"The term {found['term']} was significant, {test}."
        else:
            yield f"The term {found['term']} was not significant, {test}."


def _coefficient(model: Model, term: EncodedTerm, at: int, row: Any, level: float) -> str:
    """A direction is told only for a coefficient that is the whole of an effect."""
    values = {"term": row.label, "outcome": _outcome(model), "test": coefficient_test(model, row, level)}
    own = set(map(column_of, term.variables))
    sharing = [each for each in model.design.terms if own & set(map(column_of, each.variables))]
    if outer := [each for each in sharing if term.variables < each.variables]:
        conditions = _conditions(term, outer)
        return (_CONDITIONAL if conditions else _WITHOUT_INTERACTIONS).format(**values, conditions=conditions)
    if len(sharing) > 1 or len(term.variables) > 1 or math.isnan(row.p_value):
        return _UNTESTED.format(**values)
    kind = "number"
    if term.factors:
        (coding,) = term.factors
        if coding.ties_levels or coding.has_spare or not coding.compares:
            return _UNTESTED.format(**values)
        kind, own_level = "level", model.design.columns[at].codes[0].levels[0]
        values |= {
            "baseline": coding.levels[0],
            "level": f"{model.codebook.label(coding.column)} = {own_level}",
        }
    elif not term.is_one_number:
        return _UNTESTED.format(**values)
    elif row.per:
        kind, name = "step", column_label(model.codebook, model.design.columns[at])
        values |= {"term": name, "step": row.per if row.per[0].isdigit() else f"one {row.per}"}
    elif row.term in model.inputs.yes_or_no:
        kind = "level"
        values |= {"baseline": f"{row.label} = 0", "level": f"{row.label} = 1"}
    template = _CLEAR[kind][int(row.estimate > 0)] if row.p_value < 1 - level else _UNCLEAR[kind]
    return template.format(**values)


def _conditions(term: EncodedTerm, outer: list[EncodedTerm]) -> str:
    """Where the term's interactions vanish. Empty unless that is at zero and at each baseline."""
    conditions = {}
    for each in outer:
        for basis in (basis for basis in each.bases if basis.variable not in term.variables):
            if not isinstance(basis, Powers):
                return ""
            conditions[basis.variable] = "0"
        for coding in (coding for coding in each.factors if coding.column not in term.variables):
            if coding.has_spare or not coding.compares:
                return ""
            conditions[coding.column] = coding.levels[0]
    return listed(f"{name} = {value}" for name, value in conditions.items())


def _outcome(model: Model) -> str:
    label = model.codebook.label(model.response)
    return f"odds of {label} = {model.event}" if model.has_classes else label
