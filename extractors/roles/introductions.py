"""What the words that lead to a value say of it, whatever the page: a party's role, a referral, a name, the past."""

import re
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from extractors.fields.phones import is_mobile
from extractors.html.pagetext import FieldMatch, flatten
from extractors.html.zones import CHROME
from extractors.roles import introduction_patterns as words
from extractors.roles.owner import FREE_MAIL, Owner
from extractors.roles.proper_names import ProperName, could_be_person, proper_names

_NAME_REACH = 70  # characters between a name and its details
_ROLE_REACH = 45  # characters between a role or a referral and its name
_SENTENCE_WORDS = 7
_STEM = 7  # letters by which a word is found in what the site says it is


class Says(Enum):
    OWNER = "the owner's"
    PARTY = "given for another party"
    PAST = "no longer in use"
    NAME = "given once, after another name"
    PASSING = "mentioned in passing"


class Introduction(NamedTuple):
    says: Says
    words: str = ""

    @property
    def reason(self) -> str:
        return f"{self.says.value} (“{self.words}”)" if self.words else self.says.value


OWNERS = Introduction(Says.OWNER)


def read_lead(text: str, hit: FieldMatch, owner: Owner, is_familiar: Callable[[str], bool]) -> Introduction | None:
    """`text` runs from the start of a sentence, or from the value before, to a value. None if it says nothing."""
    flat = flatten(text)
    if words.BARE_LABEL.fullmatch(flat):
        return None
    claimed = max((match.end() for match in words.CLAIM.finditer(flat)), default=0)
    if (past := words.PAST.search(flat)) and not words.PRESENT.search(flat, past.end()) and claimed <= past.end() + 30:
        return Introduction(Says.PAST, text[past.start() : past.end()].strip())
    if words.OWN_LABEL.match(flat):
        return OWNERS
    names = proper_names(text, flat, hit.page.document.role == "legal")
    strangers = [name for name in names if not is_familiar(flat[name.start : name.end])]
    party = _party(flat, claimed, strangers, owner) or _referral(flat, claimed, strangers, owner)
    if not party and hit.kind == "address" and strangers and strangers == names and not words.PREMISES.search(flat):
        party = words.EVENT.search(flat)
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
    if words.HISTORY.search(flat):
        return Introduction(Says.PASSING)
    if words.PREMISES.search(flat):
        return OWNERS
    is_sentence = len(flat.rpartition(":")[2].split()) >= _SENTENCE_WORDS
    return Introduction(Says.PASSING) if is_sentence or words.DATED.search(flat) else None


def _of_contact(flat: str, named: bool, hit: FieldMatch, owner: Owner) -> Introduction | None:
    if named or words.PREMISES.search(flat) or words.STAFF.search(flat):
        return OWNERS
    sent = None if _is_private(hit) else words.SENT_TO.search(flat)
    if sent and not (words.DEPARTMENT.match(sent["noun"]) or words.IN_HOUSE.match(sent["noun"])):
        return None if sent["noun"][:_STEM] in owner.calling else Introduction(Says.PASSING)
    return None


def _party(flat: str, start: int, strangers: list[ProperName], owner: Owner) -> re.Match[str] | None:
    """A firm says "distributeur" or "plombier" of itself too: only a possessive or a name makes it another's."""
    if disclaimer := words.DISCLAIMER.search(flat, start):
        return disclaimer
    for role in words.ROLE.finditer(flat, start):
        if role["noun"][:_STEM] not in owner.calling and (role["pointed"] or _is_named(flat, role, strangers, owner)):
            return role
    body = words.PUBLIC_BODY.search(flat, start)
    if body is None or body[0][:_STEM] in owner.calling or owner.is_named_in(flat[body.end() :]):
        return None
    return None if _is_landmark(flat, body.start()) or words.MEMBER.search(flat, 0, body.start()) else body


def _is_named(flat: str, role: re.Match[str], strangers: list[ProperName], owner: Owner) -> bool:
    if words.OWN_STATUS.match(flat, role.end()) or owner.is_named_in(flat[role.end() :]):
        return False
    elsewhere = flat.startswith(" a ", role.end())  # "Léa Vasseur, notaire à Bazas" is not on the staff
    return any(
        (name.end > role.end() and name.start - role.end() < _ROLE_REACH)
        or (0 <= role.start() - name.end < 5 and (elsewhere or not name.person))
        for name in strangers
        if not (name.person and role[0].endswith("s"))  # "Éleveurs : Benoît" says whom he serves
    )


def _referral(flat: str, start: int, strangers: list[ProperName], owner: Owner) -> re.Match[str] | None:
    """Words that send the reader to a name, or credit it."""
    if not strangers:
        return None
    credit = words.CREDIT.search(flat, start, strangers[-1].start)
    if credit and not owner.trades and credit[0][:_STEM] not in owner.calling:
        return credit
    referral = words.REFERRAL.search(flat, start)
    if referral is None:
        return None
    in_house = words.TO_STAFF.match(referral[0]) and not words.ABSENCE.search(flat)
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
    return not (is_label or words.INVITATION.search(flat, name.end) or words.STAFF.search(flat))


def _is_in_house(flat: str, name: ProperName, hit: FieldMatch) -> bool:
    """Whether the name is that of a branch, a department or a brand that the owner carries."""
    unlabelled = ":" not in flat[: name.start]
    if unlabelled and hit.page.block_at(hit.start).zone in CHROME:
        return True
    if words.OWN_STATUS.search(flat, 0, name.start):
        return True
    in_label = unlabelled and flat.rstrip().endswith(":")
    if (name.opens or in_label) and hit.page.document.role != "legal" and words.DEPARTMENT.match(flat.lstrip(" -|,")):
        return True
    plain = " " not in flat[name.start : name.end] or flat.startswith(("service", "pole"), name.start)
    return plain and bool(words.DEPARTMENT.match(flat, name.start))


def _is_private(hit: FieldMatch) -> bool:
    return is_mobile(hit.value) or (hit.kind == "email" and bool(FREE_MAIL.search(hit.value)))


def _is_landmark(flat: str, start: int) -> bool:
    """ "Face à la mairie, 3 rue Haute" is the owner's address; one in brackets is the landmark's."""
    return not flat.endswith("(") and bool(words.LANDMARK.search(flat, 0, start))
