"""Fitting, and the Model with its tables."""
