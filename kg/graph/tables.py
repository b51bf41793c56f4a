"""The tables of a snapshot: their columns, what of them may be shown, and facts to and from rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import polars as pl

from extractors.model import Evidence, Fact, FirmAddress
from kg.core.files import replacing

TEXT = pl.String()
TEXTS = pl.List(pl.String())
FLAG = pl.Boolean()
NUMBER = pl.Float64()

ACTIVITY = {
    "activity_code": TEXT,
    "activity_scheme": TEXT,  # "naf", "naf2025", or an older nomenclature as the registry spells it
    "activity_2025": TEXT,
    "activity_former": TEXT,  # the rev. 2 code that the workspace saw before the record was recoded
}
POSITION = {"lon": NUMBER, "lat": NUMBER, "precision": TEXT, "ban_id": TEXT}
ADDRESS = {
    **dict.fromkeys(("number", "street", "supplement", "postcode", "town", "commune"), TEXT),
    "country": TEXT,  # null in France
    "former_commune": TEXT,  # the INSEE code as given, where that commune has since merged
}

FIRMS = pl.Schema(
    {
        "siren": TEXT,
        "name": TEXT,  # the one to display; null where the registry gives none
        "legal_name": TEXT,
        "acronym": TEXT,
        "trade_names": TEXTS,
        "legal_category": TEXT,
        "sole_trader": FLAG,
        "staff_band": TEXT,
        "size_category": TEXT,
        "active": FLAG,
        "created": pl.Date(),
        "head_office": TEXT,
        **ACTIVITY,
        "restricted": FLAG,
    }
)
ESTABLISHMENTS = pl.Schema(
    {
        "siret": TEXT,
        "siren": TEXT,
        "head_office": FLAG,
        "active": FLAG,
        "created": pl.Date(),
        "shop_names": TEXTS,
        "staff_band": TEXT,
        **ACTIVITY,
        "restricted": FLAG,
        **ADDRESS,
        **POSITION,
    }
)
MANAGERS = pl.Schema({"siren": TEXT, "name": TEXT, "role": TEXT, "manager_siren": TEXT})
# One row for each `Fact`. The two personal_ columns hold what was written, where it was masked.
FACTS = pl.Schema(
    {
        "siren": TEXT,
        "siret": TEXT,
        "kind": TEXT,
        "value": TEXT,
        "counterpart": TEXT,
        "basis": TEXT,
        "page": TEXT,
        "personal_page": TEXT,
        "quote": TEXT,
        "personal_quote": TEXT,
        "date": TEXT,
        "extractor": TEXT,
        "confidence": NUMBER,
        "author": TEXT,
        "personal": FLAG,
    }
)
# Own addresses that match no establishment; `value` joins them to their fact.
ADDRESSES = pl.Schema({"siren": TEXT, "value": TEXT, **ADDRESS, "box": TEXT, "cedex": TEXT, **POSITION})
# One row per firm. `site` names it in the archive; `digest` changes with its pages.
SITES = pl.Schema(
    {
        "siren": TEXT,
        "status": TEXT,  # found, none-found, unreachable, robots, restricted or not-searched
        "site": TEXT,
        "url": TEXT,
        "score": NUMBER,
        "source": TEXT,
        "trusted": FLAG,  # given by the user, not proven
        "shared": FLAG,  # a chain's site, which speaks for other firms too
        "reasons": TEXTS,
        "rejected": TEXTS,  # leads turned down, each with why
        "digest": TEXT,  # null unless pages were read
        "stale_since": TEXT,  # ISO date from which the site has not answered as itself; its last good copy stands
        "withheld": TEXT,  # a trusted or once proven site, now parked or someone else's; `rejected` opens with why
    }
)
TEXT_PAGES = pl.Schema({"siren": TEXT, "page": TEXT, "text": TEXT})  # personal data removed

SCHEMAS = {
    "firms": FIRMS,
    "establishments": ESTABLISHMENTS,
    "managers": MANAGERS,
    "facts": FACTS,
    "addresses": ADDRESSES,
    "sites": SITES,
    "texts": TEXT_PAGES,
}

SAVED_COPY = "urn:enseigne:saved-copy:"  # then the SIREN: the source of a page that has no web address
_WEB = r"(?i)^https?://"
_PATH = r"""(?:^|[\s'"“(=])(?:file:|/[^\s/]|[A-Za-z]:[\\/]|\\\\)"""
_PAGE = r"(?i)(https?://[^/\s]+/)\S*[^\s:;,]"
_CITED = r"(?s)(?:: |, but is at ).*( \([+-][\d.]+\))$"  # the site's words in a clue, then its points
_UNREAD = "its saved copy could not be read"
_ORIGINALS = {"personal_page": "page", "personal_quote": "quote"}
_CONFIDENCE_DIGITS = 2
_ROW_GROUP = 4096  # small, so that reading one firm reads little more than its own rows

Frames = dict[str, pl.DataFrame]
Rows = TypeVar("Rows", pl.DataFrame, pl.LazyFrame)


# Of a firm's row: false for a person who withheld their name, who is found by identifier only.
IS_NAMED = ~(pl.col("restricted") & pl.col("name").is_null()).fill_null(False)


def disclosed(name: str, rows: Rows, personal: bool) -> Rows:
    """A table as it may leave this machine: never with a local path, and with personal data only if `personal`."""
    if name == "managers" and not personal:
        return rows.filter(pl.col("manager_siren").is_not_null())
    if name == "facts":
        return _facts_without_paths(as_written(rows) if personal else rows.filter(personal=False).drop(*_ORIGINALS))
    if name == "sites":
        return _sites_without_paths(rows if personal else _without_notes(rows))
    return rows


def as_written(facts: Rows) -> Rows:
    """With nothing masked, for the operator."""
    restored = (pl.coalesce(original, masked).alias(masked) for original, masked in _ORIGINALS.items())
    return facts.with_columns(restored).drop(*_ORIGINALS)


def _without_notes(sites: Rows) -> Rows:
    """Leads turned down, and the site's words that a proof cites, may name anyone. Evidence has the latter masked."""
    uncited = pl.element().str.replace(_CITED, "$1")
    return sites.with_columns(
        pl.col("reasons").list.eval(uncited), rejected=pl.lit(None, TEXTS), withheld=pl.lit(None, TEXT)
    )


def public_page(column: str = "page") -> pl.Expr:
    """The column of pages, with no file or folder of the operator's."""
    page = pl.col(column)
    return pl.when(page.str.starts_with("file:")).then(SAVED_COPY + pl.col("siren")).otherwise(page).alias(column)


def _facts_without_paths(facts: Rows) -> Rows:
    """A folder is no website: its facts stand, and the firm has no `schema:url`."""
    website = pl.col("kind") == "website"
    reasons = pl.col("quote").str.split("; ").list.eval(_reason()).list.join("; ")
    return facts.filter(~website | pl.col("value").str.contains(_WEB)).with_columns(
        public_page(), quote=pl.when(website).then(reasons).otherwise("quote")
    )


def _sites_without_paths(sites: Rows) -> Rows:
    addresses = (pl.when(pl.col(name).str.contains(_WEB)).then(name) for name in ("site", "url", "withheld"))
    pathless = pl.element().filter(~pl.element().str.contains(_PATH))
    return sites.with_columns(
        *addresses, pl.col("reasons").list.eval(_reason()), pl.col("rejected").list.eval(pathless)
    )


def _reason() -> pl.Expr:
    """A path may hold any character, so nothing tells where it ends: the whole reason goes.

    The address of a page that was not read may name anyone, so only its host stays.
    """
    pageless = pl.element().str.replace_all(_PAGE, "${1}…")
    return pl.when(pl.element().str.contains(_PATH)).then(pl.lit(_UNREAD)).otherwise(pageless)


@dataclass(frozen=True)
class Tables:
    """A folder of those tables, one Parquet file each, sorted by SIREN."""

    folder: Path

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.parquet"

    @property
    def discovered(self) -> Path:
        """N-Triples of the discovery profiles that their owners publish, if any."""
        return self.folder / "discovered.nt"

    def scan(self, name: str) -> pl.LazyFrame:
        """A column that an earlier release did not write reads as null."""
        return pl.scan_parquet(self.path(name), glob=False, schema=SCHEMAS[name], missing_columns="insert")

    def read(self, name: str, sirens: pl.Series | None = None) -> pl.DataFrame:
        rows = self.scan(name)
        if sirens is None:
            return rows.collect()
        first, last = pl.lit(sirens.min(), TEXT), pl.lit(sirens.max(), TEXT)
        return rows.filter(pl.col("siren").is_between(first, last), pl.col("siren").is_in(sirens.implode())).collect()

    def shown(self, name: str, personal: bool, sirens: pl.Series | None = None) -> pl.DataFrame:
        """What every output is made from."""
        return disclosed(name, self.read(name, sirens), personal)

    def write(self, name: str, rows: pl.DataFrame) -> None:
        with replacing(self.path(name)) as scratch:
            ordered = conformed(name, rows).sort("siren", maintain_order=True)
            ordered.write_parquet(scratch, row_group_size=_ROW_GROUP)


def empty(name: str) -> pl.DataFrame:
    return pl.DataFrame(schema=SCHEMAS[name])


def conformed(name: str, rows: pl.DataFrame) -> pl.DataFrame:
    """With exactly that table's columns; missing ones are null."""
    schema = SCHEMAS[name]
    missing = [pl.lit(None, kind).alias(column) for column, kind in schema.items() if column not in rows.columns]
    return rows.with_columns(missing).select(schema.names()).cast(schema)


def facts_table(facts: Iterable[Fact]) -> pl.DataFrame:
    """The one way from facts to rows, whatever their source."""
    return pl.DataFrame([_fact_row(fact) for fact in facts], schema=FACTS, orient="row")


def _fact_row(fact: Fact) -> tuple[str | float | None, ...]:
    evidence = fact.evidence
    claim = fact.owner, fact.siret, fact.kind, fact.value, fact.counterpart, fact.basis
    cited = evidence.page or None, fact.personal_page, evidence.quote or None, fact.personal_quote
    source = evidence.fetched, evidence.extractor, round(evidence.confidence, _CONFIDENCE_DIGITS)
    return *claim, *cited, *source, evidence.author or None, fact.personal


def table_facts(rows: pl.DataFrame) -> Iterator[Fact]:
    """The inverse of `facts_table`. The rows may lack their personal columns."""
    evidence = "page", "quote", "date", "extractor", "confidence", "author"
    others = "basis", "siret", "counterpart", "personal", "personal_page", "personal_quote"
    filled = pl.col("page", "quote", "author").fill_null(""), pl.col("personal").fill_null(False)
    rows = conformed("facts", rows).with_columns(filled)
    columns = (rows.select(names).iter_rows() for names in (("siren", "kind", "value"), evidence, others))
    for (siren, kind, value), cited, rest in zip(*columns, strict=True):
        yield Fact(siren, kind, value, Evidence(*cited), *rest)


def addresses_table(addresses: Iterable[FirmAddress]) -> pl.DataFrame:
    return pl.DataFrame([tuple(address) for address in addresses], schema=ADDRESSES, orient="row")


def table_addresses(rows: pl.DataFrame) -> Iterator[FirmAddress]:
    """The inverse of `addresses_table`."""
    return map(FirmAddress._make, conformed("addresses", rows).iter_rows())
