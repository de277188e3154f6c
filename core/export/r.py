"""An R script that reproduces a model with the function that R's users would choose."""

import math
import re
from collections.abc import Callable, Iterator, Sequence

from ..data.formulas.spelling import is_r_name, literal
from ..design.splines import NaturalSpline
from ..formatting import exact
from ..model.model import Model
from ..progress import step
from ..solvers.serial import usual_lag
from ..specs.methods import FIRTH, HUBER, PENALISED, PLAIN, RANDOM_INTERCEPT, Method
from .data import Source
from .recipe import Fitting, Recipe
from .syntax import Syntax, comma_separated, summed


def _name(name: str) -> str:
    if is_r_name(name):
        return name
    return "`" + re.sub(r"[\\`]", r"\\\g<0>", name) + "`"


def _spline(basis: NaturalSpline, x: str) -> str:
    low, *inner, high = map(exact, basis.knots)
    return f"splines::ns({x}, knots = c({', '.join(inner)}), Boundary.knots = c({low}, {high}))"


SYNTAX = Syntax(
    field=lambda name: f"data${_name(name)}",
    name=_name,
    formula=lambda response, terms: f"{response} ~ " + summed(terms, "\n    ").replace(" \n", "\n"),
    reserved=frozenset(["fit"]),
    log="log({})",
    power_sign="^",
    repeat="data <- data[rep(seq_len(nrow(data)), {}), ]",
    sort="data <- data[order({}), ]",
    position="(match({field}, c({levels})) - 1)",
    as_number="as.numeric({})",
    factor="factor({field}, c({levels}))",
    assign="{} <- {}",
    rename="names(data)[names(data) == {old}] <- {new}",
    column="columns[[{}]] <- {}",
    loop='for (level in c({}))\n  columns[[paste0({}, level, "]")]] <- {} == level',
    most_condition=math.inf,  # lm judges each column by its own size
    functions={
        "positive_part": "pmax({}, 0)",
        "equals": "as.numeric({} == {})",
        "sin": "sin({})",
        "cos": "cos({})",
        "quarter": "(as.POSIXlt(.Date({}))$mon %/% 3 + 1)",
        "month": "(as.POSIXlt(.Date({}))$mon + 1)",
        "weekday": "((floor({}) + 3) %% 7 + 1)",
        "hour": "(round({} * 86400) %/% 3600 %% 24)",
    },
    bases={NaturalSpline: _spline},
)
_UNICODE = 'if (!l10n_info()[["UTF-8"]]) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))'


def r_script(
    model: Model, notes: Sequence[str] = (), level: float = 0.95, source: Source | None = None
) -> str:
    with step("Writing the R script"):
        return _script(Recipe(model, SYNTAX, source), notes, level)


def _script(recipe: Recipe, notes: Sequence[str], level: float) -> str:
    fitting = FITTINGS[recipe.method](recipe, level)
    needs = "R 4.2 or later" if fitting.needs is None else f"R 4.2 or later with {fitting.needs}"
    lines = [*_reading(recipe), *recipe.preparing(), *_columns(recipe), "", *fitting.lines, *_naming(recipe)]
    locale = [] if all(line.isascii() for line in lines if not line.startswith("#")) else [_UNICODE]
    return "\n".join([*recipe.header(needs, notes), "", *locale, *lines, "print(table)", ""])


def _reading(recipe: Recipe) -> Iterator[str]:
    data, spec = recipe.data, recipe.model.spec
    label, *header = data.header
    options = ["row.names = 1"] if data.is_as_imported else []
    options += ['na.strings = ""', 'encoding = "UTF-8"', "check.names = FALSE"]
    kinds = (
        '"numeric"' if kind == "number" else '"character"' for kind in ["category", *data.kinds.values()]
    )
    yield 'script <- gsub("~+~", " ", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE)'
    yield 'path <- file.path(c(dirname(sub("--file=", "", script)), "."), "data.csv")  # beside it, or here'
    yield 'data <- read.csv(Find(file.exists, path, nomatch = "data.csv"),'
    yield f"    colClasses = c({comma_separated(kinds)}),"
    yield f"    {', '.join(options)})"
    if header != list(map(str, data.kinds)):
        names = data.kinds if data.is_as_imported else [label, *data.kinds]
        yield f"names(data) <- c({comma_separated(literal(str(name)) for name in names)})"
    for name, kind in data.kinds.items():
        if kind == "date":
            days = f"data[[{literal(str(name))}]]"
            yield f'{days} <- as.numeric(as.POSIXct({days}, tz = "UTC")) / 86400  # days from 1970'
    yield ""
    if data.is_as_imported:
        yield from data.source.r
    if data.has_unused_rows:
        yield f"data <- na.omit(data[c({comma_separated(map(literal, spec.columns))})])"
        for name in filter(None, (spec.weights, spec.frequencies, spec.exposure)):
            yield f"data <- data[data[[{literal(name)}]] > 0, ]"


def _columns(recipe: Recipe) -> Iterator[str]:
    if recipe.explicit:
        matrix = recipe.syntax.field(recipe.matrix)
        yield "\n# No formula gives these columns, so they are spelled out."
        yield "columns <- list()"
        yield from recipe.explicit.lines()
        yield f"{matrix} <- do.call(cbind, lapply(unname(columns), `+`, numeric(nrow(data))))"
        if recipe.model.spec.intercept:
            yield f"{matrix} <- {matrix}[, -1, drop = FALSE]  # R adds the intercept"


def _naming(recipe: Recipe) -> Iterator[str]:
    if recipe.explicit:
        yield "rownames(table) <- names(columns)"
        for at, name, days in recipe.explicit.date_slopes():
            cells = f'table[{at + 1}, grepl("estimate|std_error|conf_", names(table))]'
            yield f"{cells} <-\n    {cells} * {days!r}"
            yield f"rownames(table)[{at + 1}] <- {literal(name)}"


def _fit_lines(recipe: Recipe, templates: Sequence[str], *more_terms: str) -> list[str]:
    """Fills in each line's {formula}, {weights}, {options} (with the weights), {response} and {r_squared}."""
    model, names = recipe.model, recipe.names
    spec, exports = model.spec, model.family.exports
    options = weights = "" if recipe.weights is None else f", weights = {SYNTAX.name(recipe.weights)}"
    if recipe.weights is not None:
        options += exports.r_weighted_options.format(response=recipe.response)
    if recipe.explicit:
        options += exports.r_explicit_options
    offsets = [] if spec.offset is None else [f"offset({names.in_formula(spec.offset)})"]
    values = {
        "formula": recipe.formula(*offsets, *more_terms),
        "options": options,
        "weights": weights,
        "response": recipe.response,
        "r_squared": "summary(fit)$r.squared"
        if spec.intercept == model.summary.centred
        else "1 - deviance(fit) / deviance(update(fit, . ~ 1))",
    }
    return [line.format(**values) for line in templates]


def _plain(recipe: Recipe, level: float) -> Fitting:
    model = recipe.model
    robust = model.spec.has_robust_errors and model.covariance.df > 0
    lines = _fit_lines(recipe, model.family.exports.r)
    if recipe.counts_cases:
        lines += [*_by_cases(recipe, robust), *_table_lines(recipe, level)]
    elif robust or recipe.explicit:
        lines += [f"covariance <- {_robust(recipe) if robust else 'vcov(fit)'}", *_table_lines(recipe, level)]
    else:
        # glm's own confint profiles the likelihood, where Fitline gives Wald intervals.
        limits = "confint" if model.has_sums_of_squares else "confint.default"
        lines += [
            f"table <- cbind(coef(summary(fit)), {limits}(fit, level = {float(level)!r}))",
            "print(figures)",
        ]
    return Fitting("sandwich" if robust else None, lines)


def _firth(recipe: Recipe, level: float) -> Fitting:
    weights = recipe.model.matrix.weights()
    lightest = 1.0 if weights is None else min(float(weights.min()), 1.0)
    fit = (
        "fit <- glm({formula}, binomial, data{options},",
        '    method = brglm2::brglmFit, type = "AS_mean", epsilon = 1e-10, maxit = 10000,',
        f"    slowit = {lightest / (1 + lightest):.2g})  # whole steps diverge where a row has high leverage",
        "if (max(abs(fit$linear.predictors)) > 1e10) fit <- update(fit, start = 0 * coef(fit))",
        "figures <- c(deviance = deviance(fit))",
        "covariance <- vcov(fit)",
    )
    return Fitting("brglm2", [*_fit_lines(recipe, fit), *_table_lines(recipe, level)])


def _huber(recipe: Recipe, level: float) -> Fitting:
    fit = (
        "fit <- MASS::rlm({formula}, data{weights}, acc = 1e-12, maxit = 2000)",
        "figures <- c(sigma = fit$s)",
        "covariance <- vcov(fit)",
    )
    return Fitting("MASS", [*_fit_lines(recipe, fit), *_table_lines(recipe, level)])


def _random_intercept(recipe: Recipe, level: float) -> Fitting:
    fit = (
        'precisely <- lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-12))',
        "fit <- lmerTest::lmer({formula}, data{weights}, control = precisely)",
        'figures <- c("group SD" = sqrt(lme4::VarCorr(fit)[[1]][1]), sigma = sigma(fit))',
        "covariance <- as.matrix(vcov(fit))",
    )
    lines = _fit_lines(recipe, fit, f"(1 | {recipe.names.in_formula(str(recipe.model.spec.group))})")
    df = "apply(combinations, 1, function(each) lmerTest::contest1D(fit, each)$df)  # Satterthwaite's"
    return Fitting("lmerTest", [*lines, *_table_lines(recipe, level, "lme4::fixef(fit)", df)])


def _table_lines(
    recipe: Recipe, level: float, estimate: str = "coef(fit)", df: str | None = None
) -> Iterator[str]:
    """From `fit`, `covariance` and `figures`. A `df` may use `combinations` of the fit's estimates."""
    model = recipe.model
    yield f"estimate <- unname({estimate})" if recipe.explicit else f"estimate <- {estimate}"
    if df:
        yield "combinations <- diag(length(estimate))"
    for each in recipe.rescalings:
        yield f"\n# From powers of {each.name} back to plain powers, by the binomial theorem."
        yield f"power <- c({comma_separated(each.powers)})"
        yield f"group <- c({comma_separated(each.groups)})"
        yield f"part <- function(i, j) choose(j, i) * ({-each.centre!r})^abs(j - i) / {each.scale!r}^j"
        yield 'back <- outer(group, group, "==") * outer(power, power, part)'
        yield "estimate <- drop(back %*% estimate)"
        yield "covariance <- back %*% covariance %*% t(back)"
        if df:
            yield "combinations <- back %*% combinations"
    yield "\nstd_error <- sqrt(diag(covariance))"
    for column in ("estimate", "std_error"):
        if undefined := recipe.undefined(column):
            rows = comma_separated(at + 1 for at in undefined)
            yield f"{column}[c({rows})] <- NA  # undefined: see the notes above"
    yield f"df <- {df or (f'{model.covariance.df:.15g}' if model.covariance.df < math.inf else 'Inf')}"
    yield "statistic <- estimate / std_error"
    yield f"confidence <- {float(level)!r}"
    yield "margin <- qt((1 + confidence) / 2, df) * std_error"
    yield "table <- data.frame(estimate, std_error, statistic, p_value = 2 * pt(-abs(statistic), df),"
    yield "    conf_low = estimate - margin, conf_high = estimate + margin)"
    yield "print(figures)"


def _robust(recipe: Recipe) -> str:
    spec = recipe.model.spec
    if spec.cluster is not None:
        kind = "HC1" if recipe.corrects_clusters else "HC0"
        return f'sandwich::vcovCL(fit, {recipe.names.field(spec.cluster)}, type = "{kind}")'
    if spec.errors == "HAC":
        return f"sandwich::NeweyWest(fit, lag = {usual_lag(recipe.model.n)}, prewhite = FALSE, adjust = TRUE)"
    if recipe.model.covariance.lone_rows:
        return "sandwich::vcovHC(fit, omega = function(r, h, df) ifelse(h < 1 - 1e-10, (r / (1 - h))^2, 0))"
    return f'sandwich::vcovHC(fit, "{spec.errors}")'


def _by_cases(recipe: Recipe, robust: bool) -> Iterator[str]:
    """The covariance where R would count rows, and a row stands for several cases."""
    model, spec = recipe.model, recipe.model.spec
    counts, df = recipe.names.field(str(spec.frequencies)), f"{model.df_residual:.15g}"
    if model.has_sums_of_squares:
        yield 'figures <- figures["R-squared"]'
    if not robust:
        yield f"covariance <- vcov(fit) * df.residual(fit) / {df}  # by cases, not rows"
    elif spec.cluster is not None:
        correction = f" * (sum({counts}) - 1) / {df}" if recipe.corrects_clusters else ""
        clusters = recipe.names.field(spec.cluster)
        yield f'covariance <- sandwich::vcovCL(fit, {clusters}, type = "HC0"){correction}'
    else:
        if spec.errors == "HC1":
            yield f"inflation <- sum({counts}) / {df}"
        else:
            yield f"leverage <- hatvalues(fit) / pmax({counts}, 1)  # that of one case"
            yield "inflation <- ifelse(leverage < 1 - 1e-10, 1 / (1 - leverage)^2, 0)"
        yield f"covariance <- sandwich::vcovHC(fit, omega = function(r, h, df) r^2 / {counts} * inflation)"


def _penalised(recipe: Recipe) -> Iterator[str]:
    model = recipe.model
    spec, penalty = model.spec, model.spec.penalty
    assert penalty is not None
    yield f"frame <- model.frame({recipe.formula()}, data)"
    yield "y <- model.response(frame)"
    yield f"x <- model.matrix(terms(frame), frame){'[, -1, drop = FALSE]' if spec.intercept else ''}"
    yield f"w <- {'rep(1, nrow(data))' if recipe.weights is None else recipe.syntax.field(recipe.weights)}"
    yield "spread <- function(v) sqrt(weighted.mean((v - weighted.mean(v, w))^2, w))"
    if penalty.standardize:
        yield "scale <- apply(x, 2, function(v) if (all(v == v[1])) 1 else spread(v))"
    else:
        yield "scale <- rep(1, ncol(x))"
    yield f"lasso <- {float(penalty.alpha)!r} * {float(penalty.l1_ratio)!r}"
    ridge = f"ridge <- {float(penalty.alpha)!r} * (1 - {float(penalty.l1_ratio)!r})"
    if model.family.is_quadratic:
        size = "spread(y)" if spec.intercept else "sqrt(weighted.mean(y^2, w))"
        ridge += f" * {size}  # glmnet divides this part by the size of y"
    yield ridge
    yield 'padded <- cbind(sweep(x, 2, scale, "/"), 0)  # glmnet needs two columns or more'
    yield f'fit <- glmnet::glmnet(padded, y, "{model.family.exports.glmnet}", w,'
    if spec.offset is not None:
        yield f"    offset = {recipe.names.value(spec.offset)},"
    yield "    alpha = lasso / (lasso + ridge), lambda = lasso + ridge,"
    yield f"    standardize = FALSE, intercept = {str(spec.intercept).upper()}, thresh = 1e-20, maxit = 1e8)"
    slopes = "fit$beta[seq_along(scale)] / scale"
    yield f"table <- data.frame(estimate = {f'unname(c(fit$a0, {slopes}))' if spec.intercept else slopes})"
    if not recipe.explicit:
        yield (
            'rownames(table) <- c("(Intercept)", colnames(x))'
            if spec.intercept
            else "rownames(table) <- colnames(x)"
        )


FITTINGS: dict[Method, Callable[[Recipe, float], Fitting]] = {
    PLAIN: _plain,
    PENALISED: lambda recipe, _: Fitting("glmnet", list(_penalised(recipe))),
    FIRTH: _firth,
    HUBER: _huber,
    RANDOM_INTERCEPT: _random_intercept,
}
