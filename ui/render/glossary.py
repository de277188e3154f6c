"""Terms of art, by id. A figure or a table heading that is given one gets its label and a tooltip."""

from typing import NamedTuple


class Entry(NamedTuple):
    label: str
    meaning: str


GLOSSARY = {
    "backtest_error": Entry(
        "Back-test error", "The mean absolute miss of forecasts that were made from earlier rows only."
    ),
    "last_season_error": Entry(
        "Same as last season", "The back-test error of simply repeating the last season."
    ),
    "last_value_error": Entry(
        "Same as last value", "The back-test error of simply repeating the last value."
    ),
    "band_held": Entry("Band held", "How many later values fell within the band in the back-test."),
    "r_squared": Entry(
        "R²", "The share of the response's variation that the model accounts for, from 0 to 1."
    ),
    "uncentred_r_squared": Entry(
        "Uncentred R²", "Measured against predicting zero, not the mean. Not comparable with an ordinary R²."
    ),
    "adj_r_squared": Entry(
        "Adjusted R²", "R² less a charge for each coefficient, so that useless terms do not raise it."
    ),
    "pseudo_r_squared": Entry(
        "Pseudo-R²",
        "McFadden's: the share of the deviance that the predictors remove. "
        "For a yes/no response, 0.2 to 0.4 is a good fit.",
    ),
    "deviance_r_squared": Entry(
        "Deviance R²", "The share of the deviance that the predictors remove. Small counts keep it low."
    ),
    "theta": Entry("Theta", "The variance is mean + mean² / theta, so a smaller theta means more scatter."),
    "group_sd": Entry("Group SD", "How far a group's own level typically lies from the common one."),
    "icc": Entry(
        "ICC", "Intraclass correlation: the groups' share of what the predictors leave unexplained."
    ),
    "reml": Entry(
        "REML criterion", "What the fit minimises. It cannot rank models with different predictors."
    ),
    "satterthwaite": Entry(
        "df", "Satterthwaite's degrees of freedom: how much information the test rests on."
    ),
    "huber_weight": Entry("Weight", "How much the row counts under Huber's method, from 0 to 1."),
    "cox_snell": Entry("Cox-Snell R²", "R² from the gain in likelihood per row. It cannot reach 1."),
    "nagelkerke": Entry("Nagelkerke R²", "Cox-Snell R², stretched so that a perfect fit gives 1."),
    "rmse": Entry(
        "RMSE", "Root mean squared error: the typical miss, in the units of the modelled response."
    ),
    "held_out_rmse": Entry(
        "Held-out RMSE", "The typical miss on rows that the fit did not see, by cross-validation."
    ),
    "held_out_loss": Entry(
        "Held-out {loss}", "The loss on rows that the fit did not see, by cross-validation. Lower is better."
    ),
    "sigma": Entry("σ", "The estimated standard deviation of the noise: √(RSS / residual df)."),
    "your_sse": Entry("Your SSE", "Sum of squared errors: the total area of your line's squares."),
    "best_sse": Entry("Best SSE", "The least sum of squared errors that any straight line reaches."),
    "rss": Entry("RSS", "Residual sum of squares: what the model leaves unexplained."),
    "tss": Entry("TSS", "Total sum of squares: the variation around the mean."),
    "f_statistic": Entry(
        "F", "How much is explained per coefficient, relative to the noise. Near 1 by chance."
    ),
    "category_test": Entry(
        "Levels differ?", "The ANOVA test, or ANCOVA with a number. A small p says that the levels differ."
    ),
    "intercept_test": Entry("Differs from 0?", "The one-sample test. A small p says that the mean is not 0."),
    "slopes_test": Entry(
        "Slopes differ?", "The test of the interaction. A small p says that the levels' slopes differ."
    ),
    "aic": Entry(
        "AIC", "Misfit plus 2 per parameter. Lower is better; only differences on the same rows matter."
    ),
    "bic": Entry("BIC", "Like AIC, with a heavier charge per parameter."),
    "extended_bic": Entry(
        "Extended BIC", "BIC with a further charge for the number of models searched. Lower is better."
    ),
    "log_likelihood": Entry(
        "Log-likelihood", "The logarithm of how probable the model makes the observed data. Higher is better."
    ),
    "log_loss": Entry(
        "Log loss", "The average of -log(probability given to what happened). Lower is better."
    ),
    "deviance": Entry("Deviance", "Twice the log-likelihood that the model loses against a perfect fit."),
    "estimate": Entry(
        "Estimate", "The coefficient: the change in the response per unit of the term, the others held fixed."
    ),
    "std_error": Entry("Std. error", "How much the estimate would vary from one sample to the next."),
    "t": Entry("t", "The estimate divided by its standard error."),
    "z": Entry("z", "The estimate divided by its standard error."),
    "p_value": Entry(
        "p", "If the true value were zero, how often chance alone would give a result this extreme."
    ),
    "partial_eta_squared": Entry(
        "Partial η²", "The term's share of the variation that the other terms leave."
    ),
    "odds_ratio": Entry("Odds ratio", "What the odds of the event are multiplied by, per unit of the term."),
    "df": Entry("df", "Degrees of freedom: how many coefficients are involved."),
    "vif": Entry(
        "VIF",
        "Variance inflation: how many times larger the variance is because of overlap with other terms.",
    ),
    "share": Entry(
        "Share of R²", "The term's gain in R², averaged over every order of adding the terms (LMG)."
    ),
    "leverage": Entry("Leverage", "How unusual the row's predictors are, from 0 to 1."),
    "studentized": Entry(
        "Studentised", "The residual in standard deviations, judged by a fit without the row."
    ),
    "cooks_distance": Entry("Cook's distance", "How far all predictions move when the row is left out."),
    "auc": Entry("AUC", "The chance that a random event gets a higher probability than a random other row."),
    "accuracy": Entry("Accuracy", "The share of rows that are called correctly."),
    "precision": Entry("Precision", "Of the rows called events, the share that are."),
    "recall": Entry("Sensitivity (recall)", "Of the true events, the share that are called."),
    "specificity": Entry("Specificity", "Of the rows that are not events, the share that are not called."),
    "bias": Entry("Bias", "The average estimate minus the truth."),
    "variance": Entry("Variance", "The mean squared distance of the estimates from their own average."),
    "mse": Entry("MSE", "Mean squared error: the mean squared distance from the truth."),
    "coverage": Entry("Coverage", "The share of 95% intervals that hold the true value."),
    "condition_number": Entry(
        "Condition number",
        "The largest singular value over the smallest. 1e8 costs the normal equation every digit.",
    ),
    "stable_rate": Entry(
        "Largest stable rate",
        "2 over the loss's steepest curvature. Above it, each full-batch step overshoots more.",
    ),
    "confidence_interval": Entry(
        "Confidence interval", "Where the average response of such rows probably lies."
    ),
    "prediction_interval": Entry(
        "Prediction interval", "Where the response of one new such row will probably lie."
    ),
    "rate_ratio": Entry("Rate ratio", "What the expected count is multiplied by, per unit of the term."),
}
