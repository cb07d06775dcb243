"""Spectral methods, similarity, reduction, clustering algorithms, alignment and splits."""
