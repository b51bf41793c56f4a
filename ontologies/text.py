"""The one folding: text reduced to what matters when comparing it, with or without its offsets."""

import codecs
import hashlib
import re
import unicodedata
from bisect import bisect_right
from functools import cache

WORD = re.compile(r"[^\W_]+")
_UNDECOMPOSED = str.maketrans(
    {"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o", "’": "'", "‘": "'", "ʼ": "'", "‐": "-", "–": "-", "—": "-"}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")  # combining accents
    | dict.fromkeys("\u00ad\u200b\ufeff", "")  # soft hyphen and zero-width spaces
    | {character: character for character in map(chr, range(0x80))}  # a miss is slower than a hit
)
_DIGEST_LENGTH = 16
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_TERMINAL_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def fold(text: str) -> str:
    """Lower case, with no accent or ligature, and plain apostrophes and hyphens. The length may change.

    IRIs and the digests of forgotten names are made from it, so what it returns must never change.
    """
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", text).lower().translate(_UNDECOMPOSED)


def words(text: str) -> list[str]:
    """The folded runs of letters and digits: "L'Haÿ-les-Roses" gives l, hay, les, roses."""
    return WORD.findall(fold(text))


def tidy(text: str) -> str:
    """On one line, with single spaces and no control character."""
    return " ".join(_CONTROL.sub(" ", text).split())


def printable(text: str) -> str:
    """With a space for each control character, so that text from the web cannot drive a terminal."""
    return _TERMINAL_CONTROL.sub(" ", text)


def short_digest(text: str) -> str:
    """Sixteen hexadecimal digits that stand for the text. Some are stored, so they must never change either."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]


_SYMBOLS = {"•": "|", "·": "|", "°": "°", "©": "©", "€": "$", "´": "'", "¼": "1", "½": "1", "¾": "3"}
_SYMBOLS |= dict.fromkeys("«»“”", '"') | dict.fromkeys("★⭐", "*")
# Ligatures, what folds to nothing, the letters of other Latin alphabets, and the symbols that one byte cannot hold.
_UNUSUAL = re.compile("[æßÆ\u00ad\u0100-\u024f\u0300-\u036f\u1e00-\u1eff\ufb00-\ufb04‑★⭐]")
_BASE_LETTER = re.compile(r"LETTER (?:DOTLESS )?(\w)")  # "Ł" does not decompose: LATIN CAPITAL LETTER L WITH STROKE
_UNKNOWN = re.compile(r"\?\?*")  # a pattern that starts with one known character skips ahead much faster


@cache
def _flat(character: str) -> str:
    """One character's folding, in characters that each fit a byte."""
    folded = _SYMBOLS.get(character) or fold(character)
    if folded.isascii() or character in _SYMBOLS:
        return folded
    letter = _BASE_LETTER.search(unicodedata.name(character, "")) if _UNUSUAL.match(character) else None
    return letter[1].lower() if letter else "?"


_BYTES = bytes(
    ord("?" if _UNUSUAL.match(character) else _flat(character)[0])
    for character in bytes(range(256)).decode("cp1252", "replace")
)
_encode = codecs.getencoder("cp1252")  # `str.encode` would look it up at every call


class Folded:
    """A text folded for patterns to scan, with the way back to where each match was written.

    `flat` has the letters that `fold` gives, a plain sign for each common symbol and "?" for any other. `text` is
    the source with its ligatures spelt out, "Cœur" as "Coeur": it has the offsets of `flat`, with case and accents.
    """

    __slots__ = ("ends", "flat", "shifts", "source", "text")

    def __init__(self, source: str) -> None:
        self.source = self.text = source
        self.flat = _encode(source, "replace")[0].translate(_BYTES).decode("latin-1")
        self.ends: list[int] = []  # in `flat`, of each character whose folding has another length
        self.shifts = [0]  # by how much `flat` is ahead of the source, before the first of those and after each
        if "?" in self.flat:
            self._fold_unusual()

    def offset(self, position: int) -> int:
        """Where a position of `flat` or `text` lies in the source."""
        return position - self.shifts[bisect_right(self.ends, position)]

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.offset(start), self.offset(end)

    def written(self, start: int, end: int) -> str:
        """A span of `flat` or `text`, as the source has it."""
        return self.source[self.offset(start) : self.offset(end)]

    def restored(self, value: str, start: int, end: int) -> str:
        """A value made from the words of a span of `text`, with the ligatures that the source gives them."""
        spelt: list[str] = WORD.findall(self.written(start, end))
        ligatured = {flatten(word): word for word in spelt if Folded(word).ends}

        def as_written(word: re.Match[str]) -> str:
            if not (written := ligatured.get(flatten(word[0]))):
                return word[0]
            return written.capitalize() if word[0].istitle() else written

        return WORD.sub(as_written, value)

    def _fold_unusual(self) -> None:
        flat: list[str] = []
        text: list[str] = []
        done = 0
        for run in _UNKNOWN.finditer(self.flat):
            for found in _UNUSUAL.finditer(self.source, *run.span()):
                spelling, letters = found[0], _flat(found[0])
                if len(letters) != 1:
                    self.shifts.append(self.shifts[-1] + len(letters) - 1)
                    self.ends.append(found.end() + self.shifts[-1])
                    spelling = self._cased(letters, found.start())
                before = self.source[done : found.start()]
                if before and not letters:  # an accent written apart stays on its letter
                    before = before[:-1] + unicodedata.normalize("NFC", before[-1] + found[0])[0]
                flat += (self.flat[done : found.start()], letters)
                text += (before, spelling)
                done = found.end()
        if done:
            self.flat = "".join([*flat, self.flat[done:]])
            self.text = "".join([*text, self.source[done:]])

    def _cased(self, letters: str, position: int) -> str:
        """The "Œ" of "Œuvre" is "Oe", and that of "CŒUR" is "OE"."""
        if not self.source[position].isupper():
            return letters
        return letters.upper() if self.source[position : position + 2].isupper() else letters.capitalize()


def flatten(text: str) -> str:
    """The `flat` of `Folded`, for when offsets do not matter."""
    return text.lower() if text.isascii() else Folded(text).flat
