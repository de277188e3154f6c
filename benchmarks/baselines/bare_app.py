"""The least that a Streamlit page can do: a slider and one metric."""

import streamlit as st

st.metric("Value", st.slider("Value", 1, 15, 3))
