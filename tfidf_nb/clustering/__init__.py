"""The document neighbor graph, and the clusters and the map that are computed from it."""
