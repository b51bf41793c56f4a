"""Masks people's names and mailboxes in quotations and page texts."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from ontologies.text import words

MASK = "[…]"
_AT = r"(?:@|\s?[\[({]\s?(?:at|arobase|@|a)\s?[\])}]\s?|\s(?:at|arobase|@)\s(?=[\w-]+(?:\.|\s?[\[({]?(?:dot|point))))"
_DOT = r"(?:\.|\s?[\[({]\s?(?:dot|point|\.)\s?[\])}]\s?|\s(?:dot|point)\s)"
MAILBOX = re.compile(
    rf"(?<![\w.+-])[\w+-]{{1,64}}(?:{_DOT}[\w+-]{{1,64}}){{0,4}}{_AT}[\w-]{{1,63}}(?:{_DOT}[\w-]{{1,63}}){{0,3}}{_DOT}[a-z]{{2,24}}",
    re.I,
)
_MAILBOX_HINT = re.compile(r"@|\bat\b|arobase|[\[({]a[\])}]", re.I)
_TITLE = r"(?:m|mr|mme|mlle|me|dr|monsieur|madame|maitre|docteur)\.?\s"
_PARTICLES = {"de", "du", "des", "le", "la", "d", "l", "ben", "el", "van", "da", "dos", "di"}
# One letter for one letter, so that positions in the folded text are positions in the original.
_UNACCENTED = {
    code: unicodedata.normalize("NFD", chr(code))[0].lower() for code in [*range(65, 91), *range(0xC0, 0x250)]
}


def plain_mailbox(written: str) -> str:
    """`jean [at] toits [point] example` as `jean@toits.example`."""
    return re.sub(_DOT, ".", re.sub(_AT, "@", written, count=1, flags=re.I), flags=re.I).lower()


def mask_mailboxes(text: str, hidden: Callable[[str], bool]) -> str:
    def masked(line: str) -> str:
        return MAILBOX.sub(lambda found: MASK if hidden(plain_mailbox(found[0])) else found[0], line)

    return "\n".join(masked(line) if _MAILBOX_HINT.search(line) else line for line in text.split("\n"))


class Masker:
    """Hides one firm's people, and every mailbox but its impersonal ones.

    A name that is the firm's own, as a sole trader's is, stays: the registry publishes it as such.
    """

    def __init__(self, people: Iterable[str], firm_names: Iterable[str], public_mailboxes: Iterable[str]) -> None:
        public = set(words(" ".join(firm_names)))
        names = [[word for word in words(person) if word not in _PARTICLES] for person in people]
        patterns = [_name_pattern(name, public) for name in names if name and not set(name) <= public]
        self._names = re.compile(rf"\b(?:{'|'.join(patterns)})\b") if patterns else None
        self._public_mailboxes = set(public_mailboxes)

    def __call__(self, text: str) -> str:
        text = mask_mailboxes(text, lambda mailbox: mailbox not in self._public_mailboxes)
        if self._names is None:
            return text
        kept, position = [], 0
        for found in self._names.finditer(text.translate(_UNACCENTED)):
            kept += [text[position : found.start()], MASK]
            position = found.end()
        return "".join([*kept, text[position:]])


def _name_pattern(name: list[str], public: set[str]) -> str:
    """Two or more of the name's words in a row, in any order; or one of them after a title or an initial."""
    word = f"(?:{'|'.join(map(re.escape, name))})"
    gap = rf"[\s,'’-]{{1,3}}(?:(?:{'|'.join(_PARTICLES)})[\s'’]){{0,2}}"
    private = "|".join(re.escape(part) for part in name if part not in public)
    return rf"{word}(?:{gap}{word})+|(?:{_TITLE}|\w\.\s?)(?:{private})(?:{gap}{word})*"
