"""What the words that introduce a value say of it: a party's role, a referral, another name, the past."""

import re
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from extractors.fields.phones import is_mobile
from extractors.html.blocks import CHROME
from extractors.html.pagetext import FieldMatch
from extractors.roles.cues import HOSTS
from extractors.roles.owner import FREE_MAIL, Owner
from extractors.roles.people.lexicon import is_place
from extractors.text.patterns import PatternFile
from extractors.text.wordlists import FIRST_NAMES, word_group
from ontologies.text import flatten

_WORD = r"[A-ZÀ-ÖØ-ÞŒ][\w'’&-]*+"
_NAME = re.compile(rf"(?<![\w@.-])(?:M\. )?{_WORD}(?: (?:(?:de la|de|du|des|&|et) |d['’]|de l['’])?{_WORD})*+")
_OPENS = re.compile(r"(?:^|[\n:(|?] ?|[.!-] )[^a-z]*\Z")
_BEFORE_A_PERSON = re.compile(r"(?:^|[^a-z' ]|[a-z]{3}e[rz]|\b(?:a|ou|et)) *\Z")
_CIVILITIES = word_group("roles/proper_names", "civilities")
_COMMON = word_group("roles/proper_names", "common")
_NOT_NAMES = word_group("roles/proper_names", "sentence_openers")
_FIRM_WORD = PatternFile("roles/proper_names").compile(r"\b<FIRM_WORDS>\b")
_ARTICLES = ("le", "la", "les")
_MOST_CAPITALISED_WORDS = 5  # in a longer text all in capitals, they tell nothing
_LONGEST_ACRONYM = 6


class ProperName(NamedTuple):
    """Where a text names a person or an organisation."""

    start: int
    end: int
    person: bool
    opens: bool  # it starts the text


def proper_names(text: str, flat: str, legal: bool) -> list[ProperName]:
    """The names in a text, less places and a lone word that may owe its capital to the start of a sentence."""
    if text.isupper() and text.count(" ") >= _MOST_CAPITALISED_WORDS:
        return []
    names = []
    for match in _NAME.finditer(text):
        start, end = match.span()
        opens = bool(_OPENS.search(flat, 0, start))
        parts = flat[start:end].replace(".", "").split()
        while parts and (
            parts[0] in _NOT_NAMES or (opens and parts[0].endswith("ez")) or (parts[0] in _ARTICLES and len(parts) == 1)
        ):
            start += len(parts.pop(0)) + 1
            opens = False
        telling = [part for part in parts if part not in _COMMON and len(part) > 1]
        if not telling or _is_place(" ".join(parts)) or _is_place(" ".join(telling)):
            continue
        person = parts[0] in _CIVILITIES or parts[0].partition("-")[0] in FIRST_NAMES
        first = not any(map(str.isalpha, flat[:start]))
        if opens and len(parts) == 1 and not (person or _stands_as_name(text, start, end, legal or not first)):
            continue
        names.append(ProperName(start, end, person and not _FIRM_WORD.search(flat, start, end), first))
    return names


def could_be_person(flat: str, name: ProperName) -> bool:
    """No list holds every first name: one or two words with no article before them may be a person."""
    short = flat[name.start : name.end].replace(" le ", " ").count(" ") < 2
    bare = bool(_BEFORE_A_PERSON.search(flat, 0, name.start))
    return short and bare and not _FIRM_WORD.search(flat, name.start, name.end)


def _stands_as_name(text: str, start: int, end: int, expected: bool) -> bool:
    """A name is expected after a label and in a legal notice, if only a comma parts it from the value."""
    acronym = text[start:end].isupper() and end - start <= _LONGEST_ACRONYM
    return (acronym or expected) and text[end : end + 2].strip() in ("", ",", "(", "-", "–")


def _is_place(name: str) -> bool:
    return name not in FIRST_NAMES and is_place(name)


_NAME_REACH = 70  # characters between a name and its details
_ROLE_REACH = 45  # characters between a role or a referral and its name
_SENTENCE_WORDS = 7
_STEM = 7  # letters by which a word is found in what the site says it is
_CLAIM_REACH = 30  # characters after a word of the past, within which a claim is part of it: "notre ancien atelier"
_APPOSITION = 5  # characters between a name and the role that follows it

_FILE = PatternFile("roles/introductions")  # every pattern matches flattened text
BARE_LABEL = _FILE.compile(r"([^a-z]|\b<BARE_LABELS>\b)*+")
_CLAIM = _FILE.compile(r"\b<CLAIMS>")
_OWN_LABEL = _FILE.compile(r"\W*<OWN_LABELS>\b(?![^:,]*<OWN_LABEL_EXCEPTIONS>)")
_PREMISES = _FILE.compile(r"\b(<PREMISES>|<PREMISES_USES>)[sx]?\b")
_DEPARTMENT = _FILE.compile(r"(l[ea] |l')?(<PREMISES>|<DEPARTMENTS>)[sx]?\b")
_STAFF = _FILE.compile(r"\b<STAFF>\b")
_INVITATION = _FILE.compile(r"\b<INVITATIONS>\b")
_OWN_STATUS = _FILE.compile(r" <OWN_STATUS>\b")
_IN_HOUSE = _FILE.compile("<IN_HOUSE>")
_TO_STAFF = _FILE.compile("<TO_STAFF>")
_LANDMARK = _FILE.compile(r"\b<LANDMARKS>( (a|au|aux|de|du|des|la|le))* (l')?\Z")
_MEMBER = _FILE.compile(r"\b<MEMBERSHIPS>( (a|au|de|du|la|le|par))* (l')?\Z")
_ROLE = _FILE.compile(
    r"\b(?<!vous etes )(?P<pointed>(notre|nos|mon|ma|mes|son|leur|(chez|aupres d[eu']|contactez|appelez|voyez|voir|par)"
    r"( ?(le|la|l'|un|une|votre))?) ?(\w+ )?)?(?P<noun><ROLES>)e?s?\b"
)
_PUBLIC_BODY = _FILE.compile(rf"(?<![\w-])<PUBLIC_BODIES>\b|\b({HOSTS}\b|info.service)")
_REFERRAL = _FILE.compile(r"\b<REFERRALS>")
_CREDIT = _FILE.compile(r"\b<CREDITS>")
_ABSENCE = _FILE.compile(r"\b<ABSENCES>\b")
_DISCLAIMER = _FILE.compile(r"\b<DISCLAIMERS>")
# "Appelez la fourrière"; the firm's own departments and people are told from it afterwards.
_SENT_TO = re.compile(r"\b(?:contactez|appelez|aupres de|adressez-vous a) (?:l[ea] |l'|votre )(?P<noun>[a-z]{5,})")
_EVENT = _FILE.compile(r"(?<!depuis le )(?<!partir du )\b(\d\d?|1er) <MONTHS>\b")
_DATED = re.compile(rf"{_EVENT.pattern}|\b(?:en|de) (?:19|20)\d\d\b")
_HISTORY = _FILE.compile("<HISTORY>")
_PAST = _FILE.compile(r"\b<PAST>")
_PRESENT = _FILE.compile(r"\b<PRESENT>")
GONE = _FILE.compile(r"[^.;:\d]{0,40}?\b<GONE>")  # after the value


class Says(Enum):
    """What an introduction says of its value, in the words of the explanation."""

    OWNER = "the owner's"
    PARTY = "given for another party"
    PAST = "no longer in use"
    NAME = "given once, after another name"
    PASSING = "mentioned in passing"


class Introduction(NamedTuple):
    """What is said of a value, and the words that say it."""

    says: Says
    words: str = ""

    @property
    def reason(self) -> str:
        return f"{self.says.value} (“{self.words}”)" if self.words else self.says.value


OWNERS = Introduction(Says.OWNER)


def read_introduction(
    text: str, hit: FieldMatch, owner: Owner, is_familiar: Callable[[str], bool]
) -> Introduction | None:
    """What `text` says of the value after it, if anything. It starts with a sentence, or after the value before."""
    flat = flatten(text)
    if BARE_LABEL.fullmatch(flat):
        return None
    claimed = max((match.end() for match in _CLAIM.finditer(flat)), default=0)
    if (past := _PAST.search(flat)) and not _PRESENT.search(flat, past.end()) and claimed <= past.end() + _CLAIM_REACH:
        return Introduction(Says.PAST, text[past.start() : past.end()].strip())
    if _OWN_LABEL.match(flat):
        return OWNERS
    names = proper_names(text, flat, hit.page.document.role == "legal")
    strangers = [name for name in names if not is_familiar(flat[name.start : name.end])]
    party = _party(flat, claimed, strangers, owner) or _referral(flat, claimed, strangers, owner)
    if not party and hit.kind == "address" and strangers and strangers == names and not _PREMISES.search(flat):
        party = _EVENT.search(flat)
    if party:
        return Introduction(Says.PARTY, text[party.start() : party.end()].strip(" :,("))
    if claimed or (names[-1] not in strangers if names else owner.is_named_in(text)):
        return OWNERS
    if names and names[0].opens and names[0] not in strangers and hit.page.line_at(hit.start) == 0:
        return OWNERS  # a banner: the firm's name, its menu and its phone on one line
    firm = next((name for name in reversed(strangers) if not name.person), None)
    if firm and _introduces(flat, firm, hit):
        return Introduction(Says.NAME, text[firm.start : firm.end])
    return _of_address(flat) if hit.kind == "address" else _of_contact(flat, bool(names), hit, owner)


def _of_address(flat: str) -> Introduction | None:
    """A firm sets its address apart, or says what it does there; any other in a sentence is part of a story."""
    if _HISTORY.search(flat):
        return Introduction(Says.PASSING)
    if _PREMISES.search(flat):
        return OWNERS
    is_sentence = len(flat.rpartition(":")[2].split()) >= _SENTENCE_WORDS
    return Introduction(Says.PASSING) if is_sentence or _DATED.search(flat) else None


def _of_contact(flat: str, named: bool, hit: FieldMatch, owner: Owner) -> Introduction | None:
    if named or _PREMISES.search(flat) or _STAFF.search(flat):
        return OWNERS
    sent = None if _is_private(hit) else _SENT_TO.search(flat)
    if sent and not (_DEPARTMENT.match(sent["noun"]) or _IN_HOUSE.match(sent["noun"])):
        return None if sent["noun"][:_STEM] in owner.calling else Introduction(Says.PASSING)
    return None


def _party(flat: str, start: int, strangers: list[ProperName], owner: Owner) -> re.Match[str] | None:
    """The words that name another party. A firm calls itself "plombier" too: a possessive or a name must go with it."""
    if disclaimer := _DISCLAIMER.search(flat, start):
        return disclaimer
    for role in _ROLE.finditer(flat, start):
        if role["noun"][:_STEM] not in owner.calling and (role["pointed"] or _is_named(flat, role, strangers, owner)):
            return role
    body = _PUBLIC_BODY.search(flat, start)
    if body is None or body[0][:_STEM] in owner.calling or owner.is_named_in(flat[body.end() :]):
        return None
    return None if _is_landmark(flat, body.start()) or _MEMBER.search(flat, 0, body.start()) else body


def _is_named(flat: str, role: re.Match[str], strangers: list[ProperName], owner: Owner) -> bool:
    if _OWN_STATUS.match(flat, role.end()) or owner.is_named_in(flat[role.end() :]):
        return False
    elsewhere = flat.startswith(" a ", role.end())  # "Léa Vasseur, notaire à Bazas" is not on the staff
    return any(
        (name.end > role.end() and name.start - role.end() < _ROLE_REACH)
        or (0 <= role.start() - name.end < _APPOSITION and (elsewhere or not name.person))
        for name in strangers
        if not (name.person and role[0].endswith("s"))  # "Éleveurs : Benoît" says whom he serves
    )


def _referral(flat: str, start: int, strangers: list[ProperName], owner: Owner) -> re.Match[str] | None:
    """Words that send the reader to a name, or credit it."""
    if not strangers:
        return None
    credit = _CREDIT.search(flat, start, strangers[-1].start)
    if credit and not owner.trades and credit[0][:_STEM] not in owner.calling:
        return credit
    referral = _REFERRAL.search(flat, start)
    if referral is None:
        return None
    in_house = _TO_STAFF.match(referral[0]) and not _ABSENCE.search(flat)
    referred = (name for name in strangers if 0 <= name.start - referral.end() < _ROLE_REACH)
    return referral if any(not (in_house and name.person) for name in referred) else None


def _introduces(flat: str, name: ProperName, hit: FieldMatch) -> bool:
    """Whether the value is given as that of the organisation named."""
    if len(flat) - name.end > _NAME_REACH or _is_landmark(flat, name.start) or _is_in_house(flat, name, hit):
        return False
    if hit.kind == "address":
        return True
    if _is_private(hit) and could_be_person(flat, name):
        return False
    is_label = name.end == len(flat.rstrip()) and " " not in flat[name.start : name.end]  # one with no colon
    return not (is_label or _INVITATION.search(flat, name.end) or _STAFF.search(flat))


def _is_in_house(flat: str, name: ProperName, hit: FieldMatch) -> bool:
    """Whether the name is that of a branch, a department or a brand that the owner carries."""
    unlabelled = ":" not in flat[: name.start]
    if unlabelled and hit.page.block_at(hit.start).zone in CHROME:
        return True
    if _OWN_STATUS.search(flat, 0, name.start):
        return True
    in_label = unlabelled and flat.rstrip().endswith(":")
    if (name.opens or in_label) and hit.page.document.role != "legal" and _DEPARTMENT.match(flat.lstrip(" -|,")):
        return True
    plain = " " not in flat[name.start : name.end] or flat.startswith(("service", "pole"), name.start)
    return plain and bool(_DEPARTMENT.match(flat, name.start))


def _is_private(hit: FieldMatch) -> bool:
    return is_mobile(hit.value) or (hit.kind == "email" and bool(FREE_MAIL.search(hit.value)))


def _is_landmark(flat: str, start: int) -> bool:
    """ "Face à la mairie, 3 rue Haute" is the owner's address; one in brackets is the landmark's."""
    return not flat.endswith("(") and bool(_LANDMARK.search(flat, 0, start))
