"""A profile on a social network is public only when it is the firm's."""

import re
from urllib.parse import unquote, urlsplit

from extractors.roles.people.letters import letters
from extractors.roles.people.lexicon import ALL_FIRST_NAMES, SURE_FIRST_NAMES, is_everyday, is_name_like
from extractors.roles.people.mailboxes import Labels
from extractors.roles.people.roster import Roster

_ORGANISATION = re.compile(r"linkedin\.com/(?:company|school|showcase)/")
_MEMBER = re.compile(r"linkedin\.com/in/")
_OPAQUE = re.compile(r"/(?:profile\.php|channel/|(?:groups/)?\d+$)")
_SERIAL = re.compile(r"-(?=[a-f]*\d)[0-9a-f]{6,}$")
_STEM = 5  # letters that a handle shares with the firm's name, however it shortens it
_SHORTEST_WORD = 4
_LONG_FIRST_NAMES = tuple(name for name in SURE_FIRST_NAMES if len(name) >= _STEM)


def handle_of(url: str) -> str | None:
    """None where the address is a number, which says nothing of its owner."""
    if _OPAQUE.search(url):
        return None
    segments = [segment for segment in unquote(urlsplit(url).path).split("/") if segment and not segment.isdigit()]
    return _SERIAL.sub("", segments[-1]) if segments else None


def is_the_firms(url: str, handle: str, labels: Labels, roster: Roster) -> bool:
    if _ORGANISATION.search(url):
        return True
    if _MEMBER.search(url):
        return labels.is_impersonal(handle, lambda word: False)
    if roster.is_spelt_in(handle):
        return False
    return labels.is_impersonal(handle, is_plain) or _shortens_the_name(letters(handle), labels)


def is_plain(word: str) -> bool:
    return word == "off" or (len(word) >= _SHORTEST_WORD and is_everyday(word) and not is_name_like(word))


def _shortens_the_name(parts: list[str], labels: Labels) -> bool:
    """Only a word that is no surname can vouch for the rest: "martin" would let in every Martin."""
    if any(part in ALL_FIRST_NAMES or part.startswith(_LONG_FIRST_NAMES) for part in parts):
        return False
    stems = {word[:_STEM] for word in labels.firm_words if len(word) >= _STEM and not is_name_like(word)}
    return "".join(parts).startswith(tuple(stems))
