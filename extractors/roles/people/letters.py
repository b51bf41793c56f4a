"""Names as plain letters, whatever their case and accents."""

import re
import unicodedata
from collections.abc import Iterator

from extractors.html.pagetext import flatten
from ontologies.text import fold

_BEYOND_FRENCH = re.compile("[\u0100-\u024f\u1e00-\u1eff★⭐]")
_LETTERS = re.compile("[a-z]+")


def letters(text: str) -> list[str]:
    return _LETTERS.findall(fold(text))


def folded(text: str) -> str:
    """Lower case without accents, character for character, in any Latin alphabet."""
    return flatten(text if text.isascii() else _BEYOND_FRENCH.sub(_base_letter, text))


def _base_letter(found: re.Match[str]) -> str:
    """Read from its name, as "Ł" does not decompose: LATIN CAPITAL LETTER L WITH STROKE. A star becomes "*"."""
    letter = re.search(r"(?:LETTER|LIGATURE) (?:DOTLESS )?(\w)", unicodedata.name(found[0], ""))
    return letter[1] if letter else "*"


def starts(flat: str, word: str) -> Iterator[int]:
    start = flat.find(word)
    while start >= 0:
        yield start
        start = flat.find(word, start + 1)
