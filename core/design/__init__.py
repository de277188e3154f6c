"""Rows and terms to blocks of numbers."""
