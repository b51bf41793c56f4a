"""nDCG@10 of the search over real sites, beside the same search on the registry alone and plain BM25.

python -m benchmarks.search_quality ../shared/data [--each]
"""

import argparse
import json
import math
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

import polars as pl
from pyproj import Geod
from tantivy import Document, Filter, Index, Query, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

from kg import Enseigne, Snapshot
from kg.search.engine import rank
from kg.search.ranking.queries import either

Ranker = Callable[[str], list[str]]
DEPTH = 10
AROUND_METRES = 25_000


class Collection:
    def __init__(self, data: Path) -> None:
        self.sites = data / "websites"
        labels = map(json.loads, (self.sites / "labels.jsonl").read_text(encoding="utf-8").splitlines())
        by_slug = {label["slug"]: label for label in labels}
        sites = pl.read_csv(self.sites / "websites.csv", infer_schema=False)
        self.activities = {siren: by_slug[slug]["naf"] for siren, slug in sites.iter_rows()}
        # The registry file has no coordinates, so each firm is put at the centre of its postcode.
        point = pl.col("coordonnees_gps").str.split(", ").list.eval(pl.element().cast(pl.Float64))
        self.centres = pl.read_csv(
            data / "reference/communes/laposte_hexasmal_gps.csv.gz", separator=";", infer_schema=False
        ).with_columns(latitude=point.list.first(), longitude=point.list.last())
        postcodes = self.centres.group_by(codePostalEtablissement="Code_postal").agg(pl.mean("longitude", "latitude"))
        registry = pl.read_csv(self.sites / "registry.csv", infer_schema=False)
        self.registry = registry.join(postcodes, on="codePostalEtablissement", how="left")

    def grades(self, query: dict[str, Any]) -> dict[str, int]:
        grades = {}
        for firm in self.registry.iter_rows(named=True):
            about = [code.startswith(tuple(query["naf"])) for code in self.activities[firm["siren"]]]
            if any(about) and self._is_there(firm, query):
                grades[firm["siren"]] = 2 if about[0] else 1
        return grades

    def _is_there(self, firm: dict[str, Any], query: dict[str, Any]) -> bool:
        if "around" not in query:
            return str(firm["codePostalEtablissement"]).startswith(tuple(query.get("departments", [""])))
        if firm["longitude"] is None:
            return False
        centre = self.centres.filter(Code_commune_INSEE=query["around"]).select("longitude", "latitude").row(0)
        return bool(Geod(ellps="WGS84").inv(*centre, firm["longitude"], firm["latitude"])[2] <= AROUND_METRES)

    def rankers(self, folder: Path) -> dict[str, Ranker]:
        self.registry.write_csv(registry := folder / "registry.csv")
        whole = Enseigne(folder / "whole", offline=True).build(registry=registry, websites=self.sites / "websites.csv")
        bare = Enseigne(folder / "bare", offline=True).build(registry=registry)
        return {"Enseigne": _ours(whole), "Registry only": _ours(bare), "Plain BM25": _plain_bm25(whole)}


def _ours(snapshot: Snapshot) -> Ranker:
    return lambda text: [siren for siren, _ in rank(snapshot, text, DEPTH)]


def _plain_bm25(snapshot: Snapshot) -> Ranker:
    """One stemmed field per firm, holding its names, address, declared activity's label and pages. Words are ORed."""
    schema = SchemaBuilder().add_text_field("siren", stored=True).add_text_field("all", tokenizer_name="fr").build()
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    for step in (Filter.lowercase(), Filter.stopword("french"), Filter.ascii_fold(), Filter.stemmer("french")):
        builder = builder.filter(step)
    index, french = Index(schema), builder.build()
    index.register_tokenizer("fr", french)
    with index.writer() as writer:
        for siren, name, code in snapshot.tables.read("firms").select("siren", "name", "activity_code").iter_rows():
            concept = snapshot.vocabulary().by_code("naf", code or "")
            places = snapshot.tables.read("establishments", pl.Series([siren]))
            places = places.select(pl.col("shop_names").list.join(" "), "street", "postcode", "town")
            pages = snapshot.tables.read("texts", pl.Series([siren]))["text"]
            texts = [name, concept and concept.label, *(cell for row in places.rows() for cell in row), *pages]
            writer.add_document(Document(siren=siren, all=" ".join(filter(None, texts))))
    index.reload()
    searcher = index.searcher()

    def ranker(text: str) -> list[str]:
        query = either(Query.term_query(schema, "all", stem) for stem in french.analyze(text))
        return [searcher.doc(address)["siren"][0] for _, address in searcher.search(query, DEPTH).hits]

    return ranker


def ndcg(ranking: list[str], grades: dict[str, int]) -> float:
    def gain(found: list[int]) -> float:
        return sum((2**grade - 1) / math.log2(position + 2) for position, grade in enumerate(found[:DEPTH]))

    return gain([grades.get(siren, 0) for siren in ranking]) / gain(sorted(grades.values(), reverse=True))


def measure(data: Path, folder: Path) -> dict[str, dict[str, float]]:
    """By query, then by system. A query for which no firm is relevant has no nDCG, and is left out."""
    collection = Collection(data)
    rankers = collection.rankers(folder)
    queries = tomllib.loads(Path(__file__).with_name("search_queries.toml").read_text(encoding="utf-8"))["queries"]
    return {
        query["text"]: {name: ndcg(ranker(query["text"]), grades) for name, ranker in rankers.items()}
        for query in queries
        if (grades := collection.grades(query))
    }


def means(scores: dict[str, dict[str, float]]) -> dict[str, float]:
    return {name: mean(row[name] for row in scores.values()) for name in next(iter(scores.values()))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--each", action="store_true", help="also print every query's scores")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scores = measure(arguments.data.resolve(), Path(folder))
    for text, row in scores.items() if arguments.each else ():
        print(*(f"{score:.2f}" for score in row.values()), text)
    for name, score in means(scores).items():
        print(f"{name:<14} nDCG@{DEPTH} {score:.3f} on {len(scores)} queries")


if __name__ == "__main__":
    main()
