"""The two editions of NAF as bare codes: their subclasses, and which follows which. It needs no vocabulary."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from ontologies.codes.schemes import EDITIONS, SCHEMES
from ontologies.errors import InputError, Message
from ontologies.rdf.reading import read_statements
from ontologies.rdf.statements import RECODING_LINKS, local_name

SHIPPED = Path(__file__).parents[1] / "data"
RECODINGS = SHIPPED / "naf-naf2025.ttl"
MAIN_LINKS = SHIPPED / "naf-main-links.ttl"  # ours, so no import replaces it
_WITHOUT_PREDECESSOR = ("46.89Y",)


class Correspondence:
    """Links between subclasses, named by code or by IRI, to be followed in either direction."""

    def __init__(self, links: Iterable[tuple[str, str, str]]) -> None:
        self._equivalents: dict[str, list[str]] = defaultdict(list)
        self._main: set[tuple[str, str]] = set()
        self._usual: dict[str, str] = {}
        for source, link, target in links:
            if link == "recodedAs":
                self._equivalents[source].append(target)
                self._equivalents[target].append(source)
            elif link == "usualCounterpart":
                self._usual[source] = target
            else:
                self._main.add((source, target))

    @property
    def subclasses(self) -> list[str]:
        return list(self._equivalents)

    def equivalents(self, subclass: str) -> list[str]:
        """All that INSEE's table links it to, however few firms that concerns."""
        return sorted(self._equivalents.get(subclass, ()))

    def counterparts(self, subclass: str) -> list[str]:
        """The equivalents that a firm of this subclass is presumed to have, likeliest first."""
        found = self.equivalents(subclass)
        if len(found) < 2:
            return found
        main = (other for other in found if (subclass, other) in self._main)
        return sorted(main, key=lambda other: (other != self._usual.get(subclass), _distance(subclass, other)))


def _distance(subclass: str, other: str) -> list[bool]:
    """It sorts first the code that starts most alike."""
    return [ours != theirs for ours, theirs in zip(local_name(subclass), local_name(other), strict=True)]


@cache
def correspondence() -> Correspondence:
    """The shipped one, by code."""
    statements = (each for file in (RECODINGS, MAIN_LINKS) for each in read_statements(file))
    named = ((local_name(source), local_name(link), local_name(str(target))) for source, link, target in statements)
    return Correspondence(link for link in named if link[1] in RECODING_LINKS)


def edition_of(subclass: str) -> str:
    """A subclass's last letter tells: rev. 2 has A to F and Z, 2025 has G to Y."""
    return "naf2025" if "G" <= subclass[-1] <= "Y" else "naf"


def subclasses(edition: str, within: str | None = None) -> list[str]:
    """Those of an edition; or of one of its sections or codes."""
    sections = SCHEMES[edition].sections
    return [
        code for code in _subclasses(edition) if not within or code.startswith(within) or sections[code[:2]] == within
    ]


@cache
def _subclasses(edition: str) -> Collection[str]:
    """In order, and quick to look a code up in."""
    codes = sorted({*correspondence().subclasses, *_WITHOUT_PREDECESSOR})
    return dict.fromkeys(code for code in codes if edition_of(code) == edition)


class Subclasses:
    """What NAF codes of any level and of either edition select. An unknown code is refused."""

    def __init__(self, codes: Iterable[str]) -> None:
        named = [code for given in codes for code in subclasses(*read_code(given))]
        self.asked = {edition: sorted({code for code in named if edition_of(code) == edition}) for edition in EDITIONS}
        self.presumed = {edition: _standing_for(named, edition) if named else [] for edition in EDITIONS}

    def of(self, *editions: str) -> set[str]:
        """In these editions, those asked for and those that stand for the ones asked for in the other."""
        return {code for edition in editions for code in (*self.asked[edition], *self.presumed[edition])}


def _standing_for(asked: Collection[str], edition: str) -> list[str]:
    """The subclasses of an edition whose firms are presumed to be in those of the other that were asked for."""
    links, wanted = correspondence(), set(asked)

    def stands_for(code: str) -> bool:
        if main := links.counterparts(code):
            return not wanted.isdisjoint(main)
        return bool(links.equivalents(code)) and wanted.issuperset(links.equivalents(code))

    return list(filter(stands_for, _subclasses(edition)))


def in_rev2(code: str) -> list[str]:
    """The rev. 2 codes that stand for this one, likeliest first."""
    return correspondence().counterparts(code) if code in _subclasses("naf2025") else [code]


def read_code(given: str) -> tuple[str, str]:
    """The edition and the spelling of a code of any level. One that both editions have is rev. 2's, unless it says."""
    named, _, typed = given.strip().lower().rpartition(":")
    for edition in EDITIONS:
        if named in ("", edition) and (code := SCHEMES[edition].normalise(typed)) and subclasses(edition, code):
            return edition, code
    raise InputError(
        Message(
            "%(text)r is not a NAF code. Give a section or a code such as F, 43, 43.9, 43.91 or 43.91B; "
            "for NAF 2025, such as 43.41H or naf2025:43.41.",
            text=given,
        )
    )
