"""The polynomial page as it is usually written: st.slider, statsmodels and st.altair_chart."""

import altair as alt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import streamlit as st


@st.cache_resource
def table(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, rows)
    return pd.DataFrame({"x": x, "y": x**3 - 2 * x + random.normal(size=rows)})


frame = table(int(st.query_params.get("rows", 200)))
degree = st.slider("Degree", 1, 15, 3)
result = sm.OLS(frame.y, np.vander(frame.x, degree + 1, increasing=True)).fit()
shown = frame.assign(fitted=result.fittedvalues, residual=result.resid).head(5000)
points = alt.Chart(shown).mark_circle()
st.metric("R²", f"{result.rsquared:.6f}")
left, right = st.columns(2)
left.altair_chart(points.encode(x="x", y="y") + points.mark_line().encode(x="x", y="fitted"))
right.altair_chart(points.encode(x="fitted", y="residual"))
st.dataframe(pd.DataFrame({"estimate": result.params, "std_error": result.bse, "p": result.pvalues}))
