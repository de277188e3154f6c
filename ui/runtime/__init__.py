"""How Fitline runs on Streamlit. Only internals.py reaches past its public API."""
