"""Regression, dependence, error models, folds and stopping rules."""
