"""French text reduced to what matters when comparing it."""

import re
import unicodedata

_UNDECOMPOSED = str.maketrans(
    {"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o", "’": "'", "‘": "'", "ʼ": "'", "‐": "-", "–": "-", "—": "-"}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")  # combining accents
    | dict.fromkeys("\u00ad\u200b\ufeff", "")  # soft hyphen and zero-width spaces
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_TERMINAL_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_WORD = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    """Lower case, with no accent or ligature, and plain apostrophes and hyphens. The length may change."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", text).lower().translate(_UNDECOMPOSED)


def tidy(text: str) -> str:
    """On one line, with single spaces and no control character."""
    return " ".join(_CONTROL.sub(" ", text).split())


def printable(text: str) -> str:
    """With a space for each control character, so that text from the web cannot drive a terminal."""
    return _TERMINAL_CONTROL.sub(" ", text)


def words(text: str) -> list[str]:
    """The folded runs of letters and digits: "L'Haÿ-les-Roses" gives l, hay, les, roses."""
    return _WORD.findall(fold(text))
