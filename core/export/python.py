"""A Python script that reproduces a model with statsmodels or scikit-learn."""

import keyword
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from ..data.formulas.spelling import literal
from ..equivalent import sklearn_equivalent
from ..model.model import Model
from ..progress import step
from ..solvers.serial import usual_lag
from ..specs.methods import FIRTH, HUBER, PENALISED, PLAIN, RANDOM_INTERCEPT, Method
from . import algorithms
from .data import Source
from .recipe import Fitting, Recipe
from .syntax import Syntax, comma_separated, summed


def _name(name: str) -> str:
    is_plain = name.isidentifier() and not keyword.iskeyword(name) and unicodedata.is_normalized("NFKC", name)
    return name if is_plain and name.replace("_", "").isalnum() else f"Q({name!r})"


def _formula(response: str, terms: Iterable[str]) -> str:
    return "\n    ".join(map(literal, (f"{response} ~ " + summed(terms, "\n")).split("\n")))


SYNTAX = Syntax(
    field=lambda name: f"data[{literal(name)}]",
    name=_name,
    formula=_formula,
    reserved=frozenset(["C", "I", "Q", "np", "pd", "abs", "Intercept"]),
    log="np.log({})",
    power_sign=" ** ",
    repeat="data = data.iloc[np.repeat(np.arange(len(data)), {}.astype(int))].reset_index(drop=True)",
    sort='data = data.iloc[np.argsort({}.to_numpy(), kind="stable")]',
    position="pd.Index([{levels}]).get_indexer({field})",
    as_number="({}).astype(float)",
    factor="pd.Categorical({field}, [{levels}])",
    assign="{} = {}",
    rename="data = data.rename(columns={{{old}: {new}}})",
    column="columns[{}] = {}",
    loop='for level in [{}]:\n    columns[{} + level + "]"] = {} == level',
    most_condition=1e10,  # statsmodels inverts the columns as they are
    functions={
        "positive_part": "np.maximum({}, 0)",
        "equals": "np.where({} == {}, 1, 0)",
        "sin": "np.sin({})",
        "cos": "np.cos({})",
        "quarter": "pd.to_datetime({}, unit='D').dt.quarter",
        "month": "pd.to_datetime({}, unit='D').dt.month",
        "weekday": "((np.floor({}) + 3) % 7 + 1)",
        "hour": "(np.round({} * 86400) // 3600 % 24)",
    },
    bases={},
)
STATSMODELS = "import statsmodels.formula.api as smf"


def python_script(
    model: Model, notes: Sequence[str] = (), level: float = 0.95, source: Source | None = None
) -> str:
    with step("Writing the Python script"):
        return _script(Recipe(model, SYNTAX, source), notes, level)


def _script(recipe: Recipe, notes: Sequence[str], level: float) -> str:
    fitting = FITTINGS[recipe.method](recipe, level)
    lines = [
        *recipe.header(f"pandas and {fitting.needs}", notes),
        "from pathlib import Path",
        "",
        "import numpy as np",
        "import pandas as pd",
        *fitting.imports,
        "",
        *_reading(recipe),
        *recipe.preparing(),
        *_columns(recipe),
        "",
        *fitting.lines,
        *_naming(recipe),
        'print(table.to_string(float_format="{:.6g}".format))',
    ]
    return "\n".join(lines) + "\n"


def _reading(recipe: Recipe) -> Iterator[str]:
    data, spec = recipe.data, recipe.model.spec
    label, *header = data.header
    kinds = {literal(str(name)): kind for name, kind in data.kinds.items()}
    types = (f"{name}: {'float' if kind == 'number' else 'str'}" for name, kind in kinds.items())
    yield 'folder = Path(__file__).parent if "__file__" in globals() else Path.cwd()  # as in a notebook'
    yield f"types = {{{comma_separated(types)}}}"
    yield "data = pd.read_csv("
    yield '    folder / "data.csv", index_col=0, dtype=types, keep_default_na=False, na_values="",'
    if header != list(map(str, data.kinds)):
        yield f"    header=0, names=[{literal(label)}, *types],"
    yield ")"
    for name, kind in kinds.items():
        if kind == "date":
            yield f"data[{name}] = (pd.to_datetime(data[{name}]) - pd.Timestamp(0)) / pd.Timedelta(days=1)"
    yield ""
    if data.is_as_imported:
        yield from data.source.python
        if data.has_unused_rows or data.source.python:  # another column's name could hide a function
            yield f"data = data[[{comma_separated(map(literal, spec.columns))}]].dropna()"
    if data.has_unused_rows:
        for name in filter(None, (spec.weights, spec.frequencies, spec.exposure)):
            yield f"data = data[data[{literal(name)}] > 0]"


def _columns(recipe: Recipe) -> Iterator[str]:
    if recipe.explicit:
        yield "\n# No formula gives these columns, so they are spelled out."
        yield "columns = {}"
        yield from recipe.explicit.lines()
        yield f"{recipe.matrix} = pd.DataFrame(columns, index=data.index).to_numpy(float)"
        if recipe.model.spec.intercept:
            yield f"{recipe.matrix} = {recipe.matrix}[:, 1:]  # the formula adds the intercept"


def _naming(recipe: Recipe) -> Iterator[str]:
    if recipe.explicit:
        yield "table.index = list(columns)"
        for at, name, days in recipe.explicit.date_slopes():
            yield f'table.iloc[{at}, table.columns.str.match("estimate|std_error|conf_")] *= {days!r}'
            yield f"table = table.rename({{table.index[{at}]: {literal(name)}}})"


def _fit_lines(recipe: Recipe, templates: Sequence[str], errors: str = "") -> list[str]:
    """Fills in each line's {model}, {formula}, {offset} and {errors}."""
    spec, exports, names = recipe.model.spec, recipe.model.family.exports, recipe.names
    values = {
        "formula": recipe.formula(),
        "offset": "" if spec.offset is None else f", offset={names.value(spec.offset)}",
        "weights": "" if recipe.weights is None else recipe.syntax.field(recipe.weights),
    }
    call = exports.python_model if recipe.weights is None else exports.python_weighted_model
    return [line.format(model=call.format(**values), errors=errors, **values) for line in templates]


def _plain(recipe: Recipe, level: float) -> Fitting:
    exports, errors = recipe.model.family.exports, _own_errors(recipe)
    imports = [*exports.python_imports, STATSMODELS]
    if errors is None:
        imports.append("from scipy import special, stats" if recipe.rescalings else "from scipy import stats")
        lines = [*_fit_lines(recipe, exports.python), *_covariance(recipe), *_table_lines(recipe, level)]
    else:
        lines = [
            *_fit_lines(recipe, exports.python, errors),
            'table = pd.DataFrame({"estimate": fit.params, "std_error": fit.bse})',
            'table["statistic"], table["p_value"] = fit.tvalues, fit.pvalues',
            f'table[["conf_low", "conf_high"]] = fit.conf_int(alpha={1 - level:.12g})',
            "print(pd.Series(figures).to_string())",
        ]
    return Fitting("statsmodels", lines, imports)


def _own_errors(recipe: Recipe) -> str | None:
    """The arguments of `fit` with which statsmodels itself gives these errors, if there are any."""
    spec = recipe.model.spec
    if (
        recipe.explicit
        or recipe.counts_cases
        or (spec.has_robust_errors and not recipe.model.family.is_quadratic)
    ):
        return None
    if spec.cluster is not None:
        groups = f"pd.factorize({recipe.names.field(spec.cluster)})[0]"
        return f'\n    cov_type="cluster", cov_kwds={{"groups": {groups}}}, use_t=True\n'
    if spec.errors in ("HC1", "HC3"):
        return f'cov_type="{spec.errors}", use_t=True'
    return None if spec.has_robust_errors else ""


def _table_lines(
    recipe: Recipe, level: float, estimate: str = "fit.params", df: str | None = None
) -> Iterator[str]:
    """From `fit`, `covariance` and `figures`. A `df` may use `combinations` of the fit's estimates."""
    model = recipe.model
    yield f"estimate = {estimate}"
    if df:
        yield "combinations = np.eye(len(estimate))"
    for each in recipe.rescalings:
        yield f"\n# From powers of {each.name} back to plain powers, by the binomial theorem."
        yield f"power = np.array([{comma_separated(each.powers)}])"
        yield f"group = np.array([{comma_separated(each.groups)}])"
        yield "back = (group[:, None] == group) * special.comb(power, power[:, None])"
        yield f"back *= ({-each.centre!r}) ** abs(power - power[:, None]) / {each.scale!r} ** power"
        yield "estimate, covariance = back @ estimate, back @ covariance @ back.T"
        if df:
            yield "combinations = back @ combinations"
    yield "\nstd_error = np.sqrt(np.diag(covariance))"
    yield 'table = pd.DataFrame({"estimate": estimate, "std_error": std_error})'
    for at, column in enumerate(("estimate", "std_error")):
        if undefined := recipe.undefined(column):
            rows = comma_separated(undefined)
            yield f"table.iloc[[{rows}], {at}] = np.nan  # undefined: see the notes above"
    if df is None and model.covariance.df < float("inf"):
        df = f"{model.covariance.df:.15g}"
    yield "distribution = stats.norm()" if df is None else f"distribution = stats.t({df})"
    yield 'table["statistic"] = table.estimate / table.std_error'
    yield 'table["p_value"] = 2 * distribution.sf(table.statistic.abs())'
    yield f"confidence = {float(level)!r}"
    yield "margin = distribution.ppf((1 + confidence) / 2) * table.std_error"
    yield 'table["conf_low"] = table.estimate - margin'
    yield 'table["conf_high"] = table.estimate + margin'
    yield "print(pd.Series(figures).to_string())"


def _covariance(recipe: Recipe) -> Iterator[str]:
    model, spec = recipe.model, recipe.model.spec
    squares = model.family.is_quadratic
    clusters = None if spec.cluster is None else f"pd.factorize({recipe.names.field(spec.cluster)})[0]"
    if recipe.counts_cases and squares:
        yield 'figures = {"R-squared": fit.rsquared}'
    if not spec.has_robust_errors or not model.covariance.df > 0:
        by_cases = f" * fit.df_resid / {model.df_residual:.15g}  # by cases, not rows"
        yield f"covariance = fit.cov_params(){by_cases if recipe.counts_cases else ''}"
    elif not squares or recipe.counts_cases or spec.errors == "HAC":
        yield from _sandwich(recipe, clusters)
    elif clusters:
        yield f"clusters = {clusters}"
        yield 'covariance = fit.get_robustcov_results("cluster", groups=clusters).cov_params()'
    elif model.covariance.lone_rows:
        yield from _sandwich(recipe, clusters)
    else:
        yield f"covariance = fit.cov_{spec.errors}"


def _sandwich(recipe: Recipe, clusters: str | None) -> Iterator[str]:
    model, spec, exports = recipe.model, recipe.model.spec, recipe.model.family.exports
    weighting = "" if recipe.weights is None else f"{SYNTAX.field(recipe.weights)} * "
    counts = recipe.names.field(str(spec.frequencies)) if recipe.counts_cases else None
    cases, df = (f"{counts}.sum()", f"{model.df_residual:.15g}") if counts else ("len(data)", "fit.df_resid")
    yield f"\n# {'Clustered' if clusters else spec.errors} errors, as R's sandwich package defines them."
    yield "design, bread = pd.DataFrame(fit.model.exog, data.index), fit.normalized_cov_params.to_numpy()"
    residual = f"(fit.model.endog - fit.fittedvalues){exports.python_score}"
    yield f"scores = design.mul({weighting}{residual}, axis=0)"
    if counts and not clusters:
        yield f"scores = scores.div(np.sqrt({counts}), axis=0)  # a row's cases are independent"
    corrections = [f"{cases} / {df}"] if spec.errors in ("HC1", "HAC") else []
    if clusters:
        yield f"scores = scores.groupby({clusters}).sum()"
        corrections = ["len(scores) / (len(scores) - 1)"]
        if recipe.corrects_clusters:
            corrections.append(f"({cases} - 1) / {df}")
    elif spec.errors == "HAC":
        yield f"window = {usual_lag(model.n) + 1}  # lag + 1. Sums over it give Bartlett's weights"
        yield "scores = scores.apply(lambda each: pd.Series(np.convolve(each, np.ones(window))))"
        corrections.append("(1 / window)")
    elif spec.errors == "HC3":
        if exports.python_variance:
            weighting += f"{exports.python_variance} * "
        yield f"leverage = {weighting}(design @ bread * design).sum(axis=1)"
        if counts:
            yield f"leverage /= np.maximum({counts}, 1)  # that of one case"
        yield "scores = scores.div(1 - leverage, axis=0)[leverage < 1 - 1e-10]"
    yield " * ".join(["covariance = bread @ scores.T @ scores @ bread", *corrections])


def _written_out(algorithm: algorithms.Algorithm, recipe: Recipe, level: float) -> Fitting:
    spec, names = recipe.model.spec, recipe.names
    weights = "np.ones(len(data))" if recipe.weights is None else f"{SYNTAX.field(recipe.weights)}.to_numpy()"
    lines = [
        f'response, design = dmatrices({recipe.formula()}, data, return_type="dataframe")',
        "x, y = design.to_numpy(), response.iloc[:, 0].to_numpy()",
        f"weights = {weights}",
        *([] if spec.group is None else [f"codes = pd.factorize({names.field(spec.group)})[0]"]),
        algorithm.code,
        *_table_lines(recipe, level, "pd.Series(beta, design.columns)", algorithm.df),
    ]
    scipy = sorted([*algorithm.scipy, "stats", *(["special"] if recipe.rescalings else [])])
    return Fitting(
        "scipy, with patsy", lines, ["from patsy import dmatrices", f"from scipy import {', '.join(scipy)}"]
    )


def _penalised(recipe: Recipe, level: float) -> Fitting:
    model = recipe.model
    imports = [
        "from patsy import dmatrices",
        f"from sklearn.linear_model import {sklearn_equivalent(model).name}",
    ]
    if model.spec.penalty and model.spec.penalty.standardize:
        imports.append("from sklearn.preprocessing import StandardScaler")
    return Fitting("scikit-learn, with patsy", list(_penalised_lines(recipe)), imports)


def _penalised_lines(recipe: Recipe) -> Iterator[str]:
    model = recipe.model
    spec, estimator = model.spec, sklearn_equivalent(model)
    assert spec.penalty is not None
    precision = {"solver": "svd"} if estimator.name == "Ridge" else {"tol": 1e-10, "max_iter": 1_000_000}
    settings = (f"{key}={value!r}" for key, value in (estimator.arguments | precision).items())
    weighting = "" if recipe.weights is None else ", sample_weight=weights"
    yield f'response, design = dmatrices({recipe.formula()}, data, return_type="dataframe")'
    yield "y = response.iloc[:, 0]"
    if recipe.weights is not None:
        yield f"weights = {recipe.syntax.field(recipe.weights)}"
    yield "slopes = design.iloc[:, 1:].to_numpy()" if spec.intercept else "slopes = design.to_numpy()"
    yield "centre = slopes.mean(axis=0)" if spec.intercept else "centre = 0"
    yield (
        f"scale = StandardScaler().fit(slopes{weighting}).scale_" if spec.penalty.standardize else "scale = 1"
    )
    yield f"fit = {estimator.name}({comma_separated(settings)})".replace("'", '"')
    if estimator.needs_version_1_8:
        yield 'if fit.get_params().get("penalty") == "l2":  # scikit-learn before 1.8 would fit ridge'
        yield '    fit.set_params(penalty="elasticnet")'
    yield f"fit.fit((slopes - centre) / scale, y{weighting})"
    yield "estimate = np.ravel(fit.coef_) / scale"
    if spec.intercept:
        yield "estimate = np.append(fit.intercept_ - centre @ estimate, estimate)"
        if model.has_classes and not model.estimates[1:].any():
            yield "# With every slope at zero the solver stops before the intercept has settled."
            yield f"rate = np.average(y{weighting.replace('sample_weight', 'weights')})"
            yield "estimate[0] = np.log(rate / (1 - rate))"
    yield 'table = pd.DataFrame({"estimate": estimate}, design.columns)'


FITTINGS: dict[Method, Callable[[Recipe, float], Fitting]] = {
    PLAIN: _plain,
    PENALISED: _penalised,
    FIRTH: partial(_written_out, algorithms.FIRTH),
    HUBER: partial(_written_out, algorithms.HUBER),
    RANDOM_INTERCEPT: partial(_written_out, algorithms.RANDOM_INTERCEPT),
}
