"""The graph type, adapters, readers, small datasets and generators."""
