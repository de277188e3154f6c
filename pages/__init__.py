"""One page a file: its controls, a call into core, and panels."""
