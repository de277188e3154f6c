"""One model's further tables, each with the notes that it needs."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.calendar import DAYS_IN
from ..formatting import cell_value, day, number
from ..inference import pairwise
from ..inference.grid import Grid
from ..inference.marginal import marginal_effects, tied_sentence
from ..inference.means import adjusted_means
from ..inference.slopes import Moderation
from ..inference.steps import Steps, per_step
from ..messages import listed, quoted
from ..model.dates import slope_units, step_size
from ..model.labels import with_labels
from ..model.model import Model
from ..wording.equation import modelled
from ..wording.method import describe_errors
from ..wording.phrases import Phrases
from .cells import degrees
from .frames import FOR_PAPER, headed, limit_headings, tabulated
from .statistics import as_f, statistic_symbol
from .table import Table

_ENDS = ["estimate", "conf_low", "conf_high"]
_MOST_LEVELS_COMPARED = 8


def _headed(frame: pd.DataFrame, headings: Mapping[str, str], against: Sequence[float] = ()) -> pd.DataFrame:
    """Only where each row has degrees of freedom of its own is there a column for them."""
    shown = headed(frame, {name: text for name, text in headings.items() if name in frame}, against)
    shown.attrs[FOR_PAPER] = True
    return shown


def estimate_headings(model: Model, level: float) -> dict[str, str]:
    headings = {"term": "Term", "estimate": "Estimate", "std_error": "Std. error"}
    return (
        headings | {"statistic": statistic_symbol(model), "df": "df", "p_value": "p"} | limit_headings(level)
    )


def anova_frame(model: Model) -> pd.DataFrame:
    """Under the headings that people read. With sums of squares, the residual's is the last row."""
    table, headings = with_labels(model, model.anova), {"term": "Term"}
    statistic = "χ²"
    if model.has_t_tests:
        table = table.assign(statistic=as_f(model, table["statistic"].to_numpy(), table["df"].to_numpy()))
        statistic = f"F(df, {degrees(model.covariance.df)})"
    tests = {"df": "df", "statistic": statistic, "p_value": "p"}
    if "df_error" in table:
        tests = {"df": "df", "df_error": "Error df", "statistic": "F", "p_value": "p"}
    # Only least squares parts the variation into sums that mean something.
    if not (model.has_sums_of_squares and model.method.maximises_likelihood):
        return _headed(table, headings | tests)
    rss = model.summary.rss
    residual = pd.DataFrame({"term": ["Residual"], "df": [model.df_residual], "sum_sq": [rss]})
    table = pd.concat([table.assign(eta=table["sum_sq"] / (table["sum_sq"] + rss)), residual])
    table["mean_sq"] = table["sum_sq"] / table["df"].where(table["df"] > 0)
    headings |= {"sum_sq": "Sum of squares", "df": "df", "mean_sq": "Mean square"}
    return _headed(table, headings | tests | {"eta": "Partial η²"})


def anova_notes(model: Model) -> list[str]:
    notes = [
        "Type II: each whole term is tested after all others that do not contain it, so no baseline matters."
    ]
    if model.covariance.root is not None:
        notes.append("These are Wald tests.")
    elif not model.has_sums_of_squares:
        notes.append("These are likelihood-ratio tests.")
    return [*notes, describe_errors(model)]


def anova_table(model: Model) -> Table:
    title = "Analysis of variance" if model.has_sums_of_squares else "Tests of whole terms"
    return tabulated(title, anova_frame(model), anova_notes(model))


def compared_factors(model: Model) -> list[str]:
    """Those with few enough levels for a table of all their pairs, and free to move alone."""
    few = [name for name, levels in model.levels.items() if 1 < len(levels) <= _MOST_LEVELS_COMPARED]
    return [name for name in few if name not in Grid(model).followers]


def means_table(model: Model, factor: str, level: float = 0.95) -> Table:
    means = adjusted_means(model, factor, level, "response")
    name = model.family.words.estimate.format(response=model.response, event=model.event)
    name = name if model.family.multiplies else "Adjusted mean"
    headings = {"level": factor, "estimate": name, "std_error": "Std. error"} | limit_headings(level)
    notes = [*held_at(model, [factor]), describe_errors(model)]
    return tabulated(f"Adjusted means of {model.response} by {factor}", _headed(means, headings), notes)


def pairs_table(model: Model, factor: str, level: float = 0.95) -> Table:
    """Where effects multiply, the differences are shown as ratios."""
    pairs, headings = pairwise(model, factor, level), estimate_headings(model, level)
    notes = [
        f"The p-values and intervals allow for all {pairs.attrs['pairs']:,} comparisons, by Tukey's method."
    ]
    headings |= {"term": factor, "estimate": "Difference"}
    if model.family.multiplies:
        pairs = _as_ratios(pairs).assign(term=pairs["level"] + " / " + pairs["versus"])
        headings["estimate"] = model.family.words.ratio or "Ratio"
        del headings["std_error"]
    shown = _headed(pairs, headings, [1] if model.family.multiplies else [])
    if model.ties_levels(factor):
        notes = ["Under this coding every difference is a multiple of one, so no adjustment is needed."]
    elif pairs.attrs["pairs"] == 1:
        notes = []
    return tabulated("Differences between levels", shown, [*notes, describe_errors(model)])


def slopes_table(moderation: Moderation, at: Sequence[object] | Array | None, level: float = 0.95) -> Table:
    model, by = moderation.model, moderation.by
    slopes = moderation.slopes(at, level)
    slopes["at"] = [each if isinstance(each, str) else value_text(model, by, each) for each in slopes["at"]]
    headings = {"at": by} | estimate_headings(model, level)
    if moderation.column in model.levels:
        headings |= {"term": moderation.column, "estimate": "Difference"}
    else:
        headings["estimate"] = f"Slope of {moderation.terms[0]}"
        del headings["term"]
    is_plain = modelled(model) == model.response
    notes = [] if is_plain else [f"The estimates are on the scale of {modelled(model)}."]
    notes += [
        *held_at(model, [by, moderation.column] if moderation.is_straight else [by]),
        describe_errors(model),
    ]
    return tabulated(f"Simple slopes of {moderation.predictor} by {by}", _headed(slopes, headings), notes)


def region_sentences(moderation: Moderation, level: float, wanted: str) -> list[str]:
    """The Johnson-Neyman region of one of its terms, in words."""
    templates = {
        1: "The effect of {term} is positive where {by} is from {low} to {high} ({share} of rows).",
        -1: "The effect of {term} is negative where {by} is from {low} to {high} ({share} of rows).",
        0: "The effect of {term} is not clear of zero where {by} is from {low} to {high} ({share} of rows).",
    }
    model, by = moderation.model, moderation.by
    return [
        templates[sign].format(
            term=quoted(term),
            by=quoted(by),
            low=value_text(model, by, low),
            high=value_text(model, by, high),
            share=f"{number(100 * part, 3)}%",
        )
        for low, high, sign, part, term in moderation.regions(level).itertuples(index=False)
        if term == wanted
    ]


def usual_steps(model: Model) -> dict[str, float]:
    """For each number that can be given a step, the one that the plain sentences use."""
    variables = dict.fromkeys(variable for column in model.design.columns for variable in column.powers)
    names = (name for name in variables if isinstance(name, str) and name not in model.inputs.yes_or_no)
    return {name: Phrases(model).step(name)[1] for name in names if not model.is_date(name)}


def ratios(model: Model, steps: Steps, level: float) -> pd.DataFrame:
    """The coefficient table without its intercept, as odds or rate ratios."""
    table = per_step(model, steps, level).iloc[int(model.spec.intercept) :]
    return _as_ratios(table).assign(term=table["label"])


def ratios_table(model: Model, steps: Steps, level: float = 0.95) -> Table:
    name = model.family.words.ratio or "Ratio"
    headings = {"term": "Term", "estimate": name}
    if model.has_tests:
        headings |= limit_headings(level) | {"p_value": "p"}
    notes = [describe_errors(model)] if model.has_tests else []
    return tabulated(f"{name}s", _headed(ratios(model, steps, level), headings, [1]), notes)


def marginal_table(model: Model, steps: Steps, level: float = 0.95) -> Table:
    effects = with_labels(model, marginal_effects(model, level))
    per: dict[str, tuple[float, str]] = {
        name: (DAYS_IN[period], period) for name, period in slope_units(model).items()
    }
    per |= {name: (step, step_size(model, name, step)) for name, step in steps.items() if step != 1}
    sizes, labels = np.ones(len(effects)), list(effects["term"])
    for at, (column, is_change) in enumerate(zip(effects["column"], effects["is_change"], strict=True)):
        if column in per and not is_change:
            sizes[at], labels[at] = per[column][0], f"{model.codebook.title(column)} (per {per[column][1]})"
    scaled = [*_ENDS, "std_error"]
    effects[scaled] = effects[scaled].mul(sizes * (100 if model.has_classes else 1), axis=0)
    name = "Percentage points" if model.has_classes else f"Change in {model.response}"
    notes = [
        "Each is the change in the prediction, averaged over the rows used: along its slope for a number, "
        "and from the reference category for a level.",
        describe_errors(model),
    ]
    if model.inputs.tied:
        notes.append(tied_sentence(model))
    shown = _headed(effects.assign(term=labels), estimate_headings(model, level) | {"estimate": name})
    return tabulated("Average marginal effects", shown, notes)


def held_at(model: Model, varied: Sequence[str]) -> list[str]:
    grid, notes = Grid(model), []
    free = [name for name in model.spec.predictors if name not in (*varied, *grid.followers)]
    averaged = [name for name in free if name in model.levels or len(grid.held[name]) > 1]
    means = [
        f"{name} = {value_text(model, name, grid.held[name][0])}" for name in free if name not in averaged
    ]
    if means:
        notes.append(f"Numbers are at their means: {listed(means, 12)}.")
    if grid.followers:
        notes.append(f"Worked out from the means or levels of their inputs: {listed(grid.followers, 12)}.")
    if model.design.seasons:
        notes.append("The parts of each season count equally.")
    if (offset := model.spec.offset) is not None:
        usual = number(math.exp(grid.mean(offset)))
        notes.append(f"The exposure {offset.column} is at its geometric mean, {usual}.")
    if averaged:
        notes.append(f"The levels of {listed(averaged, 12)} count equally.")
    return notes


def value_text(model: Model, column: str, value: float) -> str:
    return day(math.floor(value)) if model.is_date(column) else cell_value(value)


def _as_ratios(table: pd.DataFrame) -> pd.DataFrame:
    with np.errstate(over="ignore"):
        return table.assign(**{name: np.exp(table[name]) for name in _ENDS})
