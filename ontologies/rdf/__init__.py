"""RDF statements as plain tuples, and the files that they are read from and written to."""
