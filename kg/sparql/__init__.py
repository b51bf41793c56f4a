"""Running SPARQL safely and quickly: guard, rewriter, worker processes and external stores."""
