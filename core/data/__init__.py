"""Tables: column kinds, filters, samples and simulation."""
