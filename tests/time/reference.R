# Makes reference.json: Rscript tests/time/reference.R
suppressMessages({library(car); library(sandwich); library(splines); library(jsonlite)})
auto <- read.csv("core/data/bundled/auto.csv")
auto$origin <- factor(auto$origin)
auto$count <- auto$year %% 4  # zero in some rows
repeated <- auto[rep(seq_len(nrow(auto)), auto$count), ]
tight <- glm.control(epsilon = 1e-14, maxit = 100)
settled <- function(model) update(model, start = coef(model))
errors <- function(v) unname(sqrt(diag(v)))
table <- function(model) unname(coef(summary(model))[, 1:2])
band <- function(model, new, ...) unname(cbind(predict(model, new, interval = "confidence"),
                                               predict(model, new, interval = "prediction", ...)[, -1]))

beyond <- data.frame(horsepower = c(20, 46, 100, 230, 300), weight = 3000, cylinders = c(2, 4, 5, 8, 9),
                     origin = factor(c(1, 2, 3, 1, 2)))
spline <- function(model) list(table = table(model), band = band(model, beyond), aic = AIC(model))
splines <- list(
  plain = spline(lm(mpg ~ ns(horsepower, 4), auto)),
  one = spline(lm(mpg ~ ns(horsepower, 1), auto)),
  logged = spline(lm(mpg ~ ns(log(horsepower), 3) + weight, auto)),
  crossed = spline(lm(mpg ~ ns(horsepower, 2) * origin, auto)),
  no_intercept = spline(lm(mpg ~ 0 + ns(horsepower, 3), auto)),
  logistic = list(table = table(settled(glm(year > 76 ~ ns(mpg, 3), binomial, auto, control = tight))))
)

set.seed(1)
n <- 150
series <- data.frame(t = 1:n, x = round(c(arima.sim(list(ar = 0.6), n)), 3), w = rep(1:3, n / 3))
series$y <- round(1 + series$x + 0.02 * series$t + c(arima.sim(list(ar = 0.7), n)), 3)
series <- series[sample(n), ]
rownames(series) <- NULL
newey <- function(model, ...) NeweyWest(model, lag = floor(4 * (nobs(model) / 100)^(2 / 9)), prewhite = FALSE,
                                        adjust = TRUE, ...)
line <- lm(y ~ x + t, series)
hac <- list(
  as_they_stand = errors(newey(line)),
  in_order = errors(newey(line, order.by = series$t)),
  weighted = errors(newey(lm(y ~ x + t, series, weights = w), order.by = series$t)),
  logistic = errors(newey(settled(glm(y > 2.5 ~ x + t, binomial, series, control = tight)), order.by = series$t)),
  f_statistic = linearHypothesis(line, c("x", "t"), vcov. = newey(line, order.by = series$t))$F[2]
)

counted <- function(model) list(
  table = table(model), aic = AIC(model), bic = BIC(model), n = nobs(model), HC1 = errors(vcovHC(model, "HC1")),
  HC3 = errors(vcovHC(model, "HC3")), cluster = errors(vcovCL(model, repeated$year)))
frequencies <- list(
  linear = counted(lm(mpg ~ weight + origin, repeated)),
  weighted = counted(lm(mpg ~ weight + origin, repeated, weights = acceleration)),
  spline = counted(lm(mpg ~ ns(weight, 4), repeated)),
  logistic = counted(settled(glm(mpg > 23 ~ weight + origin, binomial, repeated, control = tight)))
)

standards <- data.frame(x = rep(c(1, 2, 5, 10, 20, 50), each = 2))
standards$y <- round(0.05 + 2 * standards$x * (1 + rnorm(12, sd = 0.03)) - 0.004 * standards$x^2, 4)
read_off <- function(model, observed, power = 0, unlink = identity) sapply(c("fit", "upr", "lwr"), function(part)
  uniroot(function(x) unlink(predict(model, data.frame(x), interval = "prediction", weights = x^-power)[, part]) -
            observed, c(0.5, 70), tol = 1e-12)$root, USE.NAMES = FALSE)
calibration <- list(
  line = read_off(lm(y ~ x, standards), 25),
  origin = read_off(lm(y ~ 0 + x, standards), 25),
  over_x = read_off(lm(y ~ x, standards, weights = 1 / x), 25, 1),
  over_x2 = read_off(lm(y ~ x, standards, weights = 1 / x^2), 25, 2),
  quadratic = read_off(lm(y ~ x + I(x^2), standards), 25),
  logs = read_off(lm(log(y) ~ log(x), standards), 25, 0, exp),
  over_x2_table = table(lm(y ~ x, standards, weights = 1 / x^2))
)

separate <- list(
  tables = lapply(split(auto, auto$origin), function(rows) table(lm(mpg ~ weight + year, rows))),
  test = unlist(anova(lm(mpg ~ weight + year + origin, auto), lm(mpg ~ (weight + year) * origin, auto))[2, c(3, 1, 5, 6)],
                use.names = FALSE)
)

dated <- function(date) data.frame(date, month = factor(format(date, "%m"), sprintf("%02d", 1:12)))
monthly <- dated(seq(as.Date("2015-01-01"), by = "month", length.out = 72))
monthly$y <- round(100 * exp(0.01 * (1:72) + 0.2 * sin(2 * pi * (1:72) / 12) + rnorm(72, sd = 0.04)), 2)
monthly <- monthly[-c(5, 30, 31), ]
rownames(monthly) <- NULL
ahead <- dated(seq(as.Date("2021-01-01"), by = "month", length.out = 6))
straight <- lm(y ~ date + month, monthly)
# The last three half-years, each from the rows before it.
held_out <- do.call(rbind, lapply(as.Date(c("2019-07-01", "2020-01-01", "2020-07-01")), function(origin) {
  tested <- head(monthly[monthly$date >= origin, ], 6)
  before <- monthly$y[match(sapply(tested$date, function(d) format(seq(d, by = "-1 year", length.out = 2)[2])),
                            format(monthly$date))]
  cbind(predict(lm(y ~ date + month, monthly[monthly$date < origin, ]), tested, interval = "prediction"),
        y = tested$y, before)
}))
forecast <- list(
  table = table(straight), straight = band(straight, ahead), growing = exp(band(lm(log(y) ~ date + month, monthly), ahead)),
  backtest = with(data.frame(held_out), c(mean(abs(y - fit)), mean(abs(y - before)), mean(lwr <= y & y <= upr)))
)

write_json(list(series = series, standards = standards, monthly = monthly[c("date", "y")], splines = splines, hac = hac,
                frequencies = frequencies, calibration = calibration, separate = separate, forecast = forecast),
           "tests/time/reference.json", digits = I(11), auto_unbox = TRUE, dataframe = "columns")
