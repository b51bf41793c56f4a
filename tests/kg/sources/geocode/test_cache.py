from datetime import timedelta

import polars as pl

from kg.sources.geocode import cache
from kg.sources.geocode.cache import ANSWERS, PointCache

QUERIES = pl.DataFrame({"query": [0], "address": ["1|rue des Pins|33210|Preignac"]})


def answer(lon):
    return pl.DataFrame([{"lon": lon}], schema=ANSWERS).drop("address").with_columns(QUERIES["query"])


def test_an_old_answer_of_the_service_is_asked_for_again_and_stands_meanwhile(tmp_path, monkeypatch):
    PointCache(tmp_path, "service").add(QUERIES, answer(1.0))
    assert PointCache(tmp_path, "service").missing(QUERIES).is_empty()
    monkeypatch.setattr(cache, "SERVICE_ANSWER_AGE", timedelta(0))
    later = PointCache(tmp_path, "service")
    assert later.missing(QUERIES).equals(QUERIES) and later.answers(QUERIES)["lon"].to_list() == [1.0]
    later.add(QUERIES, answer(2.0))
    assert later.missing(QUERIES).is_empty() and later.answers(QUERIES)["lon"].to_list() == [2.0]
