"""Panels read a model's tables and never ask which page they serve."""
