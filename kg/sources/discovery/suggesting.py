"""The terms that examples and feedback suggest, and how they meet the user's own edits."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from kg.sources.discovery.profile import OFFERED, Profile
from kg.sources.discovery.reading import PageReading

REJECTION = 0.75  # Rocchio's weight for pages marked irrelevant
Source = Sequence[PageReading]  # an example may be a folder of pages


class SuggestedTerms(TypedDict):
    keywords: dict[str, float]
    concepts: dict[str, float]


NOTHING: SuggestedTerms = {"keywords": {}, "concepts": {}}


def suggest(profile: Profile, wanted: Sequence[Source], unwanted: Sequence[Source] = ()) -> SuggestedTerms:
    labels = {key: label for source in reversed(wanted) for page in source for key, label in page.labels.items()}
    banned = {*profile.dropped, *profile.exclude}
    keywords = _rocchio(wanted, unwanted, "keywords")
    named = ((labels[key], weight) for key, weight in keywords if key in labels)
    return {
        "keywords": _scaled(named, banned, profile.keyword_count),
        "concepts": _scaled(_rocchio(wanted, unwanted, "concepts"), banned, max(profile.concept_count, OFFERED)),
    }


def merged(profile: Profile, before: SuggestedTerms, after: SuggestedTerms) -> Profile:
    """The new suggestion, but for what the user added, reweighted or dropped since the last one."""
    terms = profile.keywords | profile.concepts
    known = dict.fromkeys([*profile.dropped, *before["keywords"], *before["concepts"], *terms])
    dropped = dict.fromkeys(term for term in known if not terms.get(term))

    def merge(current: Mapping[str, float], old: Mapping[str, float], new: Mapping[str, float]) -> dict[str, float]:
        edited = {term: weight for term, weight in current.items() if old.get(term) != weight}
        return {term: weight for term, weight in {**new, **edited}.items() if term not in dropped}

    return profile.changed(
        dropped=list(dropped),
        keywords=merge(profile.keywords, before["keywords"], after["keywords"]),
        concepts=merge(profile.concepts, before["concepts"], after["concepts"]),
    )


def _rocchio(wanted: Sequence[Source], unwanted: Sequence[Source], part: str) -> list[tuple[str, float]]:
    liked, disliked = _centre(wanted, part), _centre(unwanted, part)
    return Profile.heaviest({key: weight - REJECTION * disliked.get(key, 0) for key, weight in liked.items()})


def _centre(sources: Sequence[Source], part: str) -> dict[str, float]:
    centre: defaultdict[str, float] = defaultdict(float)
    for source in sources:
        for page in source:
            for key, weight in getattr(page, part).items():
                centre[key] += weight / len(source) / len(sources)
    return centre


def _scaled(ranked: Iterable[tuple[str, float]], banned: set[str], count: int) -> dict[str, float]:
    kept: dict[str, float] = {}
    for term, weight in ranked:
        if len(kept) < count and term not in banned:
            kept.setdefault(term, weight)
    top = max(kept.values(), default=1)
    return {term: max(round(weight / top, 3), 0.001) for term, weight in kept.items()}
