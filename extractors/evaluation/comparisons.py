"""Pairs what was found with what was labelled, one measure at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from extractors.evaluation.labels import Label, PostalLabel
from extractors.model import Address, SiteReading
from extractors.summary import asserted_codes
from ontologies.text import words

Found = TypeVar("Found")
Wanted = TypeVar("Wanted")

SAME_PHRASE, SAME_PLACE = 0.6, 0.5  # shares of words in common
_LINKING = frozenset(words("à au aux d de des du en et l la le les ou pour sur un une vos votre"))
_STREET_TYPES = frozenset(
    words("rue r avenue av ave boulevard bd bld route rte chemin ch chem place pl allée impasse imp quai cours")
    + words("lieu-dit saint sainte st ste")
)


@dataclass(frozen=True, slots=True)
class Outcome:
    right: int
    wrong: list[str]
    missed: list[str]


def outcomes(label: Label, reading: SiteReading, home: str) -> Iterator[tuple[str, Outcome]]:
    """`home` is the name of the page that `activity_phrases` speaks of."""
    if label.addresses is not None:
        yield "addresses", _addresses(reading.addresses, label.addresses, ("own", "other"))
    if label.kind not in (None, "company"):
        return
    if label.addresses is not None:
        yield "own_addresses", _addresses(reading.addresses, label.addresses, ("own",))
    for field in ("phones", "faxes", "emails", "identifiers"):
        if (values := getattr(label, field)) is not None:
            found = [contact.value.lower() for contact in getattr(reading, field) if contact.role == "own"]
            wanted, unsure = ([v.value.lower() for v in values if v.role == role] for role in ("own", "unsure"))
            yield f"own_{field}", _sets(found, wanted, unsure)
    for scheme in ("naf", "cpf", "rome"):
        if (codes := getattr(label, scheme)) is not None:
            tolerated = getattr(label, f"{scheme}_ok") + label.naf_main
            yield scheme, _sets(list(asserted_codes(reading, scheme)), codes, tolerated)
    if label.activity_phrases or (label.page and label.activity_phrases is not None):
        said = [mention.text for mention in reading.mentions if mention.scheme == "naf" and mention.page == home]
        yield "activity_phrases", _phrases(said, label.activity_phrases or [])


def _sets(found: Sequence[str], wanted: Sequence[str], tolerated: Sequence[str]) -> Outcome:
    wrong = sorted(set(found) - set(wanted) - set(tolerated))
    return Outcome(len(set(found) & set(wanted)), wrong, sorted(set(wanted) - set(found)))


def _unpaired(
    found: Sequence[Found], wanted: Sequence[Wanted], same: Callable[[Found, Wanted], bool]
) -> tuple[list[Found], list[Wanted]]:
    """What is left on each side once each finding has taken the first label that it equals."""
    extra, free = [], list(wanted)
    for finding in found:
        index = next((index for index, label in enumerate(free) if same(finding, label)), None)
        if index is None:
            extra.append(finding)
        else:
            del free[index]
    return extra, free


def _addresses(found: list[Address], labels: list[PostalLabel], roles: tuple[str, ...]) -> Outcome:
    wanted = [label for label in labels if label.role in roles]
    extra, free = _unpaired([a for a in found if (a.street or a.box) and a.role in roles], wanted, _same_address)
    unsure = [label for label in labels if label.role == "unsure"]
    wrong = [address.text for address in extra if not any(_same_address(address, label) for label in unsure)]
    missed = [" ".join(filter(None, (label.number, label.street, label.postcode, label.city))) for label in free]
    return Outcome(len(wanted) - len(free), wrong, missed)


def _same_address(found: Address, label: PostalLabel) -> bool:
    if _house(found.number) != _house(label.number) or label.postcode not in (None, "", found.postcode):
        return False
    if label.city and _overlap(_place(found.city), _place(label.city)) < SAME_PLACE:
        return False
    street, labelled = _place(found.street or found.box), _place(label.street)
    return street == labelled or _overlap(street, labelled) > SAME_PLACE


def _phrases(said: list[str], labelled: list[str]) -> Outcome:
    """Phrases of the same words count once. Equal ones pair first, then those that share most of their words."""
    found, wanted = ({_gist(text): text for text in texts} for texts in (said, labelled))
    extra, free = _unpaired(
        sorted(found.keys() - wanted.keys(), key=sorted),
        sorted(wanted.keys() - found.keys(), key=sorted),
        lambda one, other: _overlap(one, other) >= SAME_PHRASE,
    )
    return Outcome(len(wanted) - len(free), [found[gist] for gist in extra], [wanted[gist] for gist in free])


def _house(number: str | None) -> str:
    digits = re.search(r"\d+", number or "")
    return digits[0] if digits else ""


def _gist(text: str, ignored: frozenset[str] = _LINKING) -> frozenset[str]:
    return frozenset(word.rstrip("sx") for word in words(text) if word not in ignored)


def _place(text: str | None) -> frozenset[str]:
    return _gist(text or "", _LINKING | _STREET_TYPES)


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
