"""What goes into the extractors and what comes out. Plain values that serialise to JSON."""

from dataclasses import dataclass, field
from typing import Literal

Role = Literal["own", "other"]
SiteKind = Literal["company", "directory", "council", "association", "media", "other"]
LISTING_KINDS: tuple[SiteKind, ...] = ("directory", "council", "media")  # sites that are mostly about other people


@dataclass(frozen=True, slots=True)
class Page:
    """One fetched page. A site is a list of them, home page first."""

    url: str
    name: str  # relative to the site's folder, or the URL
    body: bytes
    fetched: str  # ISO 8601, UTC
    content_type: str = "text/html"


@dataclass(frozen=True, slots=True)
class Evidence:
    page: str  # the page's URL
    quote: str
    fetched: str
    extractor: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Surroundings:
    """The words around one occurrence of a number or a profile, which tell whether it is given for a person."""

    before: str  # from a few lines above, within its card
    after: str  # to a few lines below
    place: Literal["text", "legal", "banner"] = "text"  # "banner": header, footer, or the firm's structured data


@dataclass(frozen=True, slots=True)
class Contact:
    """A phone, fax, e-mail, SIREN, social profile or opening hours."""

    value: str
    role: Role
    evidence: Evidence
    reason: str = ""  # why it has this role
    siret: str | None = None  # for a SIREN shown inside a SIRET
    beside: str | None = None  # `text` of the own address it is printed with, which tells branches apart
    personal: bool = False  # a mailbox that is neither a role's nor the site's own
    surroundings: tuple[Surroundings, ...] = ()


@dataclass(frozen=True, slots=True)
class Address:
    text: str  # on one line, normalised
    role: Role
    evidence: Evidence
    reason: str = ""
    number: str | None = None
    street: str | None = None
    supplement: str | None = None
    box: str | None = None
    postcode: str | None = None
    city: str | None = None
    cedex: str | None = None
    department: str | None = None
    country: str | None = None
    commune: str | None = None  # INSEE code


@dataclass(slots=True)  # not frozen: a site has hundreds, and frozen ones take four times as long to make
class Mention:
    text: str
    scheme: str
    code: str  # the official code, also when the phrase names a speciality
    concept: str  # IRI
    page: str  # the page's name


@dataclass(frozen=True, slots=True)
class Assertion:
    """A concept that the site gives grounds to assert of its owner; the score is the evidence's confidence."""

    concept: str
    scheme: str
    code: str
    evidence: Evidence


@dataclass(frozen=True, slots=True)
class Rejection:
    """Something seen and set aside, kept so that `explain` can say why."""

    kind: str
    value: str
    reason: str
    page: str
    quote: str = ""


@dataclass(slots=True)
class SiteReading:
    """All that one site says, whichever firm it turns out to belong to."""

    kind: SiteKind = "other"
    kind_reason: str = ""
    names: list[str] = field(default_factory=list)  # what the site calls its owner, best first
    people: list[str] = field(default_factory=list)  # named managers and publishers, to redact
    signatures: list[str] = field(default_factory=list)  # others whom its markup calls people: reviewers, authors
    towns: list[str] = field(default_factory=list)  # INSEE codes of communes it claims as its own place, best first
    identifiers: list[Contact] = field(default_factory=list)
    addresses: list[Address] = field(default_factory=list)
    address_candidates: list[Address] = field(default_factory=list)  # no town: the firm's commune must confirm
    phones: list[Contact] = field(default_factory=list)
    faxes: list[Contact] = field(default_factory=list)
    emails: list[Contact] = field(default_factory=list)
    profiles: list[Contact] = field(default_factory=list)
    hours: list[Contact] = field(default_factory=list)
    assertions: list[Assertion] = field(default_factory=list)  # best first; specialities and users' schemes too
    mentions: list[Mention] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)  # skipped pages too, with kind "page"
    links: list[tuple[str, str]] = field(default_factory=list)  # (URL, anchor and context) towards other sites
    texts: dict[str, str] = field(default_factory=dict)  # page URL -> its lines, less those of earlier pages

    def contacts_by_kind(self) -> dict[str, list[Contact]]:
        """The reading's own lists, not copies."""
        return {
            "siren": self.identifiers,
            "phone": self.phones,
            "fax": self.faxes,
            "email": self.emails,
            "profile": self.profiles,
            "hours": self.hours,
        }
