"""The one rule for records whose owner objected to their publication. It runs before anything is stored."""

import polars as pl

MARKER = r"(?i)\[(?:ND|NON[- ]DIFFUSIBLE)\]"
OF_A_PERSON = ["legal_name", "acronym"]
OF_A_FIRM = ["trade_names", "manager", "manager_role", "manager_siren"]
OF_A_PLACE = ["shop_names", "number", "street", "supplement", "postcode", "lon", "lat", "precision", "ban_id"]


def mask(rows: pl.DataFrame) -> pl.DataFrame:
    """Leaves identifiers, codes and the commune; a company keeps its legal name, as it does in SIRENE.

    A restriction on any row holds for every row of that firm or establishment, whichever file came last.
    """
    firm, place = pl.col("firm_restricted"), pl.col("restricted")
    if not rows.select((firm | place).any()).item():
        return rows
    company = (pl.col("legal_category").is_not_null().any() & ~pl.col("sole_trader").any()).over("siren")
    open_company = pl.col("company") & firm.is_not_null().any().over("siren")
    return (
        rows.with_columns(company=company)
        .with_columns(
            firm_restricted=pl.when(firm.any().over("siren") | (place.any().over("siren") & ~open_company))
            .then(True)
            .otherwise(firm)
        )
        .with_columns(restricted=firm.fill_null(False) | place.any().over("siren", "siret"))
        .with_columns(
            pl.when(pl.col("company") | firm.ne_missing(True)).then(pl.col(OF_A_PERSON)).name.keep(),
            pl.when(firm.ne_missing(True)).then(pl.col(OF_A_FIRM)).name.keep(),
            pl.when(~place).then(pl.col(OF_A_PLACE)).name.keep(),
        )
        .drop("company")
    )
