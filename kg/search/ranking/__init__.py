"""From an understood search to its results: the query, the firms selected, their facets and the hits shown."""
