"""Numba kernels. Importing any of them imports Numba, so callers import them lazily."""
