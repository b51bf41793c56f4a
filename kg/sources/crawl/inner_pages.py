"""Whether an inner page's reply is still a page of the site. `likeness` asks the same of the whole."""

from functools import cached_property

from extractors.model import Page, SiteReading
from kg.sources.crawl.looks import (
    FEW_WORDS,
    SHORT_PAGE,
    SHRUNK_SHARE,
    TOPIC_WORDS,
    Look,
    bear_name,
    details_of,
    heading_of,
    reading_of,
    subject_of,
    topics,
    word_count,
)
from kg.sources.crawl.priority import CONTACT, LEGAL, priority

FRAME_LINES, FRAME_WORDS = 2, 8  # in common with the home page: either shows that a page is the site's
BARE_PAGE = 16_000  # bytes; a first reading of a larger page is not questioned


class InnerPages:
    """Judges each inner page against its good copy and the site's home page."""

    def __init__(self, home: Page, known_home: Page | None) -> None:
        self.home, self.known_home = Look(home), Look(known_home or home)

    def stands_in(self, known: Page, fresh: Page) -> bool:
        if fresh.body in (known.body, self.home.page.body):
            return False
        old, new = Look(known), Look(fresh)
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
        new = Look(fresh)
        if self._is_framed(new) or priority(" ".join([*heading_of(new.lines), new.document.title])) <= CONTACT:
            return False
        return (doubted or bool(new.notice_in(list(new.lines)))) and not self._is_named(new)

    def _is_home(self, look: Look, sibling: Look) -> bool:
        """Some servers answer for a removed page with the home page."""
        content = self.home.content(sibling.lines)
        return word_count(content) >= FEW_WORDS and look.retains(self.home, sibling.lines)

    def _is_framed(self, look: Look) -> bool:
        shared = [line for line in look.lines if line in self.home.lines]
        ours, theirs = ({link.href for link in each.document.links} - {"", "#", "/"} for each in (self.home, look))
        return max(len(shared), len(ours & theirs)) >= FRAME_LINES or word_count(shared) >= FRAME_WORDS

    def _is_named(self, look: Look) -> bool:
        return bear_name(self._reading, [look]) or bool(details_of(self._reading) & look.details(look.lines))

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
