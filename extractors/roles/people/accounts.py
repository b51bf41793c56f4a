"""A mailbox or a social profile is public only when it is a role's or the firm's. Any other is a person's."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from extractors.roles.owner import FREE_MAIL
from extractors.roles.people.lexicon import ALL_FIRST_NAMES, ROLES, SURE_FIRST_NAMES, is_everyday, is_name_like, letters
from extractors.roles.people.roster import Roster
from extractors.text.wordlists import word_group
from ontologies.places import name_key

_LINKS = word_group("roles/people", "links")
_ELIDED = ("l", "d")
_DOTTED = re.compile(r"(?<=\b\w)\.(?=\w\b)")  # "H.P.B."
_SHORTEST_ACRONYM = 3  # two letters are as likely a person's initials
_LONGEST_LABEL = 64


def is_public_mailbox(
    email: str,
    firm_names: Iterable[str],
    people: Iterable[str] = (),
    towns: Iterable[str] = (),
    sole_trader: bool = False,
) -> bool:
    """Whether it is a role's or the firm's. `people` work there, and `towns` are the places where the firm is."""
    return Labels(firm_names, people, towns, sole_trader).is_public_mailbox(email)


class Labels:
    """The pieces that a firm's impersonal mailboxes and accounts may be spelt with."""

    def __init__(
        self, firm_names: Iterable[str], people: Iterable[str], towns: Iterable[str], sole_trader: bool
    ) -> None:
        self._names = [letters(spelling) for name in firm_names for spelling in {name_key(name), _DOTTED.sub("", name)}]
        self._sole_trader = sole_trader
        self.firm_words = own = {word for name in self._names for word in name}
        self._private = {word for person in people for word in letters(person)} - own - _LINKS
        pieces = own | {acronym for name in self._names for acronym in _acronyms(name)}
        pieces |= {"st" for word in own if word == "saint"}
        pieces |= {word for town in towns for word in letters(town)} - self._private - ALL_FIRST_NAMES
        if sole_trader:
            pieces |= {form for name in self._names for form in _with_initials(name)}
        self._pieces = {piece for piece in pieces if len(piece) > 1}

    def is_public_mailbox(self, email: str, also: Callable[[str], bool] = lambda word: False) -> bool:
        box, _, domain = email.partition("@")
        label = "" if FREE_MAIL.match(domain) else domain.rpartition(".")[0].rpartition(".")[2]
        return (bool(label) and box == label) or self.is_impersonal(box, also)

    def bears_the_name(self, label: str) -> bool:
        """Whether a mailbox's or an account's name starts with the firm's."""
        joined = "".join(letters(label))
        return any(len(key := "".join(name)) > 1 and joined.startswith(key) for name in self._names)

    def is_impersonal(self, label: str, also: Callable[[str], bool]) -> bool:
        """Whether it holds nothing but roles, trades, the firm's name and towns, and the words that `also` accepts."""
        parts = letters(label)
        joined = "".join(parts)
        if not joined or len(joined) > _LONGEST_LABEL or joined in self._private or joined in _LINKS:
            return False
        if any(joined == "".join(name) for name in self._names):
            return True
        if joined in ALL_FIRST_NAMES and not self._sole_trader:
            return False  # "pierre@" at the Garage Saint-Pierre
        # A lone letter is an initial, unless the firm's name has it before that very word: "l.atelier".
        pieces = self._pieces | {left + right for name in self._names for left, right in pairwise(name)}
        ends = [0]
        for end in range(1, len(joined) + 1):
            cuts = (joined[start:end] for start in ends)
            if any(cut in pieces or (cut not in self._private and _is_role(cut, also)) for cut in cuts):
                ends.append(end)
        return ends[-1] == len(joined)


def _is_role(word: str, also: Callable[[str], bool]) -> bool:
    return word in ROLES or word in _LINKS or also(word)


def _acronyms(name: list[str]) -> set[str]:
    telling = [word for word in name if word not in _LINKS and word not in _ELIDED]
    return {"".join(word[0] for word in each) for each in (name, telling) if len(each) >= _SHORTEST_ACRONYM}


def _with_initials(name: list[str]) -> set[str]:
    return {form for word in name for other in name if other != word for form in (other[0] + word, word + other[0])}


_ORGANISATION = re.compile(r"linkedin\.com/(?:company|school|showcase)/")
_MEMBER = re.compile(r"linkedin\.com/in/")
_OPAQUE = re.compile(r"/(?:profile\.php|channel/|(?:groups/)?\d+$)")
_SERIAL = re.compile(r"-(?=[a-f]*\d)[0-9a-f]{6,}$")
_STEM = 5  # letters that a handle shares with the firm's name, however it shortens it
_SHORTEST_WORD = 4
_LONG_FIRST_NAMES = tuple(name for name in SURE_FIRST_NAMES if len(name) >= _STEM)


def handle_of(url: str) -> str | None:
    """The account's name in a profile's URL; None where that is a number, which says nothing of its owner."""
    if _OPAQUE.search(url):
        return None
    segments = [segment for segment in unquote(urlsplit(url).path).split("/") if segment and not segment.isdigit()]
    return _SERIAL.sub("", segments[-1]) if segments else None


def is_the_firms(url: str, handle: str, labels: Labels, roster: Roster) -> bool:
    """Whether a social profile is the firm's rather than a person's."""
    if _ORGANISATION.search(url):
        return True
    if _MEMBER.search(url):
        return labels.is_impersonal(handle, lambda word: False)
    if roster.is_spelt_in(handle):
        return False
    return labels.is_impersonal(handle, is_plain) or _shortens_the_name(letters(handle), labels)


def is_plain(word: str) -> bool:
    """Whether the word is an everyday one that could be no one's name."""
    return word == "off" or (len(word) >= _SHORTEST_WORD and is_everyday(word) and not is_name_like(word))


def _shortens_the_name(parts: list[str], labels: Labels) -> bool:
    """Only a word that is no surname can vouch for the rest: "martin" would let in every Martin."""
    if any(part in ALL_FIRST_NAMES or part.startswith(_LONG_FIRST_NAMES) for part in parts):
        return False
    stems = {word[:_STEM] for word in labels.firm_words if len(word) >= _STEM and not is_name_like(word)}
    return "".join(parts).startswith(tuple(stems))
