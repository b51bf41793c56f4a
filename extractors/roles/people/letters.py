"""Names as plain letters, whatever their case and accents."""

import re
from collections.abc import Iterator

from ontologies.text import fold

_LETTERS = re.compile("[a-z]+")


def letters(text: str) -> list[str]:
    return _LETTERS.findall(fold(text))


def starts(flat: str, word: str) -> Iterator[int]:
    start = flat.find(word)
    while start >= 0:
        yield start
        start = flat.find(word, start + 1)
