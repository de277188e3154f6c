"""A Python script that reproduces a model with statsmodels or scikit-learn."""

from collections.abc import Callable, Iterator, Sequence

from ..equivalent import sklearn_equivalent
from ..model.model import Model
from ..specs.methods import PENALISED, PLAIN, Method
from .data import fields_of
from .recipe import Fitting, Recipe, Syntax, comma_separated, literal

_SYNTAX = Syntax(
    field="data[{}]",
    log="np.log({})",
    power_sign=" ** ",
    position="pd.Index([{levels}]).get_indexer({field})",
    as_number="({}).astype(float)",
    assign="{} = {}",
    column="columns[{}] = {}",
    loop='for level in [{}]:\n    columns[{} + level + "]"] = {} == level',
)


def python_script(model: Model, notes: Sequence[str] = (), level: float = 0.95) -> str:
    recipe = Recipe(model, _SYNTAX)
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
        "",
        "columns = {}",
        *recipe.column_lines(),
        "X = pd.DataFrame(columns, index=data.index).astype(float)",
        f"y = {recipe.response}",
        *([] if model.spec.weights is None else [f"weights = {recipe.field(model.spec.weights)}"]),
        "",
        *fitting.lines,
        'print(table.to_string(float_format="{:.6g}".format))',
    ]
    return "\n".join(lines) + "\n"


def _reading(recipe: Recipe) -> Iterator[str]:
    fields = fields_of(recipe.model)
    types = (f"{literal(field.name)}: {'float' if field.kind == 'number' else 'str'}" for field in fields)
    yield f"types = {{{comma_separated(types)}}}"
    yield 'folder = Path(__file__).parent if "__file__" in globals() else Path.cwd()  # as in a notebook'
    yield "data = pd.read_csv("
    yield '    folder / "data.csv", header=0, names=[0, *types], index_col=0,'
    yield "    dtype=types, keep_default_na=False,"
    yield ")"
    for field in fields:
        if field.kind == "date":
            days = recipe.field(field.column)
            yield f'{days} = (pd.to_datetime({days}) - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)'


def _plain(recipe: Recipe, level: float) -> Fitting:
    spec, exports = recipe.model.spec, recipe.model.family.exports
    call = exports.python_model if spec.weights is None else exports.python_weighted_model
    offset = "" if spec.offset is None else f", offset={recipe.value(spec.offset)}"
    fit = [line.format(model=call.format(offset=offset)) for line in exports.python]
    scipy = "from scipy import special, stats" if recipe.rescalings else "from scipy import stats"
    lines = [*fit, *_covariance(recipe), *_table(recipe, level)]
    return Fitting("statsmodels", lines, ["import statsmodels.api as sm", scipy])


def _table(recipe: Recipe, level: float) -> Iterator[str]:
    """From `fit`, `covariance` and `figures`."""
    model = recipe.model
    yield "estimate = fit.params"
    for each in recipe.rescalings.values():
        yield f"\n# From powers of {each.name} back to plain powers, by the binomial theorem."
        yield f"power = np.array([{comma_separated(each.powers)}])"
        yield f"group = np.array([{comma_separated(each.groups)}])"
        yield "back = (group[:, None] == group) * special.comb(power, power[:, None])"
        yield f"back *= ({-each.centre!r}) ** abs(power - power[:, None]) / {each.scale!r} ** power"
        yield "estimate, covariance = back @ estimate, back @ covariance @ back.T"
    yield "\nstd_error = np.sqrt(np.diag(covariance))"
    yield 'table = pd.DataFrame({"estimate": estimate, "std_error": std_error}, X.columns)'
    for at, column in enumerate(("estimate", "std_error")):
        if undefined := recipe.undefined(column):
            rows = comma_separated(undefined)
            yield f"table.iloc[[{rows}], {at}] = np.nan  # undefined: see the notes above"
    df = model.covariance.df
    yield f"distribution = stats.{f't({df:.0f})' if df < float('inf') else 'norm()'}"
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
    clusters = (
        None if spec.cluster is None else f"pd.factorize({recipe.field(spec.cluster, category=True)})[0]"
    )
    if not spec.has_robust_errors or not model.covariance.df > 0:
        yield "covariance = fit.cov_params()"
    elif squares and clusters:
        yield f"clusters = {clusters}"
        yield 'covariance = fit.get_robustcov_results("cluster", groups=clusters).cov_params()'
    elif squares and not model.covariance.lone_rows:
        yield f"covariance = fit.cov_{spec.errors}"
    else:
        weighting = "" if spec.weights is None else "weights * "
        yield f"\n# {'Clustered' if clusters else spec.errors} errors, as R's sandwich package defines them."
        yield "bread = fit.normalized_cov_params"
        yield f"scores = X.mul({weighting}(y - fit.fittedvalues), axis=0)"
        corrections = ["len(X) / fit.df_resid"] if spec.errors == "HC1" else []
        if clusters:
            yield f"scores = scores.groupby({clusters}).sum()"
            corrections = ["len(scores) / (len(scores) - 1)"]
            if spec.errors == "HC1":
                corrections.append("(len(X) - 1) / fit.df_resid")
        elif spec.errors == "HC3":
            if variance := model.family.exports.python_variance:
                weighting += f"{variance} * "
            yield f"leverage = {weighting}(X @ bread * X).sum(axis=1)"
            yield "scores = scores.div(1 - leverage, axis=0)[leverage < 1 - 1e-10]"
        yield " * ".join(["covariance = bread @ scores.T @ scores @ bread", *corrections])


def _penalised(recipe: Recipe, level: float) -> Fitting:
    model = recipe.model
    imports = [f"from sklearn.linear_model import {sklearn_equivalent(model).name}"]
    if model.spec.penalty and model.spec.penalty.standardize:
        imports.append("from sklearn.preprocessing import StandardScaler")
    return Fitting("scikit-learn", list(_penalised_lines(model)), imports)


def _penalised_lines(model: Model) -> Iterator[str]:
    spec, estimator = model.spec, sklearn_equivalent(model)
    assert spec.penalty is not None
    precision = {"solver": "svd"} if estimator.name == "Ridge" else {"tol": 1e-10, "max_iter": 1_000_000}
    settings = (f"{key}={value!r}" for key, value in (estimator.arguments | precision).items())
    weighting = "" if spec.weights is None else ", sample_weight=weights"
    yield "slopes = X.iloc[:, 1:].to_numpy()" if spec.intercept else "slopes = X.to_numpy()"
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
    yield 'table = pd.DataFrame({"estimate": estimate}, X.columns)'


FITTINGS: dict[Method, Callable[[Recipe, float], Fitting]] = {PLAIN: _plain, PENALISED: _penalised}
