"""Would one more power of a predictor, or the square of the fit, explain the residuals?"""

from dataclasses import replace

import numpy as np
from scipy import special

from ..arrays import Array
from ..design.basis import curved_basis
from ..design.columns import EncodedTerm
from ..formatting import percent
from ..messages import quoted
from ..model.clusters import cluster_codes, group_sums
from ..model.model import Model
from ..solvers.absorbed import Coordinates
from ..solvers.blocks import Block, sum_blocks
from ..specs.editing import USUAL_SPLINE_DF, with_spline
from ..specs.terms import MAX_DEGREE, Poly, Season, Spline, column_of
from .remedies import log_response
from .residuals import SAMPLE, Residuals
from .results import Check, Remedy, graded

_ALPHA = 0.02
_OVERWHELMING = 0.8
_VALUES_PER_DF = 5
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
    terms = _numeric_terms(model)
    gains, clear = _score_tests(model, terms)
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
            finding = _BEND.format(variable=quoted(variable), share=share)
            remedies = _more_bends(model, term, term.bases[0].degree + 1 + worst % 2)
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
    return float(np.nan_to_num(_score_tests(residuals.model, _numeric_terms(residuals.model))[0]).max())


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
        remedies.append(Remedy(f"Use a spline of {df} df for {quoted(variable)}", spec))
    return remedies


def _higher_power(model: Model, term: EncodedTerm, degree: int) -> list[Remedy]:
    if degree > MAX_DEGREE:
        return []
    variable = term.bases[0].variable
    terms = tuple(Poly(variable, degree) if each == term.term else each for each in model.spec.terms)
    name = quoted(variable)
    label = f"Add a squared term for {name}" if degree == 2 else f"Add powers up to {degree} for {name}"
    return [Remedy(label, replace(model.spec, terms=terms))]


def _score_tests(model: Model, terms: list[EncodedTerm]) -> tuple[Array, Array]:
    """For each term's next two powers and then the squared fit: the gain, and whether it is clear.

    The tests are robust (Wooldridge), so unequal variance or one wild row does not pass for a bend.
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
    if (clusters := cluster_codes(model)) is not None:
        variances = np.square(group_sums(model, clusters, scores_of).dense).sum(axis=0)
    testable = information > 1e-12 * lengths
    scores = np.where(testable, scores, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = special.chdtrc(1, scores**2 / variances)
        gains = scores**2 / information / model.solution.deviance
    clear = p_values * testable.sum() < _ALPHA
    if model.family.has_dispersion:  # in a dozen rows no robust test can fire, even on a perfect curve
        by_chance = special.betainc((model.df_residual - 1) / 2, 0.5, np.maximum(1 - gains, 0))
        clear |= (gains > _OVERWHELMING) & (by_chance * testable.sum() < _ALPHA / 10)
    return gains, clear
