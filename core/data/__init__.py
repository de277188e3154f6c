"""Files to tables, samples and simulation."""
