"""One colour means one thing. The first five follow Okabe and Ito, and read on light and dark alike."""

DATA = "#7d8896"
FIT = "#2186d4"
GUESS = "#e69500"
TRUTH = "#00a077"
ALERT = "#d9531e"
GUIDE = "#8c96a3"

# Groups differ in shape too, for readers who cannot tell these apart.
GROUPS = ("#9a6ae0", "#22b5c4", "#d9629f", "#a3a01c", "#a9714b", "#5c72e8", "#62ad45", "#c79bb0")
SHAPES = ("circle", "triangle-up", "square", "diamond", "cross", "triangle-down", "triangle-left")
NEUTRAL = "#b9bec7"
