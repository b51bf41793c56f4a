"""The national geocoder's batch service."""

import polars as pl

from extractors.matching.streets import street_key
from kg.core.http import service_client
from kg.core.settings import Settings
from kg.sources.geocode.communes import city_codes, former_names, named_former, without_former
from ontologies.errors import ServiceError
from ontologies.places import places

NAME = "The national geocoder"
BATCH_ROWS = 1000  # far below its limit, so that a batch is answered within the time-out
LONGEST_QUERY = 200  # characters
RESULTS = ["longitude", "latitude", "result_score", "result_type", "result_id", "result_citycode", "result_status"]
DETAILS = [f"result_{name}" for name in ("score_next", "name", "street", "postcode", "oldcitycode", "oldcity")]
ASKED = ["number", "street", "postcode", "town", "commune", "supplement", "former_commune"]
QUERIES = pl.Schema({"query": pl.UInt32(), **dict.fromkeys(ASKED, pl.String()), "communes": pl.List(pl.String)})
TWIN_MARGIN = 0.03  # twins match the text alike, so only their "importance" parts their scores
PRECISIONS = ["housenumber", "street", "locality", "municipality"]


def ask_service(queries: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """An answer, with or without a point, for each of these `QUERIES` that the service did not fail on."""
    queries = _with_clues(queries.select(QUERIES.names()))
    place = pl.coalesce("named", "commune_name", "town", "postcode")
    text = pl.concat_str("number", "street", "own_postcode", place, separator=" ", ignore_nulls=True)
    answers = _trusted(_with_twins(_ask(queries, text, settings), queries, text, settings), settings)
    lost = queries.join(answers.filter(pl.col("lon").is_null()), on="query", how="semi").drop_nulls(
        ["commune", "street"]
    )
    if lost.is_empty():
        return answers
    centres = _trusted(_ask(lost, pl.col("commune_name"), settings), settings)
    return pl.concat([answers.join(lost, on="query", how="anti"), centres])


def _with_clues(queries: pl.DataFrame) -> pl.DataFrame:
    """Adds what tells twin streets apart: the former commune `named`, and `own_postcode` where there are several."""
    clues = []
    for code, postcode, town, supplement in queries.select("commune", "postcode", "town", "supplement").iter_rows():
        commune = places().communes.get(code)
        named = named_former(code, former_names()[code], town, supplement) if code in former_names() else None
        several = commune and len(commune.postcodes) > 1 and postcode in commune.postcodes
        clues.append((commune and commune.name, named, postcode if several else None))
    return queries.hstack(
        pl.DataFrame(clues, dict.fromkeys(("commune_name", "named", "own_postcode"), pl.String), orient="row")
    )


def _with_twins(results: pl.DataFrame, queries: pl.DataFrame, text: pl.Expr, settings: Settings) -> pl.DataFrame:
    """Where a hit is not in the address's former commune or postcode, the street of that name which is, if any."""
    astray = results.filter(~pl.col("agrees") | (pl.col("own_postcode") != pl.col("result_postcode")))
    astray = astray.filter(pl.coalesce("former_commune", "own_postcode").is_not_null()).drop_nulls("way")
    if astray.is_empty():
        return results
    twins = _ask(queries.join(astray, on="query", how="semi"), text, settings, narrowly=True)
    twins = twins.join(astray, on=["query", "way"], how="semi")
    return pl.concat([results.join(twins, on="query", how="anti"), twins])


def _ask(queries: pl.DataFrame, text: pl.Expr, settings: Settings, narrowly: bool = False) -> pl.DataFrame:
    """Filters on the commune. A postcode filters only `narrowly`, and only a commune's own: CEDEX matches nothing."""
    whole = pl.when(~pl.col("commune").is_in(list(places().arrondissements))).then("commune")
    by_postcode = pl.when(pl.col("former_commune").is_null()).then("own_postcode")
    filters = (
        {"citycode": pl.coalesce("former_commune", whole), "postcode": by_postcode} if narrowly else {"citycode": whole}
    )
    sent = queries.select(
        "query", q=text.str.replace(r"^[^\pL\pN]+", "").str.replace_all(r"\s+", " ").str.head(LONGEST_QUERY), **filters
    )
    with service_client(NAME, settings) as client:
        reply = client.post(
            settings.geocoder_url.rstrip("/") + "/search/csv",
            files={"data": ("addresses.csv", sent.write_csv().encode(), "text/csv")},
            data={"columns": "q", **{name: name for name in filters}},
        ).raise_for_status()
    try:
        table = pl.read_csv(reply.content, infer_schema=False)
        details = (
            pl.col(name).replace("", None) if name in table.columns else pl.lit(None, pl.String).alias(name)
            for name in DETAILS
        )
        results = table.select(pl.col("query").cast(pl.UInt32), *RESULTS, *details)
    except pl.exceptions.PolarsError as error:
        raise ServiceError(f"{NAME} sent an empty or cut reply.") from error
    if results.height != sent.height or results["result_status"].has_nulls():
        raise ServiceError(f"{NAME} sent an empty or cut reply.")
    return _compared(queries.join(results.filter(pl.col("result_status") != "error"), on="query"))


def _compared(results: pl.DataFrame) -> pl.DataFrame:
    """Adds the hit's `way`, and whether it `agrees` with the address's former commune; null where either is silent."""
    hits = results.select(pl.coalesce("result_street", "result_name"), "result_citycode", "result_oldcity")
    read = [without_former(street or "", commune, former) for street, commune, former in hits.iter_rows()]
    way = pl.Series([street_key(street) or None for street, _ in read], dtype=pl.String)
    former = pl.Series([name for _, name in read], dtype=pl.String)
    by_code = pl.col("former_commune") == pl.col("result_oldcitycode")
    return results.with_columns(way=way, agrees=pl.coalesce(by_code, pl.col("named") == former))


def _trusted(results: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """A hit in another commune is refused, however well it scores. So is one that its twin may equal."""
    score, next_score = (pl.col(name).cast(pl.Float64, strict=False) for name in ("result_score", "result_score_next"))
    may_have_twin = pl.col("result_citycode").is_in(list(former_names())) | pl.col("postcode").ne_missing(
        pl.col("result_postcode")
    )
    tied = (may_have_twin & (score - next_score < TWIN_MARGIN)).fill_null(False)
    whole, found = city_codes(), pl.col("result_citycode")
    accepted = (
        pl.col("communes").list.eval(pl.element().replace(whole)).list.contains(found.replace(whole))
        & pl.col("result_type").is_in(PRECISIONS)
        & (score >= settings.geocoder_min_score)
        & (pl.col("agrees").fill_null(~tied) | (pl.col("result_type") == "municipality"))
    )
    values = {
        "lon": pl.col("longitude").cast(pl.Float64, strict=False),
        "lat": pl.col("latitude").cast(pl.Float64, strict=False),
        "precision": pl.col("result_type"),
        "ban_id": pl.col("result_id"),
        "commune": found.replace(places().former_codes),
    }
    return results.select("query", **{name: pl.when(accepted).then(value) for name, value in values.items()})
