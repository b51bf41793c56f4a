"""Reading a whole site: the registered extractors over its pages, then one verdict on each value."""

import gc
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from extractors.concepts.reader import ConceptReader
from extractors.contacts import read_contacts
from extractors.fields.addresses.towns import large_towns
from extractors.html.blocks import Template
from extractors.html.document import Document, UnreadablePageError, parse
from extractors.model import LISTING_KINDS, Page, Rejection, SiteReading
from ontologies.places import places
from ontologies.vocabulary import Vocabulary

VERSION = "4"  # raise it when a change alters what is read, so that builds read their archived sites again

_FINDERS = [kind.find for kind in FIELD_KINDS if kind.find]
_PROPERTY_READERS = [(kind.name, name, read) for kind in FIELD_KINDS for name, read in kind.properties.items()]
_LONGEST_TITLE = 200
_REPEATED_ITEMS = 10  # of the home page's structured data, sought again on the others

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
