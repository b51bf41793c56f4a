"""Reading a whole site: the registered extractors over its pages, then one verdict on each value."""

import gc
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from extractors.classify import site_kind
from extractors.concepts.reader import ConceptReader
from extractors.fields.registry import FIELD_KINDS
from extractors.fields.structured import StructuredItem, entities, find_structured
from extractors.html.blocks import Template
from extractors.html.document import Document, parse
from extractors.html.limits import UnreadablePageError
from extractors.html.pagetext import FieldMatch, PageText, SiteText
from extractors.matching.communes import large_towns
from extractors.model import LISTING_KINDS, Contact, Page, Rejection, SiteReading
from extractors.roles.context import judge_page
from extractors.roles.locality import as_address, find_address_hits, own_towns, unify_addresses
from extractors.roles.owner import Owner
from extractors.roles.people.accounts import is_public_mailbox
from extractors.roles.people.offices import named_people, signatures
from extractors.roles.site_names import legal_names, site_domains, site_names
from extractors.roles.surroundings import addresses_beside, surroundings_of
from extractors.roles.verdicts import JudgedValue, decide
from ontologies.places import places
from ontologies.vocabulary import Vocabulary

_FINDERS = [kind.find for kind in FIELD_KINDS if kind.find]
_PROPERTY_READERS = [(kind.name, name, read) for kind in FIELD_KINDS for name, read in kind.properties.items()]
_LONGEST_TITLE = 200
_REPEATED_ITEMS = 10  # of the home page's structured data, sought again on the others
_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#\s]+)", re.I)
_LINK_CONTEXT, _LONGEST_LINE = 200, 5000  # characters
_LINES_ABOVE = 3
_MAX_LINKS = 2000

log = logging.getLogger(__name__)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Indexing and reading make many objects and no cycles; collecting would only walk the vocabulary again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class SiteReader:
    """Reads sites with one vocabulary. It is slow to make and quick to use again."""

    @_collector_paused()
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._concepts = ConceptReader(vocabulary)
        places().by_postcode("")  # loads the gazetteer now, so that the first site takes no longer than the others
        large_towns()
        gc.collect()  # or the collector would go through all this once for each generation, in the middle of sites

    @_collector_paused()
    def read(self, pages: Sequence[Page]) -> SiteReading:
        """The first page is the home page. One that cannot be read is skipped, and listed among the rejections."""
        documents, skipped = parse_pages(pages)
        reading = read_contacts(documents)
        reading.rejections[:0] = skipped
        if documents:
            about_others = reading.kind in LISTING_KINDS  # their inner pages name other people's trades
            assertions, mentions, rejections = self._concepts.read(documents[:1] if about_others else documents)
            reading.assertions, reading.mentions = list(assertions), list(mentions)
            reading.rejections += rejections
        return reading


def parse_pages(pages: Sequence[Page]) -> tuple[list[Document], list[Rejection]]:
    """The pages that can be parsed, and why each of the others cannot."""
    documents, skipped, template = [], [], Template()
    for index, page in enumerate(pages):
        try:
            documents.append(parse(page, index == 0, template))
        except UnreadablePageError as error:
            skipped.append(Rejection("page", page.name, str(error), page.url))
        except Exception as error:  # the web holds anything, and one page must not cost a site
            log.warning("%s could not be parsed: %r", page.url, error)
            skipped.append(Rejection("page", page.name, f"it could not be parsed ({error!r})", page.url))
    return documents, skipped


def read_contacts(documents: Sequence[Document]) -> SiteReading:
    """All that a site says of its owner, concepts apart: its kind, names and people, and each registered field."""
    if not documents:
        return SiteReading(kind_reason="no page could be read")
    site = SiteText(documents)
    found = _entities_by_page(documents)
    domains = site_domains(documents[0])
    names = site_names(site.pages, found[0], domains)
    owner = Owner(names, domains, documents[0].title[:_LONGEST_TITLE])
    reading = SiteReading(texts=site.new_lines, links=_outward_links(documents, domains))
    hits: list[FieldMatch] = []
    for page, page_entities in zip(site.pages, found, strict=True):
        try:
            hits += _page_hits(page, page_entities, owner)
        except Exception as error:  # one page must not cost a site
            source = page.document.page
            log.warning("%s could not be read: %r", source.url, error)
            reading.rejections.append(Rejection("page", source.name, f"it could not be read ({error!r})", source.url))
    reading.rejections += _rejections(hits)
    hits = [hit for hit in hits if not hit.fault]
    unify_addresses(hits)
    reading.kind, reading.kind_reason = site_kind(site.pages, names, domains, found[0], hits)
    values = decide(hits, site, owner, reading.kind)
    reading.names = list({name.casefold(): name for name in (*names, *legal_names(site.pages, hits))}.values())
    described = [entity for page_entities in found for entity in page_entities]
    reading.people = named_people(site.pages, described, owner)
    reading.signatures = signatures(site.pages, described)
    reading.towns = own_towns(values, site.pages[0])
    for judged in values:
        address = judged.hits[0].address
        if address and address.has_street:
            (reading.addresses if address.has_town else reading.address_candidates).append(as_address(judged, address))
    beside = addresses_beside(hits, {address.text for address in reading.addresses if address.role == "own"})
    brands = [*reading.names[:1], *(domain.rpartition(".")[0] for domain in domains)]
    reading.fields = _fields(values, beside, brands, reading.people)
    return reading


def _entities_by_page(documents: Sequence[Document]) -> list[list[StructuredItem]]:
    """Most sites repeat the home page's structured data on every page; it is read once."""
    home = documents[0].items
    repeated = home[:_REPEATED_ITEMS]
    return [
        entities(home),
        *(entities([item for item in other.items if item not in repeated]) for other in documents[1:]),
    ]


def _page_hits(page: PageText, found: list[StructuredItem], owner: Owner) -> list[FieldMatch]:
    hits = [*find_address_hits(page, owner), *(hit for finder in _FINDERS for hit in finder(page))]
    hits.sort(key=lambda hit: hit.start)
    if hits:
        judge_page(page, hits, owner)
    return [*hits, *find_structured(page, found, _PROPERTY_READERS)]


def _rejections(hits: Sequence[FieldMatch]) -> list[Rejection]:
    faulty = {(hit.kind, hit.value): hit for hit in reversed(hits) if hit.fault}
    return [
        Rejection(hit.kind, hit.value, hit.fault, hit.page.document.page.url, hit.quotation())
        for hit in faulty.values()
    ]


def _fields(
    values: Sequence[JudgedValue], beside: dict[str, str], names: list[str], people: list[str]
) -> dict[str, list[Contact]]:
    fields: dict[str, list[Contact]] = {kind.name: [] for kind in FIELD_KINDS if kind.value_type != "address"}
    for judged in values:
        best, own = judged.best, judged.role == "own"
        if best.kind in fields:
            contact = Contact(
                best.value,
                best.role,
                best.evidence(judged.confidence),
                best.reason,
                siret=next((hit.siret for hit in (best, *judged.hits) if hit.siret), None),
                beside=beside.get(best.value) if own else None,
                personal=best.kind == "email" and not is_public_mailbox(best.value, names, people),
                surroundings=surroundings_of(judged.hits) if own else (),
            )
            fields[best.kind].append(contact)
    return fields


def _outward_links(documents: Sequence[Document], domains: Sequence[str]) -> list[tuple[str, str]]:
    """The URL and the context of each link that leaves the site, once."""
    own = {domain.removeprefix("www.") for domain in domains}
    own.update(match[1].lower() for document in documents if (match := _HOST.match(document.page.url)))
    links: dict[str, str] = {}
    for document in documents:
        for link in document.links:
            host = _HOST.match(link.href) if "//" in link.href else None
            if host is None or host[1].lower() in own or len(links) >= _MAX_LINKS:
                continue
            url = f"https:{link.href}" if link.href.startswith("//") else link.href
            if url not in links:
                links[url] = _link_context(document, link.block, link.text)
    return list(links.items())


def _link_context(document: Document, index: int, anchor: str) -> str:
    """The anchor, then its line. "Voir le site" alone on a line says nothing, so the lines above stand in."""
    if index >= len(document.blocks) or not anchor:
        return anchor
    block = document.blocks[index]
    if block.text != anchor:
        at = max(0, block.text.find(anchor, 0, _LONGEST_LINE) - _LINK_CONTEXT // 2)
        return f"{anchor[:_LINK_CONTEXT]} | {block.text[at : at + _LINK_CONTEXT]}"
    earlier = document.blocks[max(0, index - _LINES_ABOVE) : index]
    above = [other.text for other in earlier if other.heading == block.heading]
    parts = anchor[:_LINK_CONTEXT], block.heading[:_LINK_CONTEXT], " ".join(above)[-_LINK_CONTEXT:]
    return " | ".join(filter(None, parts))
