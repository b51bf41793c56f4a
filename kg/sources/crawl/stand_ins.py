"""Whether a reply is still the site, or only stands in for it: a challenge, a wall, a notice, an error, nothing.

A stand-in is told by what it lacks. It has lost the good copy's text, and brings no business's words in its place.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from extractors.html.blocks import CHROME, HEADINGS, Block
from extractors.html.document import Document
from extractors.model import Page, SiteReading
from extractors.site import parse_pages, read_contacts
from extractors.text.morphology import stem
from kg.sources.crawl.links import CONTACT, LEGAL, priority
from kg.sources.crawl.notices import FOR_GOOD, Notice, is_topical, notice_of, plain_words, speaks_of_the_web
from ontologies.text import words

Detail = tuple[str, str]  # a kind and a value
Lines = dict[str, Block]  # by their text

KEPT_SHARE = 0.5  # of its wording, for a page to be the same page
SHRUNK_SHARE = 0.4  # of its words or details, under which a page or a site has lost its substance
FEW_WORDS, SHORT_PAGE = 4, 40  # words
SCANT_WORDING = 20  # pairs of words
TOPIC_WORDS = 2  # in common, for two texts to be on one subject
SUBJECT_WORDS = 40
SHORTEST_TOPIC = 6  # letters
SUBSTANTIAL = 100  # words
SECTIONS = 3  # headings; a long error has one at most
PAGES_COMPARED = 25
FRAME_LINES, FRAME_WORDS = 2, 8  # in common with the home page: either shows that a page is the site's
BARE_PAGE = 16_000  # bytes; a first reading of a larger page is not questioned
_CLOSED = re.compile(rb"</(?:html|body)", re.IGNORECASE)


class PageView:
    """A page's lines, parsed when first needed."""

    def __init__(self, page: Page) -> None:
        self.page = page

    @cached_property
    def document(self) -> Document:
        """Empty for a page that cannot be parsed. It is parsed as a home page, so that its path says nothing."""
        return next(iter(parse_pages([self.page])[0]), Document(self.page, "home", "", {}, [], [], [], ""))

    @cached_property
    def lines(self) -> Lines:
        return {block.text: block for block in self.document.blocks if block.zone != "cookie"}

    @property
    def is_closed(self) -> bool:
        """A page that dies while it is being written has no closing tag."""
        return bool(_CLOSED.search(self.page.body))

    def content(self, frame: Collection[str]) -> Lines:
        """Its lines, less those of the `frame`, another page of the site; without one, less its header and footer."""
        if frame:
            return {text: block for text, block in self.lines.items() if text not in frame and block.zone != "nav"}
        return {text: block for text, block in self.lines.items() if block.zone not in CHROME}

    def details(self, lines: Lines) -> set[Detail]:
        """The contact details that these of its lines give as the site's own."""
        return details_of(read_contacts([replace(self.document, blocks=list(lines.values()), links=[], items=[])]))

    def retains(self, old: "PageView", frame: Lines) -> bool:
        """The frame does not count: a notice may be shown inside it."""
        wording = word_pairs(old.content(frame)) or word_pairs(old.lines)
        if not wording:  # a frameset or a picture: only its title can be compared
            return bool(old.document.title) and old.document.title == self.document.title
        # A notice may well have the few words of a page that had little but a name or a heading.
        added = word_pairs(self.content(frame)) - word_pairs(old.lines) if len(wording) < SCANT_WORDING else ()
        return len(wording & word_pairs(self.lines)) >= KEPT_SHARE * (len(wording) + len(added))

    def is_cut(self, old: "PageView") -> bool:
        """It stops short of the good copy's last line, with little or nothing new."""
        if self.is_closed or not old.is_closed or not old.lines or next(reversed(old.lines)) in self.lines:
            return False
        added = [line for line in self.lines if line not in old.lines]
        return len(self.lines) - len(added) > 0 and (
            word_count(added) < FEW_WORDS or notice_of("\n".join(added)) is not None
        )

    def notice_in(self, lines: list[str], known_title: str = "") -> Notice | None:
        title = self.document.title
        return notice_of("\n".join(lines if title == known_title else [title, *lines]))


def reading_of(views: Sequence[PageView]) -> SiteReading:
    return read_contacts(parse_pages([view.page for view in views])[0])


def details_of(reading: SiteReading) -> set[Detail]:
    contacts = ((kind, each) for kind in ("siren", "phone", "fax", "email") for each in reading.of_kind(kind))
    addresses = (each for each in [*reading.addresses, *reading.address_candidates] if each.role == "own")
    return {(kind, each.value) for kind, each in contacts if each.role == "own"} | {
        ("address", " ".join(words(f"{each.street or each.text} {each.postcode or ''}"))) for each in addresses
    }


def heading_of(lines: Lines) -> list[str]:
    return next((words(text) for text, block in lines.items() if block.tag in HEADINGS), [])


def word_count(lines: Iterable[str]) -> int:
    return sum(len(line.split()) for line in lines)


def word_pairs(lines: Iterable[str]) -> set[tuple[str, str]]:
    """Figures are left out, so that a new phone number, price or date leaves a page as it was."""
    return {pair for line in lines for pair in pairwise(["", *filter(str.isalpha, plain_words(line))])}


def bear_name(reading: SiteReading, views: Sequence[PageView]) -> bool:
    text = " ".join(plain_words("\n".join(line for view in views for line in (view.document.title, *view.lines))))
    names = (" ".join(plain_words(name)) for name in reading.names[:2])
    return any(f" {name} " in f" {text} " for name in names if name.islower())


def topics(lines: Sequence[str]) -> set[str]:
    found = {word for line in lines for word in plain_words(line) if len(word) >= SHORTEST_TOPIC and word.isalpha()}
    return {stem(word, strictness="prefix") for word in found if is_topical(word)}


def subject_of(views: Sequence[PageView], reading: SiteReading) -> set[str]:
    """The topics that these pages dwell on, less the firm's name and address, which a notice may give too."""
    lines = dict.fromkeys(text for view in views for text in view.lines)
    counts = Counter(topic for line in lines for topic in sorted(topics([line])))
    # A long text has most everyday words somewhere.
    found = {topic for topic, _ in counts.most_common(SUBJECT_WORDS)} | topics([views[0].document.title])
    return found - topics([*reading.names[:1], *(address.text for address in reading.addresses)])


class Change(Enum):
    SAME_SITE = auto()  # edited or redesigned
    OTHER_SITE = auto()  # a parking page, or another business: whose it is, the firm's own clues will say
    STAND_IN = auto()


def site_change(known: Sequence[Page], fresh: Sequence[Page]) -> Change:
    """Between the good copy and the pages just fetched; each has its home page first."""
    if known[0].body == fresh[0].body:
        return Change.SAME_SITE
    old, new = ([PageView(page) for page in pages[:PAGES_COMPARED]] for pages in (known, fresh))
    sibling = old[1].lines if old[1:] else {}
    if new[0].is_cut(old[0]):
        return Change.STAND_IN
    if new[0].retains(old[0], sibling):
        return Change.SAME_SITE
    return _Rewrite(old, new).change()


class _Rewrite:
    """A site whose home page has lost its wording."""

    def __init__(self, old: list[PageView], new: list[PageView]) -> None:
        self.old, self.new = old, new
        self.before, self.after = reading_of(old), reading_of(new)
        self.had, self.has = details_of(self.before), details_of(self.after)
        self.old_lines = {line for view in old for line in view.lines}

    def change(self) -> Change:
        tied = bool(self.had & self.has) or bear_name(self.before, self.new)
        notice = self.new[0].notice_in([line for line in self.new[0].lines if line not in self.old_lines])
        if self._nothing_to_lose() or (notice in FOR_GOOD and not self.had & self.has):
            return Change.OTHER_SITE
        if tied:
            return Change.SAME_SITE if self._is_redesign(notice) else Change.STAND_IN
        return Change.OTHER_SITE if not notice and self._is_business() else Change.STAND_IN

    @cached_property
    def prose(self) -> list[str]:
        """The lines that are new, on the pages where they are no notice."""
        seen, prose = set(self.old_lines), []
        for view in self.new:
            lines = [line for line in view.lines if line not in seen]
            seen.update(lines)
            prose += [] if view.notice_in(lines) else lines
        return prose

    def _nothing_to_lose(self) -> bool:
        if notice := self.old[0].notice_in(list(self.old[0].lines)):
            return notice in FOR_GOOD or (not self.had and len(self.old) == 1)
        return not self.had and word_count(self.old_lines) < FEW_WORDS

    def _is_redesign(self, notice: Notice | None) -> bool:
        if not self._home_belongs():
            return not notice and self._is_on_topic()
        if word_count(self.prose) >= SUBSTANTIAL:
            return not notice or self._is_on_topic()
        if notice or word_count(self.prose) < FEW_WORDS:
            return not notice and self._is_whole()
        if self._is_whole() or self._is_on_topic():
            return True
        # A short page on a new subject: it is a site if it says where the firm is, and gives a new detail.
        located = any(kind in ("siren", "address") for kind, _ in self.has)
        return located and bool(self.has - self.had)

    def _home_belongs(self) -> bool:
        """Inner pages that still work say nothing for a home page that has nothing of them."""
        home = self.new[0]
        linked = any(line in view.lines for view in self.new[1:] for line in home.lines) or len(self.new) == 1
        return linked or bear_name(self.before, [home]) or bool(home.details(home.lines) & self.had)

    def _is_whole(self) -> bool:
        """Its home page says about as much as before, and it gives about as many details."""
        frame = self.old[1].lines if self.old[1:] else {}
        was, now = (word_count(view.content(frame)) for view in (self.old[0], self.new[0]))
        return now > SHRUNK_SHARE * was and (not self.had or len(self.has) > KEPT_SHARE * len(self.had))

    def _is_on_topic(self) -> bool:
        """It still speaks of what the good copy spoke of."""
        return len(topics(self.prose) & subject_of(self.old, self.before)) >= TOPIC_WORDS

    def _is_business(self) -> bool:
        size, kinds = word_count(self.prose), {kind for kind, _ in self.has}
        if kinds & {"siren", "address"}:
            return size >= FEW_WORDS
        if kinds and len(topics(self.prose)) > TOPIC_WORDS:
            return size >= SHORT_PAGE or not speaks_of_the_web("\n".join(self.prose))
        headings = sum(block.tag in HEADINGS for block in self.new[0].lines.values())
        return size >= SUBSTANTIAL and (len(self.new) > 1 or headings >= SECTIONS)


class InnerPages:
    """Judges each inner page against its good copy and the site's home page."""

    def __init__(self, home: Page, known_home: Page | None) -> None:
        self.home, self.known_home = PageView(home), PageView(known_home or home)

    def stands_in(self, known: Page, fresh: Page) -> bool:
        if fresh.body in (known.body, self.home.page.body):
            return False
        old, new = PageView(known), PageView(fresh)
        if new.is_cut(old):
            return True
        if new.retains(old, self.known_home.lines) or self._is_home(new, old):
            return False
        was, now = old.content(self.known_home.lines), new.content(self.home.lines)
        notice = new.notice_in([line for line in now if line not in old.lines], old.document.title)
        if notice == "gone":
            return False
        framed = self._is_framed(new)
        headed = _is_headed(heading_of(was), heading_of(now))
        details = {kind for kind, _ in new.details(now)}
        if notice:
            # A legal notice rightly speaks of hosts and cookies, and a form of its captcha.
            legal = priority(" ".join(heading_of(now))) == LEGAL and word_count(now) >= SHORT_PAGE
            own = legal or bool(details & {"siren", "address"}) or b"<textarea" in fresh.body
            return not (own and (headed or (framed and word_count(now) >= SHRUNK_SHARE * word_count(was))))
        if headed:
            return not framed and not details and word_count(now) < FEW_WORDS
        whole = word_count(now) >= SHRUNK_SHARE * word_count(was) and (heading_of(now) or not heading_of(was))
        if framed and (details or whole or self._redesigned):
            return False
        lost_frame = not framed and self._is_framed(old)
        if not lost_frame and len(topics(list(now)) & self._site_topics) >= TOPIC_WORDS:
            return False
        news = {kind for kind, _ in new.details(now) - old.details(old.lines) - details_of(self._reading)}
        substantial = bool(news & {"siren", "address"}) or word_count(now) >= SHORT_PAGE
        return bool(old.lines) and not (substantial and (framed or self._is_named(new)))

    def is_foreign(self, fresh: Page, doubted: bool) -> bool:
        """For a page with no good copy: it has nothing of the site, and is a notice or was `doubted` before."""
        if len(fresh.body) > BARE_PAGE and not doubted:
            return False
        new = PageView(fresh)
        if self._is_framed(new) or priority(" ".join([*heading_of(new.lines), new.document.title])) <= CONTACT:
            return False
        return (doubted or bool(new.notice_in(list(new.lines)))) and not self._is_named(new)

    def _is_home(self, view: PageView, sibling: PageView) -> bool:
        """Some servers answer for a removed page with the home page."""
        content = self.home.content(sibling.lines)
        return word_count(content) >= FEW_WORDS and view.retains(self.home, sibling.lines)

    def _is_framed(self, view: PageView) -> bool:
        shared = [line for line in view.lines if line in self.home.lines]
        ours, theirs = ({link.href for link in each.document.links} - {"", "#", "/"} for each in (self.home, view))
        return max(len(shared), len(ours & theirs)) >= FRAME_LINES or word_count(shared) >= FRAME_WORDS

    def _is_named(self, view: PageView) -> bool:
        return bear_name(self._reading, [view]) or bool(details_of(self._reading) & view.details(view.lines))

    @cached_property
    def _redesigned(self) -> bool:
        return not self.home.retains(self.known_home, {})

    @cached_property
    def _site_topics(self) -> set[str]:
        return subject_of([self.home], self._reading)

    @cached_property
    def _reading(self) -> SiteReading:
        return reading_of([self.home])


def _is_headed(was: list[str], now: list[str]) -> bool:
    """It has the same heading, or another for a legal notice or a contact page."""
    rank = priority(" ".join(was))
    return bool(now) and (was == now or (rank <= CONTACT and len(now) <= FEW_WORDS and rank == priority(" ".join(now))))
