"""Results for a terminal or a pipe."""

from kg.search.downloads import MEDIA_TYPES, download
from kg.search.results import Hit, Results, as_json
from ontologies.text import printable


def rendered(results: Results, kind: str) -> bytes:
    if kind in MEDIA_TYPES:
        return download(results, kind)
    lines = [as_json(results)] if kind == "json" else map(as_json if kind == "jsonl" else _described, results.hits)
    return "".join(f"{line}\n" for line in lines).encode()


def summary(results: Results) -> str:
    """How the search was read, and how much of its result is shown."""
    reading = results.reading
    lines = [f"Spelling: {typed} → {read}" for typed, read in reading.corrections.items()]
    for theme in reading.themes:
        lines.append(f"Concept: {theme.text} → " + "; ".join(f"{one.label} ({one.code})" for one in theme.concepts))
    if reading.words:
        lines.append(f"Words: {', '.join(reading.words)}")
    if place := reading.place:
        lines.append(f"Place: {f'within {place.radius_km:g} km of' if place.radius_km else 'in'} {place.name}")
    shown = f", {len(results.hits):,} shown" if len(results.hits) < results.total else ""
    return "\n".join([*lines, *reading.notes, f"{results.total:,} firm{'s' * (results.total != 1)} found{shown}."])


def _described(hit: Hit) -> str:
    distance = None if hit.distance_km is None else f"{hit.distance_km:.1f} km"
    title = [hit.name or "(name withheld)", None if hit.active else "closed", hit.town, hit.country, distance]
    lines = [f"{hit.siren}  {' · '.join(filter(None, title))}"]
    if contacts := " · ".join(filter(None, [hit.website, hit.phone, hit.email])):
        lines.append(f"    {contacts}")
    for reason in hit.why:
        if reason.basis != "name" or reason.label != hit.name:
            quote = f" “{reason.quote}”" if reason.quote and reason.basis != "name" else ""
            lines.append(f"    {reason.basis}: {reason.label}{quote}")
    return "\n".join(map(printable, lines))
