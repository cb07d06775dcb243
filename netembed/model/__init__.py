"""The decoder, pair sampling, likelihood, prior and penalty."""
