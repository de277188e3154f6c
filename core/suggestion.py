"""Suggest a model: search the offered terms, and measure the whole search on rows that it did not see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import pandas as pd

from .design.layout import Design, build_design
from .design.matrix import DesignMatrix
from .design.rows import usable_rows
from .folds import TEN_FOLDS, Folds, split_rows
from .messages import FitlineError, Note, listed, quoted
from .model.fitting import fit_rows
from .model.model import Model
from .progress import Progress, reporting_to, step
from .solvers.absorbed import Root
from .solvers.blocks import one_blas_thread, stored
from .solvers.least_squares import Solution
from .solvers.roots import PartRoots
from .solvers.stepwise import Chosen, Search, Step
from .specs.spec import Spec, family_of, method_of
from .validation import Validation, assess, held_out

# With this many rows the full model shows what matters, and each step of a likelihood's search is slow.
_AMPLE_ROWS, _AMPLE_ROWS_EACH = 10_000, 100


@dataclass(frozen=True, eq=False)
class Suggestion:
    spec: Spec
    model: Model  # on the rows that are complete for every term offered
    steps: pd.DataFrame  # action ("start", "add" or "drop"), terms, df, and the score, where lower is better
    validation: Validation  # of the search, run again inside each fold, beside the baseline
    notes: tuple[Note, ...]


def suggest(
    frame: pd.DataFrame, spec: Spec, folds: Folds = TEN_FOLDS, progress: Progress = None
) -> Suggestion:
    """Choose among `spec.terms`. An interaction comes with the offered terms that it is made of."""
    if not spec.terms:
        raise FitlineError("There is nothing to search. Choose the predictors to consider.")
    notes = []
    if method_of(spec).shrinks or not spec.intercept:
        notes.append(Note("suggestion", "The search compares models with an intercept and no penalty."))
    spec = replace(spec, intercept=True, penalty=None)
    if not method_of(spec).maximises_likelihood:
        raise FitlineError(method_of(spec).refusal.format(what="a search among the terms"))
    if family_of(spec).shape_parameters:
        raise FitlineError("The search needs a model without theta. Search with a Poisson model first.")
    rows, row_notes = usable_rows(frame, spec)
    matrix = DesignMatrix(build_design(spec, rows), rows)
    split = split_rows(matrix, folds)
    from_nothing = matrix.design.family.is_quadratic or matrix.n < max(
        _AMPLE_ROWS, _AMPLE_ROWS_EACH * matrix.width
    )

    @lru_cache(maxsize=1)
    def roots_of(rows: DesignMatrix) -> PartRoots:
        return PartRoots(rows, split.labels, split.parts)

    def searcher(rows: DesignMatrix) -> Callable[[int], Solution]:
        def best_without(part: int) -> Solution:
            training = rows.subset(split.training_rows(part))
            return _search(training, roots, split.training_parts(part)).run(from_nothing)[-1].solution

        roots = roots_of(rows)
        return best_without

    with one_blas_thread(), reporting_to(progress), step("Searching among the terms"):
        with step(stop=0.9):
            linear, _ = held_out(matrix, split, searcher)
        search = _search(matrix, roots_of(matrix), range(split.parts))
        route = search.run(from_nothing)

    terms = [term.term for term in matrix.design.terms]
    chosen = {terms[group] for group in route[-1].chosen}
    suggested = replace(spec, terms=tuple(term for term in dict.fromkeys(spec.terms) if term in chosen))
    if passed_over := [quoted(terms[group]) for group in sorted(search.separating - route[-1].chosen)]:
        text = (
            f"The search left out {listed(passed_over)}, which would predict some rows without error "
            "and have no finite estimate. A ridge penalty can use that."
        )
        notes.append(Note("separation", text))
    validation = assess(matrix, split, linear, ())
    if not validation.r_squared > 0:
        notes.append(
            Note("suggestion", "On rows that it did not see, the search did no better than the mean.")
        )
    model = fit_rows(suggested, rows, row_notes)
    return Suggestion(suggested, model, _step_table(matrix.design, route), validation, (*row_notes, *notes))


def _search(matrix: DesignMatrix, roots: PartRoots, parts: Sequence[int]) -> Search:
    terms, family = matrix.design.terms, matrix.design.family
    parents = [
        frozenset(at for at, other in enumerate(terms) if other.variables < term.variables)
        if len(term.variables) > 1
        else frozenset()
        for term in terms
    ]
    likelihood = None if family.is_quadratic else (stored(matrix), family.pointwise)
    root = roots.root(parts) if matrix.n > matrix.width else Root.plain(roots.array(parts))
    rounding = matrix.rounding(root.norms[:-1])
    return Search(root, matrix.n, rounding, [term.span for term in terms], parents, likelihood)


def _step_table(design: Design, route: list[Step]) -> pd.DataFrame:
    def line(action: str, groups: Chosen, reached: Step) -> tuple[str, str, float, float]:
        names = ", ".join(str(design.terms[group].term) for group in sorted(groups))
        return action, names or "Intercept", reached.solution.df, reached.score

    lines = [line("start", route[0].chosen, route[0])]
    for before, after in pairwise(route):
        action = "add" if after.chosen > before.chosen else "drop"
        lines.append(line(action, after.chosen ^ before.chosen, after))
    return pd.DataFrame(lines, columns=["action", "terms", "df", "score"])
