"""A mailbox is public only when it is a role's or the firm's. Any other is taken for a person's."""

import re
from collections.abc import Iterable
from itertools import pairwise

from extractors.first_names import FIRST_NAMES
from extractors.roles.owner import FREE_MAIL
from extractors.wordlists import word_list
from ontologies.text import words

ROLES = frozenset(form for word in word_list("mailbox_roles") for form in (word, f"{word}s"))
_LINKS = frozenset("au aux chez de des du en et la le les and the".split())
_ELIDED = ("l", "d")
_LETTERS = re.compile("[a-z]+")
_SHORTEST_ACRONYM = 3  # two letters are as likely a person's initials
_LONGEST_LABEL = 64


def is_public_mailbox(
    email: str,
    firm_names: Iterable[str],
    people: Iterable[str] = (),
    towns: Iterable[str] = (),
    sole_trader: bool = False,
) -> bool:
    """`people` are those known to work there, and `towns` the names of the places where the firm is."""
    box, _, domain = email.partition("@")
    label = "" if FREE_MAIL.match(domain) else domain.rpartition(".")[0].rpartition(".")[2]
    if label and words(box) == words(label):
        return True
    return is_impersonal(box, firm_names, people, towns, sole_trader)


def is_impersonal(
    label: str,
    firm_names: Iterable[str],
    people: Iterable[str] = (),
    towns: Iterable[str] = (),
    sole_trader: bool = False,
) -> bool:
    """Whether a mailbox's or an account's name holds nothing but roles, trades, and the firm's name and towns."""
    names = [_letters(name) for name in firm_names]
    own = {word for name in names for word in name}
    private = {word for person in people for word in _letters(person)} - own - _LINKS
    parts = _letters(label)
    joined = "".join(parts)
    if len(joined) > _LONGEST_LABEL or joined in private or joined in _LINKS:
        return False
    if any(joined == "".join(name) for name in names):
        return True
    if joined in FIRST_NAMES and not sole_trader:
        return False  # "pierre@" at the Garage Saint-Pierre
    pieces = own | {acronym for name in names for acronym in _acronyms(name)}
    pieces |= {word for town in towns for word in _letters(town)} - private - FIRST_NAMES
    if sole_trader:
        pieces |= {form for name in names for form in _with_initials(name)}
    if len(parts) > 1 and not sole_trader and any(len(part) == 1 for part in parts):
        # An initial, unless the firm's name has it at that very place: "l.martin" at "L'Atelier Martin" is a person.
        return any(joined in "".join(name) for name in names) or _spelt(joined, _long(pieces), private)
    return _spelt(joined, _long(pieces) | _elisions(names), private)


def _letters(text: str) -> list[str]:
    return _LETTERS.findall(" ".join(words(text)))


def _long(pieces: set[str]) -> set[str]:
    return {piece for piece in pieces if len(piece) > 1}


def _elisions(names: list[list[str]]) -> set[str]:
    """A lone letter of a name counts with its neighbour only: "latelier", "mpatachon"."""
    pairs = (pair for name in names for pair in pairwise(name))
    return {left + right for left, right in pairs if 1 in (len(left), len(right))}


def _acronyms(name: list[str]) -> set[str]:
    telling = [word for word in name if word not in _LINKS and word not in _ELIDED]
    return {"".join(word[0] for word in each) for each in (name, telling) if len(each) >= _SHORTEST_ACRONYM}


def _with_initials(name: list[str]) -> set[str]:
    return {form for word in name for other in name if other != word for form in (other[0] + word, word + other[0])}


def _spelt(letters: str, pieces: set[str], barred: set[str]) -> bool:
    """Whether the letters can be cut into those pieces, roles and linking words, with nothing left over."""
    ends = [0]
    for end in range(1, len(letters) + 1):
        cuts = (letters[start:end] for start in ends)
        if any(cut in pieces or ((cut in ROLES or cut in _LINKS) and cut not in barred) for cut in cuts):
            ends.append(end)
    return ends[-1] == len(letters)
