"""Pages in, findings and their triples out."""
