"""From a batch of cells to rows of checked values. A bad identifier costs the row; any other bad field, that field."""

from collections.abc import Callable
from datetime import date

import polars as pl

from extractors.matching.streets import KINDS, STREET_TYPES
from kg.core.tabular import FAULT, ROW
from kg.core.tabular.cells import per_distinct
from kg.graph.tables import ACTIVITY, ADDRESS, POSITION
from kg.sources.geocode.communes import with_communes
from kg.sources.registry.cleaning import identifiers, values
from kg.sources.registry.cleaning.foreign import with_foreign, without_foreign
from kg.sources.registry.cleaning.values import with_activity, with_position
from kg.sources.registry.columns import HEADERS
from kg.sources.registry.masking import MARKER

NAME_SEPARATOR = "\x1f"
UNKNOWN_DATE = date(1900, 1, 1)  # as INSEE writes it
FIRM_ACTIVITY = [f"firm_{name}" for name in ACTIVITY]
FIRM_VALUES = [
    *("legal_name", "acronym", "trade_names", "legal_category", "sole_trader", "size_category", "head_siret"),
    *("firm_staff_band", "firm_active", "firm_created", "firm_restricted", *FIRM_ACTIVITY),
]
ESTABLISHMENT_VALUES = [
    *("head_office", "active", "created", "shop_names", "staff_band", "restricted", *ACTIVITY, *ADDRESS, *POSITION)
]
MANAGER_VALUES = ["manager", "manager_role", "manager_siren"]

READERS: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "legal_category": values.legal_category,
    "size_category": values.size_category,
    "head_office": values.flag,
    "postcode": values.postcode,
    "commune_code": values.commune_code,
    "manager_siren": lambda cell: identifiers.siren_in(identifiers.digits(cell)),
    **dict.fromkeys(["status", "firm_status"], values.is_active),
    **dict.fromkeys(["created", "firm_created"], values.date),
    **dict.fromkeys(["staff_band", "firm_staff_band"], values.staff_band),
}
# The value that is null when a field could not be read.
OUTCOMES = {field: field for field in [*READERS, "head_siret", "activity_2025", "firm_activity_2025"]} | {
    "activity": "activity_code",
    "firm_activity": "firm_activity_code",
    "commune_code": "commune",
}
NAMES = ["name", "last_name", "birth_name", "first_name"]
WHEREABOUTS = ["address", "street", "postcode"]
PLACEHOLDER = r"-+|\?+|#?N/A|n/a|NULL|null|NaN|nan|None"
SOIL = rf"{MARKER}|\x1f(?:{PLACEHOLDER})\x1f|  |[\s\p{{Cc}}\p{{Mn}}--[ \x1f]]"

# An address on one line.
NUMBER = r"\d{1,4}(?:\s?[-/]\s?\d{1,4})?(?:\s?(?:bis|ter|quater)\b|[a-z]\b|\s[a-ce-km-qt]\b)?"
KIND = "|".join(sorted(KINDS | STREET_TYPES.keys() | {"allée", "résidence", "chaussée", "montée"}))
ENDING = r"(?is)^(.*?)[\s,-]*\b([0-9]{5})(?:[\s,]+(\D+?)(?:\s+c[eé]dex)?(?:\s+\d+e?)?)?$"
NUMBER_FIRST = rf"(?is)^({NUMBER})[\s,]+(\D.*)$"
SUPPLEMENT_FIRST = rf"(?is)^(.+?)[\s,]+({NUMBER})[\s,]+((?:{KIND})\b.*)$"


def with_every_field(cells: pl.DataFrame) -> pl.DataFrame:
    """With a null column for each field that the file lacks."""
    return cells.with_columns(pl.lit(None, pl.String).alias(field) for field in HEADERS.keys() - set(cells.columns))


def clean(cells: pl.DataFrame) -> pl.DataFrame:
    """`fault` says why a row is rejected; `dropped` lists the fields that it lost."""
    fields = [field for field in HEADERS if field in cells.columns and cells[field].null_count() < cells.height]
    checked = [field for field in fields if field in OUTCOMES]
    rows = without_foreign(_without_markers(with_every_field(cells), fields))
    rows = rows.with_columns(
        *(rows[field].is_not_null().alias(f"had_{field}") for field in checked),
        *(per_distinct(rows[field], read) for field, read in READERS.items()),
    )
    head = pl.col("head_siret")
    if "head_siret" in fields:
        rows = rows.with_columns(head_siret=identifiers.siret_in(identifiers.digits(head))).with_columns(
            head_siret=pl.when(identifiers.valid_siret(head)).then(head)
        )
    rows = (
        identifiers.with_identifiers(rows.lazy())
        .with_columns(
            pl.coalesce(FAULT, identifiers.identifier_fault()).alias(FAULT),
            head_siret=pl.when(head.str.starts_with(pl.col("siren"))).then(head),
        )
        .pipe(_with_address, on_one_line="address" in fields)
        .pipe(_with_names)
        .collect(engine="in-memory")
    )
    lost = [
        pl.when(pl.col(f"had_{field}") & pl.col(OUTCOMES[field]).is_null()).then(pl.lit(field)) for field in checked
    ]
    lost.append(pl.when("bad_point").then(pl.lit("coordinates")))
    return (
        with_position(with_communes(with_activity(with_activity(rows, ""), "firm_")))
        .lazy()
        .with_columns(dropped=pl.concat_str(lost, separator=" ", ignore_nulls=True))
        .pipe(with_foreign)
        .pipe(_with_owners)
        .select(ROW, FAULT, "dropped", "siren", "siret", *FIRM_VALUES, *ESTABLISHMENT_VALUES, *MANAGER_VALUES)
        .collect(engine="in-memory")
    )


def _without_markers(rows: pl.DataFrame, fields: list[str]) -> pl.DataFrame:
    """The marker is never a value, and it restricts a record even where the file has no column to say so."""

    def restricted(status: str, telling: list[str]) -> pl.Expr:
        marked = pl.any_horizontal(False, *(pl.col(field).str.contains(MARKER) for field in telling if field in fields))
        return pl.when(marked).then(True).otherwise(per_distinct(rows[status], values.is_restricted))

    def tidied(cell: pl.Expr) -> pl.Expr:
        text = cell.str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars().str.normalize("NFC")
        return pl.when(~text.str.contains(f"{MARKER}|^(?:{PLACEHOLDER})?$")).then(text)

    # One search through a whole column is far quicker than one in each cell, and most columns are clean.
    soiled = [
        field
        for field in fields
        if (NAME_SEPARATOR + rows[field].str.join(NAME_SEPARATOR) + NAME_SEPARATOR).str.contains(SOIL).item()
    ]
    return rows.with_columns(
        *(tidied(pl.col(field)).alias(field) for field in soiled),
        firm_restricted=restricted("firm_diffusion", NAMES),
        restricted=restricted("diffusion", WHEREABOUTS),
    )


def joined(*parts: str | pl.Expr, separator: str = " ") -> pl.Expr:
    return pl.concat_str(parts, separator=separator, ignore_nulls=True).replace("", None)


def _with_names(rows: pl.LazyFrame) -> pl.LazyFrame:
    person = joined("first_name", pl.coalesce("usage_name", "birth_name", "last_name"))
    named_as_a_person = pl.when(pl.col("birth_name").is_not_null() & pl.col("name").is_null()).then(True)
    return rows.with_columns(
        legal_name=pl.coalesce("name", person),
        sole_trader=pl.coalesce(pl.col("legal_category") == values.SOLE_TRADER, named_as_a_person),
        trade_names=joined("trade_name", "trade_name_2", "trade_name_3", separator=NAME_SEPARATOR),
        shop_names=joined("shop_name", "shop_name_2", "shop_name_3", "commercial_name", separator=NAME_SEPARATOR),
        manager=joined("manager_first_name", "manager"),
    )


def _with_owners(rows: pl.LazyFrame) -> pl.LazyFrame:
    """On a row with no SIRET, what would describe an establishment describes the firm."""
    firm_only = pl.col("siret").is_null()
    moved = {f"firm_{name}": name for name in ["active", "created", "staff_band", *ACTIVITY]}
    moved["trade_names"] = "shop_names"
    own_siret = pl.when("head_office").then("siret")
    return (
        rows.rename({"status": "active", "firm_status": "firm_active"})
        .with_columns(
            pl.when(pl.col(name) > UNKNOWN_DATE).then(pl.col(name)).alias(name) for name in ("created", "firm_created")
        )
        .with_columns(
            *(pl.coalesce(firm, pl.when(firm_only).then(own)).alias(firm) for firm, own in moved.items()),
            firm_restricted=pl.when(firm_only & pl.col("restricted")).then(True).otherwise("firm_restricted"),
            head_siret=pl.coalesce("head_siret", identifiers.with_nic(pl.col("siren"), pl.col("head_nic")), own_siret),
        )
    )


def _with_address(rows: pl.LazyFrame, on_one_line: bool) -> pl.LazyFrame:
    street, town, kind = pl.col("street"), pl.col("town"), pl.col("street_type")
    is_name = ~town.str.contains("^[0-9]")
    in_full = {short: full.upper() for short, full in STREET_TYPES.items()}
    spelled_out = kind.str.to_lowercase().str.strip_suffix(".").replace_strict(in_full, default=kind)
    rows = rows.with_columns(
        number=pl.concat_str(
            pl.col("number").str.strip_suffix(".0"), pl.col("repetition").fill_null(""), separator=" "
        ).str.strip_chars(),
        street=pl.coalesce(spelled_out + " " + street, street),
        # A column headed "commune" holds names in some files and codes in others.
        commune=pl.coalesce("commune_code", values.commune_code(pl.when(~is_name).then(town))),
        town=pl.when(is_name).then(town),
    )
    return _split_line(rows) if on_one_line else rows


def _split_line(rows: pl.LazyFrame) -> pl.LazyFrame:
    ending, short, long = (pl.col(name).struct for name in ("ending", "short", "long"))
    line = pl.col("address")
    return (
        rows.with_columns(ending=line.str.extract_groups(ENDING))
        .with_columns(address=pl.when(pl.col("street").is_null()).then(pl.coalesce(ending[0], line).replace("", None)))
        .with_columns(short=line.str.extract_groups(NUMBER_FIRST), long=line.str.extract_groups(SUPPLEMENT_FIRST))
        .with_columns(
            number=pl.coalesce("number", short[0], long[1]),
            street=pl.coalesce("street", short[1], long[2], line),
            supplement=pl.coalesce("supplement", pl.when(short[0].is_null()).then(long[0])),
            postcode=pl.coalesce("postcode", values.postcode(ending[1])),
            town=pl.coalesce("town", ending[2]),
        )
    )
