"""Whether a mailbox, a social profile or a number is the firm's or a role's, and so public, or a person's."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Literal
from urllib.parse import unquote, urlsplit

from extractors.model import Surroundings
from extractors.roles.owner import FREE_MAIL
from extractors.roles.people.lexicon import ALL_FIRST_NAMES, ROLES, SURE_FIRST_NAMES, is_everyday, is_name_like, letters
from extractors.roles.people.roster import Roster
from extractors.text.patterns import PatternFile
from extractors.text.wordlists import word_group
from ontologies.places import name_key
from ontologies.text import flatten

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


_CARD_LINE = 90  # characters; a longer line is a sentence, not part of someone's card
_LONGEST_GAP = 130  # from the name to the value, on one line
_VALUES = re.compile(r"\S+@\S+|(?:\+33|0) ?(?:\(0\) ?)?[1-9](?:[ .-]?\d\d){4}")
_FILE = PatternFile("roles/people")
_LABELS = _FILE.compile(r"([\W\d_]|\b<LABELS>\b)*+")
_DESK = _FILE.compile(r"\b<DESKS>\W*(tel\w*\W*)?\Z")
_THE_FIRMS = _FILE.compile("<FIRM_DETAILS>")
_NEW_SENTENCE = re.compile(r"(?<!\btel)(?<!\bport)(?<!\bmob)(?<=[a-z)]{3})[.!?] |^[.!?] ")
_REFERS_BACK = _FILE.compile(r"\b<REFERS_BACK>")
_OPENS_NAME = re.compile(r" ?(?:[(,:-]|pour|et|en)? ?(?:(?:demand|joindre|contact|portable de|ligne de)\w* ?:? ?)?")
_OWN_VALUE_FOLLOWS = re.compile(r"[^\d)]{0,60}(?:\+33|0) ?\d")


def holder(surroundings: Sequence[Surroundings], roster: Roster, mobile: bool) -> Literal["firm", "person", "both"]:
    """Whom the value is given for. It is "both" when the firm also gives it plainly as its own.

    For a mobile, one plain occurrence does not show that, unless it is in the header or the footer.
    """
    held = [each for each in surroundings if _is_held(each, roster, mobile)]
    plain = [each for each in surroundings if each not in held]
    # A legal notice gives the firm's usual number as its publisher's.
    if not held or (plain and all(each.place == "legal" for each in held)):
        return "firm"
    claimed = any(each.place == "banner" for each in plain) or len(plain) > (len(held) if mobile else 0)
    return "both" if claimed else "person"


def _is_held(around: Surroundings, roster: Roster, mobile: bool) -> bool:
    return _named_after_it(around.after, roster, mobile) or _named_before_it(around, roster, mobile)


def _named_after_it(after: str, roster: Roster, mobile: bool) -> bool:
    """As in "06… (Nadia)"; but in "05… - Nadia : 06…" the name goes with the next number."""
    if mobile and after.startswith("\n"):
        after = after[1:]
    opening = _OPENS_NAME.match(flatten(after))
    names = roster.spans(after) if opening else []
    return bool(opening and names and names[0][0] <= opening.end() and not _OWN_VALUE_FOLLOWS.match(after, names[0][1]))


def _named_before_it(around: Surroundings, roster: Roster, mobile: bool) -> bool:
    names = roster.spans(around.before)
    if not names:
        return False
    start, end = names[-1]
    gap = _VALUES.sub("0", flatten(around.before[end:]))
    if _THE_FIRMS.search(gap):
        return False
    if roster.names_the_firm(gap) and (roster.sole_trader or not mobile):
        return False
    first, *lines = gap.split("\n")
    if _DESK.search(gap) and ("0" in gap or not (mobile or (not lines and first.startswith((",", " ("))))):
        return False
    if not lines:
        ended = _NEW_SENTENCE.search(first) and not _REFERS_BACK.search(first)
        return len(first) <= _LONGEST_GAP and (mobile or not ended)
    if around.place == "legal" and not mobile:
        return False  # a legal notice names the manager, then gives the firm's details
    named = around.before[around.before.rfind("\n", 0, start) + 1 : end] + first
    card = [named] if mobile else [named, *lines]
    return all(len(line) <= _CARD_LINE for line in card) and bool(_LABELS.fullmatch(lines[-1]))
