"""Parts that every model's page shares."""
