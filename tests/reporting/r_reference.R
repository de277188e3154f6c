# Makes r_reference.json: Rscript tests/reporting/r_reference.R
suppressMessages({library(emmeans); library(sandwich); library(jsonlite); library(car); library(splines)})
emm_options(msg.interaction = FALSE, msg.nesting = FALSE)
seats <- read.csv("core/data/bundled/carseats.csv", stringsAsFactors = TRUE)
seats$City <- as.numeric(seats$Urban == "Yes")
seats$High <- as.numeric(seats$Sales > 8)
seats$Units <- round(seats$Sales^2 / 10)
seats$Band <- seats$Age %/% 4
seats$Repeats <- seats$Age %% 3 + 1
# glm reports the curvature of its last step but one, so it is restarted from its own answer.
settled <- function(model) update(model, start = coef(model))
tight <- glm.control(epsilon = 1e-14, maxit = 100)

terms <- ~ ShelveLoc * Price + Price * Advertising + ShelveLoc * US + City + log(Income)
of <- function(response) update(terms, paste(response, "~ ."))
plain <- lm(of("Sales"), seats)
logistic <- settled(glm(of("High"), binomial, seats, control = tight))
rates <- update(of("Units"), . ~ . + offset(log(Education)))
repeated <- seats[rep(seq_len(nrow(seats)), seats$Repeats), ]
precisely <- lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10), check.scaleX = "ignore")
# Without df, they are Satterthwaite's.
case <- function(model, covariance = as.matrix(vcov(model)), df = df.residual(model), data = seats) {
  list(model = model, covariance = covariance, df = df, data = data)
}
cases <- list(
  plain = case(plain),
  HC3 = case(plain, vcovHC(plain, "HC3")),
  clustered = case(plain, vcovCL(plain, seats$Age), length(unique(seats$Age)) - 1),
  weighted = case(lm(of("Sales"), seats, weights = Population)),
  logged = case(lm(of("log(CompPrice)"), seats)),
  curved = case(lm(Sales ~ ShelveLoc * (Price + I(Price^2)) + Price * log(Income) + Price * Advertising, seats)),
  logistic = case(logistic, df = Inf),
  logistic_HC1 = case(logistic, vcovHC(logistic, "HC1"), Inf),
  newey_west = case(plain, NeweyWest(plain, lag = 5, prewhite = FALSE, adjust = TRUE)),
  frequencies = case(lm(of("Sales"), repeated), data = repeated),
  spline = case(lm(Sales ~ ShelveLoc * ns(Price, 3) + ns(Price, 3) * Advertising + City + log(Income), seats)),
  rates = case(settled(glm(rates, poisson, seats, control = tight)), df = Inf),
  negative_binomial = case(MASS::glm.nb(rates, seats, control = glm.control(1e-11, 100)), df = Inf),
  firth = case(glm(of("High"), binomial, seats, method = brglm2::brglmFit, type = "AS_mean", epsilon = 1e-12),
               df = Inf),
  huber = case(MASS::rlm(of("Sales"), seats, acc = 1e-13, maxit = 1000), df = df.residual(plain)),
  grouped = case(lmerTest::lmer(update(of("Sales"), . ~ . + (1 | Band)), seats, control = precisely), df = NULL)
)

tidy <- function(grid, ...) {
  table <- summary(grid, infer = TRUE, ...)
  at <- match("SE", names(table))
  list(estimate = table[[at - 1]], std_error = table$SE, conf_low = table[[at + 2]], conf_high = table[[at + 3]],
       p_value = table$p.value)
}
around <- function(x) mean(x) + sd(x) * (-1:1)

# As marginaleffects::avg_slopes: finite differences over the rows, and the delta method.
marginal <- function(case, low, high, step) {
  model <- case$model
  is_logged <- names(model.frame(model))[1] == "log(CompPrice)"
  inverse <- if (is_logged) exp else if (inherits(model, "glm")) family(model)$linkinv else identity
  linear <- function(data) {
    frame <- model.frame(delete.response(terms(model)), data, xlev = lapply(seats[c("ShelveLoc")], levels))
    columns <- model.matrix(attr(frame, "terms"), frame)
    function(b) drop(columns %*% b) + if (is.null(model.offset(frame))) 0 else model.offset(frame)
  }
  above <- linear(high)
  below <- linear(low)
  effect <- function(b) mean(inverse(above(b)) - inverse(below(b))) / step
  estimates <- if (is.null(case$df)) lme4::fixef(model) else coef(model)
  gradient <- numDeriv::grad(effect, estimates)
  c(effect(estimates), sqrt(drop(gradient %*% case$covariance %*% gradient)))
}

answers <- lapply(cases, function(case) {
  seats <- case$data
  moved <- function(name, by) replace(seats, name, seats[[name]] + by)
  set <- function(name, value) replace(seats, name, value)
  ask <- function(what, ..., model = case$model) {
    if (is.null(case$df)) return(what(model, ..., lmer.df = "satterthwaite", data = seats))
    what(model, ..., vcov. = case$covariance, df = case$df, data = seats)
  }
  means <- ask(emmeans, "ShelveLoc")
  # emtrends takes a forward difference, by default over a thousandth of the range.
  # It fails on an offset, which changes no slope, so it is shown the same fit without one.
  trends <- function(...) {
    if (!is.null(attr(terms(case$model), "offset"))) {
      case$model$terms <- terms(of("Units"))
      case$model$offset <- case$model$model <- NULL
    }
    tidy(ask(emtrends, ..., delta.var = 1e-5, model = case$model))
  }
  levels <- ask(emmeans, ~ ShelveLoc | Price, at = list(Price = around(seats$Price)))
  list(
    means = tidy(means), response_means = tidy(means, type = "response"),
    pairs = tidy(pairs(means, reverse = TRUE)),
    by_level = trends("ShelveLoc", var = "Price"),
    by_number = trends("Advertising", var = "Price", at = list(Advertising = around(seats$Advertising))),
    of_levels = tidy(contrast(levels, "trt.vs.ctrl"), adjust = "none"),
    marginal = list(
      Price = marginal(case, moved("Price", -0.01), moved("Price", 0.01), 0.02),
      Income = marginal(case, moved("Income", -0.01), moved("Income", 0.01), 0.02),
      City = marginal(case, set("City", 0), set("City", 1), 1),
      `ShelveLoc[Good]` = marginal(case, set("ShelveLoc", "Bad"), set("ShelveLoc", "Good"), 1)
    )
  )
})

small <- lm(Sales ~ Price + Advertising, seats)
large <- lm(Sales ~ Price + Advertising + ShelveLoc + Age, seats)
squares <- residuals(large)^2
others <- list(
  change = unlist(anova(small, large)[2, c("F", "Df", "Res.Df", "Pr(>F)")], use.names = FALSE),
  anova = unname(as.matrix(Anova(large))),
  # lmtest::bptest by its definition
  breusch_pagan = nrow(seats) * summary(lm(squares ~ model.matrix(large)))$r.squared,
  durbin_watson = durbinWatsonTest(unname(residuals(large))),
  shapiro_wilk = unlist(shapiro.test(residuals(large))[1:2], use.names = FALSE)
)
write_json(c(answers, others), "tests/reporting/r_reference.json", digits = 11, auto_unbox = TRUE)
