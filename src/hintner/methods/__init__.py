"""The ways to learn from evidence, on one shared training loop."""
