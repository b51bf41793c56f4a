"""From the tables to triples: registry rows a column at a time, facts through the extractors' emitter."""
