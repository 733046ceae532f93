"""A module per family of intervals and tests. Each has `run(effort)`, which prints tables."""
