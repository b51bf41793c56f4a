"""Finds the vocabulary in the text of a site, in this order: passages, candidates, occurrences; and TF-IDF."""
