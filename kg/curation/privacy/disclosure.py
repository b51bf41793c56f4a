"""The rule that decides what of a firm's website may be published: nothing that names or reaches a private person.

The firm's own name is never private, so a sole trader's name and business contacts stay.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from extractors.fields.phones import is_mobile
from extractors.fields.registry import FIELD_KINDS
from extractors.model import Fact, SiteReading, Surroundings
from extractors.roles.people.accounts import Labels, handle_of, holder, is_plain, is_the_firms
from extractors.roles.people.lexicon import ALL_FIRST_NAMES, is_everyday, is_name_like, is_town, letters
from extractors.roles.people.roster import Roster
from kg.curation.privacy.masking import masked

Row = dict[str, Any]
Contacts = Mapping[tuple[str, str], Sequence[Surroundings]]

_NUMBER_KINDS = [kind.name for kind in FIELD_KINDS if kind.value_type == "phone"]
_MAILBOX_KINDS = [kind.name for kind in FIELD_KINDS if kind.value_type == "email"]
CONTACT_KINDS = (*_NUMBER_KINDS, *_MAILBOX_KINDS, "profile")  # those whose value may reach a private person
_LONGEST_SITE_NAME = 6  # words; more is a slogan
_SHORTEST_PLAIN_WORD = 5
_AUTHOR_PAGE = re.compile(r"/(?:author|auteur)/.", re.I)
_ORIGIN = re.compile(r"^(?:[^/]*/){1,3}")
_TWO_CAPITALISED = re.compile(r"\b(?=([A-ZÀ-Ý][\w-]+ [A-ZÀ-Ý][\w-]+))")


@dataclass(frozen=True)
class Identity:
    """What the registry says of a firm."""

    names: Sequence[str]
    managers: Sequence[str] = ()
    sole_trader: bool = False
    towns: Sequence[str] = ()
    streets: Sequence[str] = ()

    @classmethod
    def of(cls, firm: Row, establishments: Sequence[Row], managers: Iterable[str | None]) -> "Identity":
        signs = [name for branch in establishments for name in branch["shop_names"] or ()]
        names = [firm["name"], firm["legal_name"], firm["acronym"], *(firm["trade_names"] or ()), *signs]
        towns, streets = ([branch[part] for branch in establishments] for part in ("town", "street"))
        # A list of firms may give no legal category.
        sole_trader = bool(
            firm["sole_trader"] or (not firm["legal_category"] and _is_a_persons_name(firm["name"] or ""))
        )
        return cls(_distinct(names), _distinct(managers), sole_trader, _distinct(towns), _distinct(streets))


class Disclosure:
    """The rule for one site. `contacts` gives the firm's own, by kind and value, each with the words around it."""

    def __init__(self, firm: Identity, home: str, reading: SiteReading, contacts: Contacts) -> None:
        self._home = home
        host = (urlsplit(home).hostname or "").removeprefix("www.")
        brands = _trading_names(firm, reading, host)
        addresses = [address for address in reading.addresses if address.role == "own"]
        towns = [*firm.towns, *filter(None, (address.city for address in addresses))]
        streets = [*firm.streets, *filter(None, (address.street for address in addresses if address.number))]
        kept = [*brands, *towns, *(street for street in streets if "chez" not in street.lower()), host]
        texts = list(reading.texts.values())
        self._roster = roster = Roster(firm.managers, firm.names, kept, texts, firm.sole_trader)
        roster.add([*reading.people, *filter(_may_be_a_name, reading.signatures)])
        people = [" ".join(name) for name in roster.people]
        self._labels = Labels([*firm.names, *brands, host, host.rpartition(".")[0]], people, towns, firm.sole_trader)
        mailboxes = [box for kind, box in contacts if kind in _MAILBOX_KINDS and not self._is_public_mailbox(box)]
        roster.add(_names_behind(mailboxes, texts))
        self._personal = {*mailboxes, *self._personal_profiles(contacts), *self._personal_numbers(contacts)}
        self._public = {value for _, value in contacts} - self._personal

    def mask(self, text: str) -> str:
        """The text without people's names, mailboxes and numbers."""
        return masked(text, self._roster, self._public, self._personal)

    def is_a_name(self, text: str) -> bool:
        return self._roster.spans(text, sure_only=True) == [(0, len(text))] and " " in text

    def page(self, url: str) -> str:
        """The URL, or the home page's if it names someone."""
        return public_address(url, self._home, self._roster)

    def masked_fact(self, fact: Fact) -> Fact:
        """The fact with its evidence masked, and marked as personal if its value is someone's."""
        written = fact.evidence
        quote, page = written.quote and self.mask(written.quote), written.page and self.page(written.page)
        return replace(
            fact,
            evidence=replace(written, quote=quote, page=page),
            personal=fact.kind in CONTACT_KINDS and fact.value in self._personal,
            personal_page=written.page if page != written.page else None,
            personal_quote=written.quote if quote != written.quote else None,
        )

    def _personal_profiles(self, contacts: Contacts) -> Iterator[str]:
        for (kind, url), around in contacts.items():
            if kind != "profile":
                continue
            if (handle := handle_of(url)) is None:
                if holder(around, self._roster, mobile=False) == "person":
                    yield url
            elif not is_the_firms(url, handle, self._labels, self._roster):
                yield url

    def _personal_numbers(self, contacts: Contacts) -> Iterator[str]:
        """Someone's mobile that the firm also gives as its own stays only if the firm has no other number."""
        holders = {
            (kind, number): holder(around, self._roster, is_mobile(number))
            for (kind, number), around in contacts.items()
            if kind in _NUMBER_KINDS
        }
        lent = {number for (_, number), whose in holders.items() if whose == "both" and is_mobile(number)}
        reachable = any(
            kind == "phone" and whose != "person" and number not in lent for (kind, number), whose in holders.items()
        )
        yield from (number for (_, number), whose in holders.items() if whose == "person")
        yield from lent if reachable else ()

    def _is_public_mailbox(self, email: str) -> bool:
        named = self._labels.bears_the_name(email)
        return self._labels.is_public_mailbox(email, is_plain if named else self._is_plain)

    def _is_plain(self, word: str) -> bool:
        """No list holds every department: a word that the site writes in lower case, and that is no name, will do."""
        return len(word) >= _SHORTEST_PLAIN_WORD and not is_name_like(word) and self._roster.is_used_in_lower_case(word)


def public_address(url: str, home: str, roster: Roster) -> str:
    """The page's URL, or `home` if it names someone."""
    if url == home:
        return url
    folder = urljoin(home, ".")
    path = unquote(url.removeprefix(folder) if url.startswith(folder) else _ORIGIN.sub("", url))
    heading = re.sub(r"[-_+ ]+", " ", re.sub(r"[/?&=]|\.\w+$", "\n", path)).title()
    named = _AUTHOR_PAGE.search(f"/{path}") or roster.is_spelt_in(path) or roster.spans(heading, sure_only=True)
    return home if named else url


def _distinct(values: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))


def _is_a_persons_name(name: str) -> bool:
    words = letters(name)
    return len(words) > 1 and all(map(is_name_like, words)) and not ALL_FIRST_NAMES.isdisjoint(words)


def _trading_names(firm: Identity, reading: SiteReading, host: str) -> list[str]:
    """What the site calls itself, less the people whom its titles and its legal notice name too."""
    roster = Roster(firm.managers, firm.names, sole_trader=firm.sole_trader)
    roster.add(reading.people)
    names = []
    for rank, name in enumerate(reading.names):
        words = letters(name)
        named = [word for start, end in roster.spans(name, sure_only=True) for word in letters(name[start:end])]
        in_host = all(word in host for word in named)
        family_firm = rank == 0 and len(named) == 1 < len(words)  # "Chez Marcel", "Pouliquen Couverture"
        if len(words) <= _LONGEST_SITE_NAME and (in_host or family_firm):
            names.append(name)
    return names


def _may_be_a_name(signature: str) -> bool:
    words = [word for word in letters(signature) if len(word) > 1]
    if not words or (is_town(signature) and words[0] not in ALL_FIRST_NAMES):
        return False
    return words[0] in ALL_FIRST_NAMES or not any(is_everyday(word) and not is_name_like(word) for word in words)


def _names_behind(mailboxes: Iterable[str], texts: Iterable[str]) -> set[str]:
    """The two words that a personal mailbox is made of are a name, however ordinary they are."""
    boxes = {"".join(letters(mailbox.partition("@")[0])) for mailbox in mailboxes}
    pairs = {pair for text in texts for pair in _TWO_CAPITALISED.findall(text)} if boxes else set()
    return {
        pair
        for pair in pairs
        for first, last in pairwise("".join(letters(word)) or "-" for word in pair.split())
        if not boxes.isdisjoint((first + last, last + first, first[0] + last, last + first[0]))
    }
