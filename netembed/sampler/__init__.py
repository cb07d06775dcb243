"""SGHMC, the proximal step, the joint kernel and dimension selection."""
