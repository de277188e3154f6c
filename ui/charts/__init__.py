"""Tidy tables in, charts out. No Streamlit: the screen and the report draw the same charts."""
