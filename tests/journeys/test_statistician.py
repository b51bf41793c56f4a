"""A list of firms comes back enriched, with its error rates: docs/tasks/enrich.md, from no workspace at all."""

import json
import threading
from collections import Counter

import openpyxl
import pytest

from tests.support.build import BAKER, CARPENTER, ELECTRICIAN, ROOFER
from tests.support.enrich import read_csv, write_lines
from tests.support.killing import running
from tests.support.registry import siren
from tests.support.town import Town


@pytest.fixture
def town(loopback):
    return Town(loopback)


def test_a_list_is_enriched_audited_and_corrected(town, cli, tmp_path):
    digger, gardener, hairdresser, hidden, closed = (
        town.demo[name]
        for name in (
            "Terrassements du Tursan",
            "Vert Ciron Paysages",
            "Mèche Rebelle",
            "[ND]",
            "Scierie du Moulin Neuf",
        )
    )
    town.web.dead(gardener.domain)
    town.web.hosts[hairdresser.domain]["/robots.txt"] = "User-agent: *\nDisallow: /"
    expected = {
        f"{CARPENTER.siren};;": "found",
        f"{ELECTRICIAN.shops[1].siret};;": "found",
        f";{ROOFER.name};Preignac": "found",
        f"{BAKER.siren};;": "found",
        f"{digger.siren};;": "none-found",
        f"{gardener.siren};;": "unreachable",
        f"{hairdresser.siren};;": "robots",
        f"{hidden.siren};;": "restricted",
        f"{closed.siren};;": "closed",
        ";Couverture;": "ambiguous",
        f"{siren(999)};;": "unknown",
    }
    write_lines(tmp_path / "panel.csv", "N° SIRET;Raison sociale;Ville", *expected, encoding="cp1252")

    def run(*arguments):
        return cli(*arguments, cwd=tmp_path, **town.environment).stdout

    assert "11 rows" in run("enrich", "panel.csv", "-o", "enriched.csv")
    rows = read_csv(tmp_path / "enriched.csv", ";")
    assert {";".join(list(row.values())[:3]): row["status"] for row in rows} == expected
    assert rows[9]["note"].count("COUVERTURE") >= 2
    assert all(row["note"] for row in rows if row["status"] != "found")
    assert (rows[1]["phone"], rows[2]["siren"], rows[2]["observed_naf"]) == ("+33536490502", ROOFER.siren, "43.91B")

    assert "7 of 7 to review" in run("audit", "enriched.csv", "-o", "review.xlsx")
    book = openpyxl.load_workbook(tmp_path / "review.xlsx")
    header, *lines = book.worksheets[0].iter_rows()
    for line in lines:
        cells = {title.value: cell for title, cell in zip(header, line, strict=True)}
        cells["website_ok"].value = "non" if cells["siren"].value in (BAKER.siren, gardener.siren) else "oui"
        if cells["siren"].value == gardener.siren:
            cells["website_true"].value = "vert-ciron-paysages.example"
    book.save(tmp_path / "review.xlsx")
    score = json.loads(run("audit", "review.xlsx", "--format", "json"))["scores"]["website"]
    assert score["precision"] == score["recall"] == {"value": 0.75, "low": 0.75, "high": 0.75}

    assert "for the next `enrich`: 5" in run("audit", "review.xlsx", "--correct", "--author", "Test")
    town.publish(gardener, "vert-ciron-paysages.example")
    run("enrich", "panel.csv", "-o", "enriched.csv")
    after = {row["siren"]: row for row in read_csv(tmp_path / "enriched.csv", ";")}
    assert (after[BAKER.siren]["status"], after[BAKER.siren]["phone"]) == ("none-found", "")
    assert "vert-ciron-paysages" in after[gardener.siren]["website"] and after[gardener.siren]["phone"]


def test_a_killed_run_resumes_without_fetching_anything_twice(town, cli, tmp_path):
    source = write_lines(tmp_path / "in.csv", "siren", CARPENTER.siren, ROOFER.siren)
    reached, released = threading.Event(), threading.Event()
    town.web.site(ROOFER.domain, lambda request: (reached.set(), released.wait(120), 503)[-1])
    command = ("enrich", source, "-o", tmp_path / "out.csv", "-w", tmp_path / "workspace")
    # One firm at a time, so that the roofer's site is reached only after the carpenter's has been read.
    with running(*command, **town.environment, ENSEIGNE_CRAWL_HOSTS="1"):
        assert reached.wait(120)
    released.set()
    assert not (tmp_path / "out.csv").exists() and town.web.paths(CARPENTER.domain)

    town.publish(ROOFER)
    cli(*command, **town.environment)
    assert [row["status"] for row in read_csv(tmp_path / "out.csv")] == ["found", "found"]
    pages = [(hit.host, hit.path) for hit in town.web.hits if hit.host != ROOFER.domain]
    assert set(Counter([*pages, *town.registry.requests]).values()) == {1}
