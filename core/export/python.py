"""A Python script that reproduces a model with statsmodels or scikit-learn."""

from collections.abc import Iterator, Sequence

from ..equivalent import sklearn_equivalent
from ..model.model import Model
from .data import fields_of
from .recipe import Recipe, Syntax, joined, literal

_SYNTAX = Syntax(
    field="data[{}]",
    log="np.log({})",
    power="{} ** {}",
    assign="{} = {}",
    column="columns[{}] = {}",
    loop='for level in [{}]:\n    columns[{} + level + "]"] = {} == level',
)


def python_script(model: Model, notes: Sequence[str] = (), level: float = 0.95) -> str:
    recipe = Recipe(model, _SYNTAX)
    if recipe.penalised:
        needs, fitting = "scikit-learn", _penalised(model)
        imports = [f"from sklearn.linear_model import {sklearn_equivalent(model).name}"]
        if model.spec.penalty and model.spec.penalty.standardize:
            imports.append("from sklearn.preprocessing import StandardScaler")
    else:
        needs, fitting = "statsmodels", _unpenalised(recipe, level)
        imports = [
            "import statsmodels.api as sm",
            f"from scipy import {'special, ' * bool(recipe.rescalings)}stats",
        ]
    lines = [
        *recipe.header(f"pandas and {needs}", notes),
        "from pathlib import Path",
        "",
        "import numpy as np",
        "import pandas as pd",
        *imports,
        "",
        *_reading(recipe),
        "",
        "columns = {}",
        *recipe.column_lines(),
        "X = pd.DataFrame(columns, index=data.index).astype(float)",
        f"y = ({recipe.response}).astype(float)"
        if model.design.event is not None
        else f"y = {recipe.response}",
        *([] if model.spec.weights is None else [f"weights = {recipe.field(model.spec.weights)}"]),
        "",
        *fitting,
        'print(table.to_string(float_format="{:.6g}".format))',
    ]
    return "\n".join(lines) + "\n"


def _reading(recipe: Recipe) -> Iterator[str]:
    fields = fields_of(recipe.model)
    types = (f"{literal(field.name)}: {'float' if field.kind == 'number' else 'str'}" for field in fields)
    yield f"types = {{{joined(types)}}}"
    yield 'folder = Path(__file__).parent if "__file__" in globals() else Path.cwd()  # as in a notebook'
    yield "data = pd.read_csv("
    yield '    folder / "data.csv", header=0, names=[0, *types], index_col=0,'
    yield "    dtype=types, keep_default_na=False,"
    yield ")"
    for field in fields:
        if field.kind == "date":
            days = recipe.field(field.column)
            yield f'{days} = (pd.to_datetime({days}) - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)'


def _unpenalised(recipe: Recipe, level: float) -> Iterator[str]:
    model = recipe.model
    weighted = model.spec.weights is not None
    if model.design.event is None:
        yield f"fit = sm.{'WLS(y, X, weights)' if weighted else 'OLS(y, X)'}.fit()"
        yield "aic = fit.aic + 2  # as in R, sigma counts as a parameter"
        yield 'figures = {"R-squared": fit.rsquared, "sigma": np.sqrt(fit.scale), "AIC": aic}'
    else:
        yield f"fit = sm.GLM(y, X, sm.families.Binomial(){', var_weights=weights' * weighted}).fit(tol=1e-12)"
        yield 'figures = {"deviance": fit.deviance, "AIC": fit.aic}'
    yield from _covariance(recipe)
    yield "estimate = fit.params"
    for each in recipe.rescalings.values():
        yield f"\n# From powers of {each.name} back to plain powers, by the binomial theorem."
        yield f"power = np.array([{joined(each.powers)}])"
        yield f"group = np.array([{joined(each.groups)}])"
        yield "back = (group[:, None] == group) * special.comb(power, power[:, None])"
        yield f"back *= ({-each.centre!r}) ** abs(power - power[:, None]) / {each.scale!r} ** power"
        yield "estimate, covariance = back @ estimate, back @ covariance @ back.T"
    yield "\nstd_error = np.sqrt(np.diag(covariance))"
    yield 'table = pd.DataFrame({"estimate": estimate, "std_error": std_error}, X.columns)'
    for at, column in enumerate(("estimate", "std_error")):
        if undefined := recipe.undefined(column):
            yield f"table.iloc[[{joined(undefined)}], {at}] = np.nan  # undefined: see the notes above"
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
    gaussian = model.design.event is None
    clusters = (
        None if spec.cluster is None else f"pd.factorize({recipe.field(spec.cluster, category=True)})[0]"
    )
    if (spec.errors == "classical" and not clusters) or not model.covariance.df > 0:
        yield "covariance = fit.cov_params()"
    elif gaussian and clusters:
        yield f"clusters = {clusters}"
        yield 'covariance = fit.get_robustcov_results("cluster", groups=clusters).cov_params()'
    elif gaussian and not model.covariance.lone_rows:
        yield f"covariance = fit.cov_{spec.errors}"
    else:
        weighting = "weights * " * (spec.weights is not None)
        yield f"\n# {'Clustered' if clusters else spec.errors} errors, as R's sandwich package defines them."
        yield "bread = fit.normalized_cov_params"
        yield f"scores = X.mul({weighting}(y - fit.fittedvalues), axis=0)"
        corrections = ["len(X) / fit.df_resid"] * (spec.errors == "HC1")
        if clusters:
            yield f"scores = scores.groupby({clusters}).sum()"
            corrections = [
                "len(scores) / (len(scores) - 1)",
                *["(len(X) - 1) / fit.df_resid"] * len(corrections),
            ]
        elif spec.errors == "HC3":
            variance = "" if gaussian else "fit.mu * (1 - fit.mu) * "
            yield f"leverage = {weighting}{variance}(X @ bread * X).sum(axis=1)"
            yield "scores = scores.div(1 - leverage, axis=0)[leverage < 1 - 1e-10]"
        yield " * ".join(["covariance = bread @ scores.T @ scores @ bread", *corrections])


def _penalised(model: Model) -> Iterator[str]:
    spec, estimator = model.spec, sklearn_equivalent(model)
    assert spec.penalty is not None
    precision = {"solver": "svd"} if estimator.name == "Ridge" else {"tol": 1e-10, "max_iter": 1_000_000}
    settings = (f"{key}={value!r}" for key, value in (estimator.arguments | precision).items())
    weighting = ", sample_weight=weights" * (spec.weights is not None)
    yield f"slopes = X{'.iloc[:, 1:]' * spec.intercept}.to_numpy()"
    yield "centre = slopes.mean(axis=0)" if spec.intercept else "centre = 0"
    yield (
        f"scale = StandardScaler().fit(slopes{weighting}).scale_" if spec.penalty.standardize else "scale = 1"
    )
    yield f"fit = {estimator.name}({joined(settings)})".replace("'", '"')
    if estimator.needs_version_1_8:
        yield 'if fit.get_params().get("penalty") == "l2":  # scikit-learn before 1.8 would fit ridge'
        yield '    fit.set_params(penalty="elasticnet")'
    yield f"fit.fit((slopes - centre) / scale, y{weighting})"
    yield "estimate = np.ravel(fit.coef_) / scale"
    if spec.intercept:
        yield "estimate = np.append(fit.intercept_ - centre @ estimate, estimate)"
        if spec.family == "binomial" and not model.estimates[1:].any():
            yield "# With every slope at zero the solver stops before the intercept has settled."
            yield f"rate = np.average(y{weighting.replace('sample_weight', 'weights')})"
            yield "estimate[0] = np.log(rate / (1 - rate))"
    yield 'table = pd.DataFrame({"estimate": estimate}, X.columns)'
