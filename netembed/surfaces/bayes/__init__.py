"""Bridges to NumPyro and ArviZ."""
