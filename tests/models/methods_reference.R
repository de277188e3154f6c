# Makes methods_reference.json, which holds a simulated table and R's answers on it:
# Rscript tests/models/methods_reference.R
suppressMessages({library(MASS); library(lmerTest); library(brglm2); library(sandwich); library(jsonlite)})
set.seed(16)
n <- 180
d <- data.frame(x = round(rnorm(n, 5, 2), 2), z = round(rlnorm(n, 1, 0.5), 2), g = sample(c("a", "b", "c"), n, TRUE),
                wide = sprintf("k%02d", sample(rep(1:15, 12))), years = round(runif(n, 0.2, 6), 2),
                w = sample(1:4, n, TRUE), site = sprintf("s%02d", sample(24, n, TRUE, (1:24)^1.2)))
site <- as.integer(factor(d$site))
d$area <- round(rnorm(24), 2)[site]
rate <- with(d, exp(-0.8 + 0.2 * x - 0.1 * z + 0.5 * (g == "b")))
d$calls <- rpois(n, rate * d$years)
d$claims <- rnbinom(n, size = 1.7, mu = rate * d$years)
d$visits <- rnbinom(n, size = 30, mu = rate * 1e6)
d$steady <- rbinom(n, 6, plogis(0.2 * d$x - 1))
d$none_in_c <- d$calls * (d$g != "c")
d$y <- round(with(d, 20 + 0.5 * x - 0.3 * z + (g == "b")) + rt(n, 2) + 15 * (runif(n) < 0.12), 2)
d$score <- round(with(d, 20 + 0.5 * x + area + (g == "b")) + rnorm(24, 0, 1.5)[site] + rnorm(n), 2)
d$exact <- round(d$x + rnorm(24, 0, 100)[site] + rnorm(n, 0, 0.1), 3)
noise <- rnorm(n)
d$level <- round(d$x + noise - ave(noise, site), 2)
d$rare <- rbinom(n, 1, plogis(-5 + 0.4 * d$x))
d$high <- as.integer(d$x > 5)
d$never_c <- rbinom(n, 1, 0.5) * (d$g != "c")
new <- d[1:6, ]
tight <- glm.control(epsilon = 1e-13, maxit = 200)

answers <- function(model, covariance = vcov(model), estimates = coef(model), ...) {
  list(estimate = unname(estimates), std_error = unname(sqrt(diag(as.matrix(covariance)))), ...)
}
counts <- function(model) {
  link <- predict(model, new, se.fit = TRUE)
  answers(model, deviance = deviance(model), null_deviance = model$null.deviance, aic = AIC(model), bic = BIC(model),
          log_likelihood = c(logLik(model)), theta = if (is.null(model$theta)) NA else model$theta,
          predicted = unname(exp(link$fit)), conf_low = unname(exp(link$fit - qnorm(0.975) * link$se.fit)),
          leverage = unname(hatvalues(model))[1:6], cooks_distance = unname(cooks.distance(model))[1:6],
          drop = drop1(model, test = "Chisq")[-1, "Pr(>Chi)"], hc1 = unname(sqrt(diag(vcovHC(model, "HC1")))),
          clustered = unname(sqrt(diag(vcovCL(model, d$site)))))
}
settled <- function(model) update(model, start = coef(model))
reduced <- function(model) answers(model, deviance = deviance(model), predicted = unname(fitted(model))[1:6])
firth <- brglmControl(type = "AS_mean", epsilon = 1e-12, maxit = 5000, slowit = 0.5)
resistant <- function(model) answers(model, scale = model$s, weight = model$w[1:20])
grouped <- function(model) {
  table <- coef(summary(model))
  tests <- anova(model, type = 2)
  answers(model, estimates = fixef(model), df = unname(table[, "df"]), p_value = unname(table[, "Pr(>|t|)"]),
          sigma = sigma(model), group_sd = sqrt(c(VarCorr(model)$site)), reml = REMLcrit(model),
          aic = AIC(update(model, REML = FALSE)), leverage = unname(hatvalues(model))[1:6],
          effects = ranef(model)$site[, 1], fitted = unname(fitted(model))[1:6],
          common = unname(predict(model, new, re.form = NA)), f = tests$`F value`, f_p_value = tests$`Pr(>F)`)
}
exact <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-12), check.conv.singular = "ignore")

models <- list(
  poisson = counts(settled(glm(calls ~ x + z + g + offset(log(years)), poisson, d, control = tight))),
  poisson_wide = counts(settled(glm(calls ~ x + wide, poisson, d, control = tight))),
  poisson_weighted = counts(settled(glm(calls ~ x + g + offset(log(years)), poisson, d, w, control = tight))),
  poisson_millions = counts(settled(glm(visits ~ x + z, poisson, d, control = tight))),
  negative_binomial = counts(glm.nb(claims ~ x + z + g + offset(log(years)), d, control = tight)),
  negative_binomial_weighted = counts(glm.nb(claims ~ x + wide, d, w, control = tight)),
  negative_binomial_millions = counts(glm.nb(visits ~ x + z, d, control = glm.control(1e-10, 200))),
  firth_rare = reduced(glm(rare ~ x + z + g, binomial, d, method = brglmFit, control = firth)),
  firth_separated = reduced(glm(high ~ x + g, binomial, d, method = brglmFit, control = firth)),
  firth_level = reduced(glm(never_c ~ x + g + wide, binomial, d, method = brglmFit, control = firth)),
  firth_weighted = reduced(glm(rare ~ x + g, binomial, d, w, method = brglmFit, control = firth)),
  huber = resistant(rlm(y ~ x + z + g, d, acc = 1e-13, maxit = 1000)),
  huber_wide = resistant(rlm(y ~ x + wide, d, acc = 1e-13, maxit = 1000)),
  huber_weighted = resistant(rlm(y ~ x + g, d, w, acc = 1e-13, maxit = 1000)),
  grouped = grouped(lmer(score ~ x + area + g + (1 | site), d, control = exact)),
  grouped_wide = grouped(lmer(score ~ x + wide + (1 | site), d, control = exact)),
  grouped_weighted = grouped(lmer(score ~ x + area + (1 | site), d, weights = w, control = exact)),
  grouped_far_apart = grouped(lmer(exact ~ x + area + (1 | site), d, control = exact)),
  grouped_alike = grouped(lmer(level ~ x + area + (1 | site), d, control = exact))
)
large <- lmer(score ~ x + area + g + (1 | site), d, control = exact)
by_ml <- list(update(large, REML = FALSE), update(large, . ~ x + (1 | site), REML = FALSE), lm(score ~ x + area + g, d))
overdispersed <- glm.nb(claims ~ x + z + g + offset(log(years)), d, control = tight)
ratio <- function(larger, smaller) 2 * c(logLik(larger) - logLik(smaller))
comparisons <- list(
  aic = sapply(by_ml, AIC), f = contest(large, diag(5)[3:5, ])$`F value`, groups = ratio(by_ml[[1]], by_ml[[3]]),
  counts = c(ratio(overdispersed, update(overdispersed, . ~ x + offset(log(years)))),
             ratio(overdispersed, glm(formula(overdispersed), poisson, d, control = tight)))
)
write_json(list(table = as.list(d), models = models, comparisons = comparisons),
           "tests/models/methods_reference.json", digits = 12, auto_unbox = TRUE)
