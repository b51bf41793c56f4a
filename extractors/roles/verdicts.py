"""From occurrences to values: one role for each value, weighing the whole site."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from extractors.html.blocks import CHROME
from extractors.html.pagetext import FieldMatch, PageText, SiteText
from extractors.model import LISTING_KINDS, Role, SiteKind
from extractors.roles import cues
from extractors.roles.context import CLAIMED, DISPLAYED, EVERYWHERE, INHERITED, SAID, UNSAID
from extractors.roles.owner import FREE_MAIL, Owner
from extractors.roles.passing import disown_passing_mentions
from ontologies.text import flatten

_CONFIDENCE = {EVERYWHERE: 0.97, DISPLAYED: 0.95, SAID: 0.95, CLAIMED: 0.9, INHERITED: 0.85, UNSAID: 0.7}
_HOST_DOMAIN = re.compile(rf"@(?:[\w-]+\.)*(?:{cues.HOSTS}|cnil|[\w-]*mediat[\w-]*|gouv)\.\w+$")
_OWNER_PRESENTED = re.compile(
    r"\nproprietaire(?: du site)?(?: ?:|\n)(?:(?!editeur).){0,300}?(?:capital|rcs|sire[nt]).{0,600}?\nediteur", re.S
)
_OWN_SERVICE = re.compile(r"\b(?:inscri|reserv|command|devis|notre (?:numero|service|ligne|standard))[^.\n]*\Z")
_LISTED_ADDRESSES, _LISTED_CONTACTS = 4, 3  # so many on one page make a list of other people
_MOST_PAGES, _FEWEST_PAGES = 0.6, 3  # the share and the number of pages that make a line the site's own
_SERVICE_REACH = 40  # characters before a free number
_LONGEST_NAME, _LONGEST_HEADING, _CARD_REACH, _LONGEST_CARD = 60, 100, 300, 800  # characters
_NAME_STEM = 5  # letters


@dataclass(slots=True)
class JudgedValue:
    """A value and all its occurrences."""

    hits: list[FieldMatch]
    best: FieldMatch = field(init=False)

    def __post_init__(self) -> None:
        # Visible text makes a better quotation than a link or structured data.
        self.best = max(self.hits, key=lambda hit: (hit.weight, hit.source == "text"))

    @property
    def role(self) -> Role:
        return self.best.role

    @property
    def confidence(self) -> float:
        return _CONFIDENCE[self.best.weight]


def decide(hits: Sequence[FieldMatch], site: SiteText, owner: Owner, kind: SiteKind) -> list[JudgedValue]:
    """Each value with its role: the owner's first, the surest at the head."""
    by_value: dict[tuple[str, str], list[FieldMatch]] = defaultdict(list)
    by_page: dict[PageText, list[FieldMatch]] = defaultdict(list)
    for hit in hits:
        _weigh_in_site(hit, site, owner)
        by_value[hit.kind, hit.value].append(hit)
        if hit.start >= 0 and hit.page.block_at(hit.start).zone not in CHROME:
            by_page[hit.page].append(hit)
    if kind == "directory":
        listed = (hit for hit in hits if hit.page is site.pages[0] and hit.start >= 0 and hit.weight < EVERYWHERE)
        _disown(listed, "listed by a directory")
    disown_passing_mentions(hits, site, owner)
    certain = [hit for hit in hits if hit.role == "own" and hit.weight >= DISPLAYED and hit.kind != "profile"]
    sure = {hit.value for hit in certain}
    for page, page_hits in by_page.items():
        cards: dict[int, list[FieldMatch]] = defaultdict(list)
        for hit in page_hits:
            cards[hit.card].append(hit)
        vouched = {hit.card for hit in page_hits if hit.value in sure}
        for card in cards.values():
            _reclaim(card, sure)
        if page.document.role == "legal":
            _find_strangers(page, list(cards.values()), vouched, owner)
        elif page.document.role == "other":
            _find_listed(page, [hit for hit in page_hits if hit.card not in vouched], kind, certain)
    _find_foreign_mailboxes(hits, certain, owner)
    _find_helplines(hits, certain)
    _keep_one_firm([JudgedValue(occurrences) for (name, _), occurrences in by_value.items() if name == "siren"])
    values = map(JudgedValue, by_value.values())
    return sorted(values, key=lambda judged: (judged.role != "own", -judged.best.weight, -_showings(judged, site)))


def _showings(judged: JudgedValue, site: SiteText) -> int:
    """A line that pages repeat is read once, but counts for each of them."""
    if judged.role != "own":
        return len(judged.hits)
    lines = {hit.page.block_at(hit.start).text for hit in judged.hits if hit.start >= 0}
    return max(len(judged.hits), sum(map(site.pages_showing, lines)))


def _disown(hits: Iterable[FieldMatch], reason: str) -> None:
    for hit in hits:
        if hit.role == "own" and hit.weight < EVERYWHERE:
            hit.role, hit.weight, hit.reason = "other", UNSAID, reason


def _weigh_in_site(hit: FieldMatch, site: SiteText, owner: Owner) -> None:
    if hit.start < 0:
        own = hit.role == "own"
        hit.weight = DISPLAYED if own else INHERITED
        hit.reason = "in the site's structured data" if own else "another party's, in structured data"
    elif hit.kind == "email" and _HOST_DOMAIN.search(hit.value) and not owner.has_mailbox(hit.value):
        hit.role, hit.weight, hit.reason = "other", SAID, "on the domain of a host, mediator or authority"
    elif hit.weight < SAID and (hit.role == "own" or hit.party in cues.LISTED_PARTIES):
        showing = site.pages_showing(hit.page.block_at(hit.start).text)
        if showing >= _FEWEST_PAGES and showing >= _MOST_PAGES * len(site.pages):
            hit.role, hit.weight, hit.reason = "own", DISPLAYED, "on most of the site's pages"


def _reclaim(card: list[FieldMatch], sure: set[str]) -> None:
    """A firm may be its own agency or photographer. It is then the one whose address is given with the SIREN."""
    addresses = {hit.value for hit in card if hit.address and hit.address.has_street}
    if addresses and addresses <= sure and len({hit.value for hit in card if hit.kind == "siren"}) == 1:
        for hit in card:
            if hit.kind == "siren" and hit.role == "other":
                hit.role, hit.weight, hit.reason = "own", UNSAID, "given with the site's own address"


def _find_helplines(hits: Sequence[FieldMatch], certain: list[FieldMatch]) -> None:
    """Beside an ordinary number, a free one that the text gives once is a maker's or a public helpline."""
    free = [hit for hit in hits if hit.kind == "phone" and hit.value.startswith("+3380")]
    if len(free) == len({hit.value for hit in free}) and any(h.kind == "phone" and h not in free for h in certain):
        passing = (hit for hit in free if hit.start >= 0 and hit.page.document.role != "contact")
        unclaimed = (hit for hit in passing if hit.weight != CLAIMED)
        _disown((hit for hit in unclaimed if not _is_own_service(hit)), "a free number, mentioned in passing")


def _is_own_service(hit: FieldMatch) -> bool:
    return bool(_OWN_SERVICE.search(hit.page.flat, max(0, hit.start - _SERVICE_REACH), hit.start))


def _find_strangers(page: PageText, cards: list[list[FieldMatch]], vouched: set[int], owner: Owner) -> None:
    """A legal notice may present a second firm without saying what it does. The owner is the one seen elsewhere."""
    located = [card for card in cards if any(hit.kind in ("siren", "address") for hit in card)]
    firms = [card for card in located if card[0].role == "own"]
    mentioned = [card for card in located if card[0].role == "other" and card[0].weight == UNSAID]
    known = [card for card in firms if card[0].card in vouched or owner.is_named_in(_introduction(page, card))]
    first = (known or firms or [[]])[0]
    registered = {hit.value for card in known or firms[:1] for hit in card if hit.kind == "siren"}
    registered = registered or {h.value for card in firms if len(card) == 1 for h in card if h.kind == "siren"}
    known_cards = {card[0].card for card in known}
    owned = _OWNER_PRESENTED.search(page.flat)
    for card in (*firms, *mentioned):
        sirens = {hit.value for hit in card if hit.kind == "siren"}
        if card[0].card in known_cards:
            continue
        if owned and card[0].start > owned.end() and "diteur" in card[0].reason.lower():
            _disown(card, "given for the publisher, which the notice tells from the owner")
        if card is first or sirens & registered:
            continue
        has_address = any(hit.kind == "address" for hit in card)
        is_firm = has_address and cues.COMPANY_WORDS.search(flatten(_introduction(page, card)))
        another_name = re.search(r"(?i:soci[ée]t[ée]|sarl|sas|agence) [A-Z]", _introduction(page, card))
        if registered and (sirens or (is_firm and another_name)):
            _disown(card, "given for another firm than the one the site presents")
        elif sirens and has_address and card[0].weight == UNSAID and known and card[0].start > first[0].start:
            _disown(card, "given for a second firm, after the site's own")


def _introduction(page: PageText, card: list[FieldMatch]) -> str:
    """A card's heading and lines, with the line above if that is short enough to be a name."""
    line = page.line_at(card[0].start)
    block = page.blocks[line]
    above = line > 0 and len(page.blocks[line - 1].text) < _LONGEST_NAME
    start = max(page.starts[line - above], card[0].start - _CARD_REACH)
    return f"{block.heading[:_LONGEST_HEADING]} {page.text[start : min(card[-1].end, start + _LONGEST_CARD)]}"


def _find_listed(page: PageText, hits: list[FieldMatch], kind: SiteKind, certain: list[FieldMatch]) -> None:
    """Inner pages list partners, stockists, sites and sights, seldom saying so beside each."""
    unsaid = [hit for hit in hits if hit.weight == UNSAID and hit.role == "own"]
    if not unsaid:
        return
    lists_others = kind in LISTING_KINDS
    heading = next((block.text for block in page.blocks if block.tag == "h1"), "")
    subject = flatten(f"{page.document.page.name.rstrip('/').rpartition('/')[2]} {heading}")
    if cues.BRANCHES_PAGE.search(subject) and not lists_others and "bonnes" not in subject:
        return
    if lists_others or cues.LISTING_PAGE.search(subject):
        _disown(unsaid, "on a page about other people or places")
        return
    sure = {hit.value for hit in certain}
    listed = [hit for hit in hits if hit.weight == UNSAID]
    mailboxes = {
        hit.value.partition("@")[2] for hit in listed if hit.kind == "email" and not FREE_MAIL.search(hit.value)
    }
    addresses = {hit.value for hit in listed if hit.kind == "address"}
    headings = {page.block_at(hit.start).heading for hit in unsaid if hit.value not in sure and hit.kind == "phone"}
    if len(addresses) >= _LISTED_ADDRESSES or max(len(mailboxes), len(headings)) >= _LISTED_CONTACTS:
        _disown(unsaid, "one of a list that appears nowhere else on the site")
    elif departments := {department for hit in certain if (department := _department(hit))}:
        distant = {hit.card for hit in unsaid if _department(hit) not in (*departments, None)}
        far = [hit for hit in unsaid if hit.card in distant]
        # What comes in an earlier paragraph than the address is not told with it.
        first = min((page.block_at(hit.start).paragraph for hit in far if hit.kind == "address"), default=0)
        told = (hit for hit in far if hit.kind != "siren" or page.block_at(hit.start).paragraph >= first)
        _disown(told, "mentioned in passing, far from the site's own address")


def _department(hit: FieldMatch) -> str | None:
    return hit.address.commune[:2] if hit.address and hit.address.commune else None


def _find_foreign_mailboxes(hits: Sequence[FieldMatch], certain: list[FieldMatch], owner: Owner) -> None:
    """A firm that shows a free mailbox may still give one on its own domain in its terms."""
    mailboxes = [hit.value for hit in certain if hit.kind == "email"]
    domains = {_domain_name(mailbox) for mailbox in mailboxes}
    all_free = all(map(FREE_MAIL.search, mailboxes))
    for hit in hits:
        stray = hit.kind == "email" and hit.weight == UNSAID and not FREE_MAIL.search(hit.value)
        if not stray or not domains or (name := _domain_name(hit.value)) in domains or owner.is_called(name):
            continue
        if not (all_free and hit.page.document.role == "legal" and hit.page.flat.count(name[:_NAME_STEM]) > 1):
            _disown([hit], "on another domain than the site's mailboxes")


def _domain_name(mailbox: str) -> str:
    return mailbox.partition("@")[2].rpartition(".")[0].replace("-", "")


def _keep_one_firm(sirens: list[JudgedValue]) -> None:
    """A SIREN that nothing ties to the owner yields to one that something does."""
    own = [judged for judged in sirens if judged.role == "own"]
    if any(judged.best.weight > UNSAID for judged in own):
        for judged in own:
            if judged.best.weight == UNSAID:
                _disown(judged.hits, "the site gives another SIREN as its own")
