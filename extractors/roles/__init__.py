"""Whose is it? Each occurrence is judged by its context, then each value by all its occurrences."""
