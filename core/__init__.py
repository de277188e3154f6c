"""All the statistics of Fitline."""
