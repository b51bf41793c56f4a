"""Reorders a query's patterns so that its speed does not depend on how it was written. Start at `rewriter`."""
