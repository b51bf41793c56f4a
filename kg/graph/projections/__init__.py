"""From the store back to records: one inverse of `kg.graph.triples`, for one firm or for all."""
