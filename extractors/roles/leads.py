"""What the words that lead to a value say of it, whatever the page: a party's role, a referral, a name, the past."""

import re
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from extractors.pagetext import Hit, flatten
from extractors.roles import lead_words as words
from extractors.roles.owner import FREE_MAIL, Owner
from extractors.roles.proper_names import Name, could_be_person, proper_names
from extractors.zones import CHROME

_NAME_REACH = 70  # characters between a name and its details
_SENTENCE_WORDS = 6


class Says(Enum):
    OWNER = "the owner's"
    PARTY = "given for another party"
    PAST = "no longer in use"
    NAME = "given once, after another name"
    PASSING = "mentioned in passing"


class Lead(NamedTuple):
    says: Says
    words: str = ""

    @property
    def reason(self) -> str:
        return f"{self.says.value} (“{self.words}”)" if self.words else self.says.value


OWNERS = Lead(Says.OWNER)


def read_lead(text: str, hit: Hit, owner: Owner, is_familiar: Callable[[str], bool]) -> Lead | None:
    """`text` runs from the start of a sentence, or from the value before, to a value. None if it says nothing."""
    flat = flatten(text)
    if words.BARE_LABEL.fullmatch(flat):
        return None
    kind, legal = hit.kind, hit.page.document.role == "legal"
    claimed = max((match.end() for match in words.CLAIM.finditer(flat)), default=0)
    if (past := words.PAST.search(flat)) and not words.PRESENT.search(flat, past.end()) and claimed <= past.end() + 30:
        return Lead(Says.PAST, text[past.start() : past.end()].strip())
    names = proper_names(text, flat, legal)
    familiar = [name for name in names if is_familiar(flat[name.start : name.end])]
    strangers = [name for name in names if name not in familiar]
    if party := _party(flat, claimed, strangers, owner):
        return Lead(Says.PARTY, text[party.start() : party.end()].strip(" :,("))
    if claimed or (familiar and familiar[-1] is names[-1]) or (not strangers and owner.is_named_in(text)):
        return OWNERS
    if kind == "address" and strangers and not familiar and (event := words.EVENT.search(flat)):
        return Lead(Says.PARTY, text[event.start() : event.end()])
    if strangers and _introduces(flat, strangers[-1], hit, legal):
        return Lead(Says.NAME, text[strangers[-1].start : strangers[-1].end])
    if kind == "address" and words.HISTORY.search(flat):
        return Lead(Says.PASSING)
    if words.PREMISES.search(flat) or (kind != "address" and (names or words.STAFF.search(flat))):
        return OWNERS
    if kind == "address" and (_is_sentence(flat) or words.DATED.search(flat)):
        return Lead(Says.PASSING)
    return None


def _party(flat: str, start: int, strangers: list[Name], owner: Owner) -> re.Match[str] | None:
    """A firm says "distributeur" or "plombier" of itself too: only a possessive or a name makes it another's."""
    if disclaimer := words.DISCLAIMER.search(flat, start):
        return disclaimer
    for role in words.ROLE.finditer(flat, start):
        if role["noun"][:7] in owner.calling:
            continue
        if not role["pointed"] and owner.is_named_in(flat[role.end() :]):
            continue
        elsewhere = flat.startswith(" a ", role.end())  # "Léa Vasseur, notaire à Bazas" is not on the staff
        named = any(
            0 <= name.start - role.end() < 45 or (0 <= role.start() - name.end < 5 and (elsewhere or not name.person))
            for name in strangers
            if not (name.person and role[0].endswith("s"))  # "Éleveurs : Benoît" says whom he serves
        )
        if role["pointed"] or (named and not words.OWN_STATUS.match(flat, role.end())):
            return role
    if (body := words.PUBLIC_BODY.search(flat, start)) and body[0][:7] not in owner.calling:
        describes_owner = _is_landmark(flat, body.start()) or words.MEMBER.search(flat, 0, body.start())
        return None if describes_owner or owner.is_named_in(flat[body.end() :]) else body
    referral = words.REFERRAL.search(flat, start) if strangers else None
    if referral is None:
        return None
    in_house = words.TO_STAFF.match(referral[0])
    referred = (name for name in strangers if 0 <= name.start - referral.end() < 40)
    return referral if any(not (in_house and name.person) for name in referred) else None


def _introduces(flat: str, name: Name, hit: Hit, legal: bool) -> bool:
    """Whether the value is given as that of the organisation named. People are taken for the staff."""
    if name.person or len(flat) - name.end > _NAME_REACH or _is_landmark(flat, name.start):
        return False
    kind, is_private = hit.kind, hit.value.startswith(("+336", "+337")) or bool(FREE_MAIL.search(hit.value))
    if (is_private and could_be_person(flat, name)) or words.OWN_STATUS.search(flat, 0, name.start):
        return False
    if name.opens and hit.page.block_at(hit.start).zone in CHROME:
        return False  # a footer lists the owner's brands and estates
    alone = " " not in flat[name.start : name.end]
    in_house = (name.opens and not legal) or alone or flat.startswith(("service", "pole"), name.start)
    if in_house and words.DEPARTMENT.match(flat, name.start):
        return False
    if alone and kind != "address" and not flat[name.end :].strip():
        return False  # a label with no colon
    return kind == "address" or not (words.INVITATION.search(flat, name.end) or words.STAFF.search(flat))


def _is_landmark(flat: str, start: int) -> bool:
    """ "Face à la mairie, 3 rue Haute" is the owner's address; one in brackets is the landmark's."""
    return not flat.endswith("(") and bool(words.LANDMARK.search(flat, 0, start))


def _is_sentence(flat: str) -> bool:
    return len(re.findall(r"[a-z]{2,}", flat.rpartition(":")[2])) >= _SENTENCE_WORDS
