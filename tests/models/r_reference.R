# Makes r_reference.json: Rscript tests/models/r_reference.R ../shared/reference/textbook
suppressMessages({library(car); library(sandwich); library(jsonlite)})
folder <- commandArgs(TRUE)[1]
advertising <- read.csv(file.path(folder, "Advertising.csv"))
auto <- na.omit(read.csv(file.path(folder, "Auto.csv"), na.strings = "?"))
default <- read.csv(file.path(folder, "Default.csv"))
ames <- read.delim(file.path(folder, "AmesHousing.txt"), na.strings = "")
ames <- ames[!ames$Neighborhood %in% c("Landmrk", "GrnHill"), ]  # a level's only row has no HC3 error
ames$Neighborhood <- factor(ames$Neighborhood, sort(unique(ames$Neighborhood), method = "radix"))
auto$origin <- factor(auto$origin)
bundled <- function(name) read.csv(file.path("core/data/bundled", paste0(name, ".csv")), stringsAsFactors = TRUE,
                                   na.strings = c("", "NA"))
carseats <- bundled("carseats")
diabetes <- bundled("diabetes")
cancer <- bundled("breast_cancer")
penguins <- na.omit(bundled("penguins"))
tight <- glm.control(epsilon = 1e-14, maxit = 100)
# glm reports the curvature of its last step but one, so it is restarted from its own answer.
settled <- function(model) update(model, start = coef(model))

models <- list(
  plain = lm(Sales ~ TV + Radio + Newspaper, advertising),
  interaction = lm(Sales ~ poly(TV, 3, raw = TRUE) + Radio + Newspaper + Radio:Newspaper, advertising),
  no_intercept = lm(Sales ~ 0 + TV + Radio, advertising),
  weighted = lm(log(mpg) ~ log(horsepower) + year + origin + year:origin, auto, weights = acceleration),
  cell_means = lm(mpg ~ 0 + origin + weight, auto),
  nested = lm(mpg ~ origin + origin:weight, auto),
  wide = lm(log(SalePrice) ~ Gr.Liv.Area + Neighborhood + Central.Air, ames),
  wide_slopes = lm(SalePrice ~ Gr.Liv.Area * Neighborhood, ames),
  logistic = settled(glm(default == "Yes" ~ balance + income + student, binomial, default, control = tight)),
  logistic_curved = settled(glm(default == "Yes" ~ poly(balance, 2, raw = TRUE) + income * student,
                                binomial, default, control = tight)),
  logistic_weighted = settled(glm(origin == 1 ~ mpg + weight, binomial, auto, weights = cylinders,
                                  control = tight)),
  logistic_wide = settled(glm(Mo.Sold > 6 ~ Gr.Liv.Area + factor(Overall.Cond > 5) + factor(TotRms.AbvGrd %% 2) +
                                factor(Order %% 15), binomial, ames, control = tight)),
  carseats = lm(Sales ~ Price + Advertising + ShelveLoc + US + Price:ShelveLoc, carseats),
  carseats_weighted = lm(Sales ~ poly(Price, 3, raw = TRUE) + log(Income) + Urban, carseats, weights = Population),
  carseats_logistic = settled(glm(US ~ Advertising + Price * ShelveLoc, binomial, carseats, control = tight)),
  diabetes = lm(progression ~ ., diabetes),
  diabetes_no_intercept = lm(progression ~ 0 + bmi + bp, diabetes),
  penguins = lm(log(body_mass_g) ~ flipper_length_mm + species * sex, penguins),
  cancer = settled(glm(diagnosis ~ mean.radius + mean.texture + mean.smoothness, binomial, cancer, control = tight))
)
clusters <- list(`200` = seq_len(200) %/% 7, `392` = auto$year, `2927` = ames$Order %/% 100,
                 `10000` = seq_len(10000) %/% 250)
for (n in sapply(list(carseats, diabetes, cancer, penguins), nrow)) clusters[[as.character(n)]] <- seq_len(n) %/% 7

describe <- function(model) {
  logistic <- inherits(model, "glm")
  some <- round(seq(1, nobs(model), length.out = 5))
  new <- eval(model$call$data)[some, ]
  cluster <- clusters[[as.character(nobs(model))]]
  covariances <- list(HC1 = vcovHC(model, "HC1"), HC3 = vcovHC(model, "HC3"), cluster = vcovCL(model, cluster))
  terms <- attr(terms(model), "term.labels")
  tests <- Anova(model)[terms, ]
  wald <- function(v) tryCatch(
    suppressMessages(if (logistic) Anova(model, vcov. = v, test.statistic = "Wald") else Anova(model, vcov. = v))[terms, 2],
    error = function(singular) NA)
  slopes <- setdiff(names(coef(model)), "(Intercept)")
  overall <- function(v) tryCatch(
    linearHypothesis(model, diag(length(coef(model)))[names(coef(model)) %in% slopes, ], vcov. = v, test = "Chisq")$Chisq[2],
    error = function(singular) NA)
  s <- summary(model)
  out <- list(
    coefficients = unname(coef(s)),
    intervals = unname(if (logistic) confint.default(model, level = 0.9) else confint(model, level = 0.9)),
    summary = list(log_likelihood = c(logLik(model)), aic = AIC(model), bic = BIC(model), deviance = deviance(model)),
    anova = list(df = tests$Df, statistic = tests[[if (logistic) 1 else 3]], p_value = tests[[ncol(tests)]]),
    errors = lapply(covariances, function(v) unname(sqrt(diag(v)))),
    wald = lapply(covariances, wald),
    overall = lapply(covariances, overall),
    vif = unname(as.matrix(suppressMessages(suppressWarnings(vif(model))))[, 1]),
    positions = some - 1,
    rows = lapply(list(fitted = fitted(model), leverage = hatvalues(model), studentized = rstudent(model),
                       cooks_distance = cooks.distance(model)), function(values) unname(values[some]))
  )
  if (logistic) {
    link <- predict(model, new, se.fit = TRUE)
    out$predict <- unname(plogis(link$fit + outer(link$se.fit, qnorm(c(0.5, 0.025, 0.975)))))
    out$summary$null_deviance <- model$null.deviance
  } else {
    w <- if (is.null(weights(model))) 1 else weights(model)[some]
    out$predict <- unname(cbind(predict(model, new, interval = "confidence"),
                                predict(model, new, interval = "prediction", weights = w)[, -1]))
    out$summary <- c(out$summary, sigma = s$sigma, r_squared = s$r.squared, adj_r_squared = s$adj.r.squared,
                     f_statistic = s$fstatistic[[1]])
    out$loo_rmse <- sqrt(sum(rstandard(model, type = "predictive")^2) /
                           if (is.null(weights(model))) nobs(model) else sum(weights(model)))
  }
  out
}

z <- function(x) c(scale(x))
sequential <- function(order) anova(lm(reformulate(order, "Sales"), advertising))[c("TV", "Radio", "Newspaper"), 2]
orders <- Filter(function(o) !anyDuplicated(o), asplit(as.matrix(expand.grid(rep(list(c("TV", "Radio", "Newspaper")), 3))), 1))
pdf(NULL)
result <- list(
  models = lapply(models, describe),
  standardized = unname(coef(summary(lm(z(log(mpg)) ~ poly(z(weight), 2, raw = TRUE) + z(log(horsepower)) * origin, auto)))),
  standardized_logistic = unname(coef(settled(glm(default == "Yes" ~ z(balance) * z(income) + student, binomial, default, control = tight)))),
  shares = rowMeans(sapply(orders, sequential)) / sum((advertising$Sales - mean(advertising$Sales))^2),
  tukey = unname(TukeyHSD(aov(acceleration ~ factor(cylinders), auto), conf.level = 0.9)[[1]]),
  added_variable = unname(avPlot(models$weighted, "log(horsepower)")[1:5, ])
)
write_json(result, "tests/models/r_reference.json", digits = I(11), auto_unbox = TRUE)
