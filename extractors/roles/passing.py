"""Values that a site only mentions: given once or twice, in words that point away from the owner."""

import re
from collections.abc import Sequence
from functools import cached_property

from extractors.html.blocks import CHROME, HEADINGS
from extractors.html.pagetext import FieldMatch, PageText, SiteText
from extractors.roles import cues
from extractors.roles.context import CLAIMED, UNSAID
from extractors.roles.introductions import BARE_LABEL, GONE, OWNERS, Introduction, Says, read_introduction
from extractors.roles.owner import FREE_MAIL, Owner
from ontologies.text import flatten

_KINDS = ("address", "phone", "fax", "email", "siren")
_MOST_MENTIONS = 2
_REACH = 220  # characters of an introduction
_LINES_ABOVE = 3
_SHORT_LINE = 70
_HEADING_READ = 80  # characters
_QUOTED = 30  # characters of the words that say a value is gone
_NEXT_NUMBER = 8  # characters between two phone numbers that are given together
_LABEL_LENGTH = 30  # a SIREN this near the start of its line has its firm's name above it
_SHORTEST_NAME, _SHORTEST_TELLING_WORD = 4, 5
_SHORTEST_INFIX = 7  # a shorter name is only counted as a whole word
_FAMILIAR = 4  # times that a site uses a name
_MOST_COUNTED = 200  # names sought across the whole site; one that gives more is a list of other people
_SAME_SWITCHBOARD = 8  # characters of "+33536491234"
_SENTENCE_END = re.compile(r"(?<=[\w)»]{3})(?<!\b(?i:tél|tel|ets|mme|fax|mob))(?<!\b(?i:port))[.!] (?=[A-ZÀ-Ý])|[|•·©]")


def disown_passing_mentions(hits: Sequence[FieldMatch], site: SiteText, owner: Owner) -> None:
    """Gives the role "other" to values whose introduction points away from the owner.

    A party's role or the past is enough. A mere name counts only where the owner's own value is known.
    """
    details = [hit for hit in hits if hit.kind in _KINDS]
    reader = _IntroductionReader(details, site, owner)
    own: dict[str, list[FieldMatch]] = {}
    for hit in details:
        if hit.role == "own" and not (hit.address and not hit.address.has_street):
            own.setdefault(hit.value, []).append(hit)
    doubted = {value: found for value, found in own.items() if reader.doubts(found)}
    settled = [found[0] for value, found in own.items() if value not in doubted]
    pages = {hit.page for found in doubted.values() for hit in found}
    vouched = {reader.opener(hit) for first in settled for hit in own[first.value] if hit.page in pages}
    introductions = (reader.introduction(found[0]) or OWNERS for found in doubted.values())
    has_own = bool(settled) or any(intro.says in (Says.NAME, Says.PASSING) for intro in introductions)
    sure = _Settled(settled)
    for found in doubted.values():
        for hit in found:
            intro = reader.introduction(hit) or OWNERS
            if intro.says is Says.PAST:
                disowned = has_own
            elif intro.says is Says.PARTY and (hit.kind != "siren" or reader.follows_address(hit)):
                disowned = has_own and not sure.share_domain(hit)
            else:
                disowned = reader.opener(hit) not in vouched and sure.rival(hit)
            if disowned:
                hit.role, hit.weight, hit.reason = "other", UNSAID, intro.reason


class _Settled:
    """The values that are surely the owner's."""

    def __init__(self, hits: Sequence[FieldMatch]) -> None:
        self._kinds = {hit.kind for hit in hits}
        self._switchboards = {hit.value[:_SAME_SWITCHBOARD] for hit in hits if hit.kind == "phone"}
        self._domains = {hit.value.partition("@")[2] for hit in hits if hit.kind == "email"}

    def rival(self, hit: FieldMatch) -> bool:
        """Whether the owner has another value of this kind, which this one does not resemble as a direct line would."""
        if hit.kind in ("phone", "fax"):
            return bool(self._switchboards) and hit.value[:_SAME_SWITCHBOARD] not in self._switchboards
        if hit.kind == "email":
            return bool(self._kinds) and not self.share_domain(hit)
        return hit.kind in self._kinds

    def share_domain(self, hit: FieldMatch) -> bool:
        return hit.kind == "email" and not FREE_MAIL.search(hit.value) and hit.value.partition("@")[2] in self._domains


def _is_presented(page: PageText, line: int) -> bool:
    """Whether the heading presents the owner's premises, which may bear any name."""
    heading = flatten(page.blocks[line].heading[:_HEADING_READ])
    return bool(cues.BRANCHES_PAGE.search(heading) and "bonnes" not in heading and "utiles" not in heading)


class _IntroductionReader:
    """Reads an introduction only when asked, as most values are given too often to be in doubt."""

    def __init__(self, hits: Sequence[FieldMatch], site: SiteText, owner: Owner) -> None:
        self._hits, self._site, self._owner = hits, site, owner
        self._index = {id(hit): index for index, hit in enumerate(hits)}
        self._counted = 0
        self._read: dict[int, tuple[Introduction | None, int]] = {}

    def doubts(self, occurrences: list[FieldMatch]) -> bool:
        """Whether the value is seldom given, and never as the owner's."""
        first = occurrences[0]
        if len(occurrences) > _MOST_MENTIONS or any(hit.start < 0 for hit in occurrences):
            return False
        block = first.page.block_at(first.start)
        if block.zone not in CHROME and self._site.pages_showing(block.text) > 1:
            return False
        if first.kind == "email" and self._owner.has_mailbox(first.value):
            return False
        return all((self.introduction(hit) or OWNERS).says is not Says.OWNER for hit in occurrences)

    def introduction(self, hit: FieldMatch) -> Introduction | None:
        """What the words before the value, or just after it, say of it."""
        line_end = hit.page.starts[hit.page.line_at(hit.end) + 1] - 1
        if hit.kind != "siren" and (gone := GONE.match(hit.page.flat, hit.end, line_end)):
            return Introduction(Says.PAST, hit.page.text[hit.end : gone.end()].strip(" ,()")[-_QUOTED:])
        return self._reading(self._index[id(hit)])[0]

    def opener(self, hit: FieldMatch) -> int:
        """The first of the values that are introduced together, by its index."""
        index = self._index[id(hit)]
        return self._reading(index)[1] if hit.start >= 0 else index

    def follows_address(self, hit: FieldMatch) -> bool:
        return self._hits[self.opener(hit)].kind == "address"

    def _reading(self, index: int, depth: int = 0) -> tuple[Introduction | None, int]:
        if index not in self._read:
            hit, before = self._hits[index], self._hits[index - 1] if index else None
            previous = before if before and before.page is hit.page and before.start >= 0 else None
            intro, goes_on = self._own_introduction(hit, previous)
            self._read[index] = intro, index
            if intro is None and goes_on and depth < len(_KINDS):
                shared, opener = self._reading(index - 1, depth + 1)
                if not (shared and shared.says is Says.PAST and hit.kind == "siren"):
                    self._read[index] = shared, opener
        return self._read[index]

    def _own_introduction(self, hit: FieldMatch, previous: FieldMatch | None) -> tuple[Introduction | None, bool]:
        """The introduction, and whether the value goes on from the one before."""
        page, floor = hit.page, previous.end if previous else 0
        line = page.line_at(hit.start)
        start = max(page.starts[line], floor, hit.start - _REACH)
        sentences = _SENTENCE_END.split(page.text[start : hit.start])
        intro = self._read_text(sentences[-1], hit)
        if intro is None and len(sentences) > 1 and BARE_LABEL.fullmatch(flatten(sentences[-1])):
            sentences.pop()  # "... à Nuagerie. Tél. : "
            intro = self._read_text(sentences[-1], hit)
        if intro and intro.says in (Says.NAME, Says.PASSING) and _is_presented(page, line):
            return OWNERS, False
        if intro and intro.says is Says.NAME and len(sentences) == 1 and floor < page.starts[line]:
            return self._named_card(hit, intro, line, previous), False
        if intro or len(sentences) > 1:
            return intro, False
        follows = previous is not None and previous.kind != hit.kind
        if floor >= page.starts[line]:
            return None, follows or (hit.kind == "phone" and hit.start - floor < _NEXT_NUMBER)
        bare = bool(BARE_LABEL.fullmatch(page.flat, start, hit.start))
        if previous and page.line_at(previous.end) == line - 1:
            return None, follows and bare and page.blocks[line - 1].paragraph == page.blocks[line].paragraph
        return self._above(hit, line, floor) if bare else None, False

    def _named_card(self, hit: FieldMatch, intro: Introduction, line: int, previous: FieldMatch | None) -> Introduction:
        """A firm heads its own details with a legal name or a building's, where a page starts to give them."""
        page = hit.page
        opens_line = page.text.startswith(intro.words, page.starts[line])
        if opens_line and (label := self._above(hit, line, previous.end if previous else 0, 1)):
            return label
        presents = {"contact": opens_line, "legal": hit.weight == CLAIMED}.get(page.document.role, False)
        return OWNERS if presents and previous is None else intro

    def _above(self, hit: FieldMatch, line: int, floor: int, reach: int = _LINES_ABOVE) -> Introduction | None:
        """A card's name alone does not tell a stranger from a branch; the line that announces the card may."""
        page, block = hit.page, hit.page.blocks[line]
        for index in range(line - 1, max(-1, line - 1 - reach), -1):
            above = page.blocks[index]
            announces = above.text.endswith(":")
            if page.starts[index] < floor or above.zone != block.zone or above.linked or above.tag == "h1":
                break
            if not announces and (len(above.text) > _SHORT_LINE or block.zone in CHROME):
                break
            text = page.text[page.starts[index] : page.starts[line] - 1].replace("\n", ", ")
            intro = self._read_text(_SENTENCE_END.split(text[-_REACH:])[-1], hit)
            if intro and intro.says in (Says.PARTY, Says.PAST, Says.OWNER):
                return intro
            if intro and intro.says is Says.NAME and (announces or page.document.role == "legal"):
                return None if _is_presented(page, line) else intro
            if announces or above.tag in HEADINGS:
                break
        return None

    def _read_text(self, text: str, hit: FieldMatch) -> Introduction | None:
        return read_introduction(text, hit, self._owner, self._is_familiar)

    def _is_familiar(self, name: str) -> bool:
        if (
            self._owner.is_named_in(name)
            or (len(name) >= _SHORTEST_NAME and self._owner.is_called(name))
            or name in self._identity
        ):
            return True
        telling = {word for word in name.split() if len(word) >= _SHORTEST_TELLING_WORD} - {"freres", "associes"}
        if telling and all(word in self._owner.calling for word in telling):
            return True
        self._counted += 1
        if self._counted > _MOST_COUNTED:
            return False
        sought = name if len(name) >= _SHORTEST_INFIX else f" {name} "
        return sum(page.flat.count(sought) for page in self._site.pages) >= _FAMILIAR

    @cached_property
    def _identity(self) -> str:
        """The site's title, and what comes before its first SIREN, where a legal name often differs from the sign."""
        first = next((hit for hit in self._hits if hit.kind == "siren" and hit.role == "own" and hit.start >= 0), None)
        if first is None:
            return self._owner.calling
        page = first.page
        line = page.line_at(first.start)
        above = range(max(0, line - _LINES_ABOVE), line) if first.start - page.starts[line] < _LABEL_LENGTH else ()
        paragraph = page.blocks[line].paragraph
        near = (i for i in above if page.blocks[i].paragraph == paragraph or len(page.blocks[i].text) < _SHORT_LINE)
        lines = map(page.flat_line, near)
        return " ".join([self._owner.calling, *lines, page.flat[page.starts[line] : first.start][-_REACH:]])
