"""A firm's name, taken apart."""

import re
from dataclasses import dataclass
from functools import lru_cache

from extractors.matching.trades import COMMON
from ontologies.legal_forms import LEGAL_FORMS
from ontologies.places import name_key
from ontologies.text import fold

# Rare forms that are more often a word or the initials in a domain ("Fleur de sel") stay in the name.
_UNTELLING = LEGAL_FORMS - {"sc", "sca", "scs", "sel", "sem", "gfa"} | {"soc", "ent", "cie"}
SMALL_WORDS = frozenset(
    ["a", "au", "aux", "d", "de", "des", "du", "en", "et", "l", "la", "le", "les", "sur", "and", "the"]
)
MAX_NAME = 200
_DOTTED = re.compile(r"(?<![^\W\d_])(?:[^\W\d_]\.){1,9}[^\W\d_](?![^\W\d_])")
_LONG_FORM = re.compile(
    r"\bsociete (?:civile(?: immobiliere| professionnelle)?|anonyme|d.exploitation|nouvelle|a responsabilite limitee)\b"
)


def name_words(text: str) -> list[str]:
    """Folded words less the legal form; "H.P.B." is one word, and "St" is "saint"."""
    text = _LONG_FORM.sub(" ", _DOTTED.sub(lambda found: found[0].replace(".", ""), fold(text[:MAX_NAME])))
    text = re.sub(r"^ste (?=d[eu ']|[a-z]+ [a-z])", "", text.replace("&", " et "))
    every = name_key(text).split()
    return [word for word in every if word not in _UNTELLING] or every


@dataclass(frozen=True, slots=True)
class FirmName:
    words: tuple[str, ...]  # without small words
    key_words: tuple[str, ...]  # those that tell this firm from others of its trade
    joined: str  # every word, run together as in "GarageDuPont"

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(text: str) -> "FirmName":
        every = name_words(text)
        kept = tuple(word for word in every if word not in SMALL_WORDS) or tuple(every)
        return FirmName(kept, tuple(word for word in kept if word not in COMMON), "".join(every))


def name_parts(text: str) -> list[str]:
    """The name, and each of those that it joins: "SCPC - Chupé Plomberie", "Durand (Au Bon Pain)"."""
    parts = [part.strip() for part in re.split(r"\s[-–—|/·:]\s|[()|]", text[:MAX_NAME]) if len(part.strip()) > 2]
    return list(dict.fromkeys([text, *parts]))
