"""Generates the synthetic data sets that `best.toml` and `default.toml` learn from."""
