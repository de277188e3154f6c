"""An R script that reproduces a model with lm, glm or glmnet."""

from collections.abc import Callable, Iterator, Sequence

from ..model.model import Model
from ..specs.methods import PENALISED, PLAIN, Method
from .data import fields_of
from .recipe import Fitting, Recipe, Syntax, comma_separated, literal

_SYNTAX = Syntax(
    field="data[[{}]]",
    log="log({})",
    power_sign="^",
    position="(match({field}, c({levels})) - 1)",
    as_number="as.numeric({})",
    assign="{} <- {}",
    column="columns[[{}]] <- {}",
    loop='for (level in c({}))\n  columns[[paste0({}, level, "]")]] <- {} == level',
    ascii_levels=True,
)


def r_script(model: Model, notes: Sequence[str] = (), level: float = 0.95) -> str:
    recipe, spec = Recipe(model, _SYNTAX), model.spec
    fitting = FITTINGS[recipe.method](recipe, level)
    needs = "R 4.2 or later" if fitting.needs is None else f"R 4.2 or later with {fitting.needs}"
    lines = [
        *recipe.header(needs, notes),
        *_reading(recipe),
        "",
        "columns <- list()",
        *recipe.column_lines(),
        "x <- do.call(cbind, lapply(unname(columns), function(column) column + numeric(nrow(data))))",
        *(["x <- x[, -1, drop = FALSE]  # R adds the intercept"] if spec.intercept else []),
        f"y <- {recipe.response}",
        f"w <- {'rep(1, nrow(data))' if spec.weights is None else recipe.field(spec.weights)}",
        "",
        *fitting.lines,
        "rownames(table) <- names(columns)",
        "print(table)",
    ]
    return "\n".join(lines) + "\n"


def _reading(recipe: Recipe) -> Iterator[str]:
    fields = fields_of(recipe.model)
    kinds = ('"numeric"' if field.kind == "number" else '"character"' for field in fields)
    classes = comma_separated(['"character"', *kinds])
    yield 'script <- gsub("~+~", " ", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE)'
    yield 'paths <- file.path(c(dirname(sub("--file=", "", script)), "."), "data.csv")'
    yield 'data <- read.csv(Find(file.exists, paths, nomatch = "data.csv"), encoding = "UTF-8",'
    yield f"    check.names = FALSE, na.strings = character(), colClasses = c({classes}))[-1]"
    yield f"names(data) <- c({comma_separated(literal(field.name) for field in fields)})"
    for field in fields:
        if field.kind == "date":
            days = recipe.field(field.column)
            yield f'{days} <- as.numeric(as.POSIXct({days}, tz = "UTC")) / 86400  # days from 1970'


def _plain(recipe: Recipe, level: float) -> Fitting:
    model = recipe.model
    robust = model.spec.has_robust_errors and model.covariance.df > 0
    formula = f"y ~ {('x' if len(recipe.columns) > 1 else '1') if model.spec.intercept else '0 + x'}"
    if model.spec.offset is not None:
        formula += f" + offset({recipe.value(model.spec.offset)})"
    lines = [
        *(
            line.format(formula=formula, centred=int(model.summary.centred))
            for line in model.family.exports.r
        ),
        f"covariance <- {_robust(recipe) if robust else 'vcov(fit)'}",
        *_table(recipe, level),
    ]
    return Fitting("sandwich" if robust else None, lines)


def _table(recipe: Recipe, level: float) -> Iterator[str]:
    """From `fit`, `covariance` and `figures`."""
    model = recipe.model
    yield "estimate <- unname(coef(fit))"
    for each in recipe.rescalings.values():
        yield f"\n# From powers of {each.name} back to plain powers, by the binomial theorem."
        yield f"power <- c({comma_separated(each.powers)})"
        yield f"group <- c({comma_separated(each.groups)})"
        yield f"part <- function(i, j) choose(j, i) * ({-each.centre!r})^abs(j - i) / {each.scale!r}^j"
        yield 'back <- outer(group, group, "==") * outer(power, power, part)'
        yield "estimate <- drop(back %*% estimate)"
        yield "covariance <- back %*% covariance %*% t(back)"
    yield "\nstd_error <- sqrt(diag(covariance))"
    for column in ("estimate", "std_error"):
        if undefined := recipe.undefined(column):
            rows = comma_separated(at + 1 for at in undefined)
            yield f"{column}[c({rows})] <- NA  # undefined: see the notes above"
    yield f"df <- {f'{model.covariance.df:.0f}' if model.covariance.df < float('inf') else 'Inf'}"
    yield "statistic <- estimate / std_error"
    yield f"confidence <- {float(level)!r}"
    yield "margin <- qt((1 + confidence) / 2, df) * std_error"
    yield "table <- data.frame(estimate, std_error, statistic, p_value = 2 * pt(-abs(statistic), df),"
    yield "    conf_low = estimate - margin, conf_high = estimate + margin)"
    yield "print(figures)"


def _robust(recipe: Recipe) -> str:
    spec = recipe.model.spec
    if spec.cluster is not None:
        kind = "HC1" if spec.errors == "HC1" or recipe.model.family.has_dispersion else "HC0"
        return f'sandwich::vcovCL(fit, {recipe.field(spec.cluster, category=True)}, type = "{kind}")'
    if recipe.model.covariance.lone_rows:
        return "sandwich::vcovHC(fit, omega = function(r, h, df) ifelse(h < 1 - 1e-10, (r / (1 - h))^2, 0))"
    return f'sandwich::vcovHC(fit, "{spec.errors}")'


def _penalised(recipe: Recipe) -> Iterator[str]:
    model = recipe.model
    spec, penalty = model.spec, model.spec.penalty
    assert penalty is not None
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
        yield f"    offset = {recipe.value(spec.offset)},"
    yield "    alpha = lasso / (lasso + ridge), lambda = lasso + ridge,"
    yield f"    standardize = FALSE, intercept = {str(spec.intercept).upper()}, thresh = 1e-20, maxit = 1e8)"
    slopes = "fit$beta[seq_along(scale)] / scale"
    yield f"table <- data.frame(estimate = {f'unname(c(fit$a0, {slopes}))' if spec.intercept else slopes})"


FITTINGS: dict[Method, Callable[[Recipe, float], Fitting]] = {
    PLAIN: _plain,
    PENALISED: lambda recipe, _: Fitting("glmnet", list(_penalised(recipe))),
}
