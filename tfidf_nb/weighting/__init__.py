"""Weighting formulas over count arrays, independent of corpora and tables."""
