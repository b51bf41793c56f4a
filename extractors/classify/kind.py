"""What kind of site it is: the evidence of each other kind, weighed against the evidence of trading."""

import re
from collections.abc import Sequence
from math import fsum

from extractors.classify import features
from extractors.classify.features import PREMISES, RULES, KindFeature, SiteParts, word_features
from extractors.fields.structured import StructuredItem
from extractors.html.pagetext import FieldMatch, PageText
from extractors.model import SiteKind

_KINDS, _DECISION = RULES.table["kinds"], RULES.table["decision"]
_EMPTY_SHELL, _HOLDING_PAGE = RULES.compile("<EMPTY_SHELL>", re.M), RULES.compile("<HOLDING_PAGE>")
_MOST_REASONS = 5
_SHELL_PAGES = 3  # a parked domain has no more
_SHELL_TEXT, _HOLDING_TEXT, _NO_TEXT, _NO_TITLE = 3000, 1500, 20, 12  # characters


def site_kind(
    pages: Sequence[PageText],
    names: Sequence[str],
    domains: Sequence[str],
    found: Sequence[StructuredItem],
    hits: Sequence[FieldMatch],
) -> tuple[SiteKind, str]:
    """The kind of the site, and the reasons for it in words."""
    site = features.site_parts(pages, names, domains, found)
    own: set[str] = {hit.kind for hit in hits if hit.role == "own" and not hit.fault}
    if reason := _why_no_site(site, pages, own):
        return "other", reason
    margin = _DECISION["margin_with_premises" if own & PREMISES else "margin"]
    margin += len(site.text) / _DECISION["stray_point"]
    evidence = list(features.structure_features(site, pages, own, hits))
    seen: set[KindFeature] = set()
    evidence += word_features(" ".join(site.identity), "identity", seen)
    evidence += word_features(f"{site.outline} . {site.description}", "outline", seen)
    evidence += word_features(site.text, "text", seen)
    # Most firms are plain from their home page's words, and the rest need not be weighed.
    if _best_rival(evidence)[1] > margin - _DECISION["beyond_declarations"]:
        evidence += features.declared_features(site)
        if _best_rival(evidence)[1] > margin - _DECISION["beyond_inner_pages"]:
            evidence += word_features(site.inner, "inner", seen)
    kind, advantage = _best_rival(evidence)
    if advantage < margin:
        return "company", "nothing shows it to be another kind of site"
    evidence.sort(key=lambda feature: (-feature.points, feature.reason))
    return kind, ", ".join([feature.reason for feature in evidence if feature.kind == kind][:_MOST_REASONS])


def _best_rival(evidence: Sequence[KindFeature]) -> tuple[SiteKind, float]:
    """The likeliest other kind, and its advantage over trading."""
    points: dict[SiteKind, list[float]] = {kind: [] for kind in _KINDS}
    for feature in evidence:
        points[feature.kind].append(feature.points)
    scores = {kind: fsum(found) for kind, found in points.items()}  # exact, whatever the features' order
    trading = scores.pop("company")
    kind, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    return kind, scores[kind] + _DECISION["runner_up"] * scores[second] - _KINDS[kind]["trading"] * trading


def _why_no_site(site: SiteParts, pages: Sequence[PageText], own: set[str]) -> str:
    """The reason to take it for a parked, holding or empty page, or ""."""
    title = "\n".join(site.identity)
    small = len(pages[0].flat) < _SHELL_TEXT and len(pages) <= _SHELL_PAGES
    shell = _EMPTY_SHELL.search(f"{title}\n{site.text}" if small else title)
    if shell and not {"address", "phone"} <= own:
        return f"a parked, for-sale or default page (“{shell[0].strip()}”)"
    if sum(len(page.flat) for page in pages) < _HOLDING_TEXT and not own & PREMISES:
        if holding := _HOLDING_PAGE.search(f"{title}\n{site.text}"):
            return f"a holding or error page (“{holding[0].strip()}”)"
        if len(site.text) < _NO_TEXT and not site.description and not own and len(title) < _NO_TITLE:
            return "it shows no text"
    return ""
