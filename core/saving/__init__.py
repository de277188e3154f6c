"""The saved file: docs/file-format.md describes it."""
