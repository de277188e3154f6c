"""Forecasts: a regression on the date, carried forward and tested on its own past."""
