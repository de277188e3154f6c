"""Edits of columns, new columns and reshaping, as plain values that are replayed on a table."""
