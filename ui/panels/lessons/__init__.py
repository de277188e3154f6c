"""Parts that teach."""
