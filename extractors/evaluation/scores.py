"""Pairs findings with labels; then precision, recall and F, pooled and as the mean over pages or sites."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import TypeVar

from extractors.evaluation.labels import Label, PostalLabel
from extractors.model import Address, SiteReading
from extractors.summary import asserted_codes
from extractors.text.wordlists import word_group
from ontologies.text import words

Found = TypeVar("Found")
Wanted = TypeVar("Wanted")

SAME_PHRASE, SAME_PLACE = 0.6, 0.5  # shares of words in common
_DEPTHS = (1, 3)  # among how many of the first activities the main one is sought
_LINKING = word_group("evaluation", "linking_words")
_STREET_TYPES = word_group("evaluation", "street_words")


@dataclass(frozen=True, slots=True)
class Outcome:
    """How many findings were right on one site, and which were wrong or missed."""

    right: int
    wrong: list[str]
    missed: list[str]


def outcomes(label: Label, reading: SiteReading, home: str) -> Iterator[tuple[str, Outcome]]:
    """Each measure that the label allows, with its outcome. `home` names the page of `activity_phrases`."""
    if label.addresses is not None:
        yield "addresses", _addresses(reading.addresses, label.addresses, ("own", "other"))
    if label.kind not in (None, "company"):
        return
    if label.addresses is not None:
        yield "own_addresses", _addresses(reading.addresses, label.addresses, ("own",))
    for name in ("phones", "faxes", "emails", "identifiers"):
        if (values := getattr(label, name)) is not None:
            found = [contact.value.lower() for contact in getattr(reading, name) if contact.role == "own"]
            wanted, unsure = ([v.value.lower() for v in values if v.role == role] for role in ("own", "unsure"))
            yield f"own_{name}", _sets(found, wanted, unsure)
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


@dataclass(frozen=True, slots=True)
class Figures:
    precision: float
    recall: float
    f: float

    @classmethod
    def of(cls, precision: float, recall: float) -> "Figures":
        return cls(precision, recall, 2 * precision * recall / (precision + recall or 1))


@dataclass(frozen=True, slots=True)
class Measure:
    pooled: Figures
    mean: Figures  # F is the harmonic mean of the two means, as in Fotsoh et al.
    labelled: int
    found: int


@dataclass(frozen=True, slots=True)
class Rate:
    share: float
    count: int


@dataclass(frozen=True, slots=True)
class Mistake:
    where: str
    measure: str
    wrong: list[str]
    missed: list[str]


@dataclass(slots=True)
class Evaluation:
    """The scores on a file of labels, and every mistake behind them."""

    measures: dict[str, Measure] = field(default_factory=dict)
    rates: dict[str, Rate] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)


def score(cases: Iterable[tuple[Label, SiteReading, str]]) -> Evaluation:
    """The scores over some cases. Each is a label, the reading of its site or page, and the name of its first page."""
    results: dict[str, list[Outcome]] = defaultdict(list)
    checks: dict[str, list[bool]] = defaultdict(list)
    mistakes = []
    for label, reading, home in cases:
        for name, outcome in outcomes(label, reading, home):
            results[name].append(outcome)
            if outcome.wrong or outcome.missed:
                mistakes.append(Mistake(label.name, name, outcome.wrong, outcome.missed))
        for name, passed, found, wanted in _checks(label, reading):
            checks[name].append(passed)
            if not passed:
                mistakes.append(Mistake(label.name, name, found, wanted))
    measures = {name: _measure(found) for name, found in results.items()}
    return Evaluation(
        {name: measure for name, measure in measures.items() if measure.labelled or measure.found},
        {name: Rate(fmean(passed), len(passed)) for name, passed in checks.items()},
        mistakes,
    )


def _checks(label: Label, reading: SiteReading) -> Iterable[tuple[str, bool, list[str], list[str]]]:
    if label.kind is not None:
        name = "company_kept" if label.kind == "company" else "non_company_told"
        yield name, (reading.kind == "company") == (label.kind == "company"), [reading.kind], [label.kind]
    if label.kind in (None, "company") and (main := label.naf_main or (label.naf or [])[:1]):
        ranked = list(asserted_codes(reading, "naf"))
        for depth in _DEPTHS:
            yield f"naf_top{depth}", not set(main).isdisjoint(ranked[:depth]), ranked[:depth], main


def _measure(results: list[Outcome]) -> Measure:
    """A page with no finding has no precision, and one with no label no recall: each mean leaves those out."""
    found = [(outcome.right, outcome.right + len(outcome.wrong)) for outcome in results]
    wanted = [(outcome.right, outcome.right + len(outcome.missed)) for outcome in results]
    right, all_found, all_wanted = sum(r for r, _ in found), sum(n for _, n in found), sum(n for _, n in wanted)
    means = (fmean([hits / count for hits, count in side if count] or [0.0]) for side in (found, wanted))
    return Measure(
        Figures.of(right / (all_found or 1), right / (all_wanted or 1)), Figures.of(*means), all_wanted, all_found
    )
