"""How Fitline runs on Streamlit."""
