"""Profiles and their sources as RDF. They enter the graph only if their profile says `publish = true`."""

from collections.abc import Iterator, Mapping
from urllib.parse import urljoin

from extractors.roles.people.roster import Roster
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.urls import bare_host, is_local
from kg.core.workspace import Workspace
from kg.curation.privacy.disclosure import public_address
from kg.graph.iris import firm_iri
from kg.sources.discovery.results import Discoveries, FoundSite, results_of
from kg.sources.discovery.session import Session, names_in
from ontologies.errors import InputError
from ontologies.namespaces import expand
from ontologies.rdf.statements import XSD, Node, Text, line
from ontologies.text import short_digest

Facts = list[tuple[str, Node]]


def published_lines(
    workspace: Workspace, settings: Settings, base: str, firms: Mapping[str, str] | None = None
) -> list[str]:
    """N-Triples, each line once. `firms` leads from the URL of a proven site to its firm's SIREN."""
    lines: list[str] = []
    for name in names_in(workspace):
        try:
            with Session(workspace, settings, name) as session:
                lines += result_lines(results_of(session), base, firms) if session.profile.publish else []
        except InputError as error:
            log.warning("%s The profile %s is not published.", error, name)
    return list(dict.fromkeys(lines))


def result_lines(results: Discoveries, base: str, firms: Mapping[str, str] | None = None) -> Iterator[str]:
    """The profile, the terms in use, and its relevant sites. Paths of local files and people's names are left out."""
    profile, node = results.profile, f"{base}id/profile/{results.name}"
    owners = {bare_host(url): firm_iri(base, siren) for url, siren in (firms or {}).items() if not is_local(url)}
    # Keywords are in lower case, and a name is told by its capitals.
    roster = Roster((), [profile.title], texts=["\n".join(profile.keywords).title()])
    facts: Facts = [("rdfs:label", Text(profile.title or results.name)), ("ens:delta", _decimal(profile.delta))]
    facts += [("ens:example", _address(example, roster)) for example in profile.examples if not is_local(example)]
    keywords = [
        item for item in profile.heaviest(profile.keywords)[: profile.keyword_count] if _is_public(item[0], roster)
    ]
    concepts = [item for item in profile.heaviest(profile.concepts) if item[0] in results.concept_labels]
    for term, weight in [*keywords, *concepts[: profile.concept_count]]:
        label = results.concept_labels.get(term)
        details: Facts = [("rdfs:label", Text(label or term)), ("ens:weight", _decimal(weight))]
        facts.append(("ens:interest", interest := f"{base}id/interest/{_hash(results.name, term)}"))
        yield from _lines(interest, "ens:Interest", [*details, *([("dct:subject", term)] if label else [])])
    yield from _lines(node, "ens:Profile", facts)
    for site in results.sites:
        if site.relevant_pages:
            owner: Facts = [("schema:about", owners[site.site])] if site.site in owners else []
            source = f"{base}id/source/{_hash(results.name, site.site)}"
            yield from _lines(source, "ens:Source", [("ens:foundFor", node), *_source(site, roster), *owner])


def _is_public(term: str, roster: Roster) -> bool:
    return not roster.spans(term.title(), sure_only=True)


def _address(url: str, roster: Roster) -> str:
    return public_address(url, urljoin(url, "/"), roster)


def _source(site: FoundSite, roster: Roster) -> Facts:
    page = site.best
    facts: Facts = [
        ("rdfs:label", Text(site.site)),
        ("ens:homePage", site.home),
        ("ens:bestPage", _address(page.url, roster)),
        ("ens:relevance", _decimal(site.score)),
        ("prov:generatedAtTime", Text(page.fetched, datatype=XSD + "dateTime")),
        *(("schema:keywords", Text(label)) for label, _ in page.terms if _is_public(label, roster)),
        *(("ens:reachedThrough", _address(url, roster)) for url in page.path[:-1] if not is_local(url)),
    ]
    if site.absent_from_search is not None:
        facts.append(("ens:absentFromSearch", Text(str(site.absent_from_search).lower(), datatype=XSD + "boolean")))
    return facts


def _lines(subject: str, kind: str, facts: Facts) -> Iterator[str]:
    return (line((subject, expand(name), value)) for name, value in [("rdf:type", expand(kind)), *facts])


def _decimal(value: float) -> Text:
    return Text(f"{value:.4f}".rstrip("0").rstrip("."), datatype=XSD + "decimal")


def _hash(*parts: str) -> str:
    return short_digest(repr(parts))
