"""Questions answered from a result: links, groups, classes, positions, new nodes."""
