# R's answers for the cases in cases.json, from table.csv. Frequencies repeat rows, filters take
# a subset, and computed columns are worked out by hand.
suppressMessages({library(splines); library(emmeans)})
emm_options(msg.interaction = FALSE)
whole <- read.csv("table.csv", row.names = 1, na.strings = "")
whole <- transform(whole, day = as.numeric(as.Date(day)), b = as.numeric(b == "yes"),
                   ratio = x / u, size = ifelse(z > 3, "large", "small"), one = 1)

rows_of <- function(case) {
  data <- whole[!is.na(whole$x), ]
  if (case$filtered) data <- subset(data, g != "d" & z <= 6)
  if (case$excluded) data <- data[!rownames(data) %in% c(3, 10, 11, 57), ]
  if (case$weights %in% c("frequency", "both weights")) data <- data[rep(seq_len(nrow(data)), data$f), ]
  if (!case$weights %in% c("precision", "both weights")) data$w <- 1
  if (case$errors == "Newey-West") data <- data[order(data$day), ]
  transform(data, v = if (case$computed) ratio else x, g = factor(g), size = factor(size))
}

terms_of <- function(case, data) {
  main <- if (!case$spline) "v" else sprintf("ns(v, knots = %s, Boundary.knots = %s)",
    deparse1(unname(quantile(data$v, 1:2 / 3)), control = "digits17"), deparse1(range(data$v), control = "digits17"))
  c(main, "g", if (case$computed) "size", if (case$date) "day", if (case$interaction) paste0(main, ":g"))
}

fitted_to <- function(case, data, terms = terms_of(case, data)) {
  response <- switch(case$family, "least squares" = "y", "logged response" = "log(y)", logistic = "b", "count")
  family <- switch(case$family, logistic = "binomial", Poisson = "poisson", "gaussian")
  formula <- reformulate(c(terms, if (case$exposure) "offset(log(t))",
                           if (case$method == "random intercept") "(1 | site)"), response)
  if (case$method == "penalised") {
    frame <- model.frame(formula, data)
    return(glmnet::glmnet(model.matrix(formula, frame)[, -1], model.response(frame), family, data$w,
                          model.offset(frame), lambda = 0.01, thresh = 1e-22, maxit = 1e8))
  }
  precisely <- glm.control(1e-13, 200)
  if (case$method == "Firth") {
    glm(formula, binomial, data, w, method = brglm2::brglmFit, type = "AS_mean", epsilon = 1e-11, maxit = 2000, slowit = 0.5)
  } else if (case$method == "Huber") {
    MASS::rlm(formula, data, w, acc = 1e-13, maxit = 2000)
  } else if (case$method == "random intercept") {
    lme4::lmer(formula, data, weights = w, control = lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-12)))
  } else if (case$family == "negative binomial") {
    MASS::glm.nb(formula, data, w, control = glm.control(1e-11, 200))
  } else if (family == "gaussian") {
    lm(formula, data, weights = w)
  } else {
    glm(formula, family, data, w, control = precisely, start = coef(glm(formula, family, data, w, control = precisely)))
  }
}

estimates_of <- function(fit) as.numeric(if (inherits(fit, "merMod")) lme4::fixef(fit) else coef(fit))

covariance_of <- function(case, fit, data) as.matrix(switch(case$errors,
  classical = vcov(fit),
  clustered = sandwich::vcovCL(fit, data$site),
  "Newey-West" = sandwich::NeweyWest(fit, floor(4 * (nrow(data) / 100)^(2 / 9)), prewhite = FALSE, adjust = TRUE),
  sandwich::vcovHC(fit, case$errors)))

# Each negative binomial fit has its own theta, and logLik would round a logistic fit's weights.
gain <- function(small, large)
  if (is.null(large$theta)) deviance(small) - deviance(large) else large$twologlik - small$twologlik

answers <- function(case) {
  data <- rows_of(case)
  fit <- fitted_to(case, data)
  beta <- estimates_of(fit)
  terms <- terms_of(case, data)
  new <- data[as.character(case$new_rows), ]
  x <- model.matrix(reformulate(terms), new)
  found <- list(estimate = beta, linear = drop(x %*% beta) + if (case$exposure) log(new$t) else 0,
    by_group = lapply(split(data, data$h), function(own) estimates_of(fitted_to(case, own))))
  if (case$method == "penalised") return(found)

  covariance <- covariance_of(case, fit, data)
  grid <- function(at) qdrg(reformulate(terms), data, beta, covariance, df = Inf, at = at)
  means <- summary(emmeans(grid(list()), "g"))
  step <- 1e-5 * diff(range(data$v))
  slopes <- summary(contrast(emmeans(grid(list(v = mean(data$v) + c(-step, step))), "v", by = "g"),
                             list(c(-1, 1) / (2 * step))))
  added <- -seq_len(if (case$spline) 4 else 2)
  by_wald <- case$errors != "classical" || case$method != "plain" || !inherits(fit, "glm")
  change <- if (by_wald) beta[added] %*% solve(covariance[added, added], beta[added]) else
    gain(fitted_to(case, data, terms[1]), fit)
  if (case$method == "random intercept") found$linear <- predict(fit, new)
  c(found, list(std_error = sqrt(diag(covariance)), linear_error = sqrt(rowSums(x %*% covariance * x)),
    means = means$emmean + if (case$exposure) mean(log(data$t)) else 0, mean_errors = means$SE,
    slopes = slopes$estimate, slope_errors = slopes$SE, chi_square = as.numeric(change)))
}

# Fitline's own R script for the case, which is run here to spare a second start of R.
scripted <- function(case) {
  found <- new.env()
  capture.output(sys.source(file.path(case$folder, "model.R"), found, chdir = TRUE))
  list(script = unname(as.list(as.data.frame(found$table))))
}

cases <- jsonlite::read_json("cases.json")
found <- lapply(cases, function(case) suppressMessages(suppressWarnings(c(answers(case), scripted(case)))))
jsonlite::write_json(found, "answers.json", digits = I(15))
