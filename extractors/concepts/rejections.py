"""The activities that a site names and that are not asserted, each with the reason."""

from collections.abc import Sequence

from extractors.concepts.activities import ActivityCandidate
from extractors.concepts.asserted import best_sighting
from extractors.concepts.matching.occurrences import Occurrence
from extractors.concepts.model import SecondaryActivityModel
from extractors.html.document import Document
from extractors.model import Rejection

MOST_REJECTIONS = 25


def rejections(candidates: list[ActivityCandidate], refused: list[Occurrence], asserted: set[str]) -> list[Rejection]:
    """One for each activity that was named and not asserted, the nearest misses first."""
    reasons: dict[str, tuple[Occurrence, str]] = {}
    for sighting in sorted(refused, key=lambda sighting: bool(sighting.passage.aside)):
        for sense in sighting.senses:
            if sense.scheme == "naf" and sense.kind in ("name", "ambiguous") and sense.official not in asserted:
                reasons.setdefault(sense.code, (sighting, sighting.reason))
    doubted = {
        candidate.support.sense.code: (best_sighting(candidate.support.naming), _doubt(candidate))
        for candidate in candidates[:MOST_REJECTIONS]
        if not (candidate.asserted or candidate.support.guessed or candidate.support.sense.code in reasons)
    }
    ordered = sorted(
        (doubted | reasons).items(), key=lambda item: (bool(item[1][0].passage.aside), not item[1][0].reason)
    )
    return [
        Rejection(
            "activity", f"{sighting.text} ({code})", reason, sighting.passage.documents[0].page.url, sighting.quote
        )
        for code, (sighting, reason) in ordered[:MOST_REJECTIONS]
    ]


def legal_pages(documents: Sequence[Document]) -> list[Rejection]:
    reason = "legal pages speak of hosts, insurers and cookies, so they are not read for activities"
    return [Rejection("activity", d.title or d.page.name, reason, d.page.url) for d in documents if d.role == "legal"]


def _doubt(candidate: ActivityCandidate) -> str:
    if not candidate.support.named:
        why = "an ambiguous phrase, with too little on the site to support this sense"
    elif isinstance(candidate.judged, SecondaryActivityModel) and not candidate.judged.kinship:
        why = "mentioned in passing, and unrelated to the site's main activity"
    else:
        why = "mentioned too little"
    return f"{why} (confidence {candidate.confidence:.2f})"
