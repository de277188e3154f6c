"""The computations behind the teaching pages."""
