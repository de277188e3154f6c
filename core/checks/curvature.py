"""Would one more power of a predictor, or the square of the fit, explain the residuals?"""

from dataclasses import replace

import numpy as np
from scipy import special

from ..arrays import Array
from ..design.basis import curved_basis
from ..design.columns import EncodedTerm
from ..formatting import percent
from ..messages import FitlineError
from ..model.clusters import cluster_codes, group_sums
from ..model.fitting import fit_rows
from ..model.labels import quoted_label
from ..model.model import Model
from ..progress import tracked
from ..solvers.absorbed import Coordinates
from ..solvers.blocks import Block, sum_blocks
from ..specs.editing import USUAL_SPLINE_DF, logged, with_logged, with_spline
from ..specs.terms import MAX_DEGREE, Poly, Season, Spline, column_of
from .remedies import WIDEST_TRIED, log_response
from .residuals import SAMPLE, Residuals
from .results import Check, Remedy, graded

_ALPHA = 0.02
_OVERWHELMING = 0.8
_VALUES_PER_DF = 5
_MOST_TESTED = 60  # terms, since each test costs as much as a column of the fit
_BEND = (
    "The residuals bend along {variable}: a curve would explain about {share} of what the model "
    "leaves unexplained."
)
_BEND_IN_FIT = (
    "The residuals bend along the fitted values: a curve would explain about {share} of what the model "
    "leaves unexplained. The predictors may interact."
)


def curvature(residuals: Residuals) -> Check | None:
    model = residuals.model
    terms, gains, clear = _bends(model)
    if np.isnan(gains).all():
        return None
    caution, problem = model.family.curvature_limits
    # The next power is preferred to the one after it, and a named predictor to the fit as a whole.
    preference = np.append(np.tile([1, 0.5], len(terms)), 0.4)
    worst = int(np.nanargmax(gains * preference + (clear & (gains >= caution))))
    verdict = graded(gains[worst], caution, problem, clear=clear[worst])
    term = terms[worst // 2] if worst < 2 * len(terms) else None
    variable = term.bases[0].variable if term else None

    finding, remedies = "The residuals show no bend that is both clear and large enough to matter.", []
    if verdict != "ok":
        share = percent(min(gains[worst], 1), 2)
        if term:
            finding = _BEND.format(variable=quoted_label(model, term.bases[0].variable), share=share)
            remedies = _more_bends(model, term, term.bases[0].degree + 1 + worst % 2)
            remedies[:0] = _logarithm(model, term, float(gains[worst]))
        else:
            finding = _BEND_IN_FIT.format(share=share)
        remedies += log_response(residuals, _largest_gain, float(np.nanmax(gains)))
    x, title = residuals.axis(variable)
    return Check(
        "curvature",
        "Curvature",
        "No sign of curvature",
        verdict,
        finding,
        "A missed bend makes predictions too high in some ranges and too low in others.",
        residuals.plot(x, residuals.raw, title, "Residual", along=variable),
        tuple(remedies),
        "polynomial",
        (column_of(variable),) if variable is not None else (),
    )


def _largest_gain(residuals: Residuals) -> float:
    return float(np.nan_to_num(_bends(residuals.model)[1]).max())


def _bends(model: Model) -> tuple[list[EncodedTerm], Array, Array]:
    """The terms that were tested, and their `_score_tests`."""
    terms = _numeric_terms(model)
    if (untested := len(terms) - _MOST_TESTED) > 0:
        promise = np.array(_rough_gains(model, terms))
        terms = [terms[at] for at in np.sort(np.argsort(promise)[untested:])]
    return terms, *_score_tests(model, terms, 2 * max(untested, 0))


def _rough_gains(model: Model, terms: list[EncodedTerm]) -> list[float]:
    """Of each term's next two powers, allowing for its own lower ones but not for other predictors."""
    rows, weights = model.matrix.rows, model.matrix.weights()
    residual, variance, _ = model.family.pointwise(model.matrix.observed(), model.linear)
    root = np.sqrt(variance if weights is None else variance * weights)
    scores, gains = residual if weights is None else residual * weights, []
    for term in tracked(terms):
        basis = curved_basis(rows, term.bases[0].variable, len(term.span) + 2)
        powers = np.array([np.ones(rows.n), *basis.values(rows.numbers(basis.variable), "centred")])
        pull = powers @ scores
        powers *= root
        gains.append(
            float(pull @ np.linalg.solve(powers @ powers.T + 1e-9 * (root @ root) * np.eye(len(pull)), pull))
        )
    return gains


def _numeric_terms(model: Model) -> list[EncodedTerm]:
    """Each numeric predictor's own term of highest degree."""
    own = [term for term in model.design.terms if term.bases and len(term.variables) == 1]
    own = [term for term in own if not isinstance(term.term, Season)]
    return list({term.variables: term for term in sorted(own, key=lambda term: len(term.span))}.values())


def _more_bends(model: Model, term: EncodedTerm, degree: int) -> list[Remedy]:
    variable, is_spline = term.bases[0].variable, isinstance(term.term, Spline)
    remedies = [] if is_spline else _higher_power(model, term, degree)
    df = max(degree + 1 if is_spline else degree, USUAL_SPLINE_DF)
    distinct = len(np.unique(model.matrix.rows.numbers(variable, slice(SAMPLE))))
    if df <= MAX_DEGREE and distinct >= _VALUES_PER_DF * df:
        spec = with_spline(model.spec, column_of(variable), df)
        remedies.append(Remedy(f"Use a spline of {df} df for {quoted_label(model, variable)}", spec))
    return remedies


def _logarithm(model: Model, term: EncodedTerm, gain: float) -> list[Remedy]:
    """Only where it explains more than a further power would, and that with no further coefficient."""
    name, spec, rows = term.term, model.spec, model.matrix.rows
    if not isinstance(name, str) or model.is_date(name) or model.ranges[name][0] <= 0:
        return []
    if model.design.width > WIDEST_TRIED:
        return []
    try:
        trial = fit_rows(with_logged(spec, [*logged(spec), name]), rows)
    except FitlineError:
        return []
    helps = (
        trial.solution.deviance < (1 - gain) * model.solution.deviance and not model.family.shape_parameters
    )
    return [Remedy(f"Use the logarithm of {quoted_label(model, name)}", trial.spec)] if helps else []


def _higher_power(model: Model, term: EncodedTerm, degree: int) -> list[Remedy]:
    if degree > MAX_DEGREE:
        return []
    variable = term.bases[0].variable
    terms = tuple(Poly(variable, degree) if each == term.term else each for each in model.spec.terms)
    name = quoted_label(model, variable)
    label = f"Add a squared term for {name}" if degree == 2 else f"Add powers up to {degree} for {name}"
    return [Remedy(label, replace(model.spec, terms=terms))]


def _score_tests(model: Model, terms: list[EncodedTerm], passed_over: int) -> tuple[Array, Array]:
    """For each term's next two powers and then the squared fit: the gain, and whether it is clear.

    The tests are robust (Wooldridge), so unequal variance or one wild row does not pass for a bend.
    Chance is allowed for among these and the `passed_over` tests too.
    """
    rows = model.matrix.rows
    bases = [curved_basis(rows, term.bases[0].variable, len(term.span) + 2) for term in terms]
    offset = model.matrix.offset()
    fit = model.linear if offset is None else model.linear - offset
    centre = fit.mean() if model.summary.centred else 0
    # With one predictor the squared fit is only a higher power in disguise.
    reach = np.ptp(fit) if len(model.spec.predictors) > 1 else 0

    def pieces(block: Block) -> tuple[Array, Array, Array]:
        residual, variance, _ = model.pointwise(block)
        candidates = [
            values
            for term, basis in zip(terms, bases, strict=True)
            for values in basis.values(rows.numbers(basis.variable, block.where), term.style)[-2:]
        ]
        candidates.append(((fit[block.where] - centre) / (reach or np.inf)) ** 2)
        return np.array(candidates).T, block.weighted(residual), block.weighted(variance)

    def overlap(block: Block) -> tuple[Array, Array]:
        candidates, _, weights = pieces(block)
        weighted = candidates * weights[:, None]
        return block.transposed_times(weighted), np.einsum("ij,ij->j", weighted, candidates)

    products, lengths = sum_blocks(model.matrix, overlap)
    explained = model.whitening @ (products.T @ model.whitening).T

    def new_parts(block: Block) -> tuple[Array, Array, Array]:
        candidates, residual, weights = pieces(block)
        return candidates - block.times(explained), residual, weights

    def sums(block: Block) -> tuple[Array, Array, Array]:
        new, residual, weights = new_parts(block)
        squares = new**2
        return residual @ new, weights @ squares, residual**2 @ squares

    def scores_of(block: Block) -> tuple[Coordinates, Array]:
        new, residual, _ = new_parts(block)
        return Coordinates(new), residual

    scores, information, variances = sum_blocks(model.matrix, sums)
    if (clusters := cluster_codes(model.matrix)) is not None:
        variances = np.square(group_sums(model, clusters, scores_of).dense).sum(axis=0)
    testable = information > 1e-12 * lengths
    scores = np.where(testable, scores, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = special.chdtrc(1, scores**2 / variances)
        gains = scores**2 / information / model.solution.deviance
    tests = testable.sum() + passed_over
    clear = p_values * tests < _ALPHA
    if model.family.has_dispersion:  # in a dozen rows no robust test can fire, even on a perfect curve
        by_chance = special.betainc((model.df_residual - 1) / 2, 0.5, np.maximum(1 - gains, 0))
        clear |= (gains > _OVERWHELMING) & (by_chance * tests < _ALPHA / 10)
    return gains, clear
