"""SIREN and SIRET, a column at a time."""

import polars as pl

LA_POSTE = "356000000"


def digits(cell: pl.Expr) -> pl.Expr:
    """Without spaces, dots, Excel's `="…"` or the `.0` of a trip through a float. No digit is lost in those."""
    return cell.str.replace_all(r"""[.,]0{1,2}$|[\s.'"=-]""", "")


def siret_in(number: pl.Expr) -> pl.Expr:
    """Spreadsheets drop leading zeros; the check digit tells whether putting them back was right."""
    return pl.when(number.str.contains(r"^[0-9]{11,14}$")).then(number.str.zfill(14))


def siren_in(number: pl.Expr) -> pl.Expr:
    return pl.when(number.str.contains(r"^[0-9]{6,9}$")).then(number.str.zfill(9))


def with_nic(siren: pl.Expr, nic: pl.Expr) -> pl.Expr:
    return siren + nic.str.extract(r"^([0-9]{1,5})(?:[.,]0+)?$").str.zfill(5)


def with_identifiers(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Well-formed `siren` and `siret`, whichever column held them. The cells move to `given_…`."""
    first, second = pl.col("siret"), pl.col("siren")
    return (
        rows.with_columns(given_siren=second, given_siret=first, siret=digits(first), siren=digits(second))
        .with_columns(
            siret=pl.coalesce(siret_in(first), siret_in(second)), siren=pl.coalesce(siren_in(second), siren_in(first))
        )
        .with_columns(
            siret=pl.coalesce("siret", with_nic(pl.col("siren"), pl.col("nic"))),
            siren=pl.coalesce("siren", pl.col("siret").str.head(9)),
        )
    )


def as_numbers(cells: pl.DataFrame) -> pl.DataFrame:
    """`firm` and `place`: the SIREN and SIRET as integers. INSEE's own files need no tidying, which saves minutes."""
    siren, siret = pl.col("siren"), pl.col("siret")
    numbers = cells.select(
        pl.col("siren", "siret").cast(pl.Int64, strict=False), firm_only=siret.is_null() & pl.col("nic").is_null()
    )
    tidy = (siren < 10**9) & (pl.col("firm_only") | (siret >= 10**10))
    if not numbers.select(tidy.all(ignore_nulls=False)).item():
        numbers = with_identifiers(cells.lazy()).select(pl.col("siren", "siret").cast(pl.Int64)).collect()
    return numbers.select(firm=siren, place=siret)


def _digits_of(identifier: pl.Expr, length: int) -> list[pl.Expr]:
    number = identifier.cast(pl.Int64, strict=False)
    return [number // 10**place % 10 for place in range(length)]


def _passes_luhn(identifier: pl.Expr, length: int) -> pl.Expr:
    terms = (
        digit * 2 - digit // 5 * 9 if place % 2 else digit for place, digit in enumerate(_digits_of(identifier, length))
    )
    return pl.sum_horizontal(terms) % 10 == 0


def valid_siren(siren: pl.Expr) -> pl.Expr:
    return siren.is_not_null() & _passes_luhn(siren, 9) & (siren != "0" * 9)


def valid_siret(siret: pl.Expr) -> pl.Expr:
    """La Poste has too many branches for Luhn's rule: their digits add up to a multiple of five."""
    postal = siret.str.starts_with(LA_POSTE) & (pl.sum_horizontal(_digits_of(siret, 14)) % 5 == 0)
    return siret.is_not_null() & (_passes_luhn(siret, 14) | postal) & ~siret.str.ends_with("00000")


def identifier_fault() -> pl.Expr:
    """Why a row of `with_identifiers` cannot be used, or null."""
    siren, siret, given = pl.col("siren"), pl.col("siret"), pl.coalesce("given_siret", "given_siren")
    unread = siren.is_null() | (
        siret.is_null() & pl.col("given_siret").is_not_null() & siren_in(digits(given)).is_null()
    )
    rounded = given.str.contains(r"(?i)^\d+([.,]\d+)?e\+?\d+$")
    return (
        pl.when(given.is_null())
        .then(pl.lit("no SIREN or SIRET"))
        .when((unread & rounded) | siret.str.ends_with("00000"))
        .then(pl.format("identifier {} was damaged by a spreadsheet; export it again with the column as text", given))
        .when(unread)
        .then(pl.format("identifier {} is neither 9 nor 14 digits", given.str.head(30)))
        .when(siret.is_not_null() & ~valid_siret(siret))
        .then(pl.format("SIRET {} fails its check digit", siret))
        .when(~valid_siren(siren))
        .then(pl.format("SIREN {} fails its check digit", siren))
        .when(~siret.str.starts_with(siren))
        .then(pl.format("SIRET {} does not belong to SIREN {}", siret, siren))
    )
