"""Mining a trade's sites: their prose, its noun phrases, their counts, their scores and their likely concepts."""
