"""Text, tables and charts, for the screen and the report."""
