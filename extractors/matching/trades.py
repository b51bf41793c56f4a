"""The words by which trades name themselves in shop names and domains."""

from extractors.text.wordlists import data_table, split_words, word_group
from ontologies.text import words

_BY_ACTIVITY = {code: split_words(names) for code, names in data_table("trade_words")["by_activity"].items()}
# Words that say what a firm is or does, never which firm it is.
COMMON = word_group("trade_words", "common").union(*(words(" ".join(names)) for names in _BY_ACTIVITY.values()))


def trade_words(activity: str) -> tuple[str, ...]:
    """The words for a NAF rev. 2 code, the commonest first."""
    prefixes = (activity[:length] for length in range(len(activity), 1, -1))
    return next((_BY_ACTIVITY[prefix] for prefix in prefixes if prefix in _BY_ACTIVITY), ())
