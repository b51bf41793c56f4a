"""The national geocoder's batch service."""

import polars as pl

from kg.geocode.communes import arrondissements, city_codes
from kg.geocode.local import ANSWER
from kg.services import service_client
from kg.settings import Settings
from ontologies.errors import ServiceError
from ontologies.places import places

NAME = "The national geocoder"
BATCH_ROWS = 1000  # far below its limit, so that a batch is answered within the time-out
RESULTS = ["longitude", "latitude", "result_score", "result_type", "result_id", "result_citycode", "result_status"]
PRECISIONS = ["housenumber", "street", "locality", "municipality"]


def ask_service(queries: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """An answer, with or without a point, for each query that the service did not fail on."""
    names = {code: places().communes[code].name for code in queries["commune"].drop_nulls().unique()}
    town = pl.coalesce(
        pl.col("commune").replace_strict(names, default=None, return_dtype=pl.String), "town", "postcode"
    )
    answers = ask(queries, pl.concat_str("number", "street", town, separator=" ", ignore_nulls=True), settings)
    lost = queries.join(answers.filter(pl.col("lon").is_null()), on="query", how="semi").drop_nulls(
        ["commune", "street"]
    )
    if lost.is_empty():
        return answers
    return pl.concat([answers.join(lost, on="query", how="anti"), ask(lost, town, settings)])


def ask(queries: pl.DataFrame, text: pl.Expr, settings: Settings) -> pl.DataFrame:
    """Filters on the commune, never on the postcode: a CEDEX code matches nothing."""
    sent = queries.select(
        "query",
        q=text.str.replace(r"^[^\pL\pN]+", "").str.replace_all(r"\s+", " ").str.head(200),
        citycode=pl.when(~pl.col("commune").is_in(list(arrondissements()))).then("commune"),
    )
    with service_client(NAME, settings) as client:
        reply = client.post(
            settings.geocoder_url.rstrip("/") + "/search/csv",
            files={"data": ("addresses.csv", sent.write_csv().encode(), "text/csv")},
            data={"columns": "q", "citycode": "citycode"},
        ).raise_for_status()
    try:
        results = pl.read_csv(reply.content, infer_schema=False).select(pl.col("query").cast(pl.UInt32), *RESULTS)
    except pl.exceptions.PolarsError as error:
        raise ServiceError(f"{NAME} sent an empty or cut reply.") from error
    if results.height != sent.height or results["result_status"].has_nulls():
        raise ServiceError(f"{NAME} sent an empty or cut reply.")
    return trusted(queries.join(results.filter(pl.col("result_status") != "error"), on="query"), settings)


def trusted(results: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """A hit in another commune is refused, however well it scores."""
    whole, found = city_codes(), pl.col("result_citycode")
    accepted = (
        pl.col("communes").list.eval(pl.element().replace(whole)).list.contains(found.replace(whole))
        & pl.col("result_type").is_in(PRECISIONS)
        & (pl.col("result_score").cast(pl.Float64, strict=False) >= settings.geocoder_min_score)
    )
    values = {
        "lon": pl.col("longitude").cast(pl.Float64, strict=False),
        "lat": pl.col("latitude").cast(pl.Float64, strict=False),
        "precision": pl.col("result_type"),
        "ban_id": pl.col("result_id"),
        "commune": found.replace(places().former_codes),
    }
    return results.with_columns(**{name: pl.when(accepted).then(value) for name, value in values.items()}).select(
        ANSWER
    )
