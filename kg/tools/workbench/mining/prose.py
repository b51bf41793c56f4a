"""What a site says in its own voice: no menus, forms, reviews, legal notices, towns or names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from extractors.concepts.matching.negation import negation_scopes
from extractors.concepts.matching.passages import LISTED_LENGTH, TAG_WEIGHTS
from extractors.text.morphology import WORD, stem
from extractors.text.phrase_matcher import matching_key
from kg.tools.workbench.bench import OpenSite
from kg.tools.workbench.mining import french
from kg.tools.workbench.mining.chunks import Word
from ontologies.places import is_area, name_key, places
from ontologies.text import fold, words

TEXT_PER_SITE = 60_000  # characters, first pages first
LONGEST_LINE = 2_000
MENU_PAGES = 3  # a link that this many pages repeat belongs to a menu
LARGE_TOWN = 10_000  # inhabitants
_SMALL_PRINT = re.compile(french.DATA["small_print"])
_OF = french.DATA["closed_classes"]["of"].split()
_ADDRESS = re.compile(r"(?<!\S)\S{1,80}(?:@|\.[a-z])\S*")  # of a mailbox or a site, which spells names in lower case


class ProseLine(NamedTuple):
    text: str
    own: str  # the same, with "|" over what it denies or says of others
    page: str
    listed: bool  # a heading or a short item: the way sites list their services


def lines_of(site: OpenSite) -> Iterator[ProseLine]:
    """The lines of a site's prose, each once, however many pages repeat it."""
    links = Counter(text for page in site.documents for text in {b.text for b in page.blocks if b.linked})
    seen, room = {text for text, pages in links.items() if pages >= MENU_PAGES}, TEXT_PER_SITE
    for document in (page for page in site.documents if page.role != "legal"):
        blocks = (b for b in document.blocks if b.zone == "main" or (b.zone in ("header", "aside") and not b.linked))
        for text, tag in [*((b.text, b.tag) for b in blocks), (document.meta.get("description", ""), "")]:
            if text and room > 0 and text not in seen and not _SMALL_PRINT.search(fold(text)):
                seen.add(text)
                text = unicodedata.normalize("NFC", text[:LONGEST_LINE])
                room -= len(text)
                yield ProseLine(text, _own(text), document.page.url, tag in TAG_WEIGHTS or len(text) < LISTED_LENGTH)


def _own(text: str) -> str:
    for scope in negation_scopes(text, matching_key(text), len(text)):
        if not scope.people_only:
            text = text[: scope.start] + "|" * len(text[scope.start : scope.end]) + text[scope.end :]
    return text


class BoundaryWords:
    """The words of a site that end a phrase. `spared` are the trade's own: an insurer does sell "assurance"."""

    def __init__(self, site: OpenSite, lines: list[ProseLine], spared: frozenset[str]) -> None:
        source, reading = site.source, site.reading
        self._talk = french.SALES_TALK - spared
        text = _ADDRESS.sub(" ", " ".join(line.text for line in lines))
        self._in_lower_case = {stem(word) for word in WORD.findall(text) if word.islower()}
        self._names = set(words(" ".join([*source.names, *source.managers, *reading.people])))
        self._towns = set(map(name_key, source.towns))

    def __call__(self, line: list[Word], index: int) -> bool:
        word = line[index]
        key, place = stem(word.lower), name_key(word.lower)
        if key in self._talk or place in self._towns or word.lower.startswith(("saint-", "sainte-", "savoir-")):
            return True
        is_place, common = place in places().names or is_area(word.lower), french.is_common(word.lower)
        is_name = not self._names.isdisjoint(words(word.lower))
        if (is_place or is_name) and not common:
            return True
        before = line[index - 1].lower if index else ""
        if word.text.islower():
            return is_place and before == "à" and _is_large(place)
        if is_place and before in ("à", "sur", "en", "de", "du") and word.text.istitle():
            return before == "à" or key not in self._in_lower_case
        if key in self._in_lower_case or french.is_deed(word.lower):
            return False
        # A capital may be a heading's; after "pose de", it is a brand's.
        return is_name or (bool(index) and (is_place or not (common or before in _OF)))


def _is_large(place: str) -> bool:
    return any((commune.population or 0) > LARGE_TOWN for commune in places().by_name(place))
