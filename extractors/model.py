"""What goes into the extractors and what comes out: pages, a site's reading, and facts."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, NamedTuple

# "stated": in a legal notice; "listed": taken from a list, on trust.
Basis = Literal["observed", "certified", "stated", "listed", "corrected"]
ValueType = Literal["text", "number", "phone", "email", "link", "concept", "address"]
Role = Literal["own", "other"]
SiteKind = Literal["company", "directory", "council", "association", "media", "other"]
LISTING_KINDS: tuple[SiteKind, ...] = ("directory", "council", "media")  # sites that are mostly about other people
CONCEPT_KINDS = ("activity", "product", "job", "topic")  # the kinds of fact whose values are concepts
_SCHEME_KINDS = {"naf": "activity", "naf2025": "activity", "cpf": "product", "rome": "job"}  # others give topics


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
    """Where a value was found. It has a page or an author; what it lacks is empty."""

    page: str  # the page's URL
    quote: str
    fetched: str  # ISO 8601, UTC
    extractor: str
    confidence: float
    author: str = ""  # who made the correction, or the list that it was taken from


@dataclass(frozen=True, slots=True)
class Fact:
    """One thing that the graph says of a firm, and how it is known."""

    owner: str  # the firm's SIREN; for a site that is read outside any graph, an IRI
    kind: str  # the name of a `FactKind`
    value: str  # an IRI for a concept or a link; one line for an address
    evidence: Evidence  # with people's names, mailboxes and numbers masked
    basis: Basis = "observed"
    siret: str | None = None  # the establishment that it is given for, if any
    counterpart: str | None = None  # an activity's subclass in the other edition of NAF, where one stands out
    personal: bool = False  # left out of what is public
    personal_page: str | None = None  # the page's own address, where it names a person and the home page stands in
    personal_quote: str | None = None  # the quotation as it is written, where it was masked


@dataclass(frozen=True)
class FactKind:
    """A kind of fact: its property in the graph, its names for people, and how its values are written."""

    name: str  # in the facts table and in corrections
    predicate: str  # a prefixed name
    label_en: str
    label_fr: str
    _: KW_ONLY
    value_type: ValueType = "text"  # which tells a literal from an IRI, and how a page shows it
    aliases: tuple[str, ...] = ()  # what a table of corrections may call it, besides its name and its labels
    normalise: Callable[[str], str | None] = str  # a typed value as the graph spells it; None if it is unusable
    correctable: bool = True

    def label(self, language: str) -> str:
        return self.label_fr if language == "fr" else self.label_en


class PostalAddress(NamedTuple):
    """An address in its components, as a text gives them."""

    number: str | None = None
    street: str | None = None  # the thoroughfare or, failing one, the place name or zone
    supplement: str | None = None
    box: str | None = None
    postcode: str | None = None
    city: str | None = None
    cedex: str | None = None  # "CEDEX" or "CEDEX 2"
    department: str | None = None  # as the text names it
    country: str | None = None
    commune: str | None = None  # INSEE code

    @property
    def text(self) -> str:
        street = " ".join(filter(None, (self.number, self.street)))
        town = " ".join(filter(None, (self.postcode, self.city, self.cedex)))
        return ", ".join(filter(None, (self.supplement, street, self.box, town)))

    @property
    def has_street(self) -> bool:
        return bool(self.street or self.box)

    @property
    def has_town(self) -> bool:
        return bool(self.postcode or self.city)


class FirmAddress(NamedTuple):
    """The components and the position of an address fact that is no establishment's: a row of the addresses table."""

    owner: str  # as in its fact
    value: str
    number: str | None = None
    street: str | None = None
    supplement: str | None = None
    postcode: str | None = None
    town: str | None = None
    commune: str | None = None  # INSEE code
    country: str | None = None  # None in France
    former_commune: str | None = None
    box: str | None = None
    cedex: str | None = None
    lon: float | None = None
    lat: float | None = None
    precision: str | None = None
    ban_id: str | None = None

    @classmethod
    def of(cls, owner: str, value: str, parts: "PostalAddress | Address") -> "FirmAddress":
        """Not yet geocoded."""
        names = ("number", "street", "supplement", "postcode", "commune", "box", "cedex")
        return cls(owner, value, town=parts.city, **{name: getattr(parts, name) for name in names})


@dataclass(frozen=True, slots=True)
class Surroundings:
    """The words around one occurrence of a number or a profile, which tell whether it is given for a person."""

    before: str  # from a few lines above, within its card
    after: str  # to a few lines below
    place: Literal["text", "legal", "banner"] = "text"  # "banner": header, footer, or the firm's structured data


@dataclass(frozen=True, slots=True)
class Contact:
    """The value of a field, such as a phone, a SIREN or opening hours, and whose it is."""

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
    """An address that a site shows, and whose it is."""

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
    """A phrase of a page that names a concept."""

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
    addresses: list[Address] = field(default_factory=list)
    address_candidates: list[Address] = field(default_factory=list)  # no town: the firm's commune must confirm
    fields: dict[str, list[Contact]] = field(default_factory=dict)  # by kind of fact: phone, hours, siren...
    assertions: list[Assertion] = field(default_factory=list)  # best first; specialities and users' schemes too
    mentions: list[Mention] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)  # skipped pages too, with kind "page"
    links: list[tuple[str, str]] = field(default_factory=list)  # (URL, anchor and context) towards other sites
    texts: dict[str, str] = field(default_factory=dict)  # page URL -> its lines, less those of earlier pages

    def of_kind(self, kind: str) -> list[Contact]:
        """The values of one kind of field, the owner's first."""
        return self.fields.get(kind, [])

    @property
    def identifiers(self) -> list[Contact]:
        return self.of_kind("siren")

    @property
    def phones(self) -> list[Contact]:
        return self.of_kind("phone")

    @property
    def faxes(self) -> list[Contact]:
        return self.of_kind("fax")

    @property
    def emails(self) -> list[Contact]:
        return self.of_kind("email")

    @property
    def profiles(self) -> list[Contact]:
        return self.of_kind("profile")

    @property
    def hours(self) -> list[Contact]:
        return self.of_kind("hours")


def findings(reading: SiteReading) -> Iterator[tuple[str, str, Contact | Address | Assertion]]:
    """Kind of fact, value and finding, for all that a site shows: its owner's and other people's."""
    for kind, found in reading.fields.items():
        yield from ((kind, contact.value, contact) for contact in found)
    yield from (("address", address.text, address) for address in reading.addresses)
    yield from ((_SCHEME_KINDS.get(found.scheme, "topic"), found.concept, found) for found in reading.assertions)


def own_facts(reading: SiteReading, owner: str) -> Iterator[tuple[Fact, Contact | Address | Assertion]]:
    """What a site says of its owner, as it is written, each with its finding."""
    for kind, value, finding in findings(reading):
        if is_own(finding) and not (kind == "siren" and owner.isdigit()):  # a firm's SIREN is the registry's to say
            yield Fact(owner, kind, value, finding.evidence), finding


def is_own(finding: Contact | Address | Assertion) -> bool:
    return isinstance(finding, Assertion) or finding.role == "own"
