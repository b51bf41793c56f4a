"""The one rule for records whose owner objected to their publication. It runs before anything is stored."""

import polars as pl

from kg.graph.tables import POSITION

MARKER = r"\[(?i:ND|NON[- ]DIFFUSIBLE)\]"
OF_A_PERSON = ["legal_name", "acronym"]
OF_A_FIRM = ["trade_names", "manager", "manager_role", "manager_siren"]
OF_A_PLACE = ["shop_names", "number", "street", "supplement", "postcode", "former_commune", *POSITION]


def mask(rows: pl.DataFrame) -> pl.DataFrame:
    """Leaves identifiers, codes and the commune; a company keeps its legal name, as it does in SIRENE.

    A restriction on any row holds for every row of that firm or establishment, whichever file came last.
    """
    firm, place = pl.col("firm_restricted"), pl.col("restricted")
    if not rows.select((firm | place).any()).item():
        return rows
    rows = rows.with_columns(
        firm_key=pl.col("siren").cast(pl.Int64), place_key=pl.coalesce("siret", "siren").cast(pl.Int64)
    )

    def on_any_row(fact: pl.Expr, key: str = "firm_key") -> pl.Expr:
        return pl.col(key).is_in(rows.select(pl.col(key).filter(fact)).to_series().implode()).fill_null(False)

    company = on_any_row(pl.col("legal_category").is_not_null()) & ~on_any_row(pl.col("sole_trader"))
    # A restricted establishment restricts its firm, unless that is a company known to be open.
    whole_firm = on_any_row(firm) | (on_any_row(place) & ~(pl.col("company") & on_any_row(~firm)))
    return (
        rows.with_columns(company=company)
        .with_columns(firm_restricted=pl.when(whole_firm).then(True).otherwise(firm))
        .with_columns(restricted=firm.fill_null(False) | on_any_row(place, "place_key"))
        .with_columns(
            pl.when(pl.col("company") | firm.ne_missing(True)).then(pl.col(OF_A_PERSON)).name.keep(),
            pl.when(firm.ne_missing(True)).then(pl.col(OF_A_FIRM)).name.keep(),
            pl.when(~place).then(pl.col(OF_A_PLACE)).name.keep(),
        )
        .drop("company", "firm_key", "place_key")
    )
