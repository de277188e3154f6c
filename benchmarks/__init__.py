"""Fitline timed beside its peers: `python -m benchmarks [name ...]`."""
