"""An R script that reproduces a model with lm, glm or glmnet."""

from collections.abc import Iterator, Sequence

from ..model.model import Model
from .data import fields_of
from .recipe import Recipe, Syntax, joined, literal

_SYNTAX = Syntax(
    field="data[[{}]]",
    log="log({})",
    power="{}^{}",
    assign="{} <- {}",
    column="columns[[{}]] <- {}",
    loop='for (level in c({}))\n  columns[[paste0({}, level, "]")]] <- {} == level',
    ascii_levels=True,
)


def r_script(model: Model, notes: Sequence[str] = (), level: float = 0.95) -> str:
    recipe, spec = Recipe(model, _SYNTAX), model.spec
    robust = (spec.errors != "classical" or spec.cluster is not None) and model.covariance.df > 0
    package = " with glmnet" if recipe.penalised else " with sandwich" * robust
    lines = [
        *recipe.header(f"R 4.2 or later{package}", notes),
        *_reading(recipe),
        "",
        "columns <- list()",
        *recipe.column_lines(),
        "x <- do.call(cbind, lapply(unname(columns), function(column) column + numeric(nrow(data))))",
        *["x <- x[, -1, drop = FALSE]  # R adds the intercept"] * spec.intercept,
        f"y <- as.numeric({recipe.response})"
        if model.design.event is not None
        else f"y <- {recipe.response}",
        f"w <- {'rep(1, nrow(data))' if spec.weights is None else recipe.field(spec.weights)}",
        "",
        *(_penalised(model) if recipe.penalised else _unpenalised(recipe, robust, level)),
        "rownames(table) <- names(columns)",
        "print(table)",
    ]
    return "\n".join(lines) + "\n"


def _reading(recipe: Recipe) -> Iterator[str]:
    fields = fields_of(recipe.model)
    classes = ['"character"', *('"numeric"' if field.kind == "number" else '"character"' for field in fields)]
    yield 'script <- gsub("~+~", " ", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE)'
    yield 'paths <- file.path(c(dirname(sub("--file=", "", script)), "."), "data.csv")'
    yield 'data <- read.csv(Find(file.exists, paths, nomatch = "data.csv"), encoding = "UTF-8",'
    yield f"    check.names = FALSE, na.strings = character(), colClasses = c({joined(classes)}))[-1]"
    yield f"names(data) <- c({joined(literal(field.name) for field in fields)})"
    for field in fields:
        if field.kind == "date":
            days = recipe.field(field.column)
            yield f'{days} <- as.numeric(as.POSIXct({days}, tz = "UTC")) / 86400  # days from 1970'


def _unpenalised(recipe: Recipe, robust: bool, level: float) -> Iterator[str]:
    model = recipe.model
    formula = f"y ~ {('x' if len(recipe.columns) > 1 else '1') if model.spec.intercept else '0 + x'}"
    if model.design.event is None:
        yield f"fit <- lm({formula}, weights = w, tol = 1e-12)"
        yield f"r_squared <- 1 - deviance(fit) / deviance(lm(y ~ {int(model.summary.centred)}, weights = w))"
        yield 'figures <- c("R-squared" = r_squared, sigma = sigma(fit), AIC = AIC(fit))'
    else:
        yield "# With large weights, glm's own start lies so near 0 and 1 that it diverges."
        yield f"fit <- glm({formula}, binomial, weights = w, mustart = (y + 0.5) / 2,"
        yield "    epsilon = 1e-12, maxit = 100)"
        yield "fit <- update(fit, start = coef(fit))  # glm's errors are those of its last step but one"
        yield "figures <- c(deviance = deviance(fit), AIC = deviance(fit) + 2 * fit$rank)"
    yield f"covariance <- {_robust(recipe) if robust else 'vcov(fit)'}"
    yield "estimate <- unname(coef(fit))"
    for each in recipe.rescalings.values():
        yield f"\n# From powers of {each.name} back to plain powers, by the binomial theorem."
        yield f"power <- c({joined(each.powers)})"
        yield f"group <- c({joined(each.groups)})"
        yield f"part <- function(i, j) choose(j, i) * ({-each.centre!r})^abs(j - i) / {each.scale!r}^j"
        yield 'back <- outer(group, group, "==") * outer(power, power, part)'
        yield "estimate <- drop(back %*% estimate)"
        yield "covariance <- back %*% covariance %*% t(back)"
    yield "\nstd_error <- sqrt(diag(covariance))"
    for column in ("estimate", "std_error"):
        if undefined := recipe.undefined(column):
            yield f"{column}[c({joined(at + 1 for at in undefined)})] <- NA  # undefined: see the notes above"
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
        kind = "HC1" if spec.errors == "HC1" or spec.family == "gaussian" else "HC0"
        return f'sandwich::vcovCL(fit, {recipe.field(spec.cluster, category=True)}, type = "{kind}")'
    if recipe.model.covariance.lone_rows:
        return "sandwich::vcovHC(fit, omega = function(r, h, df) ifelse(h < 1 - 1e-10, (r / (1 - h))^2, 0))"
    return f'sandwich::vcovHC(fit, "{spec.errors}")'


def _penalised(model: Model) -> Iterator[str]:
    spec, penalty = model.spec, model.spec.penalty
    assert penalty is not None
    yield "spread <- function(v) sqrt(weighted.mean((v - weighted.mean(v, w))^2, w))"
    if penalty.standardize:
        yield "scale <- apply(x, 2, function(v) if (all(v == v[1])) 1 else spread(v))"
    else:
        yield "scale <- rep(1, ncol(x))"
    yield f"lasso <- {float(penalty.alpha)!r} * {float(penalty.l1_ratio)!r}"
    ridge = f"ridge <- {float(penalty.alpha)!r} * (1 - {float(penalty.l1_ratio)!r})"
    if spec.family == "gaussian":
        size = "spread(y)" if spec.intercept else "sqrt(weighted.mean(y^2, w))"
        ridge += f" * {size}  # glmnet divides this part by the size of y"
    yield ridge
    yield 'padded <- cbind(sweep(x, 2, scale, "/"), 0)  # glmnet needs two columns or more'
    yield f'fit <- glmnet::glmnet(padded, y, "{spec.family}", w,'
    yield "    alpha = lasso / (lasso + ridge), lambda = lasso + ridge,"
    yield f"    standardize = FALSE, intercept = {str(spec.intercept).upper()}, thresh = 1e-20, maxit = 1e8)"
    slopes = "fit$beta[seq_along(scale)] / scale"
    yield f"table <- data.frame(estimate = {f'unname(c(fit$a0, {slopes}))' if spec.intercept else slopes})"
