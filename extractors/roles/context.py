"""Judging one occurrence by the nearest wording before it, else by where it stands."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from extractors.fields.addresses.grammar import POSTCODE
from extractors.fields.phones import is_mobile
from extractors.html.blocks import CHROME, HEADINGS
from extractors.html.pagetext import FieldMatch, PageText
from extractors.model import Role
from extractors.roles import cues
from extractors.roles.cues import Cue
from extractors.roles.owner import FREE_MAIL, Owner, squash
from ontologies.text import Folded

# The heaviest occurrence of a value decides its role.
EVERYWHERE = 4.0  # in the header or footer, or on the site's own domain
DISPLAYED = 3.0  # on the home or contact page, or in structured data
SAID = 2.5  # another party is named in the same line
CLAIMED = 2.0  # the legal notice gives it as the publisher's
INHERITED = 1.5  # another party is named in the lines or heading above
UNSAID = 1.0

_LINES_ABOVE = 12  # that a cue holds for in a legal notice; half as many elsewhere
_LINES_UNDER_HEADING = 40
# In characters.
_LINE_REACH, _CHROME_REACH, _CARD_REACH = 400, 70, 200  # from a cue to its value
_NOTICE_LENGTH = 3000  # a legal notice names its host within this
_PROSE_LENGTH, _SHORT_LINE, _SHORTEST_CUE = 140, 60, 3
_HEADING_READ = 120
_LINE_OPENING = 20
_OWN_LINE_REACH = 80  # cues this near the start of a line such as "Activité :" describe the owner
_QUOTED = 50
_LABEL = re.compile(r"(?!.*\d{4})[^:]{0,39}")


class _Context(NamedTuple):
    role: Role | None  # None when nothing says
    reason: str = ""
    same_line: bool = False
    party: str = ""
    headed: bool = False  # said by a heading, or by a line that is only a label


_SILENT = _Context(None)


@lru_cache(maxsize=4096)
def _cues(flat: str, legal: bool) -> list[Cue]:
    return (cues.ON_LEGAL_PAGES if legal else cues.ON_OTHER_PAGES).cues(flat)


def judge_page(page: PageText, hits: Sequence[FieldMatch], owner: Owner) -> None:
    """Sets each hit's role, weight, reason and card. `hits` are in the order of the text."""
    reader = _ContextReader(page, owner)
    previous, context, card, siren = None, _SILENT, 0, ""
    for hit in hits:
        found = reader.context(hit, previous)
        if found is None and hit.kind == "siren" and context.role == "own" and siren not in ("", hit.value):
            found = _SILENT  # a second SIREN is a second firm
        if found is not None:
            context, card, siren = found, card + 1, ""
        elif previous and page.line_at(previous.end) != page.line_at(hit.start):
            context = context._replace(same_line=False)
        hit.card, hit.party = card, context.party
        hit.role, hit.weight, hit.reason = _weigh(page, hit, context, owner, reader.is_legal(hit.start))
        previous, siren = hit, hit.value if hit.kind == "siren" and not hit.fault else siren


def _weigh(page: PageText, hit: FieldMatch, context: _Context, owner: Owner, legal: bool) -> tuple[Role, float, str]:
    zone, role = page.block_at(hit.start).zone, page.document.role
    if hit.kind == "email" and owner.has_mailbox(hit.value):
        return "own", EVERYWHERE, "on the site's own domain"
    if context.role == "other" and _could_be_theirs(hit, context, owner):
        return "other", SAID if context.same_line else INHERITED, context.reason
    if zone in CHROME:
        return "own", EVERYWHERE, f"in the site's {'menu' if zone == 'nav' else zone}"
    if zone == "cookie":
        return "other", UNSAID, "in a cookie banner"
    if zone == "review" and hit.kind == "address":
        return "other", UNSAID, "in a customer's review"
    if role in ("home", "contact") and not legal:
        return "own", DISPLAYED, f"on the {role} page"
    if context.role == "own":
        return "own", CLAIMED, context.reason
    return "own", UNSAID, "no other party is named near it"


def _could_be_theirs(hit: FieldMatch, context: _Context, owner: Owner) -> bool:
    if context.party == cues.TOLD_PLACE:
        return hit.kind == "address"
    before = hit.page.flat[max(0, hit.start - _CARD_REACH) : hit.start]
    if hit.kind == "siren":
        if context.party == "an insurer":
            return bool(cues.INSURER_DETAILS.search(before)) or not context.headed
        return context.party != "an authority" and not (context.party == "the host" and cues.ABROAD.search(before))
    if hit.kind == "email" and FREE_MAIL.search(hit.value):
        return context.party not in cues.INSTITUTIONS and not owner.is_named_in(hit.value.partition("@")[0])
    if hit.kind == "email" and context.party in cues.INSTITUTIONS:  # theirs follows their name or address
        labels = re.findall(r"[a-z0-9]{3,}(?=.*\.)", hit.value.partition("@")[2])
        return bool(POSTCODE.search(before)) or any(label in squash(before) for label in labels)
    return not (hit.kind == "phone" and is_mobile(hit.value) and context.party in cues.INSTITUTIONS)


def _carries(context: _Context, legal: bool) -> bool:
    """Whether a cue holds for the lines below it."""
    return legal or context.role == "own" or context.party in cues.LISTED_PARTIES


class _ContextReader:
    def __init__(self, page: PageText, owner: Owner) -> None:
        self._page, self._owner = page, owner
        self._headings: dict[tuple[str, bool], _Context | None] = {}
        self._legal_from = 0 if page.document.role == "legal" else self._notice_start()

    def _notice_start(self) -> int:
        """One-page sites keep their legal notice in a section or a dialog."""
        page = self._page
        if "heberg" not in page.flat:
            return len(page.flat)
        for offset in sorted(page.find_all("mentions legales", "\nediteur", "\nhebergeur")):
            block = page.block_at(offset + 1)
            if (
                not block.linked
                and block.zone not in CHROME
                and "heberg" in page.flat[offset : offset + _NOTICE_LENGTH]
            ):
                return offset
        return len(page.flat)

    def is_legal(self, offset: int) -> bool:
        """Whether the offset is within a legal notice."""
        return offset >= self._legal_from

    def context(self, hit: FieldMatch, previous: FieldMatch | None) -> _Context | None:
        """What the words before the hit say of its owner. None when it simply goes on from the previous hit."""
        page = self._page
        line = page.line_at(hit.start)
        block = page.blocks[line]
        chrome = block.zone in CHROME
        legal = self.is_legal(hit.start) and not chrome
        floor = previous.end if previous else 0
        heading = None if chrome or block.tag in HEADINGS else self._heading(block.heading, legal)
        start = max(page.starts[line], floor, hit.start - (_CHROME_REACH if chrome else _LINE_REACH))
        if chrome:
            start = max(start, page.flat.rfind("|", start, hit.start), page.flat.rfind("©", start, hit.start))
        if said := self._said(page.text[start : hit.start], legal, heading):
            return said._replace(same_line=True)
        if floor >= page.starts[line]:
            if chrome and "|" in page.flat[floor : hit.start] and hit.kind == "siren":
                return _SILENT
            return None if hit.start - floor < (_CHROME_REACH if chrome else _LINE_REACH) else heading or _SILENT
        if chrome:
            return self._label_above(line)
        above = self._above(line, floor, legal, heading)
        return _SILENT if above and self._resumes(hit, above, previous) else above

    def _heading(self, text: str, legal: bool) -> _Context | None:
        if (text, legal) not in self._headings:
            said = self._said(text[:_HEADING_READ], legal, None)
            self._headings[text, legal] = said._replace(headed=True) if said and _carries(said, legal) else None
        return self._headings[text, legal]

    def _resumes(self, hit: FieldMatch, context: _Context, previous: FieldMatch | None) -> bool:
        """Whether the owner's details go on after a passing mention of another party."""
        if context.role != "other" or context.headed:
            return False
        before = self._page.flat[max(0, hit.start - _CARD_REACH) : hit.start]
        if context.party in cues.PASSING:
            line = self._page.line_at(hit.start)
            return self._page.blocks[line - 1].paragraph != self._page.blocks[line].paragraph
        if context.party in cues.CREDENTIALS:
            after_address = previous and previous.kind == "address" and self._opens_line(previous)
            return (previous is None and "aupres" not in before) or (
                hit.kind == "siren" and bool(cues.REGISTRATION_LINE.search(before)) and not after_address
            )
        return hit.kind == "siren" and bool(cues.ABROAD.search(before))

    def _opens_line(self, hit: FieldMatch) -> bool:
        return hit.start - self._page.starts[self._page.line_at(hit.start)] < _LINE_OPENING

    def _label_above(self, line: int) -> _Context:
        label = self._page.blocks[line - 1].text if line else ""
        return (self._said(label, False, None) if label.endswith(":") else None) or _SILENT

    def _above(self, line: int, floor: int, legal: bool, heading: _Context | None) -> _Context | None:
        page, block = self._page, self._page.blocks[line]
        reach = _LINES_ABOVE if legal else _LINES_ABOVE // 2
        for index in range(line - 1, max(-1, line - 1 - reach), -1):
            above, start = page.blocks[index], max(page.starts[index], floor)
            if above.zone != block.zone:
                return _SILENT
            if above.tag in HEADINGS:
                return heading or self._above_heading(index, legal) or _SILENT
            text = page.text[start : page.starts[index + 1] - 1]
            introduces = text.endswith(":") or above.paragraph == block.paragraph or (legal and index == line - 1)
            if len(text) > _PROSE_LENGTH and not introduces:
                break
            short = len(text) < _SHORT_LINE
            if short and cues.NEW_TOPIC.match(page.flat, start):
                return _SILENT
            if not above.linked or legal:
                said = self._said(text[-_LINE_REACH:], legal, heading)
                if said and (text.endswith(":") or (_carries(said, legal) and (legal or introduces or short))):
                    return said._replace(headed=text.endswith(":") or bool(_LABEL.fullmatch(text)))
            if floor >= page.starts[index]:
                return None
        return (legal and heading) or _SILENT

    def _above_heading(self, index: int, legal: bool) -> _Context | None:
        """A heading that only names a firm belongs to the one over it: "Hébergement", then "Gandi"."""
        blocks = self._page.blocks
        for above in reversed(blocks[max(0, index - _LINES_UNDER_HEADING) : index]):
            if above.tag in HEADINGS and above.tag < blocks[index].tag:
                return self._heading(above.text, legal) if above.tag != "h1" else None
        return None

    def _said(self, text: str, legal: bool, heading: _Context | None) -> _Context | None:
        """What the last cue in a text says. Under another party's heading, only a firm claim counts as the owner's."""
        if len(text) < _SHORTEST_CUE:
            return None
        folded = Folded(text)
        text, flat = folded.text, folded.flat
        found = [cue for cue in _cues(flat, legal) if not self._describes_owner(cue, flat, legal)]
        if found and cues.OWN_LINE.match(flat):
            found = [cue for cue in found if cue.role == "own" or cue.start > _OWN_LINE_REACH]
        foreign = heading is not None and heading.role == "other"
        if foreign:
            found = [cue for cue in found if not cue.weak]
        if not found:
            named = not foreign and self._owner.is_named_in(text)
            return _Context("own", "follows the site's name") if named else None
        cue = found[-1]
        if cue.role == "other" and len(found) > 1 and flat[found[-2].end : cue.start].strip(" ,") in ("et", "&", "/"):
            cue = found[-2]  # "Éditeur et hébergeur"
        rest = text[cue.end :]
        if flat.endswith(" des", 0, cue.end):  # "Ordre des pharmaciens" does not name a site called "Pharmacie"
            rest = rest.lstrip().partition(" ")[2]
        if cue.role == "other" and self._owner.is_named_last(rest):
            return _Context("own", "follows the site's name")
        words = folded.written(cue.start, cue.end).strip(" .:-–|")[-_QUOTED:]
        reason = f"given for {cue.party} (“{words}”)" if cue.party else f"follows “{words}”"
        return _Context(cue.role, reason, party=cue.party)

    def _describes_owner(self, cue: Cue, flat: str, legal: bool) -> bool:
        """An insurance broker's or a town hall's own name holds a cue word."""
        if not legal and cue.party in self._owner.trades:
            return True
        return cue.role == "other" and flat[cue.start : cue.end].strip(" .-|") in self._owner.words
