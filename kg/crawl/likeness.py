"""Whether a reply is still the site, or only stands in for it: a challenge, a wall, a notice, an error, nothing.

A stand-in is told by what it lacks. It has lost the good copy's text, and brings no business's words in its place.
"""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

from extractors.findings import Page, SiteReading
from kg.crawl.looks import Lines, Look, details_of, heading_of, reading_of, word_count, word_pairs
from kg.crawl.notices import Notice, is_topical, notice_of, plain_words
from kg.crawl.priority import CONTACT, LEGAL, priority

KEPT_SHARE = 0.5  # of its wording, for a page to be the same page
SHRUNK_SHARE = 0.4  # of its words or details, under which a page or a site has lost its substance
FEW_WORDS = 4
SHORT_PAGE = 40  # words
SUBSTANTIAL = 100  # words
TOPIC_WORDS, NEW_TOPIC_WORDS = 2, 6
STEM = 6  # letters
FRAME_LINES, FRAME_WORDS = 2, 8  # in common with the home page: either shows that a page is the site's
BARE_PAGE = 16_000  # bytes; a first reading of a larger inner page is not questioned
PAGES_COMPARED = 25


class Change(Enum):
    SAME_SITE = auto()  # edited or redesigned
    OTHER_SITE = auto()  # a parking page, or another business: whose it is, the firm's own clues will say
    STAND_IN = auto()


def site_change(known: Sequence[Page], fresh: Sequence[Page]) -> Change:
    """Between the good copy and the pages just fetched; each has its home page first."""
    if known[0].body == fresh[0].body:
        return Change.SAME_SITE
    old, new = ([Look(page) for page in pages[:PAGES_COMPARED]] for pages in (known, fresh))
    sibling = old[1].lines if old[1:] else {}
    if _is_cut(old[0], new[0]):
        return Change.STAND_IN
    if _retains(old[0], new[0], sibling):
        return Change.SAME_SITE
    return _Rewrite(old, new).change()


class _Rewrite:
    """A site whose home page has lost its wording."""

    def __init__(self, old: list[Look], new: list[Look]) -> None:
        self.old, self.new = old, new
        self.before, self.after = reading_of(old), reading_of(new)
        self.had, self.has = details_of(self.before), details_of(self.after)
        self.old_lines = {line for look in old for line in look.lines}

    def change(self) -> Change:
        tied = bool(self.had & self.has) or _names(self.before, self.new)
        notice = _notice(self.new[0], [line for line in self.new[0].lines if line not in self.old_lines])
        if self._nothing_to_lose() or (notice in ("parked", "spam") and not self.had & self.has):
            return Change.OTHER_SITE
        if tied:
            return Change.SAME_SITE if self._is_redesign(notice) else Change.STAND_IN
        return Change.OTHER_SITE if not notice and self._is_business() else Change.STAND_IN

    @cached_property
    def prose(self) -> list[str]:
        """The lines that are new, on the pages where they are no notice."""
        seen, prose = set(self.old_lines), []
        for look in self.new:
            lines = [line for line in look.lines if line not in seen]
            seen.update(lines)
            prose += [] if _notice(look, lines) else lines
        return prose

    def _nothing_to_lose(self) -> bool:
        if notice := _notice(self.old[0], list(self.old[0].lines)):
            return notice in ("parked", "spam") or (not self.had and len(self.old) == 1)
        return not self.had and word_count(self.old_lines) < FEW_WORDS

    def _is_redesign(self, notice: Notice | None) -> bool:
        if word_count(self.prose) >= SUBSTANTIAL:
            return not notice or self._is_on_topic()
        if notice or word_count(self.prose) < FEW_WORDS:
            return not notice and self._is_whole()
        if self._is_whole() or self._is_on_topic():
            return True
        # A short page on a new subject: it is a site if it says where the firm is, and has news or some substance.
        located = any(kind in ("siren", "address") for kind, _ in self.has)
        return located and (bool(self.has - self.had) or len(_topics(self.prose)) >= NEW_TOPIC_WORDS)

    def _is_whole(self) -> bool:
        """Its home page says about as much as before, and it gives about as many details."""
        frame = self.old[1].lines if self.old[1:] else {}
        was, now = (word_count(look.content(frame)) for look in (self.old[0], self.new[0]))
        return now > SHRUNK_SHARE * was and len(self.has) >= SHRUNK_SHARE * len(self.had)

    def _is_on_topic(self) -> bool:
        """It still speaks of what the good copy spoke of, names and addresses apart."""
        given = [*self.before.names[:1], *(value for _, value in self.had)]
        given += [address.text for address in self.before.addresses]
        spoken_of = [*self.old_lines, self.old[0].document.title]
        return len((_topics(self.prose) & _topics(spoken_of)) - _topics(given)) >= TOPIC_WORDS

    def _is_business(self) -> bool:
        size, kinds = word_count(self.prose), {kind for kind, _ in self.has}
        if kinds & {"siren", "address"}:
            return size >= FEW_WORDS
        return size >= SHORT_PAGE if "phone" in kinds else size >= SUBSTANTIAL and len(self.new) > 1


class InnerPages:
    """Judges each inner page against its good copy and the site's home page."""

    def __init__(self, home: Page, known_home: Page | None) -> None:
        self.home, self.known_home = Look(home), Look(known_home or home)

    def stands_in(self, known: Page, fresh: Page) -> bool:
        if fresh.body in (known.body, self.home.page.body):
            return False
        old, new = Look(known), Look(fresh)
        if _is_cut(old, new):
            return True
        if _retains(old, new, self.known_home.lines) or self._is_home(new, old):
            return False
        was, now = old.content(self.known_home.lines), new.content(self.home.lines)
        notice = _notice(new, [line for line in now if line not in old.lines], old.document.title)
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
        if word_count(now) < FEW_WORDS and not details:
            return word_count(was) >= 2 * FEW_WORDS and not (framed and headed and new.is_closed)
        if headed:
            return False
        if framed:
            return not details and word_count(now) < min(SHORT_PAGE, SHRUNK_SHARE * word_count(was))
        return not (self._is_named(new) and (details & {"siren", "address"} or word_count(now) >= SHORT_PAGE))

    def is_foreign(self, fresh: Page, doubted: bool) -> bool:
        """For a page with no good copy: it has nothing of the site, and is a notice or was `doubted` before."""
        if len(fresh.body) > BARE_PAGE and not doubted:
            return False
        new = Look(fresh)
        if self._is_framed(new) or priority(" ".join([*heading_of(new.lines), new.document.title])) <= CONTACT:
            return False
        return (doubted or bool(_notice(new, list(new.lines)))) and not self._is_named(new)

    def _is_home(self, look: Look, sibling: Look) -> bool:
        """Some servers answer for a removed page with the home page."""
        content = self.home.content(sibling.lines)
        return word_count(content) >= FEW_WORDS and _retains(self.home, look, sibling.lines)

    def _is_framed(self, look: Look) -> bool:
        shared = [line for line in look.lines if line in self.home.lines]
        ours, theirs = ({link.href for link in each.document.links} - {"", "#", "/"} for each in (self.home, look))
        return max(len(shared), len(ours & theirs)) >= FRAME_LINES or word_count(shared) >= FRAME_WORDS

    def _is_named(self, look: Look) -> bool:
        return _names(self._reading, [look]) or bool(details_of(self._reading) & look.details(look.lines))

    @cached_property
    def _reading(self) -> SiteReading:
        return reading_of([self.home])


def _retains(old: Look, new: Look, frame: Lines) -> bool:
    """The frame does not count: a notice may be shown inside it."""
    wording = word_pairs(old.content(frame))
    if len(wording) < FEW_WORDS:
        wording = word_pairs(old.lines)
    if not wording:  # a frameset or a picture: only its title can be compared
        return bool(old.document.title) and old.document.title == new.document.title
    return len(wording & word_pairs(new.lines)) >= KEPT_SHARE * len(wording)


def _is_cut(old: Look, new: Look) -> bool:
    """It stops short of the good copy's last line, with little or nothing new."""
    if new.is_closed or not old.is_closed or not old.lines or next(reversed(old.lines)) in new.lines:
        return False
    added = [line for line in new.lines if line not in old.lines]
    return len(new.lines) - len(added) > 0 and (
        word_count(added) < FEW_WORDS or notice_of("\n".join(added)) is not None
    )


def _is_headed(was: list[str], now: list[str]) -> bool:
    """It has the same heading, or another for a legal notice or a contact page."""
    rank = priority(" ".join(was))
    return bool(now) and (was == now or (rank <= CONTACT and len(now) <= FEW_WORDS and rank == priority(" ".join(now))))


def _notice(look: Look, lines: list[str], known_title: str = "") -> Notice | None:
    title = look.document.title
    return notice_of("\n".join(lines if title == known_title else [title, *lines]))


def _names(reading: SiteReading, looks: Sequence[Look]) -> bool:
    text = " ".join(plain_words("\n".join(line for look in looks for line in (look.document.title, *look.lines))))
    names = (" ".join(plain_words(name)) for name in reading.names[:2])
    return any(f" {name} " in f" {text} " for name in names if name.islower())


def _topics(lines: Sequence[str]) -> set[str]:
    found = {word for line in lines for word in plain_words(line) if len(word) >= STEM and word.isalpha()}
    return {word[:STEM] for word in found if is_topical(word)}
