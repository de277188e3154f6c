"""Formulas for new columns. They are parsed into trees, and never run as Python."""
