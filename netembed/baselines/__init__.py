"""The rival embedding methods."""
